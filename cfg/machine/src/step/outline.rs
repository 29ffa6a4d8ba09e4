//! The states of a chart in document order, so that a subtree is a range of positions.

use crate::{StateId, Statechart};
use std::ops::Range;
use threadchart_ir::IndexVec;

pub(super) struct Outline {
    pub states: Vec<StateId>,
    /// Each starts with the state itself.
    subtrees: IndexVec<StateId, Range<usize>>,
}

impl Outline {
    pub fn new(chart: &Statechart) -> Self {
        let mut states = Vec::with_capacity(chart.states.len());
        let mut subtrees = IndexVec::from_vec(vec![0..0; chart.states.len()]);
        let mut pending = vec![Statechart::ROOT];
        while let Some(id) = pending.pop() {
            subtrees[id] = states.len()..states.len() + 1;
            states.push(id);
            let state = &chart.states[id];
            pending.extend(state.histories.iter().chain(&state.children).rev());
        }
        for &id in states.iter().rev() {
            if let Some(parent) = chart.states[id].parent {
                subtrees[parent].end = subtrees[parent].end.max(subtrees[id].end);
            }
        }
        Self { states, subtrees }
    }

    pub fn position(&self, state: StateId) -> usize {
        self.subtrees[state].start
    }

    pub fn subtree(&self, state: StateId) -> Range<usize> {
        self.subtrees[state].clone()
    }

    pub fn descendants(&self, state: StateId) -> Range<usize> {
        self.position(state) + 1..self.subtrees[state].end
    }

    pub fn is_within(&self, state: StateId, ancestor: StateId) -> bool {
        self.descendants(ancestor).contains(&self.position(state))
    }
}
