//! What a tester sees of a chart: its active states, and never its variables.

use smallvec::SmallVec;
use std::sync::Arc;
use threadchart_machine::{EventId, StateId};

/// Which states are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Chart,
    /// Those within the component that was mutated.
    Component,
}

/// When they are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Moments {
    /// After a test's last step, as in the thesis.
    #[default]
    End,
    /// After each step, together with its outputs.
    Steps,
}

/// The active basic states.
#[derive(Clone, Debug)]
pub struct Look {
    pub(super) leaves: SmallVec<[StateId; 8]>,
    /// A mutant that is judged by its component alone has that component's states, sorted.
    pub(super) scope: Option<Arc<[StateId]>>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub(super) events: SmallVec<[EventId; 2]>,
    /// `None` if steps are not compared.
    pub(super) look: Option<Box<Look>>,
}

/// The original serves all mutants, so the scope is the mutant's, whichever side that is.
impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        let Some(scope) = self.scope.as_ref().or(other.scope.as_ref()) else {
            return self.leaves == other.leaves;
        };
        let is_seen = |state: &&StateId| scope.binary_search(state).is_ok();
        self.leaves
            .iter()
            .filter(is_seen)
            .eq(other.leaves.iter().filter(is_seen))
    }
}

impl PartialEq for Response {
    fn eq(&self, other: &Self) -> bool {
        self.look.is_none() || self.events == other.events && self.look == other.look
    }
}
