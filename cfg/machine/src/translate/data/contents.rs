//! Follows each guard to the reads and writes of what its lock owns.
//!
//! Whoever has a guard excludes all others. So a use that is not understood needs only make the
//! content unknown from there on.

use super::methods::{UNWRAPPERS, only_observes};
use super::slot::Path;
use super::{calls_at, parameters_given};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use threadchart_ir::{Callee, InstructionId, LocalId, Op, Operand, Place, Terminator};
use threadchart_pcfg::{
    Action, EventKind, FrameId, Modifiers, Moment, ObjectId, Origin, Pcfg, Waits,
};

/// The longest chain of fields, and of calls, that a guard is followed through.
const DEEPEST: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub lock: ObjectId,
    pub path: Path,
    /// It is inside a `Result` or an `Option`.
    is_wrapped: bool,
    /// It is the first of a pair, as a timed wait gives it.
    is_paired: bool,
}

#[derive(Default)]
pub struct Contents {
    references: FxHashMap<(FrameId, LocalId), Reference>,
    /// Where each lock's content may change, with the part that does.
    changes: FxHashMap<ObjectId, Vec<(Moment, Path)>>,
    /// The locks with a guard that was lost from sight.
    untracked: FxHashSet<ObjectId>,
}

type Given = BTreeMap<LocalId, Reference>;

impl Contents {
    pub fn new(pcfg: &Pcfg, frames: &[FrameId]) -> Self {
        let mut contents = Self::default();
        let owns = |&&it: &&FrameId| {
            pcfg.workspace.files[pcfg.frames[it].function.file]
                .language
                .drops_values()
        };
        let mut layer: BTreeMap<_, _> = frames
            .iter()
            .filter(owns)
            .map(|&it| (it, Given::new()))
            .collect();
        let mut visited: BTreeMap<FrameId, Given> = BTreeMap::new();
        for _ in 0..=DEEPEST {
            let mut passed: BTreeMap<(FrameId, LocalId), Vec<Reference>> = BTreeMap::new();
            visited.append(&mut layer);
            (contents.references, contents.changes) = Default::default();
            for (&frame, given) in &visited {
                contents.follow(pcfg, frame, given);
            }
            for &frame in visited.keys() {
                contents.list_changes(pcfg, frame, &mut passed);
            }
            for ((callee, parameter), references) in passed {
                let is_agreed = references.len() == pcfg.callers_of(callee).len()
                    && references.iter().all(|it| *it == references[0]);
                let given = visited.get(&callee).cloned().unwrap_or_default();
                if is_agreed && !given.contains_key(&parameter) {
                    layer
                        .entry(callee)
                        .or_insert(given)
                        .insert(parameter, references[0].clone());
                }
            }
            if layer.is_empty() {
                break;
            }
        }
        visited.keys().for_each(|&it| contents.check(pcfg, it));
        contents
    }

    /// The part of a lock's content that a local refers to.
    pub fn behind(&self, frame: FrameId, local: LocalId) -> Option<&Reference> {
        self.references
            .get(&(frame, local))
            .filter(|it| !it.is_wrapped && !it.is_paired)
    }

    pub fn is_reference(&self, frame: FrameId, local: LocalId) -> bool {
        self.references.contains_key(&(frame, local))
    }

    pub fn at(&self, frame: FrameId, place: Place) -> Option<Reference> {
        let mut reference = self.behind(frame, place.base()?)?.clone();
        match place {
            Place::Local(_) | Place::Deref(_) => {}
            Place::Field { name, .. } if reference.path.len() < DEEPEST => {
                reference.path.push(name)
            }
            _ => return None,
        }
        Some(reference)
    }

    pub fn is_tracked(&self, pcfg: &Pcfg, lock: ObjectId) -> bool {
        let object = &pcfg.objects[lock];
        object.origin == Origin::Once && !object.escapes && !self.untracked.contains(&lock)
    }

