//! The outcome for the terminal.

use super::tally::{write_counts, write_tally};
use crate::output::{amount, grouped, printable, table};
use std::io::{self, Write};
use threadchart_mutate::{Measures, MutantRecord, Outcome, Ranking, Status};

pub fn write(title: &str, noun: &str, outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    line(out, &format!("{title}: {}", outcome.subject(noun)))?;
    outcome.notes.iter().try_for_each(|it| line(out, it))?;
    writeln!(out)?;
    write_tally(out, &outcome.tally)?;
    if !outcome.groups.is_empty() {
        writeln!(out)?;
        write_counts(
            out,
            "group",
            outcome.groups.iter().map(|it| (&*it.name, it.counts)),
        )?;
    }
    writeln!(out)?;
    outcome
        .conclusions()
        .iter()
        .try_for_each(|it| line(out, it))?;
    if let Some(measures) = &outcome.measures {
        write_measures(measures, out)?;
    }
    if let Some(ranking) = &outcome.ranking {
        write_ranking(ranking, out)?;
    }
    if outcome.added().next().is_some() {
        writeln!(out, "\nAdded tests")?;
        outcome
            .added()
            .try_for_each(|it| line(out, &format!("  {}", it.line)))?;
    }
    for alike in outcome.mutants.chunk_by(|a, b| a.status == b.status) {
        writeln!(out, "\n{}", alike[0].status.heading())?;
        alike
            .iter()
            .try_for_each(|it| write_mutant(it, outcome, out))?;
    }
    if outcome.unlisted > 0 {
        writeln!(
            out,
            "  and {} more (--status live,unknown,marked)",
            grouped(outcome.unlisted)
        )?;
    }
    if outcome.mutants.iter().any(|it| it.status == Status::Killed) {
        writeln!(
            out,
            "\nTests, with the mutants that each was the first to kill"
        )?;
        let rows = outcome.tests.iter().map(|it| {
            vec![
                it.name().to_owned(),
                it.id.clone(),
                grouped(it.inputs.len()),
                grouped(it.kills),
            ]
        });
        table::write_numbers(out, &["test", "id", "inputs", "kills"], rows)?;
    }
    Ok(())
}

/// Each listed mutant, beside the model.
pub fn write_details(outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    for (index, mutant) in outcome.mutants.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}: {}", mutant.operator, mutant.status.name())?;
        write_mutant(mutant, outcome, out)?;
        if !mutant.steps.is_empty() {
            let steps = mutant.steps.iter().map(|it| {
                [
                    it.input.clone().unwrap_or_default(),
                    it.model.clone(),
                    it.mutant.clone(),
                ]
            });
            let heads = ["input", "the model", "the mutant"].map(str::to_owned);
            writeln!(out)?;
            table::write(out, [heads].into_iter().chain(steps))?;
        }
    }
    Ok(())
}

fn write_mutant(mutant: &MutantRecord, outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    line(out, &format!("  {}  {}", mutant.id, mutant.change))?;
    if let Some(reason) = mutant.reason.as_ref().filter(|it| !it.is_empty()) {
        line(out, &format!("    reason: {reason}"))?;
    }
    if let Some(test) = &mutant.killing_test {
        let doubt = if test.is_shortest {
            ""
        } else {
            " (there may be a shorter one)"
        };
        line(
            out,
            &format!("    test {}{doubt}: {}", test.line, test.difference),
        )?;
    }
    if !mutant.killed_by.is_empty() {
        let names = Vec::from_iter(mutant.killed_by.iter().map(|&it| outcome.tests[it].name()));
        line(out, &format!("    killed by {}", names.join(", ")))?;
    }
    Ok(())
}

fn write_measures(measures: &Measures, out: &mut impl Write) -> io::Result<()> {
    let suites = amount(measures.rounds, "adequate suite");
    writeln!(out, "\nAgainst full mutation, over {suites}")?;
    let rows = measures
        .rows()
        .map(|(name, value, meaning)| [name.to_owned(), format!("{value:>7}"), meaning]);
    table::write(out, rows)
}

fn write_ranking(ranking: &Ranking, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "\nSuites by score, then by cost; * none is both as good and cheaper"
    )?;
    let rows = ranking.suites.iter().map(|it| {
        let numbers = [it.tests, it.inputs, it.killed, it.live].map(grouped);
        let mark = if it.is_best_value { "*" } else { "" };
        let cells = [it.name.clone()].into_iter().chain(numbers);
        cells
            .chain([it.score.to_string(), mark.to_owned()])
            .collect()
    });
    table::write_numbers(
        out,
        &["suite", "tests", "inputs", "killed", "live", "score"],
        rows,
    )?;
    ranking
        .left_out
        .iter()
        .try_for_each(|it| line(out, &format!("  No {}: {}", it.name, it.reason)))
}

fn line(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}
