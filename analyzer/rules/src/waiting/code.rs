//! Reads a function's code as the rules on waiting do: along the ways on which nothing fails.

pub(super) use crate::body::{definitions, only_definition};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use threadchart_ir::{BlockId, Body, InstructionId, Op, Pattern, Terminator};
use threadchart_pcfg::{EventKind, FrameId, Moment, Pcfg};

pub(super) fn op_at(pcfg: &Pcfg, (frame, at): Moment) -> &Op {
    &pcfg.body(frame).instructions[at].op
}

/// The method or function that an instruction calls; empty if it names none.
pub(super) fn called_name(op: &Op) -> &'static str {
    op.called_name().map_or("", |it| it.as_str())
}

/// The `await` that follows an instruction and takes its result.
pub(super) fn await_of(body: &Body, at: InstructionId) -> Option<InstructionId> {
    let Op::Await { future, .. } = body.instructions.get(at + 1)?.op else {
        return None;
    };
    (future.local() == body.instructions[at].op.dest()).then_some(at + 1)
}

/// Whether values there have one owner, so that a channel closes when its senders are gone.
pub(super) fn drops_values(pcfg: &Pcfg, frame: FrameId) -> bool {
    let file = pcfg.frames[frame].function.file;
    pcfg.workspace.files[file].language.drops_values()
}

/// The blocks that can follow if nothing fails: an exception or a `?` is no way on, unless the
/// `?` is that of an operation.
pub(super) fn successors(pcfg: &Pcfg, frame: FrameId, block: BlockId) -> SmallVec<[BlockId; 2]> {
    let body = pcfg.body(frame);
    if let Terminator::Branch { then, .. } = body.blocks[block].terminator
        && let Some((_, last)) = body.instructions_of(block).next_back()
        && matches!(
            last.op,
            Op::Test {
                pattern: Pattern::Success,
                ..
            }
        )
    {
        let mut recent = body.instructions_of(block).rev().take(4);
        let operates = |at| {
            let mut events = pcfg.frames[frame].events_at(at).iter();
            events.any(|it| matches!(it.kind, EventKind::Operation { action, .. } if super::survey::Side::of(action).is_some()))
        };
        if !recent.any(|(at, _)| operates(at)) {
            return SmallVec::from_slice(&[then]);
        }
    }
    body.blocks[block].successors().collect()
}

/// The blocks that `start` leads to, itself included, along the edges that `takes` allows.
pub(super) fn blocks_from(
    pcfg: &Pcfg,
    frame: FrameId,
    start: BlockId,
    mut takes: impl FnMut(BlockId, BlockId) -> bool,
) -> FxHashSet<BlockId> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            let next = successors(pcfg, frame, block).into_iter();
            pending.extend(next.filter(|&it| takes(block, it)));
        }
    }
    seen
}

/// Whether the block returns, or ends the process.
pub(super) fn is_way_out(body: &Body, block: BlockId) -> bool {
    matches!(body.blocks[block].terminator, Terminator::Return(_))
        || body
            .instructions_of(block)
            .any(|(_, it)| called_name(&it.op) == "exit")
}
