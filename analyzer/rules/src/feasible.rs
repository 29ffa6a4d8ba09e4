//! Whether a chain of calls agrees with the flags that it passes down, as in `flush(true)` or
//! `commit(Some(&guard))`.

use crate::body::{definitions, only_definition};
use fixedbitset::FixedBitSet;
use threadchart_ir::{
    Arm, BlockId, Body, Callee, InstructionId, Language, LocalId, Name, Op, Operand, Operator,
    Pattern, Place, Terminator,
};
use threadchart_pcfg::{EventRef, Pcfg};

/// Parameters that are known to be true or `Some`, or to be false, null or `None`.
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
        let file = pcfg.frames[pair[0].frame].function.file;
        let is_rust = pcfg.workspace.files[file].language == Language::Rust;
        let known = passed.filter_map(|(&parameter, &argument)| {
            let written = || written_option(caller, argument.local().filter(|_| is_rust)?);
            Some((
                parameter,
                truth(caller, &flags, argument, 0).or_else(written)?,
            ))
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
        Op::Test {
            value,
            pattern: Pattern::Named(path),
            ..
        } => Some(is_some(path.name)? == truth(body, flags, Operand::Local(value), depth + 1)?),
        Op::Call {
            callee: Callee::Method { receiver, name },
            ..
        } if matches!(name.as_str(), "is_some" | "is_none") => {
            let is_present = truth(body, flags, Operand::Local(receiver), depth + 1)?;
            Some(is_present == (name == "is_some"))
        }
        _ => None,
    }
}

/// For a temporary that is written as `Some(…)` or `None`.
fn written_option(body: &Body, local: LocalId) -> Option<bool> {
    let temporary = Some(local).filter(|&it| body.locals[it].name.is_none())?;
    match *only_definition(body, temporary)?.1 {
        Op::Call {
            callee: Callee::Named(path),
            ..
        }
        | Op::Read {
            place: Place::Named(path),
            ..
        } => is_some(path.name),
        _ => None,
    }
}

fn is_some(variant: Name) -> Option<bool> {
    match variant.as_str() {
        "Some" => Some(true),
        "None" => Some(false),
        _ => None,
    }
}

/// Whether an arm is only for the other variant of an option.
fn is_ruled_out(arm: &Arm, is_present: bool) -> bool {
    matches!(arm.patterns[..], [Pattern::Named(path)] if is_some(path.name) == Some(!is_present))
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
            Terminator::Switch {
                subject, ref arms, ..
            } if let Some(is_present) = truth(body, flags, subject, 0) => {
                let possible = arms.iter().filter(|it| !is_ruled_out(it, is_present));
                pending.extend(possible.map(|it| it.target));
            }
            _ => pending.extend(block.successors()),
        }
    }
    seen.contains(body.block_of(at).index())
}
