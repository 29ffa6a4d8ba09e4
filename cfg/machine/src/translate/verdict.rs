//! Follows the result of an operation that can fail to the branch that tests it.

use super::stages::Stages;
use super::step::Verdict;
use std::collections::BTreeMap;
use threadchart_ir::{
    Arm, Body, Callee, InstructionId, LocalId, Op, Operand, Operator, Pattern, Place, Terminator,
};
use threadchart_pcfg::{FlowEdgeKind, FlowGraph, NodeId};

/// How many nodes may lie between the operation and the branch.
const REACH: usize = 8;

/// The ways in which a result can show failure.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    by_false: bool,
    /// `Err` or `None`.
    by_variant: bool,
    by_null: bool,
}

impl Signs {
    pub const BOOLEAN: Self = Self {
        by_false: true,
        by_variant: false,
        by_null: false,
    };
    pub const EITHER: Self = Self {
        by_variant: true,
        ..Self::BOOLEAN
    };
    /// `false` is a message like any other.
    pub const MESSAGE: Self = Self {
        by_false: false,
        by_variant: true,
        by_null: true,
    };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Unknown,
    /// It is unwrapped, so a failure panics.
    Panic,
    /// With the verdict, if any, that each edge from the node stands for.
    Branch(NodeId, Vec<Option<Verdict>>),
}

pub(super) fn fate(
    body: &Body,
    graph: &FlowGraph,
    stages: &BTreeMap<InstructionId, Stages>,
    mut node: NodeId,
    operation: InstructionId,
) -> Fate {
    let result = match body.instructions[operation].op {
        Op::Next { more, .. } => Some((more, Value::Truth(Verdict::Success))),
        ref other => other.dest().map(|dest| (dest, Value::Result)),
    };
    let mut trail = Trail {
        signs: stages[&operation].signs,
        values: result.into_iter().collect(),
    };
    let own = graph.instructions(node);
    let mut instructions = own.rsplit(|&it| it == operation).next().unwrap_or(&[]);
    for _ in 0..REACH {
        for id in instructions {
            let op = &body.instructions[*id].op;
            if trail.is_unwrapped_by(op) {
                return Fate::Panic;
            }
            if stages.get(id).is_some_and(|it| !it.is_unobtrusive()) {
                return Fate::Unknown;
            }
            trail.pass(op);
        }
        let edges = graph.edges_from(node);
        if let Some(next) = edges.first().filter(|it| it.kind == FlowEdgeKind::Next) {
            node = next.to;
            instructions = graph.instructions(node);
            continue;
        }
        let Some(block) = graph.nodes[node].ends_with else {
            break;
        };
        let terminator = &body.blocks[block].terminator;
        let verdicts = edges.iter().map(|it| trail.verdict_of(terminator, it.kind));
        let verdicts: Vec<_> = verdicts.collect();
        if verdicts.iter().any(Option::is_some) {
            return Fate::Branch(node, verdicts);
        }
        break;
    }
    Fate::Unknown
}

/// The locals whose values follow from the operation's outcome.
struct Trail {
    signs: Signs,
    values: Vec<(LocalId, Value)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Result,
    /// A boolean that is true exactly on this verdict.
    Truth(Verdict),
}

impl Trail {
    fn value(&self, local: LocalId) -> Option<Value> {
        let found = self.values.iter().find(|it| it.0 == local);
        found.map(|it| it.1)
    }

    fn truth(&self, operand: Operand) -> Option<Verdict> {
        match self.value(operand.local()?)? {
            Value::Result => self.signs.by_false.then_some(Verdict::Success),
            Value::Truth(verdict) => Some(verdict),
        }
    }

    fn has_variants(&self, local: LocalId) -> bool {
        self.signs.by_variant && self.value(local) == Some(Value::Result)
    }

