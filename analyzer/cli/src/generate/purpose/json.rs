//! A purpose and its test as JSON.

use super::Derived;
use crate::verify::Entry;
use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};
use threadchart_generate::purposes::{Fate, TestVerdict};
use threadchart_generate::{TestCase, write_json};

#[derive(Serialize)]
struct Edge<'a> {
    source: usize,
    label: &'a str,
    target: usize,
}

pub(super) fn write(derived: &Derived, out: &mut impl Write) -> io::Result<()> {
    let own = &derived.derivation;
    let (purpose, test) = (&own.purpose, &own.test);
    let with_fate = |fate| {
        Vec::from_iter((0..purpose.states.len()).filter(|&it| purpose.fate(it) == Some(fate)))
    };
    let with_verdict = |verdict| {
        Vec::from_iter(
            (0..test.states.len()).filter(|&it| test.states[it].verdict == Some(verdict)),
        )
    };
    let purpose_edges = (0..purpose.states.len()).flat_map(|source| {
        purpose.edges(source).map(move |(label, target)| {
            json!(Edge {
                source,
                label,
                target
            })
        })
    });
    let test_edges = test.states.iter().enumerate().flat_map(|(source, state)| {
        state.edges().map(move |(label, target)| {
            json!(Edge {
                source,
                label: &label,
                target
            })
        })
    });
    let (initial_outputs, mut case) = test.main_run();
    case.covers.push(derived.aim.to_owned());
    let summary = json!({
        "program": derived.program,
        "complete": own.is_complete,
        "examples": own.examples,
        "counter_examples": own.counter_examples,
        "purpose": {
            "origin": own.origin,
            "states": purpose.states.len(),
            "accept": with_fate(Fate::Accept),
            "refuse": with_fate(Fate::Refuse),
            "transitions": Vec::from_iter(purpose_edges),
        },
        "test_graph": own.graph,
        "test_case": {
            "states": test.states.len(),
            "pass": with_verdict(TestVerdict::Pass),
            "inconclusive": with_verdict(TestVerdict::Inconclusive),
            "transitions": Vec::from_iter(test_edges),
        },
        "initial_outputs": initial_outputs,
        "legend": derived.legend,
        "notes": own.notes,
    });
    write_json(summary, [case], out)
}

/// The verdict, and no test.
pub(super) fn write_false(entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    write_json(entry, Vec::<TestCase>::new(), out)
}
