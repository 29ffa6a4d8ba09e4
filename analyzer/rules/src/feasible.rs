//! Whether a chain of calls agrees with the flags that it passes down, as in `flush(true)`.

use crate::body::{definitions, only_definition};
use fixedbitset::FixedBitSet;
use threadchart_ir::{BlockId, Body, InstructionId, LocalId, Op, Operand, Operator, Terminator};
use threadchart_pcfg::{EventRef, Pcfg};

/// Parameters that are known to be true, or to be false or null.
type Flags = Vec<(LocalId, bool)>;

/// Each event but the last calls the next one's frame.
pub(crate) fn is_feasible(pcfg: &Pcfg, chain: &[EventRef]) -> bool {
    let mut flags = Flags::new();
    chain.windows(2).all(|pair| {
        let (caller, callee) = (
            pcfg.body(pair[0].frame),
            pcfg.workspace.function(pcfg.frames[pair[1].frame].function),
        );
        let op = &caller.instructions[pcfg.event(pair[0]).at].op;
        let arguments = match op {
            Op::Call { arguments, .. } if op.called_name() == Some(callee.name) => &arguments[..],
            Op::New { arguments, .. } => arguments,
            _ => &[],
        };
        let fits = arguments.len() >= callee.body.parameters.len()
            && !callee.flags.contains(threadchart_ir::Flags::VARIADIC);
        let passed = callee
            .body
            .parameters
            .iter()
            .rev()
            .zip(arguments.iter().rev())
            .filter(|_| fits);
        let known = passed.filter_map(|(&parameter, &argument)| {
            Some((parameter, truth(caller, &flags, argument, 0)?))
        });
        flags = known
            .filter(|it| definitions(&callee.body, it.0).next().is_none())
            .collect();
        flags.is_empty() || is_reached(&callee.body, &flags, pcfg.event(pair[1]).at)
    })
}

fn truth(body: &Body, flags: &Flags, value: Operand, depth: usize) -> Option<bool> {
    let local = match value {
        Operand::Boolean(truth) => return Some(truth),
        Operand::Null => return Some(false),
        Operand::Local(local) if !flags.is_empty() && depth < 4 => local,
        _ => return None,
    };
    if let Some(&(_, truth)) = flags.iter().find(|it| it.0 == local) {
        return Some(truth);
    }
    match *only_definition(body, local)?.1 {
        Op::Assign { value, .. }
        | Op::Compute {
            operator: Operator::NotEqual,
            operands: [value, Operand::Null],
            ..
        } => truth(body, flags, value, depth + 1),
        Op::Compute {
            operator: Operator::Not,
            operands: [value, _],
            ..
        }
        | Op::Compute {
            operator: Operator::Equal,
            operands: [value, Operand::Null],
            ..
        } => truth(body, flags, value, depth + 1).map(|it| !it),
        _ => None,
    }
}

/// In `flag && helper != null`, the flag says what the caller means; the rest is a fallback.
fn past_fallback(body: &Body, tested: BlockId, next: BlockId) -> BlockId {
    match (
        &body.blocks[tested].terminator,
        &body.blocks[next].terminator,
    ) {
        (
            Terminator::Branch { decision: own, .. },
            &Terminator::Branch {
                condition: Operand::Local(rest),
                then,
                decision,
                ..
            },
        ) if *own == decision
            && matches!(
                only_definition(body, rest),
                Some((
                    _,
                    Op::Compute {
                        operator: Operator::NotEqual,
                        operands: [_, Operand::Null],
                        ..
                    }
                ))
            ) =>
        {
            then
        }
        _ => next,
    }
}

fn is_reached(body: &Body, flags: &Flags, at: InstructionId) -> bool {
    let (mut seen, mut pending) = (
        FixedBitSet::with_capacity(body.blocks.len()),
        vec![Body::ENTRY],
    );
    while let Some(id) = pending.pop() {
        if seen.put(id.index()) {
            continue;
        }
        let block = &body.blocks[id];
        pending.extend(block.unwind);
        match block.terminator {
            Terminator::Branch {
                condition,
                then,
                otherwise,
                ..
            } if let Some(truth) = truth(body, flags, condition, 0) => {
                pending.push(past_fallback(
                    body,
                    id,
                    if truth { then } else { otherwise },
                ));
            }
            _ => pending.extend(block.successors()),
        }
    }
    seen.contains(body.block_of(at).index())
}
