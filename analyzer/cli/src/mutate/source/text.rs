//! The summary for a terminal.

use crate::output::brevity::tallied;
use crate::output::{Length, Out, counted, grouped, printable, steers_terminal, table};
use std::cmp::Reverse;
use std::io::{self, Write};
use threadchart_trials::{AssertionRow, Group, MutantRow, Sighting, Status, Summary, Timing};

const MOST_DIFFS: usize = 20;
const MOST_ROWS: usize = 10;
const LONGEST_ASSERTION: usize = 60;

struct Text<'a, 'o> {
    summary: &'a Summary<'a>,
    length: Length,
    out: &'a mut Out<'o>,
}

pub fn write(summary: &Summary, length: Length, out: &mut Out) -> io::Result<()> {
    let mut text = Text {
        summary,
        length,
        out,
    };
    text.survivors()?;
    text.others()?;
    let gaps = summary.gaps.iter();
    let gaps = gaps.map(|it| [it.place.to_string(), it.reason.to_owned()]);
    text.list("Not mutated", gaps.collect())?;
    if summary.total.counts.generated > 0 {
        text.assertions()?;
        text.tables()?;
    }
    text.conclusion()
}

impl Text<'_, '_> {
    fn with_status(&self, status: Status) -> Vec<&MutantRow<'_>> {
        (self.summary.mutants.iter().filter(|it| it.status == status)).collect()
    }

    /// Each diff begins its lines, so that the whole can be given to `patch`.
    fn survivors(&mut self) -> io::Result<()> {
        let survivors = self
            .summary
            .mutants
            .iter()
            .filter(|it| it.status == Status::Survived);
        let room = self.length.room(MOST_DIFFS);
        for it in survivors.clone().take(room) {
            let MutantRow {
                id,
                place,
                operator,
                function,
                change,
                ..
            } = it;
            let heading = format!("survived {id} at {place}, in {function}: {change} [{operator}]");
            let is_harmful = |it: char| steers_terminal(it) && !matches!(it, '\n' | '\t' | '\r');
            writeln!(
                self.out,
                "{}\n{}",
                printable(&heading),
                it.diff.replace(is_harmful, " ")
            )?;
        }
        match survivors.count().saturating_sub(room) {
            0 => Ok(()),
            more => writeln!(
                self.out,
                "{} more survived; --verbose shows all\n",
                grouped(more)
            ),
        }
    }

    fn others(&mut self) -> io::Result<()> {
        let always = [
            (Status::Unreached, "No test reaches"),
            (Status::NotRun, "Not run"),
        ];
        let on_request = [
            (Status::Killed, "Killed"),
            (Status::Equivalent, "Marked equivalent"),
            (Status::NotCompiled, "Discarded, as they do not compile"),
            (Status::NotBuilt, "Not built"),
        ];
        for (status, title) in always
            .into_iter()
            .chain(on_request)
            .take(self.length.room(always.len()))
        {
            let rows = self.with_status(status).into_iter().map(|it| {
                let sightings = it.with_assertions.zip(it.without_assertions);
                let fate = match sightings.filter(|_| status == Status::Killed) {
                    Some((with, without)) if with.observer == without.observer => {
                        self.sighting(with)
                    }
                    Some((with, without)) => {
                        format!("{}; else {}", self.sighting(with), self.sighting(without))
                    }
                    None => it.reason.unwrap_or_default().to_owned(),
                };
                [it.id, &it.place.to_string(), it.operator, it.change, &fate].map(str::to_owned)
            });
            let rows = rows.collect();
            self.list(title, rows)?;
        }
        Ok(())
    }

    fn sighting(&self, it: &Sighting) -> String {
        let assertion = it.assertion.and_then(|it| self.summary.assertions.get(it));
        let parts = [
            Some(it.observer.label().to_owned()),
            assertion.map(|it| format!("at {}", it.place)),
            it.test.as_ref().map(|it| format!("in {it}")),
            it.steered.then(|| "under steering".to_owned()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }

    fn assertions(&mut self) -> io::Result<()> {
        let summary = self.summary;
        let row = |it: &AssertionRow, words: String| {
            let text = Vec::from_iter(it.text.split_whitespace()).join(" ");
            let cut = text.char_indices().nth(LONGEST_ASSERTION);
            let text = cut.map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]));
            [it.place.to_string(), words, text]
        };
        let checks = |it: &AssertionRow| match it.checks {
            0 => "never evaluated".to_owned(),
            1 => "1 check".to_owned(),
            many => format!("{} checks", grouped(many)),
        };
        let mut all = Vec::from_iter(&summary.assertions);
        all.sort_by_key(|it| Reverse((it.only, it.first, it.fired)));
        let firing = |it: &&AssertionRow| {
            let [only, first, fired] = [it.only, it.first, it.fired].map(grouped);
            row(
                it,
                format!("{only} only, {first} first, {fired} in all, {}", checks(it)),
            )
        };
        let earning = all.iter().filter(|it| it.only > 0).map(firing);
        self.list(
            "Assertions that earn their keep: only they notice some mutants",
            earning.collect(),
        )?;
        let early = all
            .iter()
            .filter(|it| it.only == 0 && it.fired > 0)
            .map(firing);
        self.list(
            "Assertions that notice only what something else does too",
            early.collect(),
        )?;
        let idle = all.iter().filter(|it| it.fired == 0 && !it.expected);
        self.list(
            "Assertions that never fire",
            idle.map(|it| row(it, checks(it))).collect(),
        )?;
        let effects = all
            .iter()
            .filter_map(|it| Some(row(it, it.side_effect?.to_owned())));
        self.list(
            "Assertions with a side effect, which are evaluated even when off",
            effects.collect(),
        )?;
        let functions = summary.unguarded.iter().map(|it| {
            [
                it.place.to_string(),
                counted(it.survivors, "survivor"),
                it.function.to_owned(),
            ]
        });
        self.list(
            "Functions with survivors and no assertion",
            functions.collect(),
        )
    }

    fn list<const N: usize>(&mut self, title: &str, mut rows: Vec<[String; N]>) -> io::Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "{title} ({})", grouped(rows.len()))?;
        let more = rows
            .split_off(self.length.room(MOST_ROWS).min(rows.len()))
            .len();
        table::write(self.out, rows)?;
        if more > 0 {
            writeln!(
                self.out,
                "  and {} more; --verbose shows all",
                grouped(more)
            )?;
        }
        writeln!(self.out)
    }

    fn tables(&mut self) -> io::Result<()> {
        let summary = self.summary;
        let row = |it: &Group| {
            let counts = it.counts;
            let numbers = [
                counts.generated,
                counts.equivalent,
                counts.killed,
                counts.live,
            ];
            let scores = [counts.score(), it.score_without_assertions()].map(|it| it.to_string());
            let cells = [it.name.clone()].into_iter().chain(numbers.map(grouped));
            cells.chain(scores).collect()
        };
        for (head, groups) in [("file", &summary.files), ("operator", &summary.operators)] {
            let heads = [
                head,
                "generated",
                "equivalent",
                "killed",
                "live",
                "score",
                "without assertions",
            ];
            let judged = groups.iter().filter(|it| it.counts.generated > 0);
            let total = (head == "operator").then_some(&summary.total);
            table::write_numbers(self.out, &heads, judged.chain(total).map(row))?;
            writeln!(self.out)?;
        }
        let observers = summary.observers.iter();
        let observers = observers.filter(|it| it.with_assertions + it.without_assertions > 0);
        let rows = observers.map(|it| {
            vec![
                it.label.to_owned(),
                grouped(it.with_assertions),
                grouped(it.without_assertions),
            ]
        });
        table::write_numbers(
            self.out,
            &["first observer", "with assertions", "without"],
            rows,
        )?;
        writeln!(self.out)
    }

    fn conclusion(&mut self) -> io::Result<()> {
        let (summary, total) = (self.summary, &self.summary.total);
        let outside = tallied([
            (total.not_compiled, "did not compile"),
            (total.not_built, "not built"),
            (total.not_run, "not run"),
        ]);
        let mut rows = vec![("mutants", grouped(summary.mutants.len()))];
        rows.extend((!outside.is_empty()).then_some(("outside the scores", outside)));
        for (label, score) in [
            ("score", summary.score),
            ("without assertions", summary.score_without_assertions),
        ] {
            rows.push((
                label,
                format!(
                    "{score} ({} of {} killed)",
                    grouped(score.killed),
                    grouped(score.killable)
                ),
            ));
        }
        if let Some(cost) = summary.cost {
            let checks: u64 = summary.assertions.iter().map(|it| it.checks).sum();
            let (checks, repetitions) = (grouped(checks), counted(cost.repetitions, "repetition"));
            rows.push((
                "checks",
                format!("{checks} in one run of the tests; timed in {repetitions}"),
            ));
            rows.push(("cost in time", overhead(&cost.elapsed)));
            rows.extend(cost.cpu.iter().map(|it| ("cost in CPU", overhead(it))));
        } else if summary.assertions.iter().any(|it| it.checks > 0) {
            rows.push(("cost", "not timed; --cost 5 does that".to_owned()));
        }
        rows.extend(summary.notes.iter().map(|it| ("note", it.clone())));
        table::write(
            self.out,
            rows.into_iter().map(|(label, it)| [label.to_owned(), it]),
        )
    }
}

fn overhead(timing: &Timing) -> String {
    let spread = timing.overhead_percent;
    let [without, with] = [timing.seconds_without, timing.seconds_with].map(|it| it.median * 1e3);
    let noise = if timing.is_within_noise() {
        ", within the noise"
    } else {
        ""
    };
    let (median, least, most) = (spread.median, spread.least, spread.most);
    format!(
        "{median:+.1}% (from {least:+.1}% to {most:+.1}%{noise}); {without:.1} ms without, {with:.1} ms with"
    )
}
