//! What the probes of one run showed.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_criteria::{Evaluation, RequirementId};
use threadchart_ir::{IndexVec, Location, ids};
use threadchart_pcfg::EdgeKind;

ids!(pub TestId);

/// Empty if it happened only outside any test.
pub type Tests = BTreeSet<TestId>;

/// A requirement that is not named here was measured, and not met.
#[derive(Clone, Debug, Default)]
pub struct Measurement {
    pub tests: IndexVec<TestId, String>,
    /// Never of `mcdc`, which follows from the evaluations of all runs together. It may hold one
    /// that was called infeasible.
    pub covered: BTreeMap<RequirementId, Tests>,
    /// With the reason.
    pub unmeasured: BTreeMap<RequirementId, String>,
    /// Left out of the build that ran.
    pub not_built: BTreeSet<RequirementId>,
    /// By the id of their [`threadchart_criteria::Logic`].
    pub evaluations: BTreeMap<RequirementId, BTreeMap<Evaluation, Tests>>,
    /// Each edge between threads that happened, required or not.
    pub handovers: Vec<Handover>,
}

#[derive(Clone, Debug)]
pub struct Handover {
    pub kind: EdgeKind,
    pub from: Location,
    pub to: Location,
    pub prediction: Prediction,
    pub tests: Tests,
}

/// What the graph had said of an edge that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prediction {
    Predicted,
    CalledInfeasible,
    Missing,
}
