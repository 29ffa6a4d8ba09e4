//! The statechart as a Graphviz drawing.

use super::dot_label;
use crate::{StateId, StateKind, Statechart};
use std::io::{self, BufWriter, Write};

/// Each composite state is a cluster, dashed where it runs in parallel with its siblings.
pub fn write_dot(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "digraph statechart {{")?;
    writeln!(out, "  compound=true;")?;
    writeln!(
        out,
        "  label={};",
        dot_label(&Vec::from_iter(chart.notes()))
    )?;
    writeln!(out, "  node [shape=box, style=rounded];")?;
    state(&mut out, chart, Statechart::ROOT, 1)?;
    for transition in &chart.transitions {
        let ends = [transition.source, transition.target()];
        let [from, to] = ends.map(|end| first_basic(chart, end));
        let label = dot_label(&chart.transition_caption(transition));
        write!(out, "  \"{from}\" -> \"{to}\" [label={label}")?;
        for (attribute, end) in ["ltail", "lhead"].into_iter().zip(ends) {
            if !chart.states[end].children.is_empty() {
                write!(out, ", {attribute}=cluster_{}", chart.states[end].name)?;
            }
        }
        writeln!(out, "];")?;
    }
    writeln!(out, "}}")?;
    out.flush()
}

fn state(out: &mut impl Write, chart: &Statechart, id: StateId, depth: usize) -> io::Result<()> {
    let own = &chart.states[id];
    let (name, label, indent) = (&own.name, dot_label(&own.caption()), "  ".repeat(depth));
    let Some(&first) = own.children.first() else {
        return writeln!(out, "{indent}\"{name}\" [label={label}];");
    };
    let style = match own.parent.map(|parent| chart.states[parent].kind) {
        Some(StateKind::And) => "dashed",
        _ => "rounded",
    };
    writeln!(out, "{indent}subgraph cluster_{name} {{")?;
    writeln!(out, "{indent}  label={label}; style={style};")?;
    if own.kind == StateKind::Xor {
        let initial = first_basic(chart, first);
        writeln!(out, "{indent}  \"{name} start\" [shape=point];")?;
        writeln!(out, "{indent}  \"{name} start\" -> \"{initial}\";")?;
    }
    for &child in &own.children {
        state(out, chart, child, depth + 1)?;
    }
    writeln!(out, "{indent}}}")
}

/// Graphviz joins only nodes, so an edge to a cluster is aimed at one inside it.
fn first_basic(chart: &Statechart, mut state: StateId) -> &str {
    while let Some(&child) = chart.states[state].children.first() {
        state = child;
    }
    &chart.states[state].name
}
