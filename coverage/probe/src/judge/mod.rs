//! From logs to the requirements that were met.

mod between_threads;
mod sightings;

pub(crate) use between_threads::handover;

use crate::{Log, Plan};
use rustc_hash::{FxHashMap, FxHashSet};
use sightings::Sightings;
use threadchart_criteria::Status;
use threadchart_evidence::Measurement;
use threadchart_ir::{FunctionRef, Location};

const IDLE_SCRIPT: &str = "Cargo did not need to run this build script";

/// The tests that came to each watched operation. `None` is for a thread outside any test.
pub type Visits = FxHashMap<Location, FxHashSet<Option<FunctionRef>>>;

/// What the logs of one run come to.
pub struct Judgement {
    pub measurement: Measurement,
    pub visits: Visits,
    /// Some of the code that ran was built from other source, and is not counted.
    pub ran_stale_code: bool,
}

impl Plan<'_> {
    pub fn judge<'l>(&self, logs: impl IntoIterator<Item = Log<'l>>) -> Judgement {
        let mut sightings = Sightings::new(self);
        logs.into_iter().for_each(|log| sightings.add(&log));
        if self.criteria.iter().any(|it| !it.is_local()) {
            sightings.doubt_libraries();
        }
        let mut measurement = self.take_flow(&mut sightings);
        between_threads::judge(self, &sightings, &mut measurement);
        self.doubt_build_scripts(&mut measurement);
        let covered = &measurement.covered;
        (measurement.unmeasured).retain(|id, _| !covered.contains_key(id));
        Judgement {
            measurement,
            visits: sightings.visits,
            ran_stale_code: sightings.ran_stale_code,
        }
    }

    /// What control flow alone has shown.
    pub(crate) fn judge_flow(&self, log: &Log) -> Measurement {
        let mut sightings = Sightings::new(self);
        sightings.add(log);
        self.take_flow(&mut sightings)
    }

    fn take_flow(&self, sightings: &mut Sightings) -> Measurement {
        let mut measurement = std::mem::take(&mut sightings.measurement);
        let unplaced = self.files.iter().flat_map(|file| &file.unmeasured);
        let unplaced = unplaced.filter(|it| !measurement.covered.contains_key(&it.0));
        (measurement.unmeasured).extend(unplaced.map(|(id, reason)| (*id, reason.to_string())));
        measurement
    }

    /// That a build script did not run says nothing of the tests.
    fn doubt_build_scripts(&self, measurement: &mut Measurement) {
        let workspace = &self.pcfg.workspace;
        let roots = workspace.packages.iter().flat_map(|it| &it.crates);
        for script in roots.filter(|it| workspace.files[it.file].path.ends_with("build.rs")) {
            let own = (self.requirements.iter())
                .filter(|it| it.from.file == script.file && it.status == Status::Open);
            if !own
                .clone()
                .any(|it| measurement.covered.contains_key(&it.id))
            {
                (measurement.unmeasured).extend(own.map(|it| (it.id, IDLE_SCRIPT.to_owned())));
            }
        }
    }
}
