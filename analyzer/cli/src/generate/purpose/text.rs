//! A purpose and its test, for a person.

use super::Derived;
use crate::output::{counted, printable, table};
use std::io::{self, Write};
use threadchart_generate::purposes::{Listed, Observation, Origin, Purpose, Size, Test};

const MOST_PATHS: usize = 5;
const MOST_ROWS: usize = 120;
const MOST_LABELS: usize = 24;

pub(super) fn write(derived: &Derived, out: &mut impl Write) -> io::Result<()> {
    let own = &derived.derivation;
    if let Some(program) = derived.program {
        writeln!(out, "Program {}\n", printable(program))?;
    }
    if own.origin != Origin::Given {
        write_paths(&own.examples, "example", out)?;
        write_paths(&own.counter_examples, "counter-example", out)?;
        writeln!(out)?;
    }
    let origin = match own.origin {
        Origin::Synthesised => "it accepts and refuses exactly where the formula does",
        Origin::PathGraph => {
            "it spells the paths out, as no shorter one was found to match the formula"
        }
        Origin::Given => "as given",
    };
    writeln!(out, "Purpose: {}; {origin}", size(own.purpose.size()))?;
    write_rows(purpose_rows(&own.purpose), out)?;
    writeln!(
        out,
        "\nTest: {}, from a test graph of {}",
        size(own.test.size()),
        size(own.graph)
    )?;
    write_rows(test_rows(&own.test, derived), out)?;
    writeln!(
        out,
        "Any other output, or a silence that is not listed, fails."
    )?;
    own.notes.iter().try_for_each(|it| writeln!(out, "{it}"))
}

fn size(size: Size) -> String {
    format!(
        "{}, {}",
        counted(size.states, "state"),
        counted(size.transitions, "transition")
    )
}

fn write_paths(listed: &Listed, noun: &str, out: &mut impl Write) -> io::Result<()> {
    let more = if listed.count > MOST_PATHS {
        format!(", the first {MOST_PATHS}")
    } else {
        String::new()
    };
    writeln!(out, "{}{more}", counted(listed.count, noun))?;
    for path in listed.paths.iter().take(MOST_PATHS) {
        let skipped = path.len().saturating_sub(MOST_LABELS);
        let text = match skipped {
            _ if path.is_empty() => "(no step)".to_owned(),
            0 => path.join("  "),
            _ => format!(
                "({})  {}",
                counted(skipped, "step"),
                path[skipped..].join("  ")
            ),
        };
        writeln!(out, "  {}", printable(&text))?;
    }
    Ok(())
}

fn write_rows(rows: Vec<[String; 4]>, out: &mut impl Write) -> io::Result<()> {
    let more = rows.len().saturating_sub(MOST_ROWS);
    table::write(out, rows.into_iter().take(MOST_ROWS))?;
    match more {
        0 => Ok(()),
        _ => writeln!(
            out,
            "  … and {more} more; --out and --format json have them all"
        ),
    }
}

/// Without the loops for any other step.
fn purpose_rows(purpose: &Purpose) -> Vec<[String; 4]> {
    let name = |state| {
        purpose
            .fate(state)
            .map_or(state.to_string(), |it| it.label().to_lowercase())
    };
    let states = purpose.states.iter().enumerate();
    let rows = states.flat_map(|(state, own)| {
        let other = (own.otherwise != state).then_some((own.otherwise, "any other step"));
        let is_last = |index: usize| index + 1 == own.edges.len();
        let edges = own
            .edges
            .iter()
            .enumerate()
            .map(move |(index, (label, target))| {
                let rest = other
                    .filter(|_| is_last(index))
                    .map(|it| format!("{} → {}", it.1, name(it.0)));
                [
                    state.to_string(),
                    label.clone(),
                    format!("→ {}", name(*target)),
                    rest.unwrap_or_default(),
                ]
            });
        edges.collect::<Vec<_>>()
    });
    rows.collect()
}

fn test_rows(test: &Test, derived: &Derived) -> Vec<[String; 4]> {
    let name = |state: usize| {
        test.states[state]
            .verdict
            .map_or(state.to_string(), |it| it.label().to_lowercase())
    };
    let mut rows = Vec::new();
    for (state, own) in test.states.iter().enumerate() {
        let mut row = |step: String, target, remark: &str| {
            rows.push([
                state.to_string(),
                step,
                format!("→ {}", name(target)),
                remark.to_owned(),
            ])
        };
        if let Some((input, target)) = &own.stimulus {
            row(
                format!("send {input}"),
                *target,
                derived.legend.get(input).map_or("", |it| it),
            );
        }
        let remark = if own.stimulus.is_some() {
            "if it comes first"
        } else {
            ""
        };
        for (observation, target) in &own.observations {
            let step = match observation {
                Observation::Output(output) => format!("hear {output}"),
                Observation::Silence => "silence".to_owned(),
            };
            row(step, *target, remark);
        }
    }
    rows
}
