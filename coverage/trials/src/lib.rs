//! What became of the mutants of source.
//!
//! A [`Judge`] turns one [`Run`] of tests into sightings, and a mutant's two sightings are its
//! [`Verdict`]. Verdicts gather in [`Results`], which can be stored and merged. A [`Summary`] holds
//! all that is reported of them. Nothing here reads a file or starts a process.

mod changes;
mod cost;
mod counts;
mod judge;
mod output;
mod patch;
mod results;
mod shard;
mod summary;
mod verdict;

pub use changes::ChangedLines;
pub use cost::{Cost, Spread, Timing};
pub use counts::Group;
pub use judge::{End, Harness, Judge, Ruling, Run};
pub use output::{FAILED_TEST, first_compiler_error};
pub use patch::{Patch, Strictness};
pub use results::Results;
pub use shard::Shard;
pub use summary::{AssertionRow, FunctionRow, MutantRow, Status, Subject, Summary};
pub use verdict::{Observer, Sighting, Verdict};