    pub fn changes(&self, lock: ObjectId) -> &[(Moment, Path)] {
        self.changes.get(&lock).map_or(&[], |it| it)
    }

    /// Temporaries are set before they are used, so one pass finds all that a guard gets to first.
    fn follow(&mut self, pcfg: &Pcfg, frame: FrameId, given: &Given) {
        self.references.extend(
            given
                .iter()
                .map(|(&local, it)| ((frame, local), it.clone())),
        );
        for (at, instruction) in pcfg.body(frame).instructions.iter_enumerated() {
            if let Some((dest, reference)) =
                instruction.op.dest().zip(self.given_by(pcfg, (frame, at)))
            {
                self.references.entry((frame, dest)).or_insert(reference);
            }
        }
    }

    fn given_by(&self, pcfg: &Pcfg, (frame, at): Moment) -> Option<Reference> {
        let of = |operand: Operand| self.references.get(&(frame, operand.local()?));
        let unwrapped = |local| {
            let wrapped = of(Operand::Local(local)).filter(|it| it.is_wrapped)?;
            Some(Reference {
                is_wrapped: false,
                ..wrapped.clone()
            })
        };
        let op = &pcfg.body(frame).instructions[at].op;
        for event in pcfg.frames[frame].events_at(at) {
            match (&event.kind, op) {
                (
                    EventKind::Operation {
                        action: Action::Acquire(..),
                        objects,
                    },
                    _,
                ) if event.modifiers.contains(Modifiers::GUARD) => {
                    return Some(Reference {
                        lock: *objects.first()?,
                        path: Path::new(),
                        is_wrapped: event.modifiers.contains(Modifiers::WRAPPED),
                        is_paired: false,
                    });
                }
                (
                    EventKind::Operation {
                        action: Action::Wait(waits),
                        ..
                    },
                    Op::Call { arguments, .. },
                ) => {
                    return Some(Reference {
                        is_wrapped: true,
                        is_paired: *waits != Waits::Forever,
                        ..of(*arguments.first()?)?.clone()
                    });
                }
                _ => {}
            }
        }
        match *op {
            Op::Assign { value, .. } | Op::Await { future: value, .. } => of(value).cloned(),
            Op::Unwrap { value, .. } => unwrapped(value),
            Op::Read { place, .. } | Op::Borrow { place, .. } => {
                let base = of(Operand::Local(place.base()?))?;
                match place {
                    Place::Variant { base, .. } => unwrapped(base),
                    Place::Field { name, .. } if base.is_paired => {
                        (name == "0").then(|| Reference {
                            is_paired: false,
                            ..base.clone()
                        })
                    }
                    Place::Local(_) => Some(base.clone()),
                    _ => self
                        .at(frame, place)
                        .filter(|_| matches!(op, Op::Borrow { .. })),
                }
            }
            _ => {
                let (receiver, name) = op.method()?;
                let unwraps = UNWRAPPERS.contains(&name.as_str()) || name == "unwrap_or_else";
                unwrapped(receiver).filter(|_| unwraps)
            }
        }
    }

    fn list_changes(
        &mut self,
        pcfg: &Pcfg,
        frame: FrameId,
        passed: &mut BTreeMap<(FrameId, LocalId), Vec<Reference>>,
    ) {
        for (at, instruction) in pcfg.body(frame).instructions.iter_enumerated() {
            let mut changed = Vec::new();
            let op = &instruction.op;
            let mut lend = |local| changed.extend(self.references.get(&(frame, local)).cloned());
            match op {
                Op::Write { place, value } => {
                    value.local().into_iter().for_each(lend);
                    changed.extend(self.at(frame, *place));
                }
                Op::Call { .. }
                    if calls_at(pcfg, (frame, at)).next().is_some() || waits(pcfg, (frame, at)) =>
                {
                    changed.extend(self.pass(pcfg, (frame, at), passed));
                }
                Op::Call {
                    callee: Callee::Named(path),
                    ..
                } if path.name == "drop" => {}
                _ if self.given_by(pcfg, (frame, at)).is_some() => {}
                Op::Call { .. } if op.method().is_some_and(|it| only_observes(&it.1)) => {}
                Op::Closure { function, .. } => {
                    let file = &pcfg.workspace.files[pcfg.frames[frame].function.file];
                    file.ir.functions[*function]
                        .body
                        .locals
                        .iter()
                        .filter_map(|it| it.captures)
                        .for_each(lend);
                }
                // What lies deeper than fields are followed can change through this.
                Op::Borrow {
                    place: Place::Field { base, .. } | Place::Variant { base, .. },
                    ..
                } => lend(*base),
                Op::Read { .. }
                | Op::Borrow { .. }
                | Op::Compute { .. }
                | Op::Test { .. }
                | Op::Cast { .. } => {}
                _ => op.for_each_use(lend),
            }
            for Reference { lock, path, .. } in changed {
                self.changes
                    .entry(lock)
                    .or_default()
                    .push(((frame, at), path));
            }
        }
    }

