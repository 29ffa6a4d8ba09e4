//! Finds the programs, and the states in which threads rest, in the chart of source code.
//!
//! This goes by the names that such a chart has, so it also serves one that was read from a file.

use crate::{StateId, Statechart};

/// The description of the end of a `main` whose other threads end with it.
pub(crate) const ENDS_PROCESS: &str = "ended, and the process with it";

/// What it means if a thread stays in a state for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repose {
    /// It is stuck.
    Busy,
    /// It has not started, has ended or is between calls.
    AtRest,
    /// No thread is stuck, as none is left.
    EndsProcess,
}

impl Statechart {
    /// The AND state of each program: the root, unless there are several.
    pub fn programs(&self) -> Vec<StateId> {
        if let [only] = self.states[Self::ROOT].children[..]
            && self.states[only].name == "PROGRAMS"
            && let [choice, programs @ ..] = &self.states[only].children[..]
            && self.states[*choice].name == "CHOICE"
        {
            return programs.to_vec();
        }
        vec![Self::ROOT]
    }

    pub fn repose(&self, id: StateId) -> Repose {
        let state = &self.states[id];
        let region = state.parent.map_or("", |it| &self.states[it].name);
        let suffix = state
            .name
            .strip_prefix(region)
            .filter(|_| region.starts_with("THREAD"));
        match suffix {
            Some("_END") if state.description == ENDS_PROCESS => Repose::EndsProcess,
            Some("_IDLE" | "_END" | "_CHOICE" | "_ENVIRONMENT") => Repose::AtRest,
            _ => Repose::Busy,
        }
    }
}
