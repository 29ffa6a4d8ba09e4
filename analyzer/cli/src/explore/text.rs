//! The result of `explore`, for a person.

use super::{Part, Report};
use crate::output::{Length, amount, printable, table};
use std::io::{self, Write};
use threadchart_explore::{Limit, Reduction};
use threadchart_generate::story::{Step, Story, Stuck};

const BRIEF_STEPS: usize = 40;

pub(super) fn write(report: &Report, length: Length, out: &mut impl Write) -> io::Result<()> {
    for (index, part) in report.parts.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        write_part(report, part, length, out)?;
    }
    let mut remarks = Vec::new();
    if report.reduction == Reduction::On {
        remarks
            .push("Reduction spares states and keeps every deadlock; --no-reduce counts them all.");
    }
    if let Some(notes) = &report.notes {
        remarks.push(match report.total(|it| it.deadlocks) {
            0 => "The verdict is of the model, and counts only states in which no thread at all can move.",
            _ => "The verdict is of the model, which knows only flags and small counters: other data may rule a run out.",
        });
        remarks.extend(notes.iter().map(String::as_str));
    }
    if !remarks.is_empty() {
        writeln!(out)?;
    }
    remarks
        .iter()
        .try_for_each(|it| writeln!(out, "{}", printable(it)))
}

fn write_part(
    report: &Report,
    part: &Part,
    length: Length,
    out: &mut impl Write,
) -> io::Result<()> {
    let counts = &part.counts;
    let verdict = match (counts.deadlocks, counts.limit) {
        (0, None) if report.notes.is_some() && counts.proper_ends == 0 => {
            "no deadlock, as some thread or the environment can always move".to_owned()
        }
        (0, None) => "no deadlock".to_owned(),
        (0, Some(_)) => "no deadlock so far".to_owned(),
        (count, None) => amount(count, "deadlock"),
        (count, Some(_)) => format!("{} so far", amount(count, "deadlock")),
    };
    let (states, transitions) = (
        amount(counts.states, "state"),
        amount(counts.transitions, "transition"),
    );
    writeln!(
        out,
        "{}: {states}, {transitions}, {verdict}",
        printable(&part.name)
    )?;
    if let Some(limit) = counts.limit {
        writeln!(
            out,
            "Incomplete: {}",
            printable(&shortfall(report, part, limit))
        )?;
    }
    part.story
        .iter()
        .try_for_each(|it| write_story(it, length, out))
}

fn shortfall(report: &Report, part: &Part, limit: Limit) -> String {
    let flag = match limit {
        Limit::States => "--max-states",
        Limit::Memory => "--max-memory",
        Limit::Count(_) => {
            let counter = part.counter.as_deref().unwrap_or("a counter");
            let bound = if report.limits_counts {
                "--max-count"
            } else {
                "what a variable can hold"
            };
            return format!("runs in which {counter} grows past {bound} were not followed.");
        }
    };
    let covered = match (report.reduction, part.counts.depth) {
        (Reduction::Off, depth @ 1..) => format!(
            " Every state within {} of the start was examined.",
            amount(depth - 1, "step")
        ),
        _ => String::new(),
    };
    let narrow = report.notes.as_ref().map_or(
        "",
        |_| ", or narrow the model with --entry, --thread or --object",
    );
    format!("{limit} was reached.{covered} Raise {flag}{narrow}.")
}

fn write_story(story: &Story, length: Length, out: &mut impl Write) -> io::Result<()> {
    let only_moves_on = |step: &Step| {
        step.at.is_some() && (step.does.is_empty() || step.does.starts_with("calls "))
    };
    let is_shown = |step: &Step| length == Length::Whole || !only_moves_on(step);
    let shown: Vec<_> = (1..)
        .zip(&story.steps)
        .filter(|it| is_shown(it.1))
        .collect();
    let shown = &shown[shown.len().saturating_sub(length.room(BRIEF_STEPS))..];
    let steps = amount(story.steps.len(), "step");
    let which = if story.shortest { "A shortest" } else { "A" };
    match (story.steps.len(), shown.len()) {
        (0, _) => writeln!(out, "\nThe initial state is a deadlock.")?,
        (all, some) if some < all => writeln!(
            out,
            "\n{which} way to a deadlock, in {steps} (--verbose shows all):"
        )?,
        _ => writeln!(out, "\n{which} way to a deadlock, in {steps}:")?,
    }
    let digits = story.steps.len().to_string().len();
    let rows = shown.iter().map(|&(number, step): &(usize, &Step)| {
        let number = format!("{number:digits$}");
        match &step.at {
            Some(at) => {
                let what = if step.does.is_empty() {
                    &at.code
                } else {
                    &step.does
                };
                [number, at.thread.clone(), at.place(), what.clone()]
            }
            None => [number, String::new(), String::new(), step.event.clone()],
        }
    });
    table::write(out, rows)?;
    match &story.state {
        Some(state) => writeln!(out, "\nDead state: {}", printable(state)),
        None => {
            writeln!(out, "\nStuck:")?;
            table::write(out, story.stuck.iter().map(stuck_row))
        }
    }
}

fn stuck_row(stuck: &Stuck) -> [String; 3] {
    let mut what = match &stuck.blocked[..] {
        [] => stuck.at.code.clone(),
        steps => format!("never {}", steps.join(", nor ")),
    };
    if !stuck.held_by.is_empty() {
        what += &format!(", held by {}", stuck.held_by.join(" and "));
    }
    [stuck.at.thread.clone(), stuck.at.place(), what]
}
