//! The statechart as a JSON document.

use crate::{Action, Sort, StateId, Statechart, TransitionKind};
use serde::Serialize;
use std::io::{self, BufWriter, Write};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    semantics: Option<&'static str>,
    states: Vec<State<'a>>,
    variables: Vec<Variable<'a>>,
    transitions: Vec<Transition<'a>>,
}

/// What the chart of a program never has is left out where it is empty.
#[derive(Serialize)]
struct State<'a> {
    name: &'a str,
    kind: &'static str,
    parent: Option<&'a str>,
    children: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    initial: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    initial_actions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entry: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exit: Vec<String>,
    description: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    initial: serde_json::Value,
    maximum: Option<i64>,
    description: &'a str,
}

/// Several sources, targets or inputs are separated by spaces, as in SCXML.
#[derive(Serialize)]
struct Transition<'a> {
    source: String,
    target: Option<String>,
    input: Option<String>,
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    internal: bool,
    guard: Option<String>,
    actions: Vec<String>,
    effect: Option<&'static str>,
    subjects: &'a [String],
    description: &'a str,
}

pub fn write_json(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let name = |state: StateId| chart.states[state].name.as_str();
    let texts = |actions: &[Action]| actions.iter().map(|it| chart.action_text(it)).collect();
    let states = chart.states.iter().map(|it| State {
        name: &it.name,
        kind: it.kind.name(),
        parent: it.parent.map(name),
        children: it
            .children
            .iter()
            .chain(&it.histories)
            .copied()
            .map(name)
            .collect(),
        initial: it
            .initial
            .iter()
            .flat_map(|it| &it.targets)
            .copied()
            .map(name)
            .collect(),
        initial_actions: texts(it.initial_actions()),
        entry: texts(&it.entry),
        exit: texts(&it.exit),
        description: &it.description,
        file: it.source.as_ref().map(|source| source.file.as_str()),
        line: it.source.as_ref().map(|source| source.line),
    });
    let variables = chart.variables.iter().map(|it| Variable {
        name: &it.name,
        initial: match (it.initial, it.sort) {
            (crate::Variable::UNSET, _) => serde_json::Value::Null,
            (value, Sort::Boolean) => (value != 0).into(),
            (value, _) => value.into(),
        },
        maximum: it.most,
        description: &it.description,
    });
    let unless_empty = |text: String| Some(text).filter(|it| !it.is_empty());
    let transitions = chart.transitions.iter().map(|it| Transition {
        source: chart.state_names(&Vec::from_iter(it.sources())),
        target: unless_empty(chart.state_names(&it.targets)),
        input: unless_empty(chart.trigger_text(it)),
        output: it.output.map(|it| chart.events[it].as_str()),
        internal: it.kind == TransitionKind::Internal,
        guard: chart.condition_text(it),
        actions: texts(&it.actions),
        effect: it.effect.as_ref().map(|effect| effect.kind.name()),
        subjects: it.effect.as_ref().map_or(&[], |effect| &effect.subjects),
        description: &it.description,
    });
    let document = Document {
        version: 1,
        notes: chart.notes().collect(),
        inputs: chart
            .declared_inputs
            .as_ref()
            .map(|all| all.iter().map(|&it| chart.events[it].as_str()).collect()),
        semantics: chart.semantics_text(),
        states: states.collect(),
        variables: variables.collect(),
        transitions: transitions.collect(),
    };
    write_document(&document, out)
}

pub(super) fn write_document(document: &impl Serialize, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, document)?;
    writeln!(out)?;
    out.flush()
}