    /// Notes the references that a call hands to source, and returns those that are not followed there.
    fn pass(
        &self,
        pcfg: &Pcfg,
        (frame, at): Moment,
        passed: &mut BTreeMap<(FrameId, LocalId), Vec<Reference>>,
    ) -> Vec<Reference> {
        let op = &pcfg.body(frame).instructions[at].op;
        let mut lent = Vec::new();
        op.for_each_use(|it| {
            lent.extend(
                self.references
                    .get(&(frame, it))
                    .map(|reference| (it, reference)),
            )
        });
        let is_wait = waits(pcfg, (frame, at));
        let mut lost = Vec::new();
        for (local, reference) in lent {
            for (event, callee) in calls_at(pcfg, (frame, at)) {
                let parameter = match is_wait {
                    true => pcfg.body(callee).parameters.first().copied(),
                    false => {
                        let mut given = parameters_given(pcfg, op, event, callee).into_iter();
                        given
                            .find(|it| it.1 == Operand::Local(local))
                            .map(|it| it.0)
                    }
                };
                if let Some(parameter) = parameter {
                    passed
                        .entry((callee, parameter))
                        .or_default()
                        .push(reference.clone());
                }
                if parameter.is_none_or(|it| self.references.get(&(callee, it)) != Some(reference))
                {
                    lost.push(reference.clone());
                }
            }
        }
        lost
    }

    /// Gives up on each lock whose content can change where no change is listed.
    fn check(&mut self, pcfg: &Pcfg, frame: FrameId) {
        let body = pcfg.body(frame);
        for (at, instruction) in body.instructions.iter_enumerated() {
            let given = self.given_by(pcfg, (frame, at));
            let known = instruction
                .op
                .dest()
                .and_then(|it| self.references.get(&(frame, it)));
            if known != given.as_ref() {
                self.untracked
                    .extend(known.into_iter().chain(&given).map(|it| it.lock));
            }
            self.check_events(pcfg, frame, at, given.map(|it| it.lock));
        }
        for block in &body.blocks {
            if let Terminator::Return(Operand::Local(local)) = block.terminator {
                self.untracked
                    .extend(self.references.get(&(frame, local)).map(|it| it.lock));
            }
        }
    }

    fn check_events(
        &mut self,
        pcfg: &Pcfg,
        frame: FrameId,
        at: InstructionId,
        followed: Option<ObjectId>,
    ) {
        for event in pcfg.frames[frame].events_at(at) {
            if let EventKind::Operation {
                action: Action::Acquire(..) | Action::Reenter | Action::Resume,
                objects,
            } = &event.kind
                && objects[..] != *followed.as_slice()
            {
                self.untracked.extend(objects);
            }
        }
    }
}

fn waits(pcfg: &Pcfg, (frame, at): Moment) -> bool {
    let mut events = pcfg.frames[frame].events_at(at).iter();
    events.any(|it| {
        matches!(
            it.kind,
            EventKind::Operation {
                action: Action::Suspend,
                ..
            }
        )
    })
}
