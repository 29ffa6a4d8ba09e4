//! Which instructions throw in ordinary use. Nearly any can in theory, which is no finding.

use crate::body::only_definition;
use crate::nesting::is_reliable;
use threadchart_ir::{BlockId, Body, Class, Op, Operand, SwitchKind, Terminator, TypeRef};
use threadchart_pcfg::{Action, EventKind, FrameId, Moment, Pcfg, Waits};

/// Calls between a place and the `throw` that it leads to.
const MAX_DEPTH: usize = 3;
const MAX_FRAMES: usize = 64;
const IMPOSSIBILITIES: [&str; 3] = ["Error", "AssertionError", "InternalError"];

pub(crate) fn throws(pcfg: &Pcfg, moment: Moment) -> bool {
    throws_within(pcfg, moment, MAX_DEPTH, &mut { MAX_FRAMES })
}

/// A `throw` that the source wrote, not an exception that goes on after `finally`.
pub(crate) fn is_written_throw(body: &Body, block: BlockId) -> bool {
    let block = &body.blocks[block];
    matches!(block.terminator, Terminator::Throw(Operand::Local(_)))
        && !block.terminator_span.is_empty()
}

fn throws_within(pcfg: &Pcfg, (frame, at): Moment, depth: usize, frames: &mut usize) -> bool {
    let (op, events) = (
        &pcfg.body(frame).instructions[at].op,
        pcfg.frames[frame].events_at(at),
    );
    let is_interruptible = events.iter().any(|event| match event.kind {
        EventKind::Operation {
            action: Action::Wait(waits) | Action::Receive(waits) | Action::Send(waits),
            ..
        }
        | EventKind::Join { waits, .. } => {
            waits != Waits::Never
                && !op
                    .called_name()
                    .is_some_and(|it| it.ends_with("Uninterruptibly"))
        }
        _ => false,
    });
    let mut calls = events
        .iter()
        .filter(|it| !it.targets().is_empty())
        .peekable();
    if calls.peek().is_none() {
        return is_interruptible
            || op
                .called_name()
                .is_some_and(|it| pcfg.library.throwing.contains(&it));
    }
    let callees = calls
        .filter(|it| is_reliable(it))
        .flat_map(|it| it.targets());
    is_interruptible
        || depth > 0
            && !matches!(op, Op::Next { .. })
            && callees
                .into_iter()
                .any(|&it| lets_out(pcfg, it, depth - 1, frames))
}

fn lets_out(pcfg: &Pcfg, frame: FrameId, depth: usize, frames: &mut usize) -> bool {
    let Some(left) = frames.checked_sub(1) else {
        return false;
    };
    *frames = left;
    let body = pcfg.body(frame);
    let mut uncaught = body
        .blocks
        .indices()
        .filter(|&block| !is_caught(body, block));
    uncaught.any(|block| {
        let mut calls = body.instructions_of(block).filter(|it| it.1.op.can_throw());
        is_written_throw(body, block) && !throws_error(pcfg, frame, block)
            || calls.any(|(at, _)| throws_within(pcfg, (frame, at), depth, frames))
    })
}

/// Such a `throw` marks a place that its author takes to be unreachable.
fn throws_error(pcfg: &Pcfg, frame: FrameId, block: BlockId) -> bool {
    let body = pcfg.body(frame);
    let file = &pcfg.workspace.files[pcfg.frames[frame].function.file];
    if let Terminator::Throw(Operand::Local(thrown)) = body.blocks[block].terminator
        && let Some((
            _,
            Op::New {
                class: Class::Written(class),
                ..
            },
        )) = only_definition(body, thrown)
        && let TypeRef::Named { path, .. } = &file.ir.type_refs[*class]
    {
        return path
            .last()
            .is_some_and(|it| IMPOSSIBILITIES.contains(&it.as_str()));
    }
    false
}

/// Any `catch` around it is taken to fit.
fn is_caught(body: &Body, block: BlockId) -> bool {
    let handlers = std::iter::successors(body.blocks[block].unwind, |&it| body.blocks[it].unwind);
    let mut handlers = handlers.take(body.blocks.len());
    handlers.any(|it| {
        matches!(
            body.blocks[it].terminator,
            Terminator::Switch {
                kind: SwitchKind::Catch,
                ..
            }
        )
    })
}
