//! The result of an analysis in the model's own names: what text, JSON and the page show.

use crate::replay::{Turn, replay};
use crate::{Analysis, Counts, Fate, Measures, Notation, Ranking, Row, Score, Tally, Verdict};
use crate::{test_id, test_line};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub tally: Tally,
    /// Of the live mutants, those that may be equivalent.
    pub unknown: usize,
    /// Of the equivalent ones, those that only the user says so of.
    pub marked: usize,
    pub max_states: usize,
    /// The mutants again, counted in other ways.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Row>,
    /// Before tests were added to complete the suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_before: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measures: Option<Measures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranking: Option<Ranking>,
    pub notes: Vec<String>,
    pub mutants: Vec<MutantRecord>,
    /// How many more have a status that was asked for.
    #[serde(skip)]
    pub unlisted: usize,
    pub tests: Vec<TestRecord>,
    /// Each operator's summary, in the order of the tally.
    #[serde(skip)]
    pub summaries: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Live,
    Unknown,
    Marked,
    Equivalent,
    Killed,
}

#[derive(Serialize)]
pub struct MutantRecord {
    pub id: String,
    pub operator: &'static str,
    pub change: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// That of the user's mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Positions in the tests, from 0: the first killer, or in detail all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub killed_by: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killing_test: Option<KillingTest>,
    /// In detail: the killing test, or the first killer, on the model and on the mutant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Turn>,
}

#[derive(Serialize)]
pub struct KillingTest {
    pub inputs: Vec<String>,
    pub is_shortest: bool,
    /// What the tester sees.
    pub difference: String,
    #[serde(skip)]
    pub line: String,
}

#[derive(Serialize)]
pub struct TestRecord {
    pub id: String,
    /// `file:line`.
    pub place: Option<String>,
    /// To complete the suite.
    pub is_added: bool,
    pub inputs: Vec<String>,
    pub outputs: Vec<Vec<String>>,
    /// The mutants that it was the first to kill.
    pub kills: usize,
    #[serde(skip)]
    pub line: String,
}

/// Which mutants get a record.
pub enum Listing {
    /// So many at most, by status and then in order.
    With(Vec<Status>, usize),
    InDetail(Vec<usize>),
}

/// The reason for each marked mutant, by its position.
pub type Marked = BTreeMap<usize, String>;

