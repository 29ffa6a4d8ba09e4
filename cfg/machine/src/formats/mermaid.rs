//! The statechart as a Mermaid state diagram.

use super::mermaid_label;
use crate::{StateId, StateKind, Statechart};
use std::io::{self, BufWriter, Write};

/// Mermaid puts a state in the block that mentions it last, so an arrow that crosses a border is
/// written outside all blocks.
pub fn write_mermaid(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "stateDiagram-v2")?;
    for note in chart.notes() {
        writeln!(out, "  %% {note}")?;
    }
    let mut crossing = Vec::new();
    state(&mut out, chart, Statechart::ROOT, &mut crossing)?;
    crossing.extend(arrows(chart, Statechart::ROOT).map(|it| it.1));
    for arrow in crossing {
        writeln!(out, "  {arrow}")?;
    }
    out.flush()
}

fn state(
    out: &mut impl Write,
    chart: &Statechart,
    id: StateId,
    crossing: &mut Vec<String>,
) -> io::Result<()> {
    let own = &chart.states[id];
    let indent = "  ".repeat(chart.ancestors(id).count() + 1);
    let label = mermaid_label(&chart.state_caption(id), "<br>");
    write!(out, "{indent}state \"{label}\" as {}", chart.drawing_id(id))?;
    let Some(&first) = own.children.first() else {
        return writeln!(out);
    };
    writeln!(out, " {{")?;
    let children = || own.children.iter().chain(&own.histories).copied();
    for child in children() {
        if own.kind == StateKind::And && child != first {
            writeln!(out, "{indent}  --")?;
        }
        state(out, chart, child, crossing)?;
    }
    let is_xor = own.kind == StateKind::Xor;
    let is_child = |state: StateId| chart.states[state].parent == Some(id);
    for &start in own.starts().iter().filter(|_| is_xor) {
        let child = std::iter::once(start)
            .chain(chart.ancestors(start))
            .find(|&it| is_child(it));
        let mut caption = chart.initial_caption(id);
        caption.extend((!is_child(start)).then(|| format!("to {}", chart.states[start].name)));
        writeln!(
            out,
            "{indent}  {}",
            arrow("[*]", &chart.drawing_id(child.unwrap_or(start)), &caption)
        )?;
    }
    for child in children() {
        for (target, text) in arrows(chart, child) {
            match is_xor && is_child(target) {
                true => writeln!(out, "{indent}  {text}")?,
                false => crossing.push(text),
            }
        }
        if chart.states[child].kind == StateKind::Final {
            writeln!(out, "{indent}  {} --> [*]", chart.drawing_id(child))?;
        }
    }
    writeln!(out, "{indent}}}")
}

/// Those that leave the state, each with its target.
fn arrows(chart: &Statechart, id: StateId) -> impl Iterator<Item = (StateId, String)> {
    let state = &chart.states[id];
    let default = state
        .kind
        .is_history()
        .then(|| (state.starts(), chart.initial_caption(id)));
    let transitions = chart.transitions_from(id).iter();
    let all = transitions
        .map(|it| (&it.targets[..], chart.transition_caption(it)))
        .chain(default);
    all.flat_map(move |(targets, caption)| {
        let from = chart.drawing_id(id);
        targets
            .iter()
            .map(move |&target| (target, arrow(&from, &chart.drawing_id(target), &caption)))
    })
}

fn arrow(from: &str, to: &str, caption: &[String]) -> String {
    match caption {
        [] => format!("{from} --> {to}"),
        _ => format!("{from} --> {to}: {}", mermaid_label(caption, "<br>")),
    }
}
