//! Labelled transition systems.

use crate::{FlatStateId, NameTable};
use threadchart_ir::{IndexVec, ids};

ids!(pub LabelId);

/// States are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lts {
    pub states: usize,
    pub initial: FlatStateId,
    /// Distinct.
    pub labels: IndexVec<LabelId, String>,
    /// Sorted, and each once.
    pub transitions: Vec<LtsTransition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LtsTransition {
    pub source: FlatStateId,
    pub label: LabelId,
    pub target: FlatStateId,
}

impl Lts {
    /// `transitions` may come in any order.
    pub fn new(
        states: usize,
        initial: FlatStateId,
        labels: NameTable<LabelId>,
        mut transitions: Vec<LtsTransition>,
    ) -> Self {
        transitions.sort_unstable();
        transitions.dedup();
        Self {
            states,
            initial,
            labels: labels.into_names(),
            transitions,
        }
    }

    pub fn transitions_from(&self, state: FlatStateId) -> &[LtsTransition] {
        let rest = &self.transitions[self.transitions.partition_point(|it| it.source < state)..];
        &rest[..rest.partition_point(|it| it.source == state)]
    }
}
