//! Verdicts, for a person.

use super::{Entry, Report};
use crate::generate::reliance_sign;
use crate::output::brevity::tallied;
use crate::output::{Length, amount, printable, table};
use std::collections::BTreeSet;
use std::io::{self, Write};
use threadchart_generate::properties::{Outcome, Run, Scope, Step, Stop, Verdict};

const BRIEF_STEPS: usize = 40;
const BRIEF_NOTES: usize = 10;
/// A longer expansion of a pattern is of no help.
const LONGEST_FORMULA: usize = 200;

pub(super) fn write(
    report: &Report,
    length: Length,
    shows_witnesses: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut program = None;
    for Entry {
        program: own,
        verdict,
    } in &report.properties
    {
        if let Some(name) = own.as_ref().filter(|_| own.as_ref() != program) {
            writeln!(out, "Program {}\n", printable(name))?;
        }
        program = own.as_ref();
        write_verdict(verdict, length, shows_witnesses, out)?;
        writeln!(out)?;
    }
    write_tally(report.properties.iter().map(|it| &it.verdict), out)?;
    let room = length.room(BRIEF_NOTES);
    for note in report.notes.iter().take(room) {
        writeln!(out, "Note: {}", printable(note))?;
    }
    match report.notes.len().saturating_sub(room) {
        0 => Ok(()),
        more => writeln!(out, "… and {more} more notes (--verbose shows all)"),
    }
}

pub(super) fn write_tally<'a>(
    verdicts: impl Iterator<Item = &'a Verdict> + Clone,
    out: &mut impl Write,
) -> io::Result<()> {
    let count = |is_counted: &dyn Fn(&Verdict) -> bool| {
        verdicts.clone().filter(|it| is_counted(it)).count()
    };
    let counts = [
        (count(&|it| it.outcome == Outcome::True), "true"),
        (count(&|it| it.vacuous), "of them vacuously"),
        (count(&|it| it.outcome == Outcome::False), "false"),
        (count(&|it| it.outcome == Outcome::Unknown), "unknown"),
    ];
    writeln!(out, "Properties: {}", tallied(counts))
}

pub fn write_verdict(
    verdict: &Verdict,
    length: Length,
    shows_witness: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    write_heading(verdict, length, out)?;
    match &verdict.witness {
        Some(run) if verdict.outcome == Outcome::False => {
            write_run(run, "counter-example", length, out)
        }
        Some(run) if shows_witness => write_run(run, "witness", length, out),
        _ => Ok(()),
    }
}

pub(super) fn write_heading(
    verdict: &Verdict,
    length: Length,
    out: &mut impl Write,
) -> io::Result<()> {
    let word = match verdict.outcome {
        Outcome::True if verdict.vacuous => "true, but vacuously",
        Outcome::True => "true",
        Outcome::False => "FALSE",
        Outcome::Unknown => "unknown",
    };
    writeln!(
        out,
        "{word}: {}",
        printable(verdict.name.as_ref().unwrap_or(&verdict.property))
    )?;
    for line in details(verdict, length) {
        writeln!(out, "  {}", printable(&line))?;
    }
    Ok(())
}

fn details(verdict: &Verdict, length: Length) -> Vec<String> {
    let is_new = verdict.name.is_some() || verdict.formula != verdict.property;
    let is_shown = is_new && verdict.formula.len() <= length.room(LONGEST_FORMULA);
    let mut lines = Vec::from_iter(is_shown.then(|| verdict.formula.clone()));
    let ways = [
        (verdict.reduced, ", with reduction"),
        (verdict.fair, ", fair runs only"),
    ];
    let ways = String::from_iter(ways.iter().filter(|it| it.0).map(|it| it.1));
    lines
        .extend((verdict.states > 0).then(|| format!("{}{ways}", amount(verdict.states, "state"))));
    lines.extend(verdict.limit.iter().map(|limit| match limit {
        Stop::States => "The limit on states was reached first. Raise --max-states, or narrow the model.".to_owned(),
        Stop::Memory => "The limit on memory was reached first. Raise --max-memory, or narrow the model.".to_owned(),
        Stop::Count { counter } => format!("It depends on runs in which {counter} grows past its limit (--max-count), which were not followed."),
    }));
    let vacuity = &verdict.vacuity;
    lines.extend(
        vacuity
            .needless
            .iter()
            .map(|it| format!("It holds whatever {it} is.")),
    );
    lines.extend(vacuity.never.iter().map(|it| format!("No state has {it}.")));
    lines.extend(
        (!vacuity.complete).then(|| "Not every part of it was tried for vacuity.".to_owned()),
    );
    lines.extend(verdict.scope.iter().map(|scope| match scope {
        Scope::Program(reason) => format!("Of the program: {reason}."),
        Scope::Model(reason) => format!("Of the model only: {reason}."),
    }));
    lines
}

