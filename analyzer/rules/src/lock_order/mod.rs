//! The order in which threads take locks, and the cycles in it.

mod cycles;
mod fresh;
mod kind;
mod modes;
mod origin;
mod sorting;
mod turns;

pub(crate) use cycles::{Cycle, cycles};

use crate::Context;
use crate::body::subject_of;
use crate::feasible::is_feasible;
use crate::nesting::Nesting;
use crate::route::{Route, holds_along, path_at_top, routes_to};
use fresh::is_unpublished;
use kind::Kind;
use origin::{Origin, Tracer};
use threadchart_ir::InstructionId;
use threadchart_pcfg::{
    Action, EventKind, EventRef, FrameId, Hold, Instances, LockMode, ObjectId, ObjectKind, Pcfg,
    ThreadKind,
};

/// An operation on more objects than this says too little about any.
const MAX_OBJECTS: usize = 12;
/// The calls from one lock to the next through shared frames: with one callee each, and with a choice.
const MAX_MIXED_CALLS: usize = 4;
const MAX_GUESSED_CALLS: usize = 2;

/// A thread can want one lock while it holds another.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'c> {
    pub nesting: &'c Nesting,
    pub held: &'c Hold,
    pub wanted: &'c [ObjectId],
    pub mode: LockMode,
}

/// One thread's part in a cycle.
#[derive(Clone)]
pub(crate) struct Leg<'c> {
    pub edge: Edge<'c>,
    pub route: Route,
}

/// How the two locks of a leg relate, where they are of one kind.
#[derive(PartialEq)]
enum Pairing {
    /// Two runs can have them the other way round.
    Interchangeable,
    /// The items with these keys.
    Keyed(String, String),
    Sorted,
    Unknown,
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
            && is_believable(pcfg, nesting)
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

/// A frame that many calls share mixes their objects, and so their callees. A chain through such
/// frames must be short, and leave little to choose.
fn is_believable(pcfg: &Pcfg, nesting: &Nesting) -> bool {
    let (mut is_mixed, mut guesses) = (pcfg.is_coarse, 0);
    for &call in nesting.calls() {
        is_mixed |= pcfg.callers_of(call.frame).len() > 1;
        let targets = pcfg.event(call).targets();
        let has_choice = targets
            .iter()
            .any(|&it| pcfg.frames[it].key != pcfg.frames[targets[0]].key);
        guesses += usize::from(has_choice);
    }
    let calls = nesting.calls().len();
    !is_mixed
        || guesses == 0 && calls <= MAX_MIXED_CALLS
        || guesses == 1 && calls <= MAX_GUESSED_CALLS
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
                        || is_vague(self.wanted_kind(pcfg), self.wanted))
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

    /// Whether a lock that is held on the way is the one that it wants.
    fn is_reentry(&self, pcfg: &Pcfg) -> bool {
        let (chain, wanted, is_ambiguous) = (
            &self.nesting.chain,
            self.nesting.operand_path(pcfg),
            self.is_ambiguous(pcfg),
        );
        (0..chain.len()).any(|depth| {
            holds_along(pcfg, &chain[depth..=depth]).any(|it| {
                let path = it
                    .hold
                    .path
                    .clone()
                    .and_then(|it| path_at_top(pcfg, &chain[..=depth], it));
                path.is_some() && path == wanted
                    || if is_ambiguous {
                        pcfg.is_same_lock(it.hold, self.wanted, None)
                    } else {
                        it.hold.may_be_one_of(self.wanted)
                    }
            })
        })
    }

    /// The ways in which threads can really stand at it.
    fn legs(self, pcfg: &Pcfg) -> Vec<Leg<'c>> {
        if self.is_reentry(pcfg) || !is_feasible(pcfg, &self.nesting.chain) {
            return Vec::new();
        }
        let mut routes = routes_to(pcfg, self.nesting.holder());
        routes.retain(|route| {
            route.is_reliable(pcfg)
                && !route
                    .holds(pcfg)
                    .any(|it| it.hold.may_be_one_of(self.wanted))
        });
        let legs = routes.into_iter().map(|route| Leg { edge: self, route });
        legs.filter(|leg| is_feasible(pcfg, &leg.stack()) && !leg.has_private_lock(pcfg))
            .collect()
    }
}

impl<'c> Leg<'c> {
    fn stack(&self) -> Vec<EventRef> {
        [&self.route.calls[..], &self.edge.nesting.chain].concat()
    }

    fn has_private_lock(&self, pcfg: &Pcfg) -> bool {
        let (
            stack,
            Edge {
                held,
                wanted,
                nesting,
                ..
            },
        ) = (self.stack(), self.edge);
        let operation = nesting.operation();
        let path = pcfg
            .event(operation)
            .operand
            .and_then(|it| pcfg.path_of(operation.frame, it));
        held.path.clone().is_some_and(|it| {
            is_unpublished(pcfg, &stack[..=self.route.calls.len()], it, &held.objects)
        }) || path.is_some_and(|it| is_unpublished(pcfg, &stack, it, wanted))
    }

