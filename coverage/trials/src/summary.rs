//! All that is reported of the mutants. It serialises as the JSON document.

use crate::counts::{Group, ObserverRow};
use crate::{Cost, Observer, Results, Sighting, Verdict};
use serde::Serialize;
use std::collections::BTreeMap;
use threadchart_faults::{AssertionId, Catalog, MutantId, Operator};
use threadchart_ir::{Location, Position};
use threadchart_mutate::{Marks, Score};
use threadchart_pcfg::Pcfg;

pub struct Subject<'a> {
    pub pcfg: &'a Pcfg,
    pub catalog: &'a Catalog,
    /// Each with its diff.
    pub chosen: Vec<(MutantId, String)>,
    pub results: &'a Results,
    pub marks: &'a Marks,
    pub command: Vec<String>,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    version: u32,
    pub command: Vec<String>,
    /// Every mutant that was chosen has a verdict.
    pub complete: bool,
    pub score: Score,
    pub score_without_assertions: Score,
    pub total: Group,
    pub operators: Vec<Group>,
    pub files: Vec<Group>,
    pub observers: Vec<ObserverRow>,
    pub assertions: Vec<AssertionRow<'a>>,
    /// The functions with survivors and no assertion, those with the most first.
    pub unguarded: Vec<FunctionRow<'a>>,
    pub cost: Option<&'a Cost>,
    pub mutants: Vec<MutantRow<'a>>,
    pub gaps: Vec<GapRow<'a>>,
    /// What each operator does; and for those that are not offered, why.
    legend: BTreeMap<&'static str, &'static str>,
    not_offered: BTreeMap<&'static str, &'static str>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Serialize)]
pub struct MutantRow<'a> {
    pub id: &'a str,
    pub operator: &'static str,
    #[serde(flatten)]
    pub place: Place<'a>,
    pub function: &'a str,
    pub change: &'a str,
    pub status: Status,
    /// That of its mark, or the compiler's.
    pub reason: Option<&'a str>,
    pub with_assertions: Option<&'a Sighting>,
    pub without_assertions: Option<&'a Sighting>,
    pub diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Killed,
    Survived,
    Unreached,
    Equivalent,
    NotCompiled,
    NotBuilt,
    NotRun,
}

#[derive(Serialize)]
pub struct AssertionRow<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub function: &'a str,
    pub text: &'a str,
    /// How often the tests evaluate it.
    pub checks: u64,
    /// The mutants for which it fired.
    pub fired: usize,
    /// Those of them that it noticed first.
    pub first: usize,
    /// Those of them that the tests miss without assertions.
    pub only: usize,
    /// A test makes it fail on purpose.
    pub expected: bool,
    pub side_effect: Option<&'a str>,
}

#[derive(Serialize)]
pub struct FunctionRow<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub function: &'a str,
    pub survivors: usize,
}

#[derive(Serialize)]
pub struct GapRow<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub reason: &'a str,
}

impl<'a> Summary<'a> {
    pub fn new(mut subject: Subject<'a>) -> Self {
        let (catalog, results) = (subject.catalog, subject.results);
        let (ids, diffs): (Vec<_>, Vec<_>) =
            std::mem::take(&mut subject.chosen).into_iter().unzip();
        let mutants = ids
            .iter()
            .zip(diffs)
            .map(|(&id, diff)| subject.mutant(id, diff));
        let mutants = Vec::from_iter(mutants);

        let of_operator = |it: &Operator| {
            let own = mutants.iter().filter(|row| row.operator == it.name());
            Some(Group::of(it.name(), own.clone())).filter(|_| own.count() > 0)
        };
        let by_file = mutants.chunk_by(|one, next| one.place.file == next.place.file);
        let total = Group::of("total", mutants.iter());
        let wrongly_marked = mutants.iter().filter(|it| {
            it.status == Status::Killed && subject.marks.equivalent.contains_key(it.id)
        });
        let wrongly_marked =
            wrongly_marked.map(|it| format!("{} is marked equivalent, but was killed", it.id));
        let gaps = catalog.gaps.iter().map(|(at, reason)| GapRow {
            place: subject.place(*at),
            reason,
        });
        let assertions = catalog.assertions.indices();
        Self {
            version: 1,
            complete: total.not_run == 0,
            score: total.counts.score(),
            score_without_assertions: total.score_without_assertions(),
            total,
            operators: Operator::ALL.iter().filter_map(of_operator).collect(),
            files: Vec::from_iter(by_file.map(|it| Group::of(it[0].place.file, it.iter()))),
            observers: Observer::ALL.map(|it| ObserverRow::of(it, &mutants)).into(),
            assertions: assertions
                .map(|it| subject.assertion(it, &mutants))
                .collect(),
            unguarded: subject.unguarded(&ids, &mutants),
            cost: results.cost.as_ref(),
            gaps: gaps.collect(),
            legend: Operator::ALL
                .iter()
                .map(|it| (it.name(), it.summary()))
                .collect(),
            not_offered: Operator::NOT_OFFERED.iter().copied().collect(),
            notes: results
                .notes
                .iter()
                .cloned()
                .chain(wrongly_marked)
                .collect(),
            mutants,
            command: subject.command,
        }
    }
}

