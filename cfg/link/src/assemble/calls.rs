//! Events for calls, and the frames that lead to synchronisation.

use super::{Assembly, Item};
use crate::solve::{Mode, Origin, Place, SiteId, ThingId, What, World};
use smallvec::SmallVec;
use threadchart_ir::{IndexVec, Op};
use threadchart_pcfg::{Basis, EventKind, FrameId, Runs, ThreadKind};
use threadchart_resolve::Target;

impl<'a> Assembly<'_, 'a> {
    /// Also finds the frames that synchronise, since a callback that does not is only a call.
    pub(super) fn add_calls(&mut self) {
        let world = self.world;
        for (id, site) in world.sites.iter_enumerated() {
            let callees = site
                .callees
                .iter()
                .filter(|&&callee| is_run_by(world, id, callee));
            callees.for_each(|&callee| self.callers[callee].push(id));
        }
        let spawners = world
            .spawns
            .iter()
            .filter(|spawn| spawn.kind != ThreadKind::Callback)
            .map(|spawn| spawn.from);
        let joiners = world
            .acts
            .iter()
            .filter(|act| act.verb == threadchart_effects::Verb::Join)
            .map(|act| act.from);
        let operating = self
            .items
            .iter_enumerated()
            .filter(|(_, items)| !items.is_empty())
            .map(|(frame, _)| frame);
        let mut pending: Vec<_> = spawners
            .chain(joiners)
            .filter_map(|from| Some(from.place()?.frame))
            .chain(operating)
            .collect();
        self.synchronises = world.frames.iter().map(|_| false).collect();
        while let Some(frame) = pending.pop() {
            if !std::mem::replace(&mut self.synchronises[frame], true) {
                pending.extend(
                    self.callers[frame]
                        .iter()
                        .filter_map(|&site| Some(world.sites[site].from.place()?.frame)),
                );
            }
        }
        let mut calls: IndexVec<FrameId, usize> = world.frames.iter().map(|_| 0).collect();
        for (site, place) in world
            .sites
            .iter()
            .filter_map(|site| Some((site, site.from.place()?)))
        {
            calls[place.frame] += usize::from(!site.callees.is_empty());
        }
        self.items
            .iter_mut()
            .zip(calls)
            .for_each(|(items, calls)| items.reserve_exact(calls));
        for (id, site) in world.sites.iter_enumerated() {
            let Origin::At(place) = site.from.origin else {
                continue;
            };
            let (mut targets, mut runs) = (SmallVec::new(), None);
            for &callee in site
                .callees
                .iter()
                .filter(|&&callee| is_run_by(world, id, callee))
            {
                if let how @ Some(_) = self.runs_in_caller(id, callee) {
                    targets.push(callee);
                    runs = how;
                }
            }
            if let Some(runs) = runs {
                let item = Item::new(place.at, site.from.step, EventKind::Call { targets, runs });
                let basis = self.basis_of(id);
                self.items[place.frame].push(Item { basis, ..item });
            }
        }
    }

    /// How often the site runs `callee` in the caller's own thread; `None` if it starts a thread.
    pub(super) fn runs_in_caller(&self, site: SiteId, callee: FrameId) -> Option<Runs> {
        let from = self.world.sites[site].from;
        match from.mode {
            Mode::Plain => Some(from.runs),
            Mode::Initializes => Some(Runs::AtMostOnce),
            Mode::Spawns(spawn) => {
                let is_idle_callback = self.world.spawns[spawn].kind == ThreadKind::Callback
                    && !self.synchronises[callee];
                is_idle_callback.then_some(Runs::Repeatedly)
            }
        }
    }

    fn is_given_closure(&self, call: Place) -> bool {
        let body = self.body(call.frame);
        let is_bare = |local| {
            body.instructions[..call.at]
                .iter()
                .rfind(|it| it.op.dest() == Some(local))
                .is_none_or(|it| !matches!(it.op, Op::Call { .. } | Op::Cast { .. }))
        };
        matches!(body.instructions.get(call.at).map(|it| &it.op), Some(Op::Call { arguments, .. }) if arguments.iter().filter_map(|it| it.local()).any(is_bare))
    }

    fn basis_of(&self, site: SiteId) -> Basis {
        let (world, site) = (self.world, &self.world.sites[site]);
        let is_open =
            |it: &ThingId| matches!(world.things[*it].what, What::Placeholder | What::Unknown(_));
        match (site.from.mode, site.target, site.receiver) {
            (Mode::Initializes, ..) => Basis::Initializes,
            (Mode::Spawns(_), ..) => Basis::Callback,
            // A function that the table does not list may only store a closure that it finds wrapped up.
            (_, Target::Invoke, None)
                if site
                    .from
                    .place()
                    .is_some_and(|it| !self.is_given_closure(it)) =>
            {
                Basis::Callback
            }
            (_, Target::Dispatch(_) | Target::Invoke, Some(node))
                if world.nodes[node].things.iter().any(is_open) =>
            {
                Basis::Open
            }
            _ => Basis::Known,
        }
    }
}

/// An initialiser runs for whoever needs it first.
fn is_run_by(world: &World, site: SiteId, callee: FrameId) -> bool {
    world.sites[site].from.mode != Mode::Initializes || world.frames[callee].creator == site
}

impl Assembly<'_, '_> {
    pub(super) fn only_callee(&self, frame: FrameId) -> Option<FrameId> {
        let mut callees = self.items[frame].iter().flat_map(|item| match &item.kind {
            EventKind::Call {
                targets,
                runs: Runs::Once,
            } => &targets[..],
            _ => &[],
        });
        callees.next().copied().filter(|_| callees.next().is_none())
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (FrameId, FrameId)> {
        self.items.iter_enumerated().flat_map(|(caller, items)| {
            let callees = items.iter().flat_map(|item| match &item.kind {
                EventKind::Call { targets, .. } => &targets[..],
                _ => &[],
            });
            callees.map(move |&callee| (caller, callee))
        })
    }
}
