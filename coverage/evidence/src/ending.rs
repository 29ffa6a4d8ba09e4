//! How a measured command ended.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// With this status.
    Exit(i32),
    /// By the signal with this number.
    Signal(i32),
    /// Somebody else ran it, and brought the logs.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Completeness {
    /// The command passed, or the tester ended it on purpose.
    Complete,
    /// It failed, crashed or was killed. What it covered until then counts.
    Partial,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exit {status}"),
            Self::Signal(number) => write!(out, "signal {number}"),
            Self::Unseen => write!(out, "end not seen"),
        }
    }
}