    fn pairing(&self, pcfg: &Pcfg) -> Pairing {
        let (stack, nesting) = (self.stack(), self.edge.nesting);
        let trace = |(frame, at): (FrameId, InstructionId)| {
            let mut tracer = Tracer::new(pcfg, &stack);
            let subject = subject_of(&pcfg.body(frame).instructions[at].op);
            let origin = subject.map_or(Origin::Unknown, |it| tracer.local(frame, it));
            (origin, tracer.trail)
        };
        let (held, held_trail) = trace((nesting.holder(), self.edge.held.opened));
        let (wanted, wanted_trail) = trace(pcfg.moment(nesting.operation()));
        if sorting::are_sorted(pcfg, &held_trail, &wanted_trail) {
            return Pairing::Sorted;
        }
        let is_interchangeable = match (held, wanted) {
            (Origin::Item(held), Origin::Item(wanted)) => match (*held, *wanted) {
                (Origin::Literal(held), Origin::Literal(wanted)) => {
                    return Pairing::Keyed(held, wanted);
                }
                (held, wanted) => self.are_free(pcfg, &held, &wanted),
            },
            (held @ Origin::Given(..), wanted @ Origin::Given(..)) => {
                let paths = self.edge.held.path.clone().zip(nesting.operand_path(pcfg));
                // A parent and the child that it is given are declared differently.
                let are_peers =
                    !pcfg.is_coarse || self.edge.held_kind(pcfg) == self.edge.wanted_kind(pcfg);
                are_peers
                    && self.are_free(pcfg, &held, &wanted)
                    && paths.is_some_and(|it| it.0.members == it.1.members)
            }
            _ => false,
        };
        match is_interchangeable && !self.has_exception(pcfg, &stack) {
            true => Pairing::Interchangeable,
            false => Pairing::Unknown,
        }
    }

    /// Whether two values can change places, or go round in a ring.
    fn are_free(&self, pcfg: &Pcfg, one: &Origin, other: &Origin) -> bool {
        let thread = &pcfg.threads[self.route.thread];
        match (one, other) {
            (Origin::Given(..), Origin::Given(..)) => {
                one != other
                    && thread.kind == ThreadKind::Caller
                    && thread.instances != Instances::One
            }
            (
                Origin::Computed { from, wraps },
                Origin::Computed {
                    from: others,
                    wraps: also,
                },
            ) => {
                let are_independent = !from.is_empty()
                    && !others.is_empty()
                    && !from.iter().any(|it| others.contains(it));
                are_independent || wraps != also || *wraps && from == others
            }
            (Origin::Given(..), Origin::Computed { wraps, .. })
            | (Origin::Computed { wraps, .. }, Origin::Given(..)) => *wraps,
            _ => false,
        }
    }

    /// A ring is broken by one member that goes the other way, or by too few seats.
    fn has_exception(&self, pcfg: &Pcfg, stack: &[EventRef]) -> bool {
        let is_seated = stack.iter().flat_map(|it| &pcfg.frames[it.frame].events[..it.index as usize]).any(|event| {
            matches!(&event.kind, EventKind::Operation { action: Action::Wait(_), objects } if objects.iter().any(|&it| pcfg.objects[it].kind == ObjectKind::Semaphore))
        });
        let (holder, wanted) = (
            self.edge.nesting.holder(),
            self.edge.nesting.operand_path(pcfg),
        );
        let Some(sections) = &pcfg.frames[holder].sections else {
            return is_seated;
        };
        let is_first = |hold: &Hold| {
            pcfg.held_at((holder, hold.opened)).is_some_and(|it| {
                pcfg.holds(holder, it.possibly)
                    .all(|it| !it.hold.may_be_one_of(&hold.objects))
            })
        };
        let others = sections
            .holds
            .iter()
            .filter(|it| it.opened != self.edge.held.opened && it.may_be_one_of(self.edge.wanted));
        let goes_back = others.filter(|it| is_first(it)).any(|it| {
            it.path == wanted || it.path.as_ref().is_some_and(|it| it.members.is_empty())
        });
        is_seated
            || goes_back && !matches!(pcfg.threads[self.route.thread].kind, ThreadKind::Caller)
    }

    /// Whether the two can each hold their first lock and want their second at one time.
    fn can_meet(&self, other: &Self, pcfg: &Pcfg, object: ObjectId) -> bool {
        let place = |leg: &Self| (leg.route.thread, pcfg.moment(leg.edge.nesting.operation()));
        let is_callback = |leg: &Self| pcfg.threads[leg.route.thread].kind == ThreadKind::Callback;
        let (own, others) = (self.stack(), other.stack());
        let is_in_cycle = |hold: &Hold| {
            [self, other]
                .iter()
                .any(|leg| std::ptr::eq(leg.edge.held, hold))
        };
        let is_gated = || {
            holds_along(pcfg, &own).any(|one| {
                holds_along(pcfg, &others).any(|two| {
                    one.hold.may_exclude(two.hold)
                        && !(is_in_cycle(one.hold) && is_in_cycle(two.hold))
                })
            })
        };
        !(is_callback(self) && is_callback(other))
            && pcfg.can_overlap(place(self), place(other), &pcfg.objects[object])
            && !is_gated()
            && !(self.route.thread != other.route.thread
                && (turns::comes_first(pcfg, &own, &others)
                    || turns::comes_first(pcfg, &others, &own)))
            && !(pcfg.is_coarse
                && modes::are_opposed(pcfg, &self.edge.nesting.chain, &other.edge.nesting.chain))
    }

    /// Whether what it wants keeps it waiting for `next`, which holds it.
    fn waits_for(&self, next: &Self, pcfg: &Pcfg) -> bool {
        let held = next.edge.held;
        // Where a place stands for several locks, the declarations must agree as well.
        let is_exact = held.objects.len() == 1 && self.edge.wanted.len() == 1;
        let agree = || {
            self.edge
                .wanted_kind(pcfg)
                .may_be(next.edge.held_kind(pcfg), pcfg)
        };
        (self.edge.mode == LockMode::Exclusive || held.mode() == LockMode::Exclusive)
            && (is_exact || agree())
    }
}
