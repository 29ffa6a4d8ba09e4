//! What a function does with the value that it has just loaded from a field.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use threadchart_ir::{Body, InstructionId, LocalId, Name, Op, Operand, Place};
use threadchart_pcfg::{AccessMode, DatumKind};

/// A loaded value is looked for in so many of the instructions that follow.
const MAX_DISTANCE: usize = 48;

/// An access to a field, or to what is in it.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub at: InstructionId,
    pub kind: DatumKind,
    pub mode: AccessMode,
}

/// Adds the uses of its elements or, for a type with methods that are `changers`, its calls.
pub(super) fn parts_touched(
    body: &Body,
    load: InstructionId,
    changers: Option<&FxHashSet<Name>>,
    parts: &mut Vec<Part>,
) {
    let mode = |stores| {
        if stores {
            AccessMode::Write
        } else {
            AccessMode::Read
        }
    };
    let Some(loaded) = body.instructions[load].op.dest() else {
        return;
    };
    for (at, op) in following(body, load) {
        let found = match (op, changers) {
            (Op::Read { place, .. } | Op::Write { place, .. }, None) => {
                matches!(place, Place::Element { base, .. } if *base == loaded)
                    .then(|| (DatumKind::Elements, mode(matches!(op, Op::Write { .. }))))
            }
            (_, Some(changers)) => op
                .method()
                .filter(|it| it.0 == loaded)
                .map(|(_, name)| (DatumKind::State, mode(changers.contains(&name)))),
            _ => None,
        };
        parts.extend(found.map(|(kind, mode)| Part { at, kind, mode }));
    }
}

/// Whether the value, or a part of it, is assigned, lent out for change, or given to a call that
/// `changes` its receiver.
pub(super) fn is_changed_through(
    body: &Body,
    load: InstructionId,
    changes: impl Fn(InstructionId) -> bool,
) -> bool {
    let op = &body.instructions[load].op;
    let mut parts: SmallVec<[LocalId; 4]> = op.dest().into_iter().collect();
    let mut changed = matches!(op, Op::Borrow { mutable: true, .. });
    for (at, op) in following(body, load) {
        let is_part = |local: Option<LocalId>| local.is_some_and(|it| parts.contains(&it));
        match *op {
            Op::Write { place, .. }
            | Op::Borrow {
                place,
                mutable: true,
                ..
            } => changed |= is_part(place.base()),
            Op::Read { dest, place } | Op::Borrow { dest, place, .. } if is_part(place.base()) => {
                parts.push(dest)
            }
            Op::Assign {
                dest,
                value: Operand::Local(value),
            } if is_part(Some(value)) => parts.push(dest),
            _ => changed |= is_part(op.method().map(|it| it.0)) && changes(at),
        }
        // A named local has a copy of its own.
        parts.retain(|it| body.locals[*it].name.is_none());
    }
    changed
}

fn following(body: &Body, at: InstructionId) -> impl Iterator<Item = (InstructionId, &Op)> {
    let later = body.instructions.iter_enumerated().skip(at.index() + 1);
    later.take(MAX_DISTANCE).map(|(at, it)| (at, &it.op))
}
