//! Variables that are used while they are still NULL for want of an assignment.

use super::flow::{Flow, constants};
use super::narrowing::{Knowledge, Slot};
use super::{Finding, Rule, Subject};
use crate::decide::Meaning;
use crate::parts::Part;
use crate::program::{Action, Expr, Form, NodeId, Program, Role, VarId, Write};
use crate::properties::{at, never};
use crate::values::{Op, Value};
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
        for root in node.action.roots() {
            sort_reads(program, root, false, &mut read, &mut tested);
        }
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
                        || match &program.nodes[*id].action {
                            Action::Write(write) => !only_stores(program, write, variable),
                            action => !matches!(action, Action::Unmodelled { .. }),
                        }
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

/// Each use is the whole value of a column that allows NULL.
fn only_stores(program: &Program, write: &Write, variable: VarId) -> bool {
    let is_own = |it: &Part| it.variable() == Some(variable);
    let columns = &program.tables[write.table].columns;
    let stored = (0..write.columns.len())
        .filter(|&it| !columns[write.columns[it]].is_required)
        .flat_map(|it| write.query.column(it))
        .map(Part::Expr);
    stored.filter(is_own).count() == Part::Query(&write.query).all().filter(is_own).count()
}

/// It asks whether a flag was set, and NULL means "no": `SELECT @found = 1 FROM …; IF @found = 1`.
fn is_flag_test(program: &Program, op: Op, operands: &[Expr]) -> bool {
    let holds_when_set = |side: usize| {
        let flag = Part::Expr(&operands[side]).variable()?;
        let other = Knowledge::default().of(&operands[1 - side]).only()?;
        let values = constants(program, flag)?;
        let holds = |value: &(NodeId, Value)| {
            let mut pair = [value.1.clone(), other.clone()];
            pair.rotate_left(side);
            op.apply(&pair) == Value::TRUE
        };
        Some(!values.is_empty() && values.iter().all(holds))
    };
    op.orders().is_some() && (0..2).any(|it| holds_when_set(it) == Some(true))
}

fn sort_reads(
    program: &Program,
    part: Part,
    is_negated: bool,
    read: &mut BTreeSet<VarId>,
    tested: &mut BTreeSet<VarId>,
) {
    match part.form() {
        Some(Form::Variable(it)) => drop(read.insert(*it)),
        Some(Form::Apply(Op::IsNull | Op::Same | Op::Coalesce, _)) => {
            tested.extend(part.all().filter_map(Part::variable))
        }
        Some(Form::Apply(op, operands)) if !is_negated && is_flag_test(program, *op, operands) => {}
        form => {
            let is_negated = is_negated != matches!(form, Some(Form::Apply(Op::Not, _)));
            for child in part.children() {
                sort_reads(program, child, is_negated, read, tested);
            }
        }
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
