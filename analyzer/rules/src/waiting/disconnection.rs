//! The receive loops that end only when their channel has no sender left.

use super::code::{blocks_from, called_name, drops_values, is_way_out};
use super::survey::Survey;
use super::walk::Gate;
use threadchart_ir::{Arm, BlockId, Body, InstructionId, LocalId, Op, Pattern, Terminator};
use threadchart_pcfg::{Action, EventRef};

/// Instructions after a receive in which its result is followed.
const REACH: usize = 48;
/// Calls whose result goes on for as long as their receiver does, or fails when it does.
const ADAPTERS: [&str; 13] = [
    "map",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "enumerate",
    "inspect",
    "skip",
    "into_iter",
    "by_ref",
    "ok",
    "map_err",
    "ok_or",
];
/// Calls that take every item.
const CONSUMERS: [&str; 10] = [
    "collect", "sum", "product", "count", "for_each", "fold", "last", "max", "min", "reduce",
];

impl Survey<'_> {
    /// The gate that a receive must pass for its function to return, which only a closed channel
    /// opens.
    pub fn disconnection_gate(&self, receive: EventRef) -> Option<Gate> {
        let (pcfg, (frame, at)) = (self.pcfg, self.pcfg.moment(receive));
        let body = pcfg.body(frame);
        let drains = match self.cx.action(receive)?.0 {
            _ if !drops_values(pcfg, frame) => return None,
            action => matches!(action, Action::Drain(_)),
        };
        let (from, to) = match outcome(body, at, drains)? {
            Outcome::Consumed(by) => return Some(Gate::After((frame, by))),
            Outcome::Fails(from, to) => (from, to),
        };
        let reached = blocks_from(pcfg, frame, from, |one, other| (one, other) != (from, to));
        let goes_round = reached
            .iter()
            .any(|&it| body.blocks[it].successors().any(|next| next == from))
            || reached.contains(&body.block_of(at)) && body.block_of(at) != from;
        (goes_round && !reached.iter().any(|&it| is_way_out(body, it)))
            .then_some(Gate::Edge(frame, from, to))
    }
}

enum Outcome {
    Consumed(InstructionId),
    /// The edge that is taken when there is no message.
    Fails(BlockId, BlockId),
}

fn outcome(body: &Body, receive: InstructionId, drains: bool) -> Option<Outcome> {
    let failing = |at: InstructionId, result: LocalId, means_success: bool| {
        let block = body.block_of(at);
        match body.blocks[block].terminator {
            Terminator::Branch {
                condition,
                then,
                otherwise,
                ..
            } if condition.local() == Some(result) => Some(Outcome::Fails(
                block,
                if means_success { otherwise } else { then },
            )),
            _ => None,
        }
    };
    let mut value = match body.instructions[receive].op {
        Op::Next { more, .. } => return failing(receive, more, true),
        ref op => op.dest()?,
    };
    let mut last = receive;
    for (at, instruction) in body
        .instructions
        .iter_enumerated()
        .skip(receive.index() + 1)
        .take(REACH)
    {
        let (op, name) = (&instruction.op, called_name(&instruction.op));
        match *op {
            Op::Assign { dest, value: from } | Op::Await { dest, future: from }
                if from.local() == Some(value) =>
            {
                (value, last) = (dest, at);
            }
            Op::Next { more, source, .. } if drains && source == value => {
                return failing(at, more, true);
            }
            Op::Test {
                dest,
                value: tested,
                pattern,
            } if !drains && tested == value => {
                if let Some(found) = arm_on_failure(body, body.block_of(last), value) {
                    return Some(found);
                }
                return failing(at, dest, is_success(pattern)?);
            }
            Op::Call { dest, .. } if op.receiver() == Some(value) => match name {
                _ if ADAPTERS.contains(&name) => (value, last) = (dest, at),
                _ if drains && CONSUMERS.contains(&name) => return Some(Outcome::Consumed(at)),
                "is_ok" | "is_some" => return failing(at, dest, true),
                "is_err" | "is_none" => return failing(at, dest, false),
                _ => return None,
            },
            _ => {}
        }
    }
    arm_on_failure(body, body.block_of(last), value).filter(|_| !drains)
}

/// In a `match` on the result, the first arm that takes a failure, if it takes nothing else.
fn arm_on_failure(body: &Body, from: BlockId, value: LocalId) -> Option<Outcome> {
    let mut later = body.blocks.iter_enumerated().skip(from.index());
    let (block, arms) = later.find_map(|(block, it)| match &it.terminator {
        Terminator::Switch { subject, arms, .. } if subject.local() == Some(value) => {
            Some((block, arms))
        }
        _ => None,
    })?;
    let takes_success = |arm: &Arm| arm.patterns.iter().any(|&it| is_success(it) == Some(true));
    let takes_failure = |arm: &&Arm| {
        arm.patterns.is_empty() || arm.patterns.iter().any(|&it| is_success(it) != Some(true))
    };
    let arm = arms.iter().find(takes_failure)?;
    (!takes_success(arm) && arms.iter().any(takes_success))
        .then_some(Outcome::Fails(block, arm.target))
}

fn is_success(pattern: Pattern) -> Option<bool> {
    match pattern {
        Pattern::Success => Some(true),
        Pattern::Named(path) if matches!(path.name.as_str(), "Ok" | "Some") => Some(true),
        Pattern::Named(path) if matches!(path.name.as_str(), "Err" | "None") => Some(false),
        _ => None,
    }
}
