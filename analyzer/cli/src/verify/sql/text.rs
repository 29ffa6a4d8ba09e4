//! Verdicts on SQL, for a person.

use super::super::text::{write_heading, write_run, write_tally};
use super::{Entry, Report, verdicts};
use crate::output::{Length, counted, printable};
use std::io::{self, Write};
use threadchart_generate::properties::Outcome;
use threadchart_sql::{Bounds, Finding, Rule, Witness};

const BRIEF_GAPS: usize = 10;
const BRIEF_RANGES: usize = 6;
const BRIEF_VALUES: usize = 14;
const BRIEF_DOUBTS: usize = 5;

pub(super) fn write(
    report: &Report,
    length: Length,
    shows_witnesses: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut program = None;
    for (index, entry) in report.properties.iter().enumerate() {
        if let Some(name) = entry
            .program
            .as_ref()
            .filter(|_| entry.program.as_ref() != program)
        {
            writeln!(out, "In {}\n", printable(name))?;
        }
        program = entry.program.as_ref();
        write_heading(&entry.verdict, length, out)?;
        match program {
            Some(_) => write_decision(entry, length, shows_witnesses, out)?,
            None => write_findings(&report.findings, Rule::ALL[index], length, out)?,
        }
        if let Some(reason) = &entry.reason {
            writeln!(out, "  Unknown: {}.", printable(reason))?;
        }
        writeln!(out)?;
    }
    write_tally(report.properties.iter().map(|it| &it.verdict), out)?;
    let Report {
        routines,
        statements,
        modelled,
        ..
    } = *report;
    writeln!(
        out,
        "Modelled in full: {modelled} of {}, in {}",
        counted(statements, "statement"),
        counted(routines, "routine")
    )?;
    let gaps = report
        .gaps
        .iter()
        .map(|it| format!("Not modelled: {}: {}", it.location, it.reason));
    write_some(gaps, length.room(BRIEF_GAPS), "", out)
}

fn write_some(
    lines: impl ExactSizeIterator<Item = String>,
    room: usize,
    indent: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let more = lines.len().saturating_sub(room);
    lines
        .take(room)
        .try_for_each(|it| writeln!(out, "{indent}{}", printable(&it)))?;
    match more {
        0 => Ok(()),
        _ => writeln!(out, "{indent}… and {more} more (--verbose shows all)"),
    }
}

fn write_decision(
    entry: &Entry,
    length: Length,
    shows_witness: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let is_true = entry.verdict.outcome == Outcome::True;
    if let Some(bounds) = &entry.bounds {
        let opening = if is_true { "Holds" } else { "No run shows it" };
        writeln!(out, "  {opening} within these bounds: {}.", sizes(bounds))?;
        let ranges = bounds.values.iter().map(|it| {
            let shown = it
                .values
                .iter()
                .take(length.room(BRIEF_VALUES))
                .map(ToString::to_string);
            let more = (it.values.len() > length.room(BRIEF_VALUES)).then(|| "…".to_owned());
            format!(
                "{}: {}",
                it.names.join(", "),
                Vec::from_iter(shown.chain(more)).join(" ")
            )
        });
        write_some(ranges, length.room(BRIEF_RANGES), "    ", out)?;
    }
    match &entry.example {
        Some(witness) if !is_true => {
            write_example(witness, "counter-example", "Violated", length, out)
        }
        Some(witness) if shows_witness => write_example(witness, "witness", "Shown", length, out),
        _ => Ok(()),
    }
}

fn sizes(bounds: &Bounds) -> String {
    let parts = [
        Some(bounds.rows.map_or("any number of rows".to_owned(), |it| {
            format!("up to {} in each table", counted(it, "row"))
        })),
        bounds.copies.map(|it| format!("or {it} alike")),
        bounds
            .cursor_rows
            .map(|it| format!("up to {it} in a cursor")),
        bounds.turns.map(|it| format!("up to {it} turns of a loop")),
        Some(match bounds.values.is_empty() {
            true => "and a few values of each input".to_owned(),
            false => "and these values".to_owned(),
        }),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn write_example(
    witness: &Witness,
    noun: &str,
    verb: &str,
    length: Length,
    out: &mut impl Write,
) -> io::Result<()> {
    write_run(&verdicts::run(witness), noun, length, out)?;
    for place in &witness.failures {
        writeln!(
            out,
            "  The write at {} fails, as it may in a deadlock or on a constraint.",
            printable(&place.to_string())
        )?;
    }
    writeln!(
        out,
        "  {verb} by these rows and arguments, in tables that are otherwise empty:"
    )?;
    witness
        .script
        .lines()
        .try_for_each(|it| writeln!(out, "    {}", printable(it)))
}

fn write_findings(
    all: &[Finding],
    rule: Rule,
    length: Length,
    out: &mut impl Write,
) -> io::Result<()> {
    let own = || all.iter().filter(move |it| it.rule == rule);
    for finding in own().filter(|it| it.doubt.is_none()) {
        writeln!(
            out,
            "  {}",
            printable(&format!("{}: {}", finding.location, finding.message))
        )?;
        match (&finding.witness, length) {
            (Some(witness), Length::Whole) => {
                write_example(witness, "counter-example", "Shown", length, out)?
            }
            (Some(witness), Length::Brief) => write_some(
                Vec::from_iter(witness.script.lines().map(str::to_owned)).into_iter(),
                BRIEF_GAPS,
                "      ",
                out,
            )?,
            (None, _) => {}
        }
    }
    let doubts = own().filter_map(|it| {
        Some(format!(
            "{}: not decided whether {}: {}",
            it.location,
            it.message,
            it.doubt.as_ref()?
        ))
    });
    write_some(
        Vec::from_iter(doubts).into_iter(),
        length.room(BRIEF_DOUBTS),
        "  ",
        out,
    )
}
