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
        for &target in &transition.targets {
            let (source, caption) = (transition.source, chart.transition_caption(transition));
            let mut attributes = vec![format!("label={}", dot_label(&caption))];
            attributes.extend(border(chart, "ltail", source, target));
            attributes.extend(border(chart, "lhead", target, source));
            arrow(
                &mut out,
                "",
                [source, target].map(|it| anchor(chart, it)),
                &attributes,
            )?;
        }
    }
    writeln!(out, "}}")?;
    out.flush()
}

fn state(out: &mut impl Write, chart: &Statechart, id: StateId, depth: usize) -> io::Result<()> {
    let own = &chart.states[id];
    let (name, label, indent) = (
        chart.drawing_id(id),
        dot_label(&chart.state_caption(id)),
        "  ".repeat(depth),
    );
    if own.children.is_empty() {
        let shape = match own.kind {
            StateKind::Final => ", peripheries=2",
            StateKind::ShallowHistory | StateKind::DeepHistory => ", shape=ellipse",
            _ => "",
        };
        return writeln!(out, "{indent}\"{name}\" [label={label}{shape}];");
    }
    let style = match own.parent.map(|parent| chart.states[parent].kind) {
        Some(StateKind::And) => "dashed",
        _ => "rounded",
    };
    writeln!(out, "{indent}subgraph cluster_{name} {{")?;
    writeln!(out, "{indent}  label={label}; style={style};")?;
    let look = if own.kind == StateKind::Xor {
        ""
    } else {
        ", style=invis"
    };
    writeln!(
        out,
        "{indent}  \"{}\" [shape=point{look}];",
        anchor(chart, id)
    )?;
    for &child in own.children.iter().chain(&own.histories) {
        state(out, chart, child, depth + 1)?;
    }
    let starters = (own.kind == StateKind::Xor)
        .then_some(&id)
        .into_iter()
        .chain(&own.histories);
    for &starter in starters {
        for &target in chart.states[starter].starts() {
            let caption = Some(chart.initial_caption(starter)).filter(|it| !it.is_empty());
            let mut attributes =
                Vec::from_iter(caption.map(|it| format!("label={}", dot_label(&it))));
            attributes.extend(border(chart, "lhead", target, starter));
            arrow(
                out,
                &indent,
                [starter, target].map(|it| anchor(chart, it)),
                &attributes,
            )?;
        }
    }
    writeln!(out, "{indent}}}")
}

fn arrow(
    out: &mut impl Write,
    indent: &str,
    [from, to]: [String; 2],
    attributes: &[String],
) -> io::Result<()> {
    match attributes {
        [] => writeln!(out, "{indent}  \"{from}\" -> \"{to}\";"),
        _ => writeln!(
            out,
            "{indent}  \"{from}\" -> \"{to}\" [{}];",
            attributes.join(", ")
        ),
    }
}

/// Graphviz joins only nodes, so an edge to a cluster is aimed at a point inside it.
fn anchor(chart: &Statechart, state: StateId) -> String {
    let suffix = if chart.states[state].children.is_empty() {
        ""
    } else {
        " start"
    };
    chart.drawing_id(state) + suffix
}

/// Cuts an edge at the border of its end's cluster, unless its other end is in there too.
fn border(chart: &Statechart, attribute: &str, end: StateId, other: StateId) -> Option<String> {
    let is_outside = other != end && chart.ancestors(other).all(|it| it != end);
    (is_outside && !chart.states[end].children.is_empty())
        .then(|| format!("{attribute}=cluster_{}", chart.drawing_id(end)))
}
