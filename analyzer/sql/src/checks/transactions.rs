//! Transactions that stay open, and those that can deadlock by the order of their writes.

use super::flow::Flow;
use super::{Finding, Rule, Subject};
use crate::decide::Meaning;
use crate::program::{Action, NodeId, Program};
use crate::properties::{at, never};
use crate::syntax::{RoutineKind, Transaction, parse_condition};
use crate::workspace::Location;
use std::collections::BTreeSet;
use threadchart_explore::ctl::{Formula, Operator, Temporal, Truth};

const MOST_NESTED: u8 = 3;
/// Of one routine's orders, so many are put to the checker.
const MOST_TESTED: usize = 50;

/// One transaction writes the first table, and later the second.
#[derive(Clone)]
pub(super) struct Order {
    routine: String,
    writes: [(String, Location); 2],
    takes_application_lock: bool,
}

fn atom(index: usize) -> Formula {
    Formula::atom(index.into())
}

/// With the proposition that a transaction is open.
fn with_open(subject: &Subject) -> Option<(Program, (String, Meaning))> {
    let (text, mut builder) = ("@@TRANCOUNT > 0", subject.builder.clone());
    let (condition, _) = builder.propose(&parse_condition(text).ok()?, None);
    Some((
        builder.program,
        (
            text.to_owned(),
            Meaning::State(condition, NodeId::default()),
        ),
    ))
}

pub(super) fn left_open(subject: &Subject) -> Option<Finding> {
    let (_, begin) = subject
        .own_nodes()
        .find(|it| matches!(it.1.action, Action::Transaction(Transaction::Begin, _)))?;
    let workspace = subject.builder.workspace;
    let routine = &workspace.routines[subject.routine];
    // A script's transaction may span its batches.
    let later = || workspace.files[routine.file].text[routine.syntax.span.end..].to_lowercase();
    if routine.syntax.kind == RoutineKind::Batch
        && ["commit", "rollback"].iter().any(|it| later().contains(it))
    {
        return None;
    }
    let (program, is_open) = with_open(subject)?;
    let ended = (
        "terminated".to_owned(),
        at(&program, |id, _| id == program.exit()),
    );
    let decision = subject.decide(
        &program,
        vec![ended, is_open],
        &never(Formula::new(Operator::And, [atom(0), atom(1)])),
    );
    let last = decision
        .witness
        .as_ref()
        .and_then(|it| it.steps.last())
        .map(|it| it.location.clone());
    let place = last
        .as_ref()
        .map(|it| format!(", after line {}", it.line))
        .unwrap_or_default();
    let finding = subject.finding(
        Rule::OpenTransaction,
        begin.place,
        format!(
            "{} can end with a transaction still open{place}",
            workspace.name(subject.routine)
        ),
    );
    (decision.truth != Truth::True).then(|| Finding {
        doubt: decision.reason,
        witness: decision.witness,
        related: Vec::from_iter(last),
        ..finding
    })
}

