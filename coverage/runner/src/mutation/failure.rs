//! Why an experiment ends early.

use super::Experiment;
use super::crew::Remains;
use crate::process::warden::Close;
use crate::{Ending, Error};

/// A run that went wrong.
#[derive(Debug)]
pub struct Complaint {
    /// Such as "exits with 101".
    pub ending: String,
    pub output: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Runner(#[from] Error),
    #[error("interrupted")]
    Interrupted,
    #[error("the command, or a path or variable that it needs, is not UTF-8")]
    NotUtf8,
    #[error("the baseline fails: with no mutant, the command {}; make its tests pass first", .0.ending)]
    Baseline(Complaint),
    #[error(
        "the baseline fails: with no mutant, the assertion at {place} is false once it is switched on"
    )]
    Assertion { place: String, complaint: Complaint },
    #[error(
        "the command passes on the source as it is, but {} with the mutants' switches in it; \
         either a test is flaky or reads the source, or this is a bug in threadchart", .0.ending
    )]
    Switches(Complaint),
    #[error(
        "the baseline passed once, but a later run with no mutant {}; \
         a test that is flaky, or depends on an earlier run, makes kills meaningless", .0.ending
    )]
    Unsteady(Complaint),
    #[error("the copy does not compile: {0}")]
    NotCompiled(String),
}

impl Failure {
    pub fn complaint(&self) -> Option<&Complaint> {
        match self {
            Self::Baseline(it) | Self::Switches(it) | Self::Unsteady(it) => Some(it),
            Self::Assertion { complaint, .. } => Some(complaint),
            _ => None,
        }
    }
}

impl Experiment<'_> {
    pub(super) fn complaint(&self, run: &Remains) -> Complaint {
        let ending = match run.account.close {
            Close::Ended(Ending::Failed(status)) => format!("exits with {status}"),
            Close::Ended(Ending::Killed(signal)) => format!("is killed by signal {signal}"),
            Close::Ended(_) | Close::LastWords => "fails".to_owned(),
            Close::TimeIsUp => "runs out of time (see --timeout)".to_owned(),
            Close::OutOfMemory => "runs out of memory (see --memory)".to_owned(),
            Close::Flooded => "prints without end".to_owned(),
        };
        let output = self.workshop.as_the_users(&run.output);
        Complaint { ending, output }
    }
}