    fn method_on_result(&self, op: &Op) -> Option<&'static str> {
        match *op {
            Op::Call {
                callee: Callee::Method { receiver, name },
                ..
            } if self.has_variants(receiver) => Some(name.as_str()),
            _ => None,
        }
    }

    fn is_unwrapped_by(&self, op: &Op) -> bool {
        matches!(self.method_on_result(op), Some("unwrap" | "expect"))
    }

    fn pass(&mut self, op: &Op) {
        let Some(dest) = op.dest() else { return };
        let value = self.value_of(op);
        self.values.retain(|it| it.0 != dest);
        self.values.extend(value.map(|value| (dest, value)));
    }

    fn value_of(&self, op: &Op) -> Option<Value> {
        let verdict = match *op {
            Op::Assign { value, .. } | Op::Await { future: value, .. } => {
                return self.value(value.local()?);
            }
            Op::Borrow {
                place: Place::Local(local),
                mutable: false,
                ..
            } => return self.value(local),
            Op::Compute {
                operator, operands, ..
            } => match operator {
                Operator::Not => !self.truth(operands[0])?,
                Operator::Equal => self.equality(operands)?,
                Operator::NotEqual => !self.equality(operands)?,
                _ => return None,
            },
            Op::Test { value, pattern, .. } if self.has_variants(value) => matched_by(pattern)?,
            _ => match self.method_on_result(op)? {
                "is_ok" | "is_some" => Verdict::Success,
                "is_err" | "is_none" => Verdict::Failure,
                "ok" | "ok_or" | "ok_or_else" | "map" | "map_err" | "as_ref" => {
                    return Some(Value::Result);
                }
                _ => return None,
            },
        };
        Some(Value::Truth(verdict))
    }

    /// The verdict on which the operands are equal.
    fn equality(&self, operands: [Operand; 2]) -> Option<Verdict> {
        match operands {
            [Operand::Local(local), Operand::Null] | [Operand::Null, Operand::Local(local)] => {
                let is_nullable = self.signs.by_null && self.value(local)? == Value::Result;
                is_nullable.then_some(Verdict::Failure)
            }
            [other, Operand::Boolean(holds)] | [Operand::Boolean(holds), other] => {
                self.truth(other).map(|it| if holds { it } else { !it })
            }
            _ => None,
        }
    }

    fn verdict_of(&self, terminator: &Terminator, edge: FlowEdgeKind) -> Option<Verdict> {
        match (terminator, edge) {
            (Terminator::Branch { condition, .. }, FlowEdgeKind::Branch { outcome, .. }) => {
                let verdict = self.truth(*condition)?;
                Some(if outcome { verdict } else { !verdict })
            }
            (Terminator::Switch { subject, arms, .. }, FlowEdgeKind::Arm { index, .. })
                if self.has_variants(subject.local()?) =>
            {
                arm_verdict(arms, index as usize)
            }
            _ => None,
        }
    }
}

fn arm_verdict(arms: &[Arm], index: usize) -> Option<Verdict> {
    let common = |arm: &Arm| {
        let mut verdicts = arm.patterns.iter().map(|&it| matched_by(it));
        let first = verdicts.next()??;
        verdicts.all(|it| it == Some(first)).then_some(first)
    };
    let arm = arms.get(index)?;
    if !arm.patterns.is_empty() {
        return common(arm);
    }
    // What an earlier arm's inner pattern or guard refuses comes to a default by another edge.
    let taken = |verdict| arms[..index].iter().any(|it| common(it) == Some(verdict));
    match (taken(Verdict::Success), taken(Verdict::Failure)) {
        (true, false) => Some(Verdict::Failure),
        (false, true) => Some(Verdict::Success),
        _ => None,
    }
}

fn matched_by(pattern: Pattern) -> Option<Verdict> {
    match pattern {
        Pattern::Success => Some(Verdict::Success),
        Pattern::Named(path) => match path.name.as_str() {
            "Ok" | "Some" => Some(Verdict::Success),
            "Err" | "None" => Some(Verdict::Failure),
            _ => None,
        },
        _ => None,
    }
}
