//! The shapes of code in which a join covers more than its own path.

use super::progress::{Progress, UNTOUCHED};
use rustc_hash::FxHashSet;
use threadchart_ir::{
    BlockId, Body, InstructionId, LocalId, Op, Operand, Operator, Pattern, Place, Terminator,
};
use threadchart_pcfg::{LoopId, Loops};

/// Edges on which a join is as good as done: the one that skips it for want of a handle, and those
/// that leave a loop which joins in every round.
pub(super) fn implied_joins(
    body: &Body,
    loops: &Loops,
    at: InstructionId,
    effect: Progress,
) -> Vec<((BlockId, BlockId), Progress)> {
    let (mut edges, mut block) = (Vec::new(), loops.block_of(at));
    if let Some((test, skip)) = handle_test(body, block, at) {
        edges.push((
            (test, skip),
            Progress {
                started: 0,
                running: 0,
                ..effect
            },
        ));
        block = test;
    }
    if let Some(id) = loops
        .around(at)
        .filter(|&id| is_in_every_round(body, loops, id, block))
    {
        let straight = |&block: &BlockId| match body.blocks[block].terminator {
            Terminator::Jump(next) => Some(next),
            _ => None,
        };
        let test = std::iter::successors(Some(loops.loops[id].header), straight)
            .take(8)
            .last()
            .unwrap_or(block);
        let exits = body.blocks[test]
            .successors()
            .filter(|&next| !loops.contains(id, next));
        edges.extend(exits.map(|next| {
            (
                (test, next),
                Progress {
                    kept: effect.unnamed,
                    unnamed: effect.unnamed,
                    ..UNTOUCHED
                },
            )
        }));
    }
    edges
}

fn is_in_every_round(body: &Body, loops: &Loops, id: LoopId, wanted: BlockId) -> bool {
    let header = loops.loops[id].header;
    let (mut seen, mut pending) = (FxHashSet::from_iter([wanted]), vec![header]);
    while let Some(block) = pending.pop() {
        if loops.contains(id, block) && seen.insert(block) {
            if body.blocks[block].successors().any(|next| next == header) {
                return false;
            }
            pending.extend(body.blocks[block].successors());
        }
    }
    true
}

/// `if let Some(handle) = …` or `if (thread != null)` before a join: its block, and where it skips to.
fn handle_test(body: &Body, mut block: BlockId, join: InstructionId) -> Option<(BlockId, BlockId)> {
    let Op::Call {
        callee: threadchart_ir::Callee::Method { receiver, .. },
        ..
    } = body.instructions[join].op
    else {
        return None;
    };
    let handle = source_of(body, receiver, join);
    for _ in 0..4 {
        let (before, entry) = body
            .blocks
            .iter_enumerated()
            .find(|(_, it)| it.successors().any(|next| next == block))?;
        let Terminator::Branch {
            condition: Operand::Local(condition),
            then,
            otherwise,
            ..
        } = entry.terminator
        else {
            block = before;
            continue;
        };
        let (at, test) = body
            .instructions_of(before)
            .rfind(|(_, it)| it.op.dest() == Some(condition))?;
        let tested = match test.op {
            Op::Test {
                value,
                pattern: Pattern::Named(_),
                ..
            }
            | Op::Compute {
                operator: Operator::NotEqual,
                operands: [Operand::Local(value), Operand::Null],
                ..
            } => value,
            _ => return None,
        };
        return (then == block && source_of(body, tested, at) == handle)
            .then_some((before, otherwise));
    }
    None
}

/// The local or the named field that a value was copied or unwrapped from.
fn source_of(body: &Body, mut local: LocalId, before: InstructionId) -> Result<LocalId, Place> {
    for instruction in body.instructions[..before]
        .iter()
        .rev()
        .take(16)
        .filter(|it| it.op.dest().is_some())
    {
        match instruction.op {
            _ if instruction.op.dest() != Some(local) => {}
            Op::Assign {
                value: Operand::Local(source),
                ..
            }
            | Op::Read {
                place: Place::Variant { base: source, .. },
                ..
            }
            | Op::Borrow {
                place: Place::Local(source),
                ..
            } => local = source,
            Op::Read { place, .. } => return Err(place),
            _ => break,
        }
    }
    Ok(local)
}
