//! The calls that end a wait from outside: interrupts, cancellations and aborts.

use super::Assembly;
use super::threads::Handles;
use crate::solve::{Act, ThingId};
use rustc_hash::FxHashMap;
use threadchart_effects::Verb;
use threadchart_pcfg::{Moment, ThreadKind};

impl Assembly<'_, '_> {
    pub(super) fn add_interrupts(&mut self, handles: &Handles) {
        let world = self.world;
        let mut stray = None;
        for (act, at) in interrupts(&world.acts) {
            for thing in world.objects_in(act.on).map(|it| world.things[it].core) {
                for &thread in handles.get(&thing).into_iter().flatten() {
                    self.threads[thread].interrupted_at.push(at);
                }
                for thread in Vec::from_iter(self.threads_behind(thing, at.0)) {
                    self.threads[thread].interrupted_at.push(at);
                }
                // A thread that unseen code gave and the source kept is likely to be one that asked
                // for its own handle. One that is interrupted on the spot is the current thread.
                let receiver = world.sites[act.call].call.and_then(|it| it.receiver);
                let is_kept =
                    || receiver.is_some_and(|it| self.summary(at.0).call_that_sets(it).is_none());
                if self.is_unseen_thread(thing) && is_kept() {
                    stray = stray.or(Some(at));
                }
            }
        }
        for thread in self
            .threads
            .iter_mut()
            .filter(|it| it.kind != ThreadKind::Spawned)
        {
            thread.interrupted_at.extend(stray);
        }
    }

    pub(super) fn interrupts_by_thing(&self) -> FxHashMap<ThingId, Vec<Moment>> {
        let world = self.world;
        let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (act, at) in interrupts(&world.acts) {
            for thing in world.objects_in(act.on) {
                found.entry(world.things[thing].core).or_default().push(at);
            }
        }
        found
    }

    fn is_unseen_thread(&self, thing: ThingId) -> bool {
        let (thing, code) = (&self.world.things[thing], self.world.code);
        matches!(thing.what, crate::solve::What::StandIn { .. })
            && thing.ty.is_some_and(|ty| crate::gaps::is_thread(code, ty))
    }
}

fn interrupts(acts: &[Act]) -> impl Iterator<Item = (&Act, Moment)> {
    let own = acts.iter().filter(|it| it.verb == Verb::Interrupt);
    own.filter_map(|act| act.from.place().map(|it| (act, (it.frame, it.at))))
}
