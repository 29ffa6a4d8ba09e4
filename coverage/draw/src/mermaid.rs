//! The picture as a Mermaid flowchart.

use crate::picture::{Course, Form, Label, Line, Picture, ShapeId, colour};
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_machine::mermaid_label;
use threadchart_pcfg::{Pcfg, Selection};

pub fn write_mermaid(pcfg: &Pcfg, selection: &Selection, mut out: impl Write) -> io::Result<()> {
    let picture = Picture::new(pcfg, selection);
    writeln!(out, "flowchart TB")?;
    for (index, lane) in picture.lanes.iter().enumerate() {
        writeln!(out, "  subgraph lane{index}[{}]", quoted(&lane.title, ", "))?;
        for (number, group) in lane.groups.iter().enumerate() {
            let Some(title) = &group.title else {
                write_shapes(&picture, &group.shapes, "    ", &mut out)?;
                continue;
            };
            writeln!(
                out,
                "    subgraph lane{index}_{number}[{}]",
                quoted(title, ", ")
            )?;
            write_shapes(&picture, &group.shapes, "      ", &mut out)?;
            writeln!(out, "    end")?;
        }
        writeln!(out, "  end")?;
    }
    write_shapes(&picture, &picture.outside, "  ", &mut out)?;
    let mut coloured: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, arrow) in picture.arrows.iter().enumerate() {
        let link = match arrow.line {
            Line::Flow => "-->",
            Line::Exception | Line::Call | Line::Sync(_, Course::Infeasible) => "-.->",
            Line::Sync(_, Course::OneWay) => "==>",
            Line::Sync(_, Course::BothWays) => "<==>",
        };
        let label = match arrow.label.is_empty() {
            true => String::new(),
            false => format!("|{}|", quoted(&arrow.label, "<br>")),
        };
        writeln!(
            out,
            "  n{} {link}{label} n{}",
            arrow.from.index(),
            arrow.to.index()
        )?;
        if let Line::Sync(kind, _) = arrow.line {
            coloured.entry(kind).or_default().push(index.to_string());
        }
    }
    for (kind, arrows) in coloured {
        writeln!(
            out,
            "  linkStyle {} stroke:{},stroke-width:2px",
            arrows.join(","),
            colour(kind)
        )?;
    }
    writeln!(out, "  classDef operation fill:#fff3c4,color:#000")
}

fn write_shapes(
    picture: &Picture,
    shapes: &[ShapeId],
    indent: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    for &id in shapes {
        let shape = &picture.shapes[id];
        let (open, close) = match shape.form {
            Form::Code => ("[", "]"),
            Form::Test => ("{{", "}}"),
            Form::Operation => ("[", "]:::operation"),
            Form::Terminal | Form::Hub(_) => ("([", "])"),
            Form::Junction => ("((", "))"),
            Form::Elsewhere => ("[/", "/]"),
        };
        writeln!(
            out,
            "{indent}n{}{open}{}{close}",
            id.index(),
            quoted(&shape.label, "<br>")
        )?;
    }
    Ok(())
}

fn quoted(label: &Label, separator: &str) -> String {
    let text = mermaid_label(label.lines(), separator);
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}
