//! Branches that no run takes, filters that no row passes, and comparisons with NULL.

use super::flow::Flow;
use super::narrowing::{Knowledge, Slot, Wanted};
use super::{Finding, Rule, Subject};
use crate::parts::Part;
use crate::program::{Action, Expr, Form, From, Node, NodeId, Place, Program, Select};
use crate::syntax::Join;
use crate::values::Value;
use std::collections::BTreeSet;

fn is_null_comparison(part: Part) -> bool {
    matches!(part.form(), Some(Form::Apply(op, operands)) if op.orders().is_some() && operands.iter().any(|it| matches!(it.form, Form::Constant(Value::Null))))
}

/// `1 = 0` is written on purpose, and `= NULL` has a finding of its own.
fn is_exempt(condition: &Expr) -> bool {
    let is_constant = |it: Part| {
        it.all()
            .all(|it| matches!(it.form(), Some(Form::Constant(_) | Form::Apply(..))))
    };
    let is_switch = |it: Part| {
        matches!(it.form(), Some(Form::Apply(op, _)) if op.orders().is_some())
            && is_constant(it)
            && !matches!(it, Part::Expr(it) if Knowledge::default().narrowed(it, Wanted::TRUE).is_some())
    };
    is_constant(Part::Expr(condition))
        || Part::Expr(condition)
            .all()
            .any(|it| is_null_comparison(it) || is_switch(it))
}

/// `None` for what a view brings in, which is checked by itself.
fn place_of(node: &Node, expr: &Expr) -> Option<Place> {
    let (whole, span) = (node.place.span, expr.span);
    let is_own = whole.start <= span.start && span.end <= whole.end && whole.line <= span.line;
    (is_own || matches!(node.action, Action::Open(..))).then_some(if is_own {
        Place { span, ..node.place }
    } else {
        node.place
    })
}

pub(super) fn null_comparisons(subject: &Subject, findings: &mut Vec<Finding>) {
    for (_, node) in subject.own_nodes() {
        for part in node.action.parts().filter(|&it| is_null_comparison(it)) {
            // NULLIF(x, NULL) is lowered to a comparison too, which has the statement's span.
            if let Part::Expr(expr) = part
                && expr.span != node.place.span
                && let Some(place) = place_of(node, expr)
            {
                findings.push(subject.finding(
                    Rule::NullComparison,
                    place,
                    "a comparison with NULL is never true; write IS NULL or IS NOT NULL".to_owned(),
                ));
            }
        }
    }
}

pub(super) fn branches(subject: &Subject, flow: &Flow, findings: &mut Vec<Finding>) {
    let (nodes, workspace) = (&subject.program().nodes, subject.builder.workspace);
    // What a dead branch or a CATCH leaves unreached needs no finding of its own.
    let mut explained = BTreeSet::new();
    for (id, node) in nodes.iter_enumerated() {
        let is_branch = matches!(node.action, Action::Branch { .. }) && flow.before[id].is_some();
        if is_branch || node.label.as_deref() == Some("catch") {
            explain(subject.program(), flow, id, &mut explained);
        }
    }
    for (id, node) in subject.own_nodes() {
        let message = match (&flow.before[id], &node.action) {
            (None, Action::Pass) => continue,
            // A RETURN after a THROW is only a habit.
            (None, action)
                if explained.contains(&id)
                    || !node.is_statement
                    || matches!(action, Action::Assign(..)) && node.next != id + 1 =>
            {
                continue;
            }
            (None, _)
                if workspace
                    .text(node.place)
                    .to_lowercase()
                    .starts_with("return") =>
            {
                continue;
            }
            (None, _) => Some(format!("no run comes to `{}`", workspace.quote(node.place))),
            (
                Some(_),
                Action::Branch {
                    condition,
                    otherwise,
                    end,
                    ..
                },
            ) if !is_exempt(condition) => {
                let (taken, text) = (
                    &flow.successors[id],
                    workspace.quote(Place {
                        span: condition.span,
                        ..node.place
                    }),
                );
                let has_else = nodes[*otherwise..*end].iter().any(|it| it.is_statement);
                match () {
                    () if !taken.contains(&node.next) => {
                        Some(format!("`{text}` is never true here"))
                    }
                    () if has_else && !taken.contains(otherwise) => Some(format!(
                        "`{text}` is always true here, so its ELSE is never run"
                    )),
                    () => None,
                }
            }
            _ => None,
        };
        if flow.before[id].is_none() {
            explain(subject.program(), flow, id, &mut explained);
        }
        findings.extend(message.map(|it| subject.finding(Rule::DeadBranch, node.place, it)));
    }
}

/// Adds the unreached steps that this one would lead to.
fn explain(program: &Program, flow: &Flow, from: NodeId, explained: &mut BTreeSet<NodeId>) {
    let mut open = vec![from];
    while let Some(id) = open.pop() {
        let node = &program.nodes[id];
        let mut targets = Vec::from_iter(node.handler.into_iter().chain([node.next]));
        match node.action {
            Action::Branch { otherwise, .. } => targets.push(otherwise),
            _ if flow.before[id].is_none() => targets.push(id + 1),
            _ => {}
        }
        let is_unreached = |it: &NodeId| flow.before.get(*it).is_some_and(Option::is_none);
        open.extend(
            targets
                .into_iter()
                .filter(is_unreached)
                .filter(|&it| explained.insert(it)),
        );
    }
}

pub(super) fn filters(subject: &Subject, flow: &Flow, findings: &mut Vec<Finding>) {
    for (id, node) in subject.own_nodes() {
        let selects = node.action.parts().filter_map(|it| {
            if let Part::Select(select) = it {
                Some(select)
            } else {
                None
            }
        });
        for (select, standing) in selects.filter_map(|it| Some((it, flow.before[id].as_ref()?))) {
            if let Some(place) = unsatisfiable(subject.program(), select, &standing.known)
                .and_then(|it| place_of(node, it))
            {
                let message = format!(
                    "no row can pass `{}`",
                    subject.builder.workspace.quote(place)
                );
                findings.push(subject.finding(Rule::UnsatisfiableFilter, place, message));
            }
        }
    }
}

fn unsatisfiable<'a>(program: &Program, select: &'a Select, known: &Knowledge) -> Option<&'a Expr> {
    let (mut known, mut conditions, mut outer) = (known.clone(), Vec::new(), Vec::new());
    let mut open = Vec::from_iter(&select.from);
    while let Some(from) = open.pop() {
        match from {
            From::Join(Join::Inner, left, right, on) => {
                open.extend([&**left, right]);
                conditions.extend(on);
            }
            From::Join(kind, left, _, on) => {
                open.extend((*kind == Join::Left).then_some(&**left));
                outer.extend(on);
            }
            From::Table(source, table, _) => {
                for (index, column) in program.tables[*table]
                    .columns
                    .iter()
                    .enumerate()
                    .filter(|it| it.1.is_required)
                {
                    let mut possible = super::possible::Possible::of_type(column.kind);
                    possible.may_be_null = false;
                    known.set(Slot::Column(*source, index), possible);
                }
            }
            From::Derived(..) => {}
        }
    }
    let is_empty =
        |it: &&Expr| !is_exempt(it) && Knowledge::default().narrowed(it, Wanted::TRUE).is_none();
    for condition in conditions
        .into_iter()
        .rev()
        .chain(&select.filter)
        .filter(|it| !is_exempt(it))
    {
        match known.narrowed(condition, Wanted::TRUE) {
            Some(narrower) => known = narrower,
            None => return Some(condition),
        }
    }
    outer.into_iter().chain(&select.having).find(is_empty)
}
