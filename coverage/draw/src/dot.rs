//! The picture in Graphviz's DOT language.

use crate::picture::{Arrow, Course, Form, Line, Picture, ShapeId, colour};
use std::io::{self, Write};
use threadchart_machine::dot_label;
use threadchart_pcfg::{Pcfg, Selection};

pub fn write_dot(pcfg: &Pcfg, selection: &Selection, mut out: impl Write) -> io::Result<()> {
    let picture = Picture::new(pcfg, selection);
    writeln!(out, "digraph pcfg {{")?;
    writeln!(
        out,
        "  graph [fontname=Helvetica, newrank=true, nodesep=0.3, ranksep=0.3];"
    )?;
    writeln!(
        out,
        "  node [fontname=Helvetica, fontsize=10, height=0.3, shape=box, style=filled, fillcolor=white];"
    )?;
    writeln!(
        out,
        "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];"
    )?;
    for (index, lane) in picture.lanes.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{index} {{")?;
        writeln!(
            out,
            "    graph [label={}, fontsize=14, style=\"filled,rounded\", color=\"#8896a6\", fillcolor=\"#eef2f7\"];",
            dot_label(lane.title.lines())
        )?;
        for (number, group) in lane.groups.iter().enumerate() {
            let Some(title) = &group.title else {
                write_shapes(&picture, &group.shapes, "    ", &mut out)?;
                continue;
            };
            writeln!(out, "    subgraph cluster_{index}_{number} {{")?;
            writeln!(
                out,
                "      graph [label={}, fontsize=10, fillcolor=\"#fbfcfe\"];",
                dot_label(title.lines())
            )?;
            write_shapes(&picture, &group.shapes, "      ", &mut out)?;
            writeln!(out, "    }}")?;
        }
        writeln!(out, "  }}")?;
    }
    write_shapes(&picture, &picture.outside, "  ", &mut out)?;
    for arrow in &picture.arrows {
        writeln!(
            out,
            "  n{} -> n{} [{}];",
            arrow.from.index(),
            arrow.to.index(),
            attributes(arrow)
        )?;
    }
    writeln!(out, "}}")
}

fn write_shapes(
    picture: &Picture,
    shapes: &[ShapeId],
    indent: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    for &id in shapes {
        let shape = &picture.shapes[id];
        let form = match shape.form {
            Form::Code => String::new(),
            Form::Test => ", style=\"filled,diagonals\"".to_owned(),
            Form::Operation => ", fillcolor=\"#fff3c4\", penwidth=1.5".to_owned(),
            Form::Terminal => ", style=\"filled,rounded\", fillcolor=\"#dde3ea\"".to_owned(),
            Form::Junction => ", shape=point, width=0.08, height=0.08, fillcolor=black".to_owned(),
            Form::Hub(kind) => format!(", shape=ellipse, penwidth=2, color=\"{}\"", colour(kind)),
            Form::Elsewhere => ", style=dashed".to_owned(),
        };
        writeln!(
            out,
            "{indent}n{} [label={}{form}];",
            id.index(),
            dot_label(shape.label.lines())
        )?;
    }
    Ok(())
}

fn attributes(arrow: &Arrow) -> String {
    let style = match arrow.line {
        Line::Flow => "weight=4".to_owned(),
        Line::Exception => "style=dashed, color=\"#777777\"".to_owned(),
        Line::Call => "style=dotted, arrowhead=vee".to_owned(),
        Line::Sync(kind, course) => {
            let course = match course {
                Course::OneWay => "penwidth=1.6",
                Course::BothWays => "penwidth=1.6, dir=both",
                Course::Infeasible => "style=dashed",
            };
            // The lanes stay side by side, because these arrows do not rank their ends.
            format!(
                "color=\"{0}\", fontcolor=\"{0}\", constraint=false, {course}",
                colour(kind)
            )
        }
    };
    if arrow.label.is_empty() {
        style
    } else {
        // A plain label on an arrow that does not rank can make Graphviz fail with "trouble in init_rank".
        let key = if matches!(arrow.line, Line::Sync(..)) {
            "xlabel"
        } else {
            "label"
        };
        format!("{key}={}, {style}", dot_label(arrow.label.lines()))
    }
}
