//! The order in which threads take locks, and the cycles in it.

mod cycles;
mod exclusive;
mod fresh;
mod kind;
mod legs;
mod modes;
mod origin;
mod sorting;
mod turns;

pub(crate) use cycles::{Cycle, cycles};
pub(crate) use legs::Leg;

use crate::Context;
use crate::feasible::is_feasible;
use crate::nesting::Nesting;
use crate::route::holds_along;
use kind::Kind;
pub(crate) use kind::have_kin;
use threadchart_pcfg::{Action, Hold, LockMode, Moment, ObjectId, Pcfg};

/// An operation on more objects than this says too little about any.
const MAX_OBJECTS: usize = 12;

/// A thread can want one lock while it holds another.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'c> {
    pub nesting: &'c Nesting,
    pub held: &'c Hold,
    pub wanted: &'c [ObjectId],
    pub mode: LockMode,
}

fn edges<'c>(cx: &'c Context) -> Vec<Edge<'c>> {
    let (pcfg, mut edges) = (cx.pcfg, Vec::new());
    for nesting in &cx.nestings {
        let Some((Action::Acquire(mode, _), wanted)) = cx.action(nesting.operation()) else {
            continue;
        };
        let can_be_shared = |objects: &[ObjectId]| {
            objects.len() <= MAX_OBJECTS
                && objects.iter().any(|&it| !pcfg.objects[it].stays_in_thread)
        };
        if can_be_shared(wanted)
            && nesting.is_believable(pcfg)
            && pcfg.threads_of(nesting.holder()).next().is_some()
        {
            let holds = nesting
                .holds(pcfg)
                .filter(|it| can_be_shared(&it.hold.objects));
            edges.extend(holds.map(|it| Edge {
                nesting,
                held: it.hold,
                wanted,
                mode,
            }));
        }
    }
    edges
}

impl<'c> Edge<'c> {
    /// Whether the graph cannot tell its two locks apart: they share an object, or are the same lock
    /// of two objects that are not both made once.
    fn is_ambiguous(&self, pcfg: &Pcfg) -> bool {
        let is_single = |objects: &[ObjectId]| matches!(objects, [only] if pcfg.objects[*only].origin == threadchart_pcfg::Origin::Once);
        let are_alike = || {
            let held = self.held_kind(pcfg);
            let is_vague =
                |kind: Kind, objects: &[ObjectId]| kind == Kind::Unknown && objects.len() > 1;
            self.wanted_kinds(pcfg).any(|it| held.is_like(it, pcfg))
                || pcfg.is_coarse
                    && (is_vague(held, &self.held.objects)
                        || is_vague(self.wanted_kind(pcfg), self.wanted)
                        || self.wanted_kind(pcfg) == Kind::Unknown
                            && have_kin(pcfg, &self.held.objects, self.wanted))
        };
        self.held.may_be_one_of(self.wanted)
            || (pcfg.is_coarse || !is_single(&self.held.objects) || !is_single(self.wanted))
                && are_alike()
    }

    fn held_kind(&self, pcfg: &Pcfg) -> Kind {
        self.held
            .path
            .as_ref()
            .map_or(Kind::Unknown, |it| Kind::of(pcfg, it))
    }

    /// As the holder declares it, then as the function that takes it does.
    fn wanted_kinds(&self, pcfg: &Pcfg) -> impl Iterator<Item = Kind> {
        let operation = self.nesting.operation();
        let own = pcfg
            .event(operation)
            .operand
            .and_then(|it| pcfg.path_of(operation.frame, it));
        [self.nesting.operand_path(pcfg), own]
            .into_iter()
            .flatten()
            .map(|it| Kind::of(pcfg, &it))
    }

    fn wanted_kind(&self, pcfg: &Pcfg) -> Kind {
        self.wanted_kinds(pcfg)
            .find(|&it| it != Kind::Unknown)
            .unwrap_or(Kind::Unknown)
    }

    /// Whether its objects show that it holds the lock that it wants, whatever the route.
    fn is_reentry(&self, pcfg: &Pcfg) -> bool {
        let is_ambiguous = self.is_ambiguous(pcfg);
        holds_along(pcfg, &self.nesting.chain).any(|it| match is_ambiguous {
            true => pcfg.is_same_lock(it.hold, self.wanted, None),
            false => it.hold.may_be_one_of(self.wanted),
        })
    }

    /// Where the held lock is taken, and where the wanted one is.
    fn moments(&self, pcfg: &Pcfg) -> [Moment; 2] {
        let opening = (self.nesting.holder(), self.held.opened);
        [opening, pcfg.moment(self.nesting.operation())]
    }

    /// The ways in which threads can really stand at it.
    fn legs(self, pcfg: &Pcfg) -> Vec<Leg<'c>> {
        if self.is_reentry(pcfg) || !is_feasible(pcfg, &self.nesting.chain) {
            return Vec::new();
        }
        let routes = self.nesting.routes(pcfg).iter().filter(|route| {
            route.is_reliable(pcfg)
                && !route
                    .holds(pcfg)
                    .any(|it| it.hold.may_be_one_of(self.wanted))
        });
        let legs = routes.map(|route| Leg::new(self, route));
        legs.filter(|leg| {
            !leg.has_it_already(pcfg)
                && is_feasible(pcfg, &leg.stack())
                && !leg.has_private_lock(pcfg)
        })
        .collect()
    }
}
