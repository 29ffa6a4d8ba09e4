//! The cases for a criterion, and what became of each requirement.

mod json;
pub(super) mod text;

use serde::Serialize;
use threadchart_criteria::{Criterion, Requirement, Status};
use threadchart_generate::cases::{FlatVisits, Suite};
use threadchart_pcfg::Pcfg;

const NO_RUN: &str = "the search found no run";

pub struct Report<'a> {
    pub pcfg: &'a Pcfg,
    pub criterion: Criterion,
    pub requirements: &'a [Requirement],
    pub suite: &'a Suite,
    pub flat: Option<FlatVisits>,
}

/// Those that are not built are outside the total.
#[derive(Serialize)]
struct Tally {
    total: usize,
    covered: usize,
    infeasible: usize,
    open: usize,
    not_built: usize,
}

impl Report<'_> {
    fn tally(&self) -> Tally {
        let count = |fits: fn(Status) -> bool| {
            self.requirements
                .iter()
                .filter(|it| fits(it.status))
                .count()
        };
        let covered = self.suite.covered().len();
        Tally {
            total: count(|it| it != Status::NotBuilt),
            covered,
            infeasible: count(|it| matches!(it, Status::Infeasible(_))),
            open: count(|it| it == Status::Open) - covered,
            not_built: count(|it| it == Status::NotBuilt),
        }
    }

    /// The requirements with no case, each with why.
    fn left(&self) -> Vec<(&Requirement, String)> {
        let covered = self.suite.covered();
        let left = self.requirements.iter().enumerate();
        let left =
            left.filter(|(index, it)| !covered.contains(index) && it.status != Status::NotBuilt);
        left.map(|(_, it)| (it, why_left(it))).collect()
    }

    fn ids(&self, places: &[usize]) -> Vec<String> {
        places
            .iter()
            .map(|&it| self.requirements[it].id.to_string())
            .collect()
    }
}

fn why_left(requirement: &Requirement) -> String {
    match (requirement.status.reason(), requirement.unproved) {
        (Some(reason), _) => reason.to_owned(),
        (None, Some(doubt)) => format!("{NO_RUN}, and there is no proof: {doubt}"),
        (None, None) => format!("{NO_RUN}; --prove may show that there is none"),
    }
}
