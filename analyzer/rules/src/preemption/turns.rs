//! Where a task lets the others of its executor run.

use crate::context::Context;
use crate::races::paths::leads;
use threadchart_ir::{Body, InstructionId, Op};
use threadchart_pcfg::{Action, EventKind, ObjectId};

pub(crate) fn awaits_between(body: &Body, from: InstructionId, to: InstructionId) -> bool {
    awaits(body)
        .any(|(at, _)| leads(body, from, at, |it| it == to) && leads(body, at, to, |it| it == from))
}

/// Whether a task can be set aside with one of these locks, other than to wait for another of them.
/// If none can, no task finds one taken, and so none waits.
pub(crate) fn can_yield_holding(cx: &Context, locks: &[ObjectId]) -> bool {
    let pcfg = cx.pcfg;
    cx.sections().any(|(frame, _)| {
        let takes_one = |at: InstructionId| {
            pcfg.frames[frame].events_at(at).iter().any(|event| {
                matches!(&event.kind, EventKind::Operation { action: Action::Acquire(..), objects }
                    if objects.iter().all(|it| locks.contains(it)))
            })
        };
        awaits(pcfg.body(frame)).any(|(at, made)| {
            let held = pcfg.held_at((frame, at)).unwrap_or_default().possibly;
            let mut holds = pcfg.holds(frame, held);
            holds.any(|it| it.hold.may_be_one_of(locks)) && !made.is_some_and(takes_one)
        })
    })
}

/// Each `.await`, with the instruction that makes its future.
fn awaits(body: &Body) -> impl Iterator<Item = (InstructionId, Option<InstructionId>)> {
    let instructions = body.instructions.iter_enumerated();
    instructions.filter_map(|(at, it)| match it.op {
        Op::Await { future, .. } => {
            let made = future
                .local()
                .and_then(|it| crate::body::only_definition(body, it));
            Some((at, made.map(|it| it.0)))
        }
        _ => None,
    })
}