pub(super) fn write_run(
    run: &Run,
    noun: &str,
    length: Length,
    out: &mut impl Write,
) -> io::Result<()> {
    let is_told = |&index: &usize| length == Length::Whole || !run.steps[index].is_routine;
    let told: Vec<_> = (0..run.steps.len()).filter(is_told).collect();
    let shown = &told[told.len().saturating_sub(length.room(BRIEF_STEPS))..];
    let which = if run.shortest { "A shortest" } else { "A" };
    let hint = if shown.len() < run.steps.len() {
        " (--verbose shows all)"
    } else {
        ""
    };
    match run.steps.len() {
        0 => writeln!(out, "\n  The initial state is the {noun}:")?,
        steps => writeln!(
            out,
            "\n  {which} {noun}, in {}{hint}:",
            amount(steps, "step")
        )?,
    }
    let digits = run.steps.len().to_string().len();
    let mut rows = Vec::new();
    table::write(
        &mut rows,
        shown
            .iter()
            .map(|&it| row(format!("{:digits$}", it + 1), &run.steps[it])),
    )?;
    let rows = String::from_utf8_lossy(&rows);
    let mut rows = shown.iter().zip(rows.lines()).peekable();
    for after in 0..=run.steps.len() {
        for remark in run.remarks(after) {
            writeln!(out, "    {:digits$}  » {}", "", printable(&remark))?;
        }
        if let Some((_, line)) = rows.next_if(|it| *it.0 == after) {
            writeln!(out, "  {line}")?;
        }
    }
    let signs: BTreeSet<_> = shown
        .iter()
        .filter_map(|&it| run.steps[it].relies_on)
        .collect();
    for reliance in signs {
        writeln!(out, "  {} {}", reliance_sign(reliance), reliance.meaning())?;
    }
    write_end(run, out)
}

fn write_end(run: &Run, out: &mut impl Write) -> io::Result<()> {
    if let Some(sentence) = run.end_sentence() {
        writeln!(out, "  {sentence}")?;
    }
    if !run.starved.is_empty() {
        let names = printable(&run.starved.join(", "));
        writeln!(
            out,
            "  Throughout the loop, {names} could move and never does; --fair leaves such runs out."
        )?;
    }
    if !run.overtaken.is_empty() && run.steps.iter().any(|it| it.thread.is_some()) {
        let names = printable(&run.overtaken.join(", "));
        writeln!(
            out,
            "  Now and then, {names} could move and never does, which weak fairness allows."
        )?;
    }
    if !run.sufficient {
        writeln!(
            out,
            "  No one run shows the rest, which is about other runs from these states too."
        )?;
    }
    if run.state.is_empty() {
        return Ok(());
    }
    if let [only] = &run.state[..]
        && only.thread.is_none()
    {
        return writeln!(out, "  Last state: {}", printable(&only.text));
    }
    writeln!(out, "  The threads, after the last step:")?;
    let rows = run.state.iter().map(|it| {
        let thread = format!("  {}", it.thread.as_deref().unwrap_or_default());
        [thread, place(it.file.as_deref(), it.line), it.text.clone()]
    });
    table::write(out, rows)
}

fn row(number: String, step: &Step) -> [String; 4] {
    let Some(thread) = &step.thread else {
        let outputs = (!step.outputs.is_empty()).then(|| format!(" / {}", step.outputs.join(", ")));
        let state = (!step.does.is_empty()).then(|| format!("→ {}", step.does));
        return [
            number,
            step.event.clone() + &outputs.unwrap_or_default(),
            String::new(),
            state.unwrap_or_default(),
        ];
    };
    let sign = step.relies_on.map_or(' ', reliance_sign);
    [
        number,
        thread.clone(),
        place(step.file.as_deref(), step.line),
        format!("{sign} {}", step.does),
    ]
}

fn place(file: Option<&str>, line: Option<u32>) -> String {
    file.zip(line)
        .map(|(file, line)| format!("{file}:{line}"))
        .unwrap_or_default()
}
