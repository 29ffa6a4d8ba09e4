//! What holds before each step on every run, whatever the arguments and rows.

use super::narrowing::{Knowledge, Slot, Wanted};
use super::possible::Possible;
use crate::program::{Action, Form, NodeId, Program, Role, VarId};
use crate::values::{Aggregate, Type, Value};
use fixedbitset::FixedBitSet;
use std::collections::BTreeSet;
use threadchart_ir::IndexVec;

pub(super) struct Flow {
    /// `None` where no run comes.
    pub before: IndexVec<NodeId, Option<Standing>>,
    pub successors: IndexVec<NodeId, BTreeSet<NodeId>>,
}

#[derive(Clone)]
pub(super) struct Standing {
    pub known: Knowledge,
    /// The variables that may not have been assigned, and those that may have been.
    pub unset: FixedBitSet,
    pub set: FixedBitSet,
}

impl Flow {
    pub fn of(program: &Program) -> Self {
        let none = FixedBitSet::with_capacity(program.variables.len());
        let mut start = Standing {
            known: Knowledge::default(),
            unset: none.clone(),
            set: none,
        };
        for (id, _) in program
            .variables
            .iter_enumerated()
            .filter(|it| it.1.role == Role::Local)
        {
            start
                .known
                .set(Slot::Variable(id), Possible::among(&[Value::Null]));
            start.unset.insert(id.index());
        }
        let mut flow = Self {
            before: program.nodes.iter().map(|_| None).collect(),
            successors: program.nodes.iter().map(|_| BTreeSet::new()).collect(),
        };
        flow.before[0] = Some(start);
        let switches = Vec::from_iter(
            program
                .variables
                .indices()
                .filter(|&it| is_switch(program, it)),
        );
        let mut open = BTreeSet::from([NodeId::default()]);
        while let Some(id) = open.pop_first() {
            let ways = flow.before[id]
                .as_ref()
                .filter(|_| id != program.exit())
                .map(|it| it.after(program, id, &switches));
            for (next, standing) in ways.into_iter().flatten() {
                flow.successors[id].insert(next);
                let is_changed = match &mut flow.before[next] {
                    Some(known) => known.join(&standing),
                    empty => empty.replace(standing).is_none(),
                };
                open.extend(is_changed.then_some(next));
            }
        }
        flow
    }
}

impl Standing {
    fn join(&mut self, other: &Self) -> bool {
        let is_new = !other.unset.is_subset(&self.unset) || !other.set.is_subset(&self.set);
        self.unset.union_with(&other.unset);
        self.set.union_with(&other.set);
        self.known.join(&other.known) || is_new
    }

    fn after(&self, program: &Program, id: NodeId, switches: &[VarId]) -> Vec<(NodeId, Self)> {
        let (node, mut next) = (&program.nodes[id], self.clone());
        let mut ways = Vec::new();
        let (assigned, is_sure) = node.action.assigned();
        for (index, &variable) in assigned.iter().enumerate() {
            let possible = match &node.action {
                _ if switches.contains(&variable) => {
                    Possible::of_type(program.variables[variable].kind)
                }
                Action::Assign(pairs, _) => next.known.of(&pairs[index].1),
                Action::Query { query, .. } if is_sure && let [value] = query.column(index)[..] => {
                    match value.form {
                        Form::Aggregate(Aggregate::Count, ..) => Possible::SOME.compared(
                            &[std::cmp::Ordering::Equal, std::cmp::Ordering::Greater],
                            &Value::FALSE,
                            true,
                        ),
                        Form::Constant(_) => next.known.of(value),
                        _ => Possible::ANY,
                    }
                }
                _ => Possible::ANY,
            };
            next.known.set(Slot::Variable(variable), possible);
            next.set.insert(variable.index());
            // A FETCH is followed by a test of its status, and an unknown callee is trusted.
            if is_sure || !matches!(node.action, Action::Query { .. }) {
                next.unset.remove(variable.index());
            }
        }
        if let Some(handler) = node
            .handler
            .filter(|_| !matches!(node.action, Action::Pass))
        {
            ways.extend([(handler, self.clone()), (handler, next.clone())]);
        }
        match &node.action {
            Action::Throw(_) => {}
            Action::Branch {
                condition,
                otherwise,
                ..
            } => {
                for (target, wanted) in [(node.next, Wanted::TRUE), (*otherwise, Wanted::NOT_TRUE)]
                {
                    ways.extend(self.known.narrowed(condition, wanted).map(|known| {
                        (
                            target,
                            Self {
                                known,
                                unset: next.unset.clone(),
                                set: next.set.clone(),
                            },
                        )
                    }));
                }
            }
            _ => ways.push((node.next, next)),
        }
        ways
    }
}

/// Each assignment of a variable, if all are of constants.
pub(super) fn constants(program: &Program, variable: VarId) -> Option<Vec<(NodeId, Value)>> {
    let mut all = Vec::new();
    for (id, node) in program.nodes.iter_enumerated() {
        let assigned = node.action.assigned().0.into_iter().enumerate();
        for (index, _) in assigned.filter(|it| it.1 == variable) {
            let values = match &node.action {
                Action::Assign(pairs, _) => vec![&pairs[index].1],
                Action::Query { query, .. } => query.column(index),
                _ => return None,
            };
            for value in values {
                all.push((id, Knowledge::default().of(value).only()?));
            }
        }
    }
    Some(all)
}

/// `DECLARE @debug bit = 0`, with no other assignment, is there to be changed by hand.
fn is_switch(program: &Program, id: VarId) -> bool {
    let variable = &program.variables[id];
    let is_at_once = |set: NodeId| {
        let mut between = program
            .nodes
            .iter()
            .take(set.index())
            .skip(variable.declared.index());
        !between.any(|it| matches!(it.action, Action::Branch { .. }))
    };
    variable.role == Role::Local
        && (variable.kind == Type::Bit || variable.name.to_lowercase().contains("debug"))
        && matches!(constants(program, id).as_deref(), Some([(set, _)]) if is_at_once(*set) && program.nodes[*set].action.assigned().1)
}
