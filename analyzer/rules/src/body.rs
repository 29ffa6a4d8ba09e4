//! Small questions about a function's instructions and blocks.

use fixedbitset::FixedBitSet;
use threadchart_ir::{BlockId, Body, InstructionId, LocalId, Op};

pub(crate) fn definitions(
    body: &Body,
    local: LocalId,
) -> impl Iterator<Item = (InstructionId, &Op)> {
    let all = body.instructions.iter_enumerated();
    all.filter(move |it| it.1.op.dest() == Some(local))
        .map(|(at, it)| (at, &it.op))
}

pub(crate) fn only_definition(body: &Body, local: LocalId) -> Option<(InstructionId, &Op)> {
    let mut all = definitions(body, local);
    all.next().filter(|_| all.next().is_none())
}

/// The blocks that `starts` lead to without an exception from a call, themselves included. The
/// search does not go on from a block that `is_passable` refuses.
pub(crate) fn reached_from(
    body: &Body,
    starts: impl IntoIterator<Item = BlockId>,
    mut is_passable: impl FnMut(BlockId) -> bool,
) -> FixedBitSet {
    let mut seen = FixedBitSet::with_capacity(body.blocks.len());
    let mut pending = Vec::from_iter(starts);
    while let Some(block) = pending.pop() {
        if block.index() < seen.len() && !seen.put(block.index()) && is_passable(block) {
            pending.extend(body.blocks[block].successors());
        }
    }
    seen
}

/// The local that an operation on a lock, a thread or the like is called on.
pub(crate) fn subject_of(op: &Op) -> Option<LocalId> {
    match *op {
        Op::MonitorEnter { monitor } => Some(monitor),
        _ => op.receiver().or_else(|| op.arguments().first()?.local()),
    }
}
