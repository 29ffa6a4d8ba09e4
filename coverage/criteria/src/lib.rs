//! What tests must exercise, by each coverage criterion.
//!
//! [`counts`] and [`requirements`] run the same criteria. Only the second works out sentences and ids.

mod aim;
mod callers;
mod complexity;
mod conflict;
mod counts;
mod criteria;
mod criterion;
mod dataflow;
mod identity;
mod logic;
mod output;
mod requirement;
mod sentence;
mod sink;
mod survey;
mod walk;
mod wording;

pub use aim::{Aim, Arrival, Goal, Reading};
pub use complexity::{Complexity, complexities};
pub use counts::{Counts, CriterionCount, Tally};
pub use criterion::{Criterion, UnknownCriterion};
pub use dataflow::{Consumption, Landing, Origin, Passing, Route, Sending};
pub use logic::{Evaluation, Independence, Logic, MAX_EVALUATIONS};
pub use output::{
    JsonRow, ShownStatus, json_row, write_csv, write_json, write_text, write_wider_csv,
};
pub use requirement::{Kind, Requirement, RequirementId, Status};
pub use sentence::Sentence;
pub use walk::{Carrying, Stop, Walk};

use survey::{Detail, Survey};
use threadchart_pcfg::{Pcfg, Selection};

#[derive(Clone, Debug)]
pub struct Request {
    pub criteria: Vec<Criterion>,
    pub selection: Selection,
    /// One requirement for each object of an edge, in place of one for the edge.
    pub per_object: bool,
    pub lock_pairs: LockPairs,
}

/// Which `lock` edges `all-edges-s` requires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LockPairs {
    #[default]
    All,
    /// Only those where one section writes what the other touches.
    Conflicting,
}

impl LockPairs {
    pub fn of(conflicts_only: bool) -> Self {
        if conflicts_only {
            Self::Conflicting
        } else {
            Self::All
        }
    }
}

impl Default for Request {
    fn default() -> Self {
        Self {
            criteria: Criterion::DEFAULT.to_vec(),
            selection: Selection::all(),
            per_object: false,
            lock_pairs: LockPairs::All,
        }
    }
}

impl Request {
    /// Whether [`requirements`] needs a graph that was linked with plain accesses.
    pub fn needs_plain_accesses(&self) -> bool {
        self.criteria.iter().any(|it| it.needs_plain_accesses())
    }
}

/// How many requirements there are. Of plain accesses it needs only what `all-comm-uses` and
/// [`LockPairs::Conflicting`] do.
pub fn counts(pcfg: &Pcfg, request: &Request) -> Counts {
    Survey::new(pcfg, request, Detail::Counts)
        .run()
        .counts(request)
}

/// Sorted by criterion and place, except that conflicting lock pairs come first in their criterion,
/// and other lock pairs last.
pub fn requirements(pcfg: &Pcfg, request: &Request) -> Vec<Requirement> {
    Survey::new(pcfg, request, Detail::Requirements)
        .run()
        .requirements()
}
