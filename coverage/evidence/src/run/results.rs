//! What a run showed, in terms that hold in any checkout.

use super::{TestSet, path_from};
use crate::{Listing, Measurement, Prediction, Tests};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use threadchart_criteria::{Evaluation, RequirementId, Status};
use threadchart_ir::Location;

/// Of a requirement that is in none of the lists, the run says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    /// Sorted, and each once.
    pub(crate) tests: Vec<String>,
    pub(crate) covered: Vec<Covered>,
    /// Measured and not met. Conditions are here whatever their evaluations show.
    pub(crate) open: Vec<RequirementId>,
    /// By the reason.
    pub(crate) unmeasured: BTreeMap<String, Vec<RequirementId>>,
    pub(crate) not_built: Vec<RequirementId>,
    /// By the id of their decision.
    pub(crate) evaluations: BTreeMap<RequirementId, BTreeMap<Evaluation, TestSet>>,
    pub(crate) handovers: Vec<RecordedHandover>,
}

/// The requirements that exactly these tests met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Covered {
    pub tests: TestSet,
    pub ids: Vec<RequirementId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedHandover {
    pub kind: String,
    pub from: Place,
    pub to: Place,
    pub prediction: Prediction,
    pub tests: TestSet,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Results {
    pub fn test_count(&self) -> usize {
        self.tests.len()
    }

    pub fn new(listing: Listing, measurement: &Measurement) -> Self {
        let mut tests = measurement.tests.raw.clone();
        tests.sort_unstable();
        tests.dedup();
        let names = measurement.tests.iter();
        let ranks: Vec<_> = names
            .map(|it| tests.partition_point(|name| name < it))
            .collect();
        let set = |tests: &Tests| {
            TestSet::from_iter(tests.iter().filter_map(|it| ranks.get(it.index()).copied()))
        };
        let mut results = Self {
            tests,
            ..Self::default()
        };

        let mut covered = BTreeMap::<_, Vec<_>>::new();
        for requirement in listing.requirements {
            let id = requirement.id;
            let list = if let Some(tests) = measurement.covered.get(&id) {
                covered.entry(set(tests)).or_default()
            } else if requirement.status == Status::NotBuilt || measurement.not_built.contains(&id)
            {
                &mut results.not_built
            } else if let Some(reason) = measurement.unmeasured.get(&id) {
                results.unmeasured.entry(reason.clone()).or_default()
            } else if requirement.status == Status::Open {
                &mut results.open
            } else {
                // Nobody asked whether an infeasible one could have been seen.
                continue;
            };
            list.push(id);
        }
        let groups = covered
            .into_iter()
            .map(|(tests, ids)| Covered { tests, ids });
        results.covered = groups.collect();

        for (&decision, seen) in &measurement.evaluations {
            let seen = seen
                .iter()
                .map(|(values, tests)| (values.clone(), set(tests)));
            results.evaluations.insert(decision, seen.collect());
        }
        let handovers = measurement.handovers.iter().map(|it| RecordedHandover {
            kind: it.kind.name().to_owned(),
            from: Place::new(listing, it.from),
            to: Place::new(listing, it.to),
            prediction: it.prediction,
            tests: set(&it.tests),
        });
        results.handovers = handovers.collect();
        results
    }
}

impl Place {
    fn new(listing: Listing, at: Location) -> Self {
        let file = &listing.pcfg.workspace.files[at.file];
        let position = file.position(at.offset);
        Self {
            file: path_from(listing.project, &file.path),
            line: position.line,
            column: position.column,
        }
    }
}