impl Status {
    pub const ALL: [Self; 5] = [
        Self::Live,
        Self::Unknown,
        Self::Marked,
        Self::Equivalent,
        Self::Killed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Unknown => "unknown",
            Self::Marked => "marked",
            Self::Equivalent => "equivalent",
            Self::Killed => "killed",
        }
    }

    fn fate(self) -> Fate {
        match self {
            Self::Live | Self::Unknown => Fate::Live,
            Self::Marked | Self::Equivalent => Fate::Equivalent,
            Self::Killed => Fate::Killed,
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Outcome {
    pub fn total_inputs(&self) -> usize {
        self.tests.iter().map(|it| it.inputs.len()).sum()
    }

    pub fn added(&self) -> impl Iterator<Item = &TestRecord> {
        self.tests.iter().filter(|it| it.is_added)
    }
}

impl TestRecord {
    pub fn name(&self) -> &str {
        self.place.as_deref().unwrap_or(&self.id)
    }
}

impl<N: Notation> Analysis<'_, N> {
    pub fn status(&self, index: usize) -> Status {
        match self.verdicts[index] {
            Verdict::Killed(_) => Status::Killed,
            Verdict::Equivalent => Status::Equivalent,
            _ if self.marked.contains_key(&index) => Status::Marked,
            Verdict::Live(_) => Status::Live,
            Verdict::Unknown => Status::Unknown,
        }
    }

    pub fn tally(&self) -> Tally {
        let operators = self.population.operators.iter();
        let mut tally = Tally::of(operators.map(|&it| N::OPERATORS[it].name));
        for index in 0..self.verdicts.len() {
            tally.add(
                self.population.operator(index).name,
                self.status(index).fate(),
            );
        }
        tally
    }

    /// `places` are those of the first tests. The tests from `given` on were added.
    pub fn outcome(&self, listing: &Listing, places: &[String], given: usize) -> Outcome {
        let with = |status| self.mutants_with(&[status]);
        let (listed, room) = match listing {
            Listing::InDetail(mutants) => (mutants.clone(), usize::MAX),
            Listing::With(statuses, room) => {
                let statuses = Status::ALL.into_iter().filter(|it| statuses.contains(it));
                (statuses.flat_map(with).collect(), *room)
            }
        };
        let in_detail = matches!(listing, Listing::InDetail(_));
        let records = listed
            .par_iter()
            .take(room)
            .map(|&it| self.record(it, in_detail));
        let operators = self.population.operators.iter();
        Outcome {
            tally: self.tally(),
            unknown: with(Status::Unknown).len(),
            marked: with(Status::Marked).len(),
            max_states: self.most_states(),
            groups: self.groups(),
            score_before: None,
            measures: None,
            ranking: None,
            notes: Vec::new(),
            mutants: records.collect(),
            unlisted: listed.len().saturating_sub(room),
            tests: self.test_records(places, given),
            summaries: operators.map(|&it| N::OPERATORS[it].summary).collect(),
        }
    }

    fn groups(&self) -> Vec<Row> {
        let mut groups = indexmap::IndexMap::<_, Counts>::new();
        for index in 0..self.verdicts.len() {
            for name in self.population.groups(index) {
                groups
                    .entry(name)
                    .or_default()
                    .add(self.status(index).fate());
            }
        }
        groups
            .into_iter()
            .map(|(name, counts)| Row { name, counts })
            .collect()
    }

    fn record(&self, index: usize, in_detail: bool) -> MutantRecord {
        let (population, verdict) = (&self.population, &self.verdicts[index]);
        let model = population.model;
        let turns = |inputs: &[N::Input]| {
            let run =
                population.with_rival(index, |it| replay(self.original, it.behaviour, inputs));
            run.turns(model, inputs)
        };
        let (killed_by, steps) = match verdict {
            &Verdict::Killed(test) if in_detail => {
                let killers = self.killers(index);
                let steps = self.suite.steps(killers.first().copied().unwrap_or(test));
                (
                    killers,
                    turns(&Vec::from_iter(steps.map(|it| it.0.clone()))),
                )
            }
            &Verdict::Killed(test) => (vec![test], Vec::new()),
            Verdict::Live(witness) => (Vec::new(), turns(&witness.inputs)),
            Verdict::Equivalent | Verdict::Unknown => Default::default(),
        };
        MutantRecord {
            id: population.id(index),
            operator: population.operator(index).name,
            change: population.words(index),
            status: self.status(index),
            groups: population.groups(index),
            reason: self.marked.get(&index).cloned(),
            killed_by,
            killing_test: verdict.witness().map(|it| KillingTest {
                inputs: it.inputs.iter().map(|it| model.input_name(it)).collect(),
                is_shortest: it.is_shortest,
                difference: steps.last().map(Turn::contrast).unwrap_or_default(),
                line: test_line(model, &it.inputs),
            }),
            steps: if in_detail { steps } else { Vec::new() },
        }
    }

    fn test_records(&self, places: &[String], given: usize) -> Vec<TestRecord> {
        let model = self.population.model;
        let mut records = Vec::from_iter((0..self.suite.len()).map(|test| {
            let steps = || self.suite.steps(test);
            let line = test_line(model, steps().map(|it| it.0));
            TestRecord {
                id: test_id(&line),
                place: places.get(test).cloned(),
                is_added: test >= given,
                inputs: steps().map(|it| model.input_name(it.0)).collect(),
                outputs: steps().map(|it| model.output_names(it.1)).collect(),
                kills: 0,
                line,
            }
        }));
        for verdict in &self.verdicts {
            if let &Verdict::Killed(test) = verdict {
                records[test].kills += 1;
            }
        }
        records
    }
}