impl<'a> Subject<'a> {
    fn place(&self, at: Location) -> Place<'a> {
        let file = &self.pcfg.workspace.files[at.file];
        let Position { line, column } = file.position(at.offset);
        Place {
            file: &file.shown_path,
            line,
            column,
        }
    }

    fn mutant(&self, id: MutantId, diff: String) -> MutantRow<'a> {
        let mutant = &self.catalog.mutants[id];
        let verdict = self.results.verdicts.get(&mutant.id);
        let (status, reason) = match (verdict, self.marks.equivalent.get(&mutant.id)) {
            (None, _) => (Status::NotRun, None),
            (Some(Verdict::NotBuilt), _) => (Status::NotBuilt, None),
            (Some(Verdict::NotCompiled(message)), _) => (Status::NotCompiled, Some(message)),
            (Some(Verdict::Judged { with, .. }), mark) => match with.observer {
                observer if observer.kills() => (Status::Killed, None),
                _ if mark.is_some() => (Status::Equivalent, mark),
                Observer::Unreached => (Status::Unreached, None),
                _ => (Status::Survived, None),
            },
        };
        let sightings = verdict.and_then(Verdict::sightings);
        MutantRow {
            id: &mutant.id,
            operator: mutant.operator.name(),
            place: self.place(mutant.location),
            function: &mutant.owner,
            change: &mutant.change,
            status,
            reason: reason.map(String::as_str),
            with_assertions: sightings.map(|it| it[0]),
            without_assertions: sightings.map(|it| it[1]),
            diff,
        }
    }

    fn assertion(&self, id: AssertionId, mutants: &[MutantRow]) -> AssertionRow<'a> {
        let (assertion, number) = (&self.catalog.assertions[id], id.index());
        let is_own = |it: &Sighting| it.assertion == Some(number);
        let noticed = mutants
            .iter()
            .filter(|it| it.with_assertions.is_some_and(is_own));
        let sightings = mutants.iter().filter_map(|it| it.with_assertions);
        AssertionRow {
            place: self.place(assertion.location),
            function: &assertion.owner,
            text: &assertion.text,
            checks: self.results.checks.get(&number).copied().unwrap_or(0),
            fired: sightings
                .filter(|it| is_own(it) || it.later.contains(&number))
                .count(),
            first: noticed.clone().count(),
            only: noticed
                .filter(|it| !it.is_killed_without_assertions())
                .count(),
            expected: self.results.expected.contains(&number),
            side_effect: assertion.side_effect.as_deref(),
        }
    }

    fn unguarded(&self, ids: &[MutantId], rows: &[MutantRow]) -> Vec<FunctionRow<'a>> {
        let mut functions = BTreeMap::new();
        for (&id, row) in ids.iter().zip(rows) {
            let mutant = &self.catalog.mutants[id];
            if let Some(function) = mutant.function.filter(|_| row.status == Status::Survived) {
                let first = || FunctionRow {
                    place: self.place(self.pcfg.workspace.entry(function)),
                    function: &mutant.owner,
                    survivors: 0,
                };
                functions.entry(function).or_insert_with(first).survivors += 1;
            }
        }
        for guarded in self.catalog.assertions.iter().filter_map(|it| it.function) {
            functions.remove(&guarded);
        }
        let mut rows = Vec::from_iter(functions.into_values());
        rows.sort_by_key(|it| std::cmp::Reverse(it.survivors));
        rows
    }
}

impl MutantRow<'_> {
    pub fn is_killed_without_assertions(&self) -> bool {
        self.status == Status::Killed
            && self
                .without_assertions
                .is_some_and(|it| it.observer.kills())
    }
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}
