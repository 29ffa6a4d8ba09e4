//! Coverage for a terminal: the figures first, then what is left to do.

use crate::output::brevity::{best, joined, tallied};
use crate::output::{Length, Out, counted, printable, table};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_criteria::complexities;
use threadchart_evidence::{Check, Completeness, Coverage, Credit, Item, Outcome, Percent, Topic};

/// How much a brief report has of each list.
const ROWS: usize = 10;
const OPEN_OF_EACH: usize = 6;
const FEW: usize = 5;
const NAMES: usize = 2;

struct Page<'a, 'out> {
    coverage: &'a Coverage<'a>,
    length: Length,
    out: &'a mut Out<'out>,
}

pub fn write(
    coverage: &Coverage,
    checks: &[Check],
    length: Length,
    out: &mut Out,
) -> io::Result<()> {
    let mut page = Page {
        coverage,
        length,
        out,
    };
    page.runs()?;
    page.summary(checks)?;
    page.predictions()?;
    page.files()?;
    page.open()?;
    page.shown_conditions()?;
    page.unmeasured()?;
    page.justified()?;
    page.complexity()
}

impl Page<'_, '_> {
    fn runs(&mut self) -> io::Result<()> {
        let runs = &self.coverage.runs;
        writeln!(
            self.out,
            "Coverage of {}, by threadchart {}",
            counted(runs.len(), "run"),
            env!("CARGO_PKG_VERSION")
        )?;
        let rows = runs.iter().map(|merged| {
            let run = merged.run;
            let ending = match run.completeness {
                Completeness::Complete => run.ending.to_string(),
                Completeness::Partial => format!("{}, PARTIAL", run.ending),
            };
            [
                merged.label.to_owned(),
                run.time.to_string(),
                ending + run.steered.as_ref().map_or("", |_| ", steered"),
                run.command.join(" "),
            ]
        });
        table::write(self.out, rows)
    }

    fn summary(&mut self, checks: &[Check]) -> io::Result<()> {
        let has_gate = checks.iter().any(|it| it.bound.is_some());
        let heading = [
            "",
            "covered",
            "open",
            "justified",
            "infeasible",
            "unmeasured",
            "not built",
            "coverage",
            "with justified",
            if has_gate { "gate" } else { "" },
        ];
        let rows = checks.iter().map(|check| {
            let tally = check.tally;
            let indent = match check.topic {
                Topic::Criterion(_) => "",
                Topic::Edges(_) => "  ",
                Topic::Conflicts => "    ",
            };
            let verdict = if check.passes { "met" } else { "MISSED" };
            [
                format!("{indent}{}", check.topic.name()),
                tally.covered.to_string(),
                tally.open.to_string(),
                tally.justified.to_string(),
                tally.infeasible.to_string(),
                tally.unmeasured.to_string(),
                tally.not_built.to_string(),
                share(tally.coverage()),
                share(tally.gated()),
                check
                    .bound
                    .map_or(String::new(), |it| format!("{}% {verdict}", it.number())),
            ]
        });
        let mut rows = Vec::from_iter(std::iter::once(heading.map(str::to_owned)).chain(rows));
        for figure in 1..heading.len() - 1 {
            let width = rows.iter().map(|row| row[figure].len()).max().unwrap_or(0);
            rows.iter_mut()
                .for_each(|row| row[figure] = format!("{:>width$}", row[figure]));
        }
        writeln!(self.out)?;
        table::write(self.out, rows)
    }

    fn predictions(&mut self) -> io::Result<()> {
        let totals = self.coverage.edge_totals();
        if totals.exercised > 0 {
            writeln!(
                self.out,
                "\nEdges between threads, tests' own included: {} exercised, {} predicted, {} called infeasible, {} not predicted",
                totals.exercised, totals.predicted, totals.called_infeasible, totals.unpredicted
            )?;
        }
        let heading =
            "These happened against the analysis, which is threadchart's fault; please report them";
        let faults = self.coverage.faults().into_iter();
        let rows = Vec::from_iter(faults.map(|it| [it.kind, it.place, it.fault]));
        self.list(heading, rows, ROWS)
    }

    fn files(&mut self) -> io::Result<()> {
        let mut files = Vec::from_iter(self.coverage.files());
        files.retain(|(_, tally)| tally.required() > 0);
        files.sort_by_key(|(_, tally)| Reverse(tally.open + tally.unmeasured));
        let rows = files.into_iter().map(|(id, tally)| {
            let left = [
                (tally.open, "open"),
                (tally.unmeasured, "unmeasured"),
                (tally.justified, "justified"),
            ];
            [
                format!("{:>6}", share(tally.coverage())),
                self.coverage.listing.pcfg.workspace.files[id]
                    .shown_path
                    .clone(),
                format!("{} of {}", tally.covered, tally.required()),
                tallied(left),
            ]
        });
        self.list("Files, with the most left first", rows.collect(), ROWS)
    }

