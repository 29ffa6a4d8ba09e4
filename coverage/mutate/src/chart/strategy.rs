//! Which components are mutated, and at which level: Fabbri's three strategies.

use std::collections::BTreeMap;
use threadchart_ir::IndexVec;
use threadchart_machine::{StateId, StateKind, Statechart};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The OR states of each level.
    Basic,
    /// The AND states among their children, and an AND root.
    Orthogonality,
    /// The OR states that have a history.
    History,
}

/// An OR state is one above the highest OR state within it. An AND state has the level of the
/// OR state around it; with none, it is one above all.
pub fn levels(chart: &Statechart) -> IndexVec<StateId, usize> {
    let is_xor = |state: StateId| chart.states[state].kind == StateKind::Xor;
    let mut levels = IndexVec::from_vec(vec![0; chart.states.len()]);
    for (id, state) in chart.states.iter_enumerated().rev() {
        let within = state.children.iter().map(|&it| levels[it]).max();
        levels[id] = within.unwrap_or(0) + usize::from(is_xor(id) || state.parent.is_none());
    }
    for (id, state) in chart.states.iter_enumerated() {
        if let Some(parent) = state.parent.filter(|_| !is_xor(id)) {
            levels[id] = levels[parent];
        }
    }
    levels
}

impl Strategy {
    /// The states that it selects at each level, from 1 to the highest.
    pub fn by_level(self, chart: &Statechart) -> BTreeMap<usize, Vec<StateId>> {
        let levels = levels(chart);
        let selected = Vec::from_iter(chart.states.indices().filter(|&it| self.selects(chart, it)));
        let is_counted =
            self == Self::Orthogonality || chart.states[Statechart::ROOT].kind == StateKind::Xor;
        let highest = levels[Statechart::ROOT] - usize::from(!is_counted);
        let mut table = BTreeMap::from_iter((1..=highest).map(|it| (it, Vec::new())));
        for state in selected {
            table.entry(levels[state]).or_default().push(state);
        }
        table
    }

    /// The selected state that has the mutants of this OR state, or of the root. An AND state has
    /// all within it that no other AND state has.
    pub fn selection_for(self, chart: &Statechart, owner: StateId) -> Option<StateId> {
        let around = chart
            .ancestors(owner)
            .filter(|_| self == Self::Orthogonality);
        [owner]
            .into_iter()
            .chain(around)
            .find(|&it| self.selects(chart, it))
    }

    fn selects(self, chart: &Statechart, state: StateId) -> bool {
        let state = &chart.states[state];
        match self {
            Self::Basic => state.kind == StateKind::Xor,
            Self::Orthogonality => state.kind == StateKind::And,
            Self::History => state.kind == StateKind::Xor && !state.histories.is_empty(),
        }
    }
}
