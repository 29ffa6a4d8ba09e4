//! Follows each guard through moves to where it is dropped, which is where its lock is released.

mod walk;

use super::{Assembly, Item};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::VecDeque;
use threadchart_effects::Modifiers;
use threadchart_ir::{Body, InstructionId, LocalId, Name, Op, Place};
use threadchart_pcfg::{Action, EventKind, FrameId, LockMode, ObjectId};

/// A value with a guard in it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Guard {
    objects: SmallVec<[ObjectId; 2]>,
    /// What dropping it does.
    ending: Action,
    /// How many `Result`s and `Option`s are around it.
    wrappers: u8,
    /// The field of a struct or tuple that has it.
    field: Option<Name>,
    /// The instruction of this frame that made it; none if a caller gave it.
    made: Option<InstructionId>,
}

/// The locals that may hold a guard.
type Holders = Vec<(LocalId, Guard)>;

const MAX_WRAPPERS: u8 = 3;
const MAX_HOLDERS: usize = 64;
const MAX_GIVEN: usize = 4;

struct Walk<'x, 'w, 'a> {
    assembly: &'x Assembly<'w, 'a>,
    frame: FrameId,
    body: &'a Body,
    returned: &'x FxHashMap<FrameId, Vec<Guard>>,
    /// The local that each borrow is of.
    borrows: FxHashMap<LocalId, LocalId>,
    events: Vec<Ending>,
    returns: Vec<Guard>,
    /// The guards that it moves into its callees' parameters.
    gives: Vec<(FrameId, LocalId, Guard)>,
}

/// Something that happens to a guard's lock.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ending {
    at: InstructionId,
    step: u8,
    action: Action,
    objects: SmallVec<[ObjectId; 2]>,
    closes: Option<InstructionId>,
}

impl Assembly<'_, '_> {
    pub(super) fn release_guards(&mut self) {
        let makes_guard = |items: &[Item]| {
            items
                .iter()
                .any(|item| item.modifiers.contains(Modifiers::GUARD))
        };
        let mut pending: VecDeque<_> = self
            .items
            .iter_enumerated()
            .filter(|(_, it)| makes_guard(it))
            .map(|(id, _)| id)
            .collect();
        let mut queued: FxHashSet<_> = pending.iter().copied().collect();
        let (mut returned, mut events) = (FxHashMap::default(), FxHashMap::default());
        let mut given: FxHashMap<FrameId, Holders> = FxHashMap::default();
        while let Some(frame) = pending.pop_front() {
            queued.remove(&frame);
            let body = self.body(frame);
            let borrows = body.instructions.iter().filter_map(|it| match it.op {
                Op::Borrow {
                    dest,
                    place: Place::Local(of),
                    ..
                } => Some((dest, of)),
                _ => None,
            });
            let mut walk = Walk {
                assembly: self,
                frame,
                body,
                returned: &returned,
                borrows: borrows.collect(),
                events: Vec::new(),
                returns: Vec::new(),
                gives: Vec::new(),
            };
            walk.run(given.get(&frame).cloned().unwrap_or_default());
            let Walk {
                events: found,
                returns,
                gives,
                ..
            } = walk;
            for (callee, parameter, guard) in gives {
                let (known, holder) = (given.entry(callee).or_default(), (parameter, guard));
                if !known.contains(&holder) && known.len() < MAX_GIVEN {
                    known.push(holder);
                    pending.extend(queued.insert(callee).then_some(callee));
                }
            }
            events.insert(frame, found);
            if !returns.is_empty() && returned.insert(frame, returns).is_none() {
                let callers = self.callers[frame]
                    .iter()
                    .filter_map(|&site| self.world.sites[site].from.place());
                pending.extend(
                    callers
                        .map(|place| place.frame)
                        .filter(|&caller| queued.insert(caller)),
                );
            }
        }
        let functions = &self.world.code.catalog.functions;
        self.outcomes.guard_makers = returned
            .keys()
            .map(|&it| functions[self.world.frames[it].function].at)
            .collect();
        for (frame, found) in events {
            for Ending {
                at,
                step,
                action,
                objects,
                closes,
            } in found
            {
                let modifiers = match action {
                    Action::Release(LockMode::Shared) => Modifiers::SHARED,
                    _ => Modifiers::empty(),
                };
                let item = Item::new(at, step, EventKind::Operation { action, objects });
                self.items[frame].push(Item {
                    modifiers,
                    closes,
                    ..item
                });
            }
            // A suspension comes before the wait that it belongs to.
            self.items[frame].sort_by_key(|item| {
                (
                    item.at,
                    item.step,
                    !matches!(
                        item.kind,
                        EventKind::Operation {
                            action: Action::Suspend,
                            ..
                        }
                    ),
                )
            });
        }
    }
}
