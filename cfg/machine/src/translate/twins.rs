//! Finds the frames of a function that do the same, so that they can share a copy.

use super::scope::Scope;
use super::step::{Objects, Threads};
use rustc_hash::FxHashMap;
use threadchart_ir::{FunctionRef, InstructionId};
use threadchart_pcfg::{Action, Event, EventKind, FrameId, Runs, Waits};

#[derive(Default)]
pub(super) struct Twins {
    /// A frame stands for itself while its callees are being visited, which ends recursion.
    firsts: FxHashMap<FrameId, FrameId>,
    by_deeds: FxHashMap<(FunctionRef, Vec<(InstructionId, Deed)>), FrameId>,
}

/// What the chart shows of an event.
#[derive(PartialEq, Eq, Hash)]
enum Deed {
    /// `None` for a callee that is not inlined.
    Call(Vec<Option<FrameId>>, Runs),
    Operation(Action, Objects),
    Spawn(Threads),
    Join(Threads, bool, Waits),
}

impl Twins {
    /// The first frame that was found to do the same as this one, callees included.
    pub fn first(&mut self, scope: &Scope, frame: FrameId) -> FrameId {
        enum Visit {
            Enter(FrameId),
            Leave(FrameId),
        }
        let mut pending = vec![Visit::Enter(frame)];
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Enter(id) if self.firsts.contains_key(&id) => {}
                Visit::Enter(id) => {
                    self.firsts.insert(id, id);
                    pending.push(Visit::Leave(id));
                    for event in &scope.pcfg.frames[id].events {
                        if let EventKind::Call { targets, .. } = &event.kind {
                            let inlined = targets.iter().filter(|&&it| scope.inlines(it));
                            pending.extend(inlined.map(|&it| Visit::Enter(it)));
                        }
                    }
                }
                Visit::Leave(id) => {
                    let own = &scope.pcfg.frames[id];
                    let events = own.events.iter();
                    let deeds = events.map(|it| (it.at, self.deed(scope, it))).collect();
                    // Each frame has slots of its own.
                    if !scope.data.involves(id) {
                        let first = *self.by_deeds.entry((own.function, deeds)).or_insert(id);
                        self.firsts.insert(id, first);
                    }
                }
            }
        }
        self.firsts[&frame]
    }

    fn deed(&self, scope: &Scope, event: &Event) -> Deed {
        match &event.kind {
            EventKind::Call { targets, runs } => {
                let inlined = |&it: &FrameId| scope.inlines(it).then(|| self.firsts[&it]);
                let mut targets: Vec<_> = targets.iter().map(inlined).collect();
                targets.sort_unstable();
                targets.dedup();
                Deed::Call(targets, *runs)
            }
            EventKind::Operation { action, objects } => {
                Deed::Operation(*action, scope.objects(objects))
            }
            EventKind::Spawn { threads } => Deed::Spawn(threads.clone()),
            EventKind::Join {
                threads,
                all,
                waits,
            } => Deed::Join(threads.clone(), *all, *waits),
        }
    }
}
