//! Flat machines and Petri nets as JSON, Mermaid and DOT, for people and scripts to look at.

use super::json::write_document;
use super::{dot_label, mermaid_label};
use crate::{FlatStates, Lts, Mealy, Net, NetArc, NetPlace};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

#[derive(Serialize)]
struct FlatDocument<'a> {
    version: u32,
    initial: Cow<'a, str>,
    states: Vec<Cow<'a, str>>,
    transitions: Vec<FlatTransition<'a>>,
}

#[derive(Serialize)]
struct FlatTransition<'a> {
    source: Cow<'a, str>,
    input: &'a str,
    outputs: Vec<&'a str>,
    target: Cow<'a, str>,
}

pub fn write_flat_json(machine: &Mealy, out: impl Write) -> io::Result<()> {
    let states = &machine.states;
    let transitions = machine.transitions().iter().map(|it| FlatTransition {
        source: states.name(it.source),
        input: &machine.inputs[it.input],
        outputs: machine.output_names(it.response).collect(),
        target: states.name(it.target),
    });
    let document = FlatDocument {
        version: 1,
        initial: states.name(machine.initial),
        states: states.ids().map(|it| states.name(it)).collect(),
        transitions: transitions.collect(),
    };
    write_document(&document, out)
}

pub fn write_flat_mermaid(machine: &Mealy, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "stateDiagram-v2")?;
    if let FlatStates::Named(names) = &machine.states {
        for (number, name) in names.iter().enumerate() {
            writeln!(out, "  state \"{}\" as s{number}", mermaid_text(name))?;
        }
    }
    writeln!(out, "  [*] --> s{}", machine.initial.index())?;
    let Lts {
        labels,
        transitions,
        ..
    } = machine.to_lts();
    for it in transitions {
        writeln!(
            out,
            "  s{} --> s{}: {}",
            it.source.index(),
            it.target.index(),
            mermaid_text(&labels[it.label])
        )?;
    }
    out.flush()
}

pub fn write_net_json(net: &Net, out: impl Write) -> io::Result<()> {
    use serde_json::json;
    let arcs = |arcs: &[NetArc]| {
        Vec::from_iter(
            arcs.iter()
                .map(|it| json!({"place": net.places[it.place].name, "weight": it.weight})),
        )
    };
    let places = net
        .places
        .iter()
        .map(|it| json!({"name": it.name, "tokens": it.tokens}));
    let transitions = net.transitions.iter().map(
        |it| json!({"name": it.name, "inputs": arcs(&it.inputs), "outputs": arcs(&it.outputs)}),
    );
    let (places, transitions) = (Vec::from_iter(places), Vec::from_iter(transitions));
    write_document(
        &json!({"version": 1, "name": net.name, "places": places, "transitions": transitions}),
        out,
    )
}

pub fn write_net_dot(net: &Net, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "digraph net {{")?;
    for (number, place) in net.places.iter().enumerate() {
        writeln!(out, "  p{number} [label={}];", dot_label(&caption(place)))?;
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        writeln!(
            out,
            "  t{number} [shape=box, label={}];",
            dot_label(std::slice::from_ref(&transition.name))
        )?;
    }
    for (from, to, weight) in arcs(net) {
        match weight {
            1 => writeln!(out, "  {from} -> {to};")?,
            _ => writeln!(out, "  {from} -> {to} [label={weight}];")?,
        }
    }
    writeln!(out, "}}")?;
    out.flush()
}

pub fn write_net_mermaid(net: &Net, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "flowchart TD")?;
    for (number, place) in net.places.iter().enumerate() {
        writeln!(
            out,
            "  p{number}([\"{}\"])",
            mermaid_label(&caption(place), "<br>")
        )?;
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        writeln!(out, "  t{number}[\"{}\"]", mermaid_text(&transition.name))?;
    }
    for (from, to, weight) in arcs(net) {
        match weight {
            1 => writeln!(out, "  {from} --> {to}")?,
            _ => writeln!(out, "  {from} -->|{weight}| {to}")?,
        }
    }
    out.flush()
}

fn mermaid_text(text: &str) -> String {
    mermaid_label(&[text.to_owned()], "")
}

fn caption(place: &NetPlace) -> Vec<String> {
    let tokens = match place.tokens {
        0 => None,
        few @ 1..=3 => Some("●".repeat(few as usize)),
        many => Some(format!("{many} ●")),
    };
    std::iter::once(place.name.clone()).chain(tokens).collect()
}

/// The ids of each arc's ends, and its weight.
fn arcs(net: &Net) -> impl Iterator<Item = (String, String, u32)> {
    net.transitions
        .iter()
        .enumerate()
        .flat_map(|(number, transition)| {
            let place = |arc: &NetArc| format!("p{}", arc.place.index());
            let inputs = transition
                .inputs
                .iter()
                .map(move |it| (place(it), format!("t{number}"), it.weight));
            inputs.chain(
                transition
                    .outputs
                    .iter()
                    .map(move |it| (format!("t{number}"), place(it), it.weight)),
            )
        })
}
