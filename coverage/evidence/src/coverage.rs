//! What runs and justifications add up to: the model that every format shows.

use crate::justification::Review;
use crate::{Listing, Prediction, Run, TestId};
use fixedbitset::FixedBitSet;
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use threadchart_criteria::{Evaluation, Requirement, RequirementId, ShownStatus, Status};
use threadchart_ir::{IndexVec, ids};
use threadchart_pcfg::ShownLocation;

ids!(pub RunId);

pub struct Coverage<'a> {
    pub listing: Listing<'a>,
    pub runs: IndexVec<RunId, MergedRun<'a>>,
    /// Of all runs, sorted, and each name once.
    pub tests: IndexVec<TestId, &'a str>,
    /// One for each of the listing's requirements, in their order.
    pub items: Vec<Item<'a>>,
    /// Each edge between threads that happened, required or not.
    pub handovers: Vec<Exercised<'a>>,
    pub justifications: Vec<Review>,
}

pub struct MergedRun<'a> {
    /// Its name, or else that of its file.
    pub label: &'a str,
    /// As output shows it.
    pub file: &'a str,
    pub run: &'a Run,
    /// What it has results for and the listing lacks.
    pub unknown_ids: Vec<RequirementId>,
}

pub struct Item<'a> {
    pub requirement: &'a Requirement,
    pub outcome: Outcome<'a>,
    /// Empty unless it is covered.
    pub credit: Credit,
    /// For a condition: the evaluations in which it is false and true, that show it to decide alone.
    pub pair: Option<Box<[Side; 2]>>,
}

/// The texts are reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<'a> {
    Covered,
    Open,
    Justified(Arc<str>),
    Infeasible(&'a str),
    Unmeasured(&'a str),
    NotBuilt(&'a str),
}

/// Who made something happen. A run may have done so outside any test.
#[derive(Clone, Debug, Default)]
pub struct Credit {
    pub(crate) runs: BTreeSet<RunId>,
    pub(crate) tests: FixedBitSet,
}

/// One evaluation of a condition's pair.
pub struct Side {
    pub evaluation: Evaluation,
    /// The value of the whole decision.
    pub verdict: bool,
    /// Empty if it is missing.
    pub credit: Credit,
}

pub struct Exercised<'a> {
    pub kind: &'a str,
    pub from: ShownLocation<'a>,
    pub to: ShownLocation<'a>,
    pub prediction: Prediction,
    pub credit: Credit,
}

/// How well the graph foresaw the edges that happened.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EdgeTotals {
    pub exercised: usize,
    pub predicted: usize,
    pub called_infeasible: usize,
    pub unpredicted: usize,
}

impl<'a> Coverage<'a> {
    pub fn tests_in(&self, credit: &Credit) -> impl Iterator<Item = &'a str> {
        credit.tests().map(|id| self.tests[id])
    }

    pub fn runs_in(&self, credit: &Credit) -> impl Iterator<Item = &'a str> {
        credit.runs().map(|id| self.runs[id].label)
    }

    pub fn edge_totals(&self) -> EdgeTotals {
        let count = |wanted| {
            self.handovers
                .iter()
                .filter(|it| it.prediction == wanted)
                .count()
        };
        EdgeTotals {
            exercised: self.handovers.len(),
            predicted: count(Prediction::Predicted),
            called_infeasible: count(Prediction::CalledInfeasible),
            unpredicted: count(Prediction::Missing),
        }
    }
}

impl Item<'_> {
    pub fn is_covered(&self) -> bool {
        self.outcome == Outcome::Covered
    }

    /// Whether it counts in percentages.
    pub fn is_required(&self) -> bool {
        !matches!(self.outcome, Outcome::Infeasible(_) | Outcome::NotBuilt(_))
    }

    /// If it is covered although the analysis called it infeasible: the reason that was wrong.
    pub fn refuted(&self) -> Option<&'static str> {
        match self.requirement.status {
            Status::Infeasible(reason) if self.is_covered() => Some(reason),
            _ => None,
        }
    }
}

impl Outcome<'_> {
    pub fn shown(&self) -> ShownStatus<'_> {
        let (name, reason) = match self {
            Self::Covered => ("covered", None),
            Self::Open => ("open", None),
            Self::Justified(reason) => ("justified", Some(&**reason)),
            Self::Infeasible(reason) => ("infeasible", Some(*reason)),
            Self::Unmeasured(reason) => ("unmeasured", Some(*reason)),
            Self::NotBuilt(reason) => ("not-built", Some(*reason)),
        };
        ShownStatus { name, reason }
    }
}

impl Credit {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn runs(&self) -> impl Iterator<Item = RunId> {
        self.runs.iter().copied()
    }

    pub fn tests(&self) -> impl Iterator<Item = TestId> {
        self.tests.ones().map(TestId::new)
    }

    pub fn test_count(&self) -> usize {
        self.tests.count_ones(..)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.runs.extend(&other.runs);
        self.tests.union_with(&other.tests);
    }
}

/// As `TF- gives false (missing)`.
impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.credit.is_empty() {
            "missing"
        } else {
            "seen"
        };
        write!(out, "{} gives {} ({state})", self.evaluation, self.verdict)
    }
}
