//! Mealy machines in DOT, as learning tools and people write them.

use super::dot_graph::{DotEdge, DotGraph, DotLabel, MOST_EDGES};
use super::dot_syntax::excerpt;
use super::mealy_label::{Label, write_label};
use crate::{FlatStateId, FlatStates, Mealy, MealyBuilder, MealyTransition, ReadError};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::io::{self, BufWriter, Write};
use threadchart_ir::{IndexVec, LineIndex};

const START_PREFIX: &str = "__start";

pub fn read_mealy_dot(text: &str) -> Result<Mealy, ReadError> {
    read_noting(text, |_, _| {})
}

/// The line of the first edge that gives `state` a second way to take `input`.
pub fn line_of_choice(text: &str, state: &str, input: &str) -> Option<u32> {
    let mut all = Vec::new();
    let machine = read_noting(text, |transition, offset| all.push((transition, offset))).ok()?;
    let mut ways = all.into_iter().filter(|(it, _)| {
        machine.inputs[it.input] == input && machine.states.name(it.source) == state
    });
    let (first, _) = ways.next()?;
    let (_, offset) = ways.find(|it| it.0 != first)?;
    Some(LineIndex::new(text).position(text, offset as u32).line)
}

/// `note` is told each transition, and the offset of its edge.
fn read_noting(
    text: &str,
    mut note: impl FnMut(MealyTransition, usize),
) -> Result<Mealy, ReadError> {
    let mut graph = DotGraph::read(text)?;
    let nodes = std::mem::take(&mut graph.nodes).into_names();
    let is_marker = start_markers(&nodes, &graph.edges);
    let initial = initial_node(text, &graph, &nodes, &is_marker)?;
    let mut names = IndexVec::new();
    let states = IndexVec::<FlatStateId, _>::from_iter(
        nodes
            .iter_enumerated()
            .map(|(node, name)| (!is_marker[node]).then(|| names.push(name.clone()))),
    );
    let mut builder = MealyBuilder::default();
    let (mut known, mut count) = (FxHashMap::default(), 0);
    for edge in &graph.edges {
        let error = |fault: &str| {
            let [source, target] = [edge.source, edge.target].map(|it| excerpt(&nodes[it]));
            ReadError::at(text, edge.offset, format!("{source} -> {target}: {fault}"))
        };
        if edge.is_invisible && edge.label.is_none() {
            continue;
        }
        let Some(target) = states[edge.target] else {
            return Err(error("an edge must not lead to the start marker"));
        };
        let Some(source) = states[edge.source] else {
            continue;
        };
        let label = edge.label.map(|label| &graph.labels[label]);
        let label = label.ok_or_else(|| error("the edge has no `input/output` label"))?;
        let exchanges = match known.entry(label) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let decoded = match label {
                    DotLabel::Plain(text) => Label::plain(text),
                    DotLabel::Html(text) => Label::html(text),
                };
                let exchanges = decoded.exchanges().map_err(|fault| {
                    error(&format!("the label \"{}\" {fault}", excerpt(label.text())))
                })?;
                entry.insert(builder.exchanges(exchanges))
            }
        };
        count += exchanges.len();
        if count > MOST_EDGES {
            let fault = format!("the labels make more than {MOST_EDGES} transitions");
            return Err(error(&fault).into_limit());
        }
        for &(input, response) in &*exchanges {
            let transition = MealyTransition {
                source,
                input,
                response,
                target,
            };
            note(transition, edge.offset);
            builder.add(transition);
        }
    }
    let initial = states[initial].ok_or_else(|| no_initial_state(&nodes))?;
    Ok(builder.finish(FlatStates::Named(names), initial))
}

pub fn write_mealy_dot(machine: &Mealy, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\\\""));
    let node = |state| match &machine.states {
        FlatStates::Numbered(_) => machine.states.name(state).into_owned(),
        FlatStates::Named(names) => quoted(&names[state].replace('\\', "\\\\")),
    };
    writeln!(out, "digraph machine {{")?;
    writeln!(out, "  {START_PREFIX}0 [label=\"\", shape=none];")?;
    for state in machine.states.ids() {
        writeln!(out, "  {};", node(state))?;
    }
    writeln!(out, "  {START_PREFIX}0 -> {};", node(machine.initial))?;
    let mut labels = FxHashMap::default();
    for it in machine.transitions() {
        let label = labels.entry((it.input, it.response)).or_insert_with(|| {
            let outputs = machine.output_names(it.response);
            quoted(&write_label(&machine.inputs[it.input], outputs))
        });
        let (source, target) = (node(it.source), node(it.target));
        writeln!(out, "  {source} -> {target} [label={label}];")?;
    }
    writeln!(out, "}}")?;
    out.flush()
}

/// The nodes called `__start…`. Failing those, any that only edges without a label leave, and
/// that none enters.
fn start_markers(
    nodes: &IndexVec<FlatStateId, String>,
    edges: &[DotEdge],
) -> IndexVec<FlatStateId, bool> {
    let named = nodes.iter().map(|name| name.starts_with(START_PREFIX));
    let mut is_marker = IndexVec::from_iter(named);
    if !is_marker.iter().any(|&it| it) {
        let visible = || edges.iter().filter(|edge| !edge.is_invisible);
        for edge in visible() {
            is_marker[edge.source] = true;
        }
        for edge in visible() {
            is_marker[edge.target] = false;
            is_marker[edge.source] &= edge.label.is_none();
        }
    }
    is_marker
}

fn initial_node(
    text: &str,
    graph: &DotGraph,
    nodes: &IndexVec<FlatStateId, String>,
    is_marker: &IndexVec<FlatStateId, bool>,
) -> Result<FlatStateId, ReadError> {
    let arrows = graph.edges.iter().filter(|edge| is_marker[edge.source]);
    let mut candidates = arrows
        .map(|edge| (edge.target, edge.offset))
        .chain(graph.marked_initial.iter().copied());
    let (initial, _) = candidates.next().ok_or_else(|| no_initial_state(nodes))?;
    let Some((other, offset)) = candidates.find(|&(other, _)| other != initial) else {
        return Ok(initial);
    };
    let [first, second] = [initial, other].map(|node| excerpt(&nodes[node]));
    let cause = format!("both {first} and {second} are marked as the initial state");
    Err(ReadError::at(text, offset, cause))
}

fn no_initial_state(nodes: &IndexVec<FlatStateId, String>) -> ReadError {
    let first = nodes.iter().find(|name| !name.starts_with(START_PREFIX));
    let cause = first.map_or("the graph has no state".to_owned(), |name| {
        let name = excerpt(name);
        format!("no initial state is marked; add an edge such as `{START_PREFIX}0 -> {name}`")
    });
    ReadError::new(1, cause)
}
