//! Gives states histories and defaults.

use crate::{Initial, State, StateId, StateKind, Statechart};

impl Statechart {
    /// The history of this kind, which is added if the state lacks it. Until the state has been
    /// left, it leads to the default child.
    pub fn history_of(&mut self, state: StateId, kind: StateKind) -> StateId {
        let owner = &self.states[state];
        let mut histories = owner.histories.iter().copied();
        if let Some(found) = histories.find(|&it| self.states[it].kind == kind) {
            return found;
        }
        let star = if kind == StateKind::DeepHistory {
            "*"
        } else {
            ""
        };
        let history = State {
            initial: Some(Box::new(Initial {
                targets: self.plain_starts(state).to_vec(),
                actions: Vec::new(),
            })),
            declared_at: owner.declared_at,
            ..State::new(format!("{}/H{star}", owner.name), kind, String::new())
        };
        self.add_state(state, history)
    }

    /// Where an XOR state starts if it has no memory.
    pub fn plain_starts(&self, state: StateId) -> &[StateId] {
        match self.states[state].starts() {
            [only] if self.states[state].histories.contains(only) => self.states[*only].starts(),
            starts => starts,
        }
    }

    /// Makes `targets` where an XOR state starts, or where a history with no record leads.
    pub fn start_in(&mut self, state: StateId, targets: Vec<StateId>) {
        let actions = self.states[state].initial_actions().to_vec();
        self.states[state].initial = Some(Box::new(Initial { targets, actions }));
    }
}
