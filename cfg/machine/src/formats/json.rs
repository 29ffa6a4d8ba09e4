//! The statechart as a JSON document.

use crate::{StateId, Statechart};
use serde::Serialize;
use std::io::{self, BufWriter, Write};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    notes: Vec<String>,
    states: Vec<State<'a>>,
    variables: Vec<Variable<'a>>,
    transitions: Vec<Transition<'a>>,
}

#[derive(Serialize)]
struct State<'a> {
    name: &'a str,
    kind: &'static str,
    parent: Option<&'a str>,
    children: Vec<&'a str>,
    description: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    initial: i64,
    maximum: Option<i64>,
    description: &'a str,
}

#[derive(Serialize)]
struct Transition<'a> {
    source: &'a str,
    target: &'a str,
    input: &'a str,
    output: &'a str,
    guard: Option<String>,
    actions: Vec<String>,
    effect: Option<&'static str>,
    subjects: &'a [String],
    description: &'a str,
}

pub fn write_json(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let name = |state: StateId| chart.states[state].name.as_str();
    let states = chart.states.iter().map(|it| State {
        name: &it.name,
        kind: it.kind.name(),
        parent: it.parent.map(name),
        children: it.children.iter().copied().map(name).collect(),
        description: &it.description,
        file: it.source.as_ref().map(|source| source.file.as_str()),
        line: it.source.as_ref().map(|source| source.line),
    });
    let variables = chart.variables.iter().map(|it| Variable {
        name: &it.name,
        initial: it.initial,
        maximum: it.most,
        description: &it.description,
    });
    let transitions = chart.transitions.iter().map(|it| Transition {
        source: name(it.source),
        target: name(it.target()),
        input: &chart.events[it.inputs[0]],
        output: it.output.map_or("", |it| &chart.events[it]),
        guard: chart.condition_text(it),
        actions: it.actions.iter().map(|it| chart.action_text(it)).collect(),
        effect: it.effect.as_ref().map(|effect| effect.kind.name()),
        subjects: it.effect.as_ref().map_or(&[], |effect| &effect.subjects),
        description: &it.description,
    });
    let document = Document {
        version: 1,
        notes: chart.notes().collect(),
        states: states.collect(),
        variables: variables.collect(),
        transitions: transitions.collect(),
    };
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, &document)?;
    writeln!(out)?;
    out.flush()
}
