//! Recorded runs, justifications, and the coverage that they add up to.
//!
//! A [`Measurement`] becomes a [`Run`], which can be stored. Runs merge into a [`Coverage`], which
//! justifications then excuse and a [`Gate`] judges. Nothing here reads or writes a file.

mod coverage;
mod ending;
mod fault;
mod gate;
pub mod justification;
mod measurement;
mod merge;
mod percent;
mod preset;
mod run;
mod tally;
mod translation;

pub use coverage::{
    Coverage, Credit, EdgeTotals, Exercised, Item, MergedRun, Outcome, RunId, Side,
};
pub use ending::{Completeness, Ending};
pub use fault::Fault;
pub use gate::{Check, Gate};
pub use measurement::{Handover, Measurement, Prediction, TestId, Tests};
pub use merge::Admitted;
pub use percent::Percent;
pub use preset::Preset;
pub use run::{Change, Results, Run, Scope, Snapshot, Steered, Time, path_from, text_hash};
pub use tally::{Tally, Topic};
pub use translation::Translation;

use std::path::Path;
use threadchart_criteria::{Request, Requirement};
use threadchart_pcfg::Pcfg;

/// The requirements of a project, as one analysis lists them.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// Absolute. Runs and justifications name files from it.
    pub project: &'a Path,
    pub pcfg: &'a Pcfg,
    pub request: &'a Request,
    pub requirements: &'a [Requirement],
}
