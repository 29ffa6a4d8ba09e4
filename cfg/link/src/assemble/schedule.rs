//! What keeps threads apart besides start and join, and what their instances have in common.

use super::Assembly;
use super::objects::{Identity, Role};
use super::repetition::Scope;
use super::threads::Handles;
use crate::solve::{NodeId, SpawnId, ThingId};
use threadchart_effects::Kind;
use threadchart_pcfg::{Access, FrameId, Instances, Runs, Schedule, ThreadId, ThreadKind};
use threadchart_resolve::Member;

/// Bounds the earlier stages, the scopes and the threads that are looked at.
const MAX_LOOKED_AT: usize = 32;

impl Assembly<'_, '_> {
    pub(super) fn schedule_of(
        &self,
        thread: ThreadId,
        (spawn, entry): (SpawnId, FrameId),
        handles: &Handles,
    ) -> Schedule {
        let (world, spawn) = (self.world, &self.world.spawns[spawn]);
        let things = |node: Option<NodeId>| {
            let all = node.into_iter().flat_map(|it| world.objects_in(it));
            all.map(|it| world.things[it].core)
        };
        let parts = |of: ThingId| {
            things(
                world
                    .cells
                    .get(&(of, Member::Named("parts".into())))
                    .copied(),
            )
        };
        let mut earlier: Vec<_> = things(spawn.handle).flat_map(parts).collect();
        for next in 0..MAX_LOOKED_AT {
            let more = earlier.get(next).into_iter().flat_map(|&it| parts(it));
            let more: Vec<_> = more.filter(|it| !earlier.contains(it)).collect();
            earlier.extend(more);
        }
        let is_serial = |&it: &ThingId| {
            let kind = world.things[it]
                .ty
                .and_then(|ty| world.code.catalog.kind(ty));
            kind == Some(Kind::Executor) && self.size_of(it) == Some(1)
        };
        let lane = things(spawn.group).find(is_serial);
        let repeats = |frame: FrameId| {
            let mut calls = self.callers[frame].iter().map(|&it| world.sites[it].from);
            calls.any(|it| it.runs == Runs::Repeatedly && it.place().is_some())
        };
        let is_periodic = repeats(entry);
        let signals = earlier
            .iter()
            .map(|&it| (Identity::Thing(it), Role::Signal));
        Schedule {
            follows: earlier
                .iter()
                .filter_map(|it| handles.get(it))
                .flatten()
                .copied()
                .collect(),
            awaits: signals.filter_map(|it| self.objects.find(it)).collect(),
            lane: lane.and_then(|it| Some(self.instruction_at(world.things[it].made?))),
            is_parallel: spawn.many,
            placement: None,
            multiplies: match self.thread_scopes[thread] {
                None => false,
                Some(Scope::Loop(..)) => true,
                Some(Scope::Frame(frame)) => {
                    spawn.many || repeats(frame) || spawn.kind == ThreadKind::Task && !is_periodic
                }
            },
        }
    }

    /// The threads that start many times for each time that the object is made.
    pub(super) fn threads_in_common(
        &self,
        thing: Option<ThingId>,
        accesses: &[Access],
    ) -> Vec<ThreadId> {
        let is_crossing = |it: &ThingId| self.heap.is_confined(*it);
        let Some(own) = thing
            .filter(is_crossing)
            .and_then(|it| self.scope_of_thing(it))
        else {
            return Vec::new();
        };
        let stores = accesses.iter().filter(|it| it.stores());
        let threads = stores.flat_map(|it| self.reach.threads(it.at.0));
        let mut threads: Vec<_> = threads.take(MAX_LOOKED_AT).collect();
        threads.sort_unstable();
        threads.dedup();
        threads.retain(|&thread| {
            let scopes = std::iter::successors(self.thread_scopes[thread], |&scope| {
                self.scope_around(scope).ok().flatten()
            });
            self.threads[thread].instances != Instances::One
                && scopes.skip(1).take(MAX_LOOKED_AT).any(|it| it == own)
        });
        threads
    }
}