    fn open(&mut self) -> io::Result<()> {
        let open = self
            .coverage
            .items
            .iter()
            .filter(|it| it.outcome == Outcome::Open);
        let open: Vec<_> = open.collect();
        for group in open.chunk_by(|a, b| a.requirement.criterion == b.requirement.criterion) {
            writeln!(self.out, "\nOpen in {}", group[0].requirement.criterion)?;
            self.items(group.to_vec(), OPEN_OF_EACH)?;
        }
        Ok(())
    }

    fn shown_conditions(&mut self) -> io::Result<()> {
        let items = self.coverage.items.iter();
        let shown: Vec<_> = items
            .filter(|it| it.is_covered() && it.pair.is_some())
            .collect();
        if !shown.is_empty() {
            writeln!(self.out, "\nCovered in mcdc")?;
        }
        self.items(shown, FEW)
    }

    fn unmeasured(&mut self) -> io::Result<()> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for item in &self.coverage.items {
            if let Outcome::Unmeasured(reason) = item.outcome {
                by_reason.entry(reason).or_default().push(item);
            }
        }
        let mut groups = Vec::from_iter(by_reason);
        groups.sort_by_key(|(_, items)| Reverse(items.len()));
        if self.length == Length::Whole {
            return groups.into_iter().try_for_each(|(reason, items)| {
                writeln!(self.out, "\nUnmeasured: {}", printable(reason))?;
                self.items(items, FEW)
            });
        }
        let rows = groups.iter().map(|(reason, items)| {
            let first = format!("first at {}", self.coverage.place_of(items[0]));
            [items.len().to_string(), reason.to_string(), first]
        });
        self.list("Unmeasured", rows.collect(), FEW)
    }

    fn justified(&mut self) -> io::Result<()> {
        let rows = self.coverage.items.iter().filter_map(|item| {
            let Outcome::Justified(grounds) = &item.outcome else {
                return None;
            };
            let requirement = item.requirement;
            let place = self.coverage.place_of(item);
            Some([
                requirement.id.to_string(),
                requirement.criterion.to_string(),
                place,
                grounds.to_string(),
            ])
        });
        self.list("Justified", rows.collect(), FEW)
    }

    fn complexity(&mut self) -> io::Result<()> {
        let listing = self.coverage.listing;
        let mut functions = complexities(listing.pcfg, &listing.request.selection);
        functions.retain(|it| it.number > 1);
        functions.sort_by_key(|it| Reverse(it.number));
        let rows = functions.iter().map(|it| {
            [
                format!("{:>3}", it.number),
                listing.pcfg.workspace.function_name(it.function),
                listing.pcfg.show(it.location).to_string(),
            ]
        });
        self.list("Highest cyclomatic complexity", rows.collect(), FEW)
    }

    /// A cut list has one of each file before it has two of any.
    fn items(&mut self, items: Vec<&Item>, when_brief: usize) -> io::Result<()> {
        let (count, room) = (items.len(), self.length.room(when_brief));
        let site = |it: &&Item| (it.requirement.from.file, it.requirement.unreached);
        for item in best(items, room, site) {
            let requirement = item.requirement;
            let label = format!(
                "{}  {}  {}",
                requirement.id,
                requirement.kind.name(),
                self.coverage.place_of(item)
            );
            writeln!(self.out, "  {}", printable(&label))?;
            writeln!(
                self.out,
                "      {}",
                printable(&requirement.description.to_string())
            )?;
            for side in item.pair.iter().flat_map(|sides| &**sides) {
                let line = joined([side.to_string(), self.names(&side.credit)], " in ");
                writeln!(self.out, "      {}", printable(&line))?;
            }
        }
        self.rest(count, room)
    }

    fn list<const N: usize>(
        &mut self,
        heading: &str,
        rows: Vec<[String; N]>,
        when_brief: usize,
    ) -> io::Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let (count, room) = (rows.len(), self.length.room(when_brief));
        writeln!(self.out, "\n{heading}")?;
        table::write(self.out, rows.into_iter().take(room))?;
        self.rest(count, room)
    }

    fn rest(&mut self, count: usize, room: usize) -> io::Result<()> {
        match count.saturating_sub(room) {
            0 => Ok(()),
            more => writeln!(self.out, "  and {more} more; --verbose lists them"),
        }
    }

    /// Of the tests, or of the runs if it happened outside any.
    fn names(&self, credit: &Credit) -> String {
        let mut names = Vec::from_iter(self.coverage.tests_in(credit));
        if names.is_empty() {
            names.extend(self.coverage.runs_in(credit));
        }
        let room = self.length.room(NAMES);
        match names.len().saturating_sub(room) {
            0 => names.join(", "),
            more => format!("{} and {more} more", names[..room].join(", ")),
        }
    }
}

fn share(percent: Option<Percent>) -> String {
    percent.map_or_else(|| "-".to_owned(), |it| it.to_string())
}