pub(super) fn orders(subject: &Subject, flow: &Flow) -> Vec<Order> {
    let (program, workspace) = (subject.program(), subject.builder.workspace);
    let table = |id: NodeId| match &program.nodes[id].action {
        Action::Write(write) => Some(&program.tables[write.table])
            .filter(|it| !it.is_local && !it.name.starts_with(['#', '@']))
            .map(|it| &it.name),
        _ => None,
    };
    let is_savepoint = |name: &Option<String>| {
        let mut actions = program.nodes.iter().map(|it| &it.action);
        actions.any(|it| matches!(it, Action::Transaction(Transaction::Save, own) if own == name))
    };
    // Each state is a step, the count of transactions, and one earlier write of the open one.
    let (mut open, mut seen, mut pairs) = (
        vec![(NodeId::default(), 0_u8, None)],
        BTreeSet::new(),
        BTreeSet::new(),
    );
    while let Some(state @ (id, depth, earlier)) = open.pop() {
        if !seen.insert(state) {
            continue;
        }
        let depth = match &program.nodes[id].action {
            Action::Transaction(Transaction::Begin, _) => (depth + 1).min(MOST_NESTED),
            Action::Transaction(Transaction::Commit, _) => depth.saturating_sub(1),
            Action::Transaction(Transaction::Rollback, name) if !is_savepoint(name) => 0,
            _ => depth,
        };
        let (earlier, is_write) = (
            earlier.filter(|_| depth > 0),
            depth > 0 && table(id).is_some(),
        );
        pairs.extend(
            earlier
                .filter(|&it| is_write && table(it) != table(id))
                .map(|it| (it, id)),
        );
        for &next in &flow.successors[id] {
            open.push((next, depth, earlier));
            open.extend(is_write.then_some((next, depth, Some(id))));
        }
    }
    // To come back to a table that it has written takes no new lock on that table.
    let is_return = |&(first, second): &(NodeId, NodeId)| {
        pairs
            .iter()
            .any(|it| it.1 == first && it.0 < first && table(it.0) == table(second))
    };
    let tested = (!pairs.is_empty()).then(|| with_open(subject)).flatten();
    let is_possible = |&(index, (first, second)): &(usize, (NodeId, NodeId))| {
        tested
            .as_ref()
            .filter(|_| index < MOST_TESTED)
            .is_none_or(|(program, is_open)| {
                let [first, second] =
                    [first, second].map(|own| (String::new(), at(program, |id, _| id == own)));
                let goes_on = Formula::exists(
                    Temporal::Until,
                    [atom(2), Formula::new(Operator::And, [atom(1), atom(2)])],
                );
                let formula = never(Formula::new(Operator::And, [atom(0), goes_on]));
                subject
                    .decide(program, vec![first, second, is_open.clone()], &formula)
                    .truth
                    != Truth::True
            })
    };
    let takes_application_lock = program
        .nodes
        .iter()
        .flat_map(|it| &it.calls)
        .any(|it| it.to_lowercase().ends_with("sp_getapplock"));
    let orders = pairs
        .iter()
        .copied()
        .filter(|it| !is_return(it))
        .enumerate()
        .filter(is_possible)
        .map(|(_, pair)| Order {
            routine: workspace.name(subject.routine),
            writes: <[_; 2]>::from(pair).map(|it| {
                (
                    table(it).cloned().unwrap_or_default(),
                    workspace.locate(program.nodes[it].place),
                )
            }),
            takes_application_lock,
        });
    orders.collect()
}

pub(super) fn opposed(orders: &[Order]) -> Vec<Finding> {
    let (mut findings, mut told, mut places) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (index, one) in orders.iter().enumerate() {
        let [first, second] = &one.writes;
        let is_opposed = |other: &&Order| {
            other.writes[0].0.eq_ignore_ascii_case(&second.0)
                && other.writes[1].0.eq_ignore_ascii_case(&first.0)
        };
        for other in orders[index + 1..]
            .iter()
            .filter(is_opposed)
            .filter(|it| !(it.takes_application_lock && one.takes_application_lock))
        {
            let [their_first, their_second] = other.writes.each_ref().map(|it| &it.1);
            let is_new = told.insert((
                &one.routine,
                &other.routine,
                BTreeSet::from([&first.0, &second.0]),
            ));
            if is_new
                && places.insert(BTreeSet::from([
                    &first.1,
                    &second.1,
                    their_first,
                    their_second,
                ]))
            {
                findings.push(Finding {
                    rule: Rule::WriteOrder,
                    routine: one.routine.clone(),
                    message: format!(
                        "{} writes {} and then {} ({}), and {} writes them in the opposite order ({their_first}, {their_second}), so they can deadlock",
                        one.routine, first.0, second.0, second.1, other.routine
                    ),
                    location: first.1.clone(),
                    related: [&second.1, their_first, their_second].map(Location::clone).into(),
                    doubt: None,
                    witness: None,
                });
            }
        }
    }
    findings
}
