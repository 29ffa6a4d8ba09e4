//! The statechart as a Mermaid state diagram.

use super::mermaid_label;
use crate::{StateId, StateKind, Statechart};
use std::io::{self, BufWriter, Write};

pub fn write_mermaid(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "stateDiagram-v2")?;
    for note in chart.notes() {
        writeln!(out, "  %% {note}")?;
    }
    state(&mut out, chart, Statechart::ROOT, 1)?;
    out.flush()
}

fn state(out: &mut impl Write, chart: &Statechart, id: StateId, depth: usize) -> io::Result<()> {
    let own = &chart.states[id];
    let indent = "  ".repeat(depth);
    let label = mermaid_label(&own.caption(), "<br>");
    write!(out, "{indent}state \"{label}\" as {}", own.name)?;
    let Some(&first) = own.children.first() else {
        return writeln!(out);
    };
    writeln!(out, " {{")?;
    for &child in &own.children {
        if own.kind == StateKind::And && child != first {
            writeln!(out, "{indent}  --")?;
        }
        state(out, chart, child, depth + 1)?;
    }
    if own.kind == StateKind::Xor {
        writeln!(out, "{indent}  [*] --> {}", chart.states[first].name)?;
    }
    // Mermaid puts a state in the block that mentions it last.
    for &child in &own.children {
        for transition in chart.transitions_from(child) {
            let [from, to] = [child, transition.target()].map(|it| &chart.states[it].name);
            let label = mermaid_label(&chart.transition_caption(transition), "<br>");
            writeln!(out, "{indent}  {from} --> {to}: {label}")?;
        }
    }
    writeln!(out, "{indent}}}")
}
