//! Tests that skip a join for want of a handle.

use threadchart_ir::{
    BlockId, Body, InstructionId, LocalId, Op, Operand, Operator, Pattern, Place, Terminator,
};

/// `if let Some(handle) = …` or `if (thread != null)` before a join: its block, and where it skips to.
pub fn handle_test(
    body: &Body,
    mut block: BlockId,
    join: InstructionId,
) -> Option<(BlockId, BlockId)> {
    let receiver = body.instructions[join].op.receiver()?;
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
