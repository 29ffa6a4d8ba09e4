//! The cases as text.

use super::Report;
use crate::output::{Length, counted, printable};
use std::io::{self, Write};
use threadchart_criteria::{Requirement, Status};
use threadchart_evidence::Percent;
use threadchart_generate::cases::{Case, Reliance, Share, Step, Visits};

/// How many requirements without a case are listed unless all are asked for.
const FEW: usize = 20;
/// A longer name pushes its own line out, and no other.
const WIDEST_COLUMN: usize = 56;

impl Report<'_> {
    pub fn write_text(&self, length: Length, out: &mut impl Write) -> io::Result<()> {
        for (index, case) in self.suite.cases.iter().enumerate() {
            self.write_case(index + 1, case, out)?;
        }
        let (infeasible, open): (Vec<_>, Vec<_>) = self
            .left()
            .into_iter()
            .partition(|it| it.0.status != Status::Open);
        self.write_left("Infeasible", &infeasible, length, out)?;
        self.write_left("No case", &open, length, out)?;
        self.write_totals(out)
    }

    fn write_case(&self, number: usize, case: &Case, out: &mut impl Write) -> io::Result<()> {
        let program = case
            .program
            .map_or("direct calls", |it| &self.pcfg.programs[it].name);
        let chart = match self.suite.charts[case.chart] {
            Some(_) => format!(", on chart {}", case.chart + 1),
            None => String::new(),
        };
        let covers = counted(case.covers.len(), "requirement");
        writeln!(
            out,
            "Case {number}: {}{chart}; covers {covers}",
            printable(program)
        )?;
        for (reliance, count) in case.reliances() {
            let (sign, meaning) = (sign(reliance), reliance.meaning());
            writeln!(out, "  {sign} {}: {meaning}", counted(count, "step"))?;
        }
        let rows: Vec<_> = case
            .steps
            .iter()
            .map(|it| [printable(&it.thread), place(it)])
            .collect();
        let [threads, places] = [0, 1].map(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.max().unwrap_or(0).min(WIDEST_COLUMN)
        });
        for ((number, step), [thread, place]) in (1..).zip(&case.steps).zip(&rows) {
            let sign = step.reliance.map_or(' ', sign);
            let action = printable(&step.action);
            write!(
                out,
                "  {number:>4}  {thread:threads$}  {place:places$}  {sign} {action}"
            )?;
            if !step.covers.is_empty() {
                write!(out, "  [{}]", self.ids(&step.covers).join(" "))?;
            }
            writeln!(out)?;
        }
        let pairs = case.inputs.iter().zip(&case.outputs);
        let pairs: Vec<_> = pairs
            .map(|(input, output)| format!("{input}/{output}"))
            .collect();
        writeln!(out, "  Inputs/outputs: {}\n", pairs.join(" "))
    }

    fn write_left(
        &self,
        title: &str,
        left: &[(&Requirement, String)],
        length: Length,
        out: &mut impl Write,
    ) -> io::Result<()> {
        if left.is_empty() {
            return Ok(());
        }
        writeln!(out, "{title}: {}", left.len())?;
        let room = length.room(FEW);
        for (requirement, reason) in left.iter().take(room) {
            let from = self.pcfg.show(requirement.from);
            let to = requirement
                .to
                .map(|it| format!(" -> {}", self.pcfg.show(it)));
            let label = format!(
                "{}  {}  {from}{}",
                requirement.id,
                requirement.kind.name(),
                to.unwrap_or_default()
            );
            writeln!(out, "  {}\n      {}", printable(&label), printable(reason))?;
        }
        if left.len() > room {
            writeln!(
                out,
                "  and {} more (--verbose lists them)",
                left.len() - room
            )?;
        }
        writeln!(out)
    }

    fn write_totals(&self, out: &mut impl Write) -> io::Result<()> {
        let (tally, suite) = (self.tally(), self.suite);
        write!(
            out,
            "{}: {}; {} covered by {}, {} infeasible, {} with neither",
            self.criterion,
            counted(tally.total, "requirement"),
            tally.covered,
            counted(suite.cases.len(), "case"),
            tally.infeasible,
            tally.open
        )?;
        match tally.not_built {
            0 => writeln!(out)?,
            count => writeln!(out, "; {count} more not built")?,
        }
        let [charts, machines] =
            ["statechart", "flat machine"].map(|noun| match suite.charts.len() {
                1 => format!("the {noun}"),
                count => counted(count, noun),
            });
        if !suite.charts.is_empty() {
            write_visits(&charts, suite.visits, true, out)?;
        }
        self.flat.map_or(Ok(()), |it| {
            write_visits(&machines, it.visits, it.complete, out)
        })
    }
}

fn write_visits(
    machine: &str,
    visits: Visits,
    is_complete: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let share = |Share { visited, total }, noun| {
        let percent = Percent::of(visited as usize, total as usize).unwrap_or(Percent::FULL);
        match is_complete {
            true => format!("{visited} of {total} {noun} ({percent})"),
            false => format!("{visited} of more than {total} {noun}"),
        }
    };
    let (states, transitions) = (
        share(visits.states, "states"),
        share(visits.transitions, "transitions"),
    );
    writeln!(out, "Visited in {machine}: {states}, {transitions}")
}

/// The file's name alone: its folders would be on every line.
fn place(step: &Step) -> String {
    let shown = step.place.as_ref().map(|(file, line)| {
        let name = file.rsplit('/').next().unwrap_or(file);
        format!("{}:{line}", printable(name))
    });
    shown.unwrap_or_default()
}

pub fn sign(reliance: Reliance) -> char {
    match reliance {
        Reliance::FreeChoice => '?',
        Reliance::Exception => '!',
        Reliance::Environment => '*',
        Reliance::SteppedOver => '~',
    }
}
