//! The core and the priority of each thread of firmware, and the ceilings of its locks.

use super::Assembly;
use crate::solve::{Property, SpawnId, ThingId};
use rustc_hash::FxHashMap;
use threadchart_effects::Modifiers;
use threadchart_pcfg::{FrameId, Masking, Placement, Priority, ThreadId, ThreadKind};

/// Executors that run on the core of a task of another executor, and so on.
const MAX_NESTING: usize = 8;

const THREAD_MODE: Placement = Placement {
    core: None,
    priority: Priority::THREAD_MODE,
};

impl Assembly<'_, '_> {
    pub(super) fn place_threads(&mut self, mut started: Vec<(ThreadId, SpawnId)>) {
        let is_placed = Modifiers::COOPERATIVE | Modifiers::HANDLER;
        started.retain(|it| self.world.spawns[it.1].modifiers.intersects(is_placed));
        let starts: FxHashMap<_, _> = started.iter().copied().collect();
        for (thread, _) in started {
            let placement = self.placement(thread, &starts, MAX_NESTING);
            self.threads[thread].schedule.placement = Some(placement);
            // The code that runs an executor is on that core too.
            let programs = self.threads[thread].programs.clone();
            for (id, host) in self.threads.iter_mut_enumerated() {
                let is_main = host.kind == ThreadKind::Main && programs.contains(&host.programs[0]);
                if is_main || Some(id) == placement.core && host.kind == ThreadKind::Spawned {
                    let core = (!is_main).then_some(id);
                    (host.schedule.placement).get_or_insert(Placement {
                        core,
                        ..THREAD_MODE
                    });
                }
            }
        }
    }

    pub(super) fn masking_of(&self, lock: Option<ThingId>) -> Masking {
        lock.and_then(|it| self.number_of(it, Property::Priority))
            .map_or(Masking::All, Masking::UpTo)
    }

    fn placement(
        &self,
        thread: ThreadId,
        starts: &FxHashMap<ThreadId, SpawnId>,
        depth: usize,
    ) -> Placement {
        let world = self.world;
        let Some(&spawn) = starts.get(&thread) else {
            let core = (self.threads[thread].kind == ThreadKind::Spawned).then_some(thread);
            let own = self.threads[thread].schedule.placement;
            return own.unwrap_or(Placement {
                core,
                ..THREAD_MODE
            });
        };
        let groups = world.spawns[spawn].group.into_iter();
        let mut executors = groups.flat_map(|it| world.objects_in(it));
        let Some(executor) = executors.next().map(|it| world.things[it].core) else {
            return THREAD_MODE;
        };
        let made = world.things[executor].made;
        let given = self.notes.get(&(executor, Property::Priority));
        // Whoever gives an executor its priority runs it. A handle with none is that of its maker's.
        let host = (given.map(|&it| world.notes[it].frame))
            .or(made.map(|it| it.frame))
            .and_then(|frame: FrameId| self.reach.threads(frame).find(|&it| it != thread))
            .filter(|_| depth > 0)
            .map_or(THREAD_MODE, |it| self.placement(it, starts, depth - 1));
        let priority = match (given, self.number_of(executor, Property::Priority)) {
            (None, _) => host.priority,
            (_, Some(level)) => Priority::Level(level),
            (_, None) => Priority::Interrupt(made.map(|it| self.instruction_at(it))),
        };
        Placement { priority, ..host }
    }
}
