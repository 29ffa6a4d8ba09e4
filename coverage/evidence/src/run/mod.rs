//! A recorded run. The fields of these types are the file format: add to them, and rename none.

mod file;
mod results;
mod scope;
mod snapshot;
mod test_set;
mod time;

pub(crate) use results::RecordedHandover;
pub use results::Results;
pub use scope::Scope;
pub use snapshot::{Change, Snapshot, path_from, text_hash};
pub(crate) use test_set::TestSet;
pub use time::Time;

use crate::{Completeness, Ending};
use serde::{Deserialize, Serialize};
use threadchart_criteria::{Criterion, RequirementId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The release of threadchart that measured it.
    pub tool: String,
    pub name: Option<String>,
    pub command: Vec<String>,
    /// When it ended.
    pub time: Time,
    pub ending: Ending,
    pub completeness: Completeness,
    pub criteria: Vec<Criterion>,
    pub scope: Scope,
    pub files: Snapshot,
    pub results: Results,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steered: Option<Steered>,
}

/// Says of a run that threads were held in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steered {
    /// How often the command ran under steering.
    pub runs: usize,
    pub holds: usize,
    /// What a first, unsteered run of the command had not covered, and these did.
    pub gained: Vec<RequirementId>,
    /// The schedule that was replayed, or under which the command failed.
    pub schedule: Option<String>,
}

impl Run {
    /// As a shell would take it.
    pub fn command_line(&self) -> String {
        let words = self.command.iter().map(String::as_str);
        shlex::Quoter::new()
            .allow_nul(true)
            .join(words)
            .unwrap_or_default()
    }
}
