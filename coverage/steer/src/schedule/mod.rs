//! Schedules, and the TOML files that hold them.

mod naming;
mod reading;
mod writing;

pub use naming::Naming;

use crate::Hold;

const FORMAT: &str = "threadchart-schedule";
const VERSION: u32 = 1;
/// The longest hold that a file may ask for.
const LONGEST_MILLIS: u64 = 60_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// What happened under it, for people.
    pub about: String,
    /// The fingerprint of the finding that it brings about.
    pub finding: Option<String>,
    pub holds: Vec<Hold>,
}

/// Why a schedule or a case cannot be followed.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct ScheduleError {
    pub line: Option<usize>,
    cause: String,
}

impl ScheduleError {
    pub(crate) fn new(line: Option<usize>, cause: String) -> Self {
        Self { line, cause }
    }
}
