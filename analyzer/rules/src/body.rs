//! Small questions about a function's instructions and blocks.

use fixedbitset::FixedBitSet;
use threadchart_ir::{BlockId, Body, Callee, InstructionId, LocalId, Name, Op};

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

pub(crate) fn block_of(body: &Body, at: InstructionId) -> BlockId {
    let found = body
        .blocks
        .position(|it| it.instructions.contains(&at.raw()));
    found.unwrap_or(Body::ENTRY)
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

pub fn called_name(op: &Op) -> Option<Name> {
    match *op {
        Op::Call {
            callee: Callee::Method { name, .. } | Callee::SuperMethod(name),
            ..
        } => Some(name),
        Op::Call {
            callee: Callee::Named(path),
            ..
        } => Some(path.name),
        _ => None,
    }
}

/// The local that an operation on a lock, a thread or the like is called on.
pub(crate) fn subject_of(op: &Op) -> Option<LocalId> {
    match *op {
        Op::MonitorEnter { monitor } => Some(monitor),
        Op::Call {
            callee: Callee::Method { receiver, .. },
            ..
        } => Some(receiver),
        Op::Call { ref arguments, .. } | Op::New { ref arguments, .. } => {
            arguments.first()?.local()
        }
        _ => None,
    }
}

/// Whether an instruction's result goes straight to an `await`.
pub(crate) fn is_awaited(body: &Body, at: InstructionId) -> bool {
    let result = body.instructions[at].op.dest();
    let mut later = body.instructions[at..].iter();
    later.any(|it| matches!(it.op, Op::Await { future, .. } if future.local() == result))
}
