//! The statechart as a Mermaid state diagram.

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
    let label = escaped(own.caption());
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
            let [from, to] = [child, transition.target].map(|it| &chart.states[it].name);
            let label = escaped(chart.transition_caption(transition));
            writeln!(out, "{indent}  {from} --> {to}: {label}")?;
        }
    }
    writeln!(out, "{indent}}}")
}

/// Punctuation is written as entity codes, so that none is read as Mermaid, Markdown or HTML.
fn escaped(lines: Vec<String>) -> String {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            text.push_str("<br>");
        }
        let mut previous = ' ';
        for character in line.chars() {
            // `direction LR` is a keyword wherever it stands.
            let is_keyword = character == ' ' && ends_with_direction(&text);
            let is_plain = character.is_alphanumeric()
                || " ./,=!+()'".contains(character)
                || character == '_' && previous.is_alphanumeric();
            if is_plain && !is_keyword {
                text.push(character);
            } else {
                text.push_str(&format!("#{};", u32::from(character)));
            }
            previous = character;
        }
    }
    text
}

fn ends_with_direction(text: &str) -> bool {
    let end = text.get(text.len().saturating_sub("direction".len())..);
    end.is_some_and(|end| end.eq_ignore_ascii_case("direction"))
}
