//! Variables that are used while they are still NULL for want of an assignment.

use super::flow::Flow;
use super::narrowing::Slot;
use super::{Finding, Rule, Subject};
use crate::decide::Meaning;
use crate::parts::Part;
use crate::program::{Action, Form, NodeId, Role, VarId};
use crate::properties::{at, never};
use crate::values::Op;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_explore::ctl::{Formula, Operator, Truth};

pub(super) fn uses(subject: &Subject, flow: &Flow, findings: &mut Vec<Finding>) {
    let program = subject.program();
    let (mut tested, mut selected, mut suspects) = (
        BTreeSet::new(),
        BTreeSet::new(),
        BTreeMap::<_, Vec<_>>::new(),
    );
    for (id, node) in subject.own_nodes() {
        let mut read = BTreeSet::new();
        node.action
            .roots()
            .into_iter()
            .for_each(|it| sort_reads(it, &mut read, &mut tested));
        if let Action::Query { query, into, .. } = &node.action {
            selected.extend(into.iter().copied());
            // In `SELECT @a = 1, @b = @a`, the second reads what the first has assigned.
            for (index, variable) in into.iter().enumerate() {
                let so_far = (0..=index)
                    .flat_map(|it| query.column(it))
                    .chain(query.select().and_then(|it| it.filter.as_ref()));
                if !so_far
                    .flat_map(|it| Part::Expr(it).all())
                    .any(|it| it.variable() == Some(*variable))
                {
                    read.remove(variable);
                }
            }
        }
        let Some(standing) = flow.before[id]
            .as_ref()
            .filter(|_| !matches!(node.action, Action::Assign(_, false)))
        else {
            continue;
        };
        let may_be_unset = |it: &VarId| {
            standing.unset[it.index()]
                && standing
                    .known
                    .of_slot(Slot::Variable(*it), program.variables[*it].kind)
                    .may_be_null
        };
        for variable in read
            .into_iter()
            .filter(|it| {
                program.variables[*it].role == Role::Local && program.variables[*it].declared != id
            })
            .filter(may_be_unset)
        {
            suspects
                .entry(variable)
                .or_default()
                .push((id, !standing.set[variable.index()]));
        }
    }
    for (variable, places) in suspects {
        let name = &program.variables[variable].name;
        let is_assigned = program
            .nodes
            .iter()
            .any(|it| it.action.assigned().0.contains(&variable));
        match places.iter().find(|it| it.1) {
            // One that is tested for NULL somewhere is NULL on purpose.
            _ if tested.contains(&variable) && is_assigned => {}
            Some(&(id, _)) => findings.push(subject.finding(
                Rule::UnassignedVariable,
                program.nodes[id].place,
                format!("{name} is used, and nothing has assigned it"),
            )),
            None => {
                // To store or pass on a NULL is common, unless a SELECT was meant to fill the variable.
                let is_use = |id: &NodeId| {
                    selected.contains(&variable)
                        || !matches!(
                            program.nodes[*id].action,
                            Action::Write(_) | Action::Unmodelled { .. }
                        )
                };
                findings.extend(confirmed(
                    subject,
                    variable,
                    &Vec::from_iter(places.iter().map(|it| it.0).filter(is_use)),
                ));
            }
        }
    }
}

fn sort_reads(part: Part, read: &mut BTreeSet<VarId>, tested: &mut BTreeSet<VarId>) {
    match part.form() {
        Some(Form::Variable(it)) => drop(read.insert(*it)),
        Some(Form::Apply(Op::IsNull | Op::Same | Op::Coalesce, _)) => {
            tested.extend(part.all().filter_map(Part::variable))
        }
        _ => part
            .children()
            .into_iter()
            .for_each(|it| sort_reads(it, read, tested)),
    }
}

fn confirmed(subject: &Subject, variable: VarId, places: &[NodeId]) -> Option<Finding> {
    let (program, first) = (subject.program(), *places.first()?);
    let name = &program.variables[variable].name;
    let propositions = vec![
        (
            format!("{name} is used"),
            at(program, |id, _| places.contains(&id)),
        ),
        (
            format!("{name} is unassigned"),
            Meaning::Unassigned(variable),
        ),
    ];
    let decision = subject.decide(
        program,
        propositions,
        &never(Formula::new(
            Operator::And,
            [0_usize, 1].map(|it| Formula::atom(it.into())),
        )),
    );
    let mut finding = subject.finding(
        Rule::UnassignedVariable,
        program.nodes[first].place,
        format!("{name} can be used while nothing has assigned it"),
    );
    if let Some(last) = decision.witness.as_ref().and_then(|it| it.steps.last()) {
        finding.location = last.location.clone();
    }
    (decision.truth != Truth::True).then_some(Finding {
        doubt: decision.reason,
        witness: decision.witness,
        ..finding
    })
}
