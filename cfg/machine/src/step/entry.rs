//! Which states a transition leaves and enters.
//!
//! Recursion is as deep as the chart, which its readers bound.

use super::{Configuration, Interpreter};
use crate::{Action, Semantics, StateId, StateKind, Statechart, Transition, TransitionKind};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use std::ops::Range;

type Targets = SmallVec<[StateId; 4]>;

/// The states that one microstep enters.
pub(super) struct Entry<'a> {
    interpreter: &'a Interpreter<'a>,
    /// By position in document order.
    pub states: FixedBitSet,
    /// The actions of initial and default transitions, each to follow the entry of its state.
    pub defaults: Vec<(StateId, &'a [Action])>,
    /// What the present transition has left, and so may enter.
    domain: Range<usize>,
}

impl Interpreter<'_> {
    /// The positions of the states that the transition leaves, if they are active.
    pub(super) fn domain(
        &self,
        configuration: &Configuration,
        transition: &Transition,
    ) -> Range<usize> {
        if transition.targets.is_empty() {
            return 0..0;
        }
        let targets = match self.chart.semantics {
            Semantics::Harel => self.ends(transition),
            _ => self.effective_targets(configuration, &transition.targets),
        };
        let source = transition.source;
        let is_xor = |state: StateId| self.chart.states[state].kind == StateKind::Xor;
        let may_stay = transition.kind == TransitionKind::Internal || source == Statechart::ROOT;
        let ancestors = self
            .chart
            .ancestors(source)
            .filter(|&it| is_xor(it) || self.chart.semantics == Semantics::Scion);
        let mut candidates = (may_stay && is_xor(source))
            .then_some(source)
            .into_iter()
            .chain(ancestors);
        let domain = candidates.find(|&it| {
            targets
                .iter()
                .all(|&target| self.outline.is_within(target, it))
        });
        domain.map_or(self.outline.subtree(Statechart::ROOT), |it| {
            self.outline.descendants(it)
        })
    }

    /// In LES, a transition to a history leaves and enters the state that has it.
    fn ends(&self, transition: &Transition) -> Targets {
        let ends = transition.targets.iter().chain(&transition.joined);
        let owners = ends.map(|&it| match &self.chart.states[it] {
            state if state.kind.is_history() => state.parent.unwrap_or(it),
            _ => it,
        });
        owners.collect()
    }

    fn effective_targets(&self, configuration: &Configuration, targets: &[StateId]) -> Targets {
        let mut states = Targets::new();
        for &target in targets {
            match self.chart.states[target].kind.is_history() {
                true => states.extend(
                    self.effective_targets(configuration, &self.recalled(configuration, target)),
                ),
                false => states.push(target),
            }
        }
        states
    }

    fn recalled(&self, configuration: &Configuration, history: StateId) -> Targets {
        match &configuration.records[self.record_index(history)][..] {
            [] => self.chart.states[history].starts().into(),
            record => self.recorded_targets(history, record).collect(),
        }
    }
}

impl<'a> Entry<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>) -> Self {
        Self {
            interpreter,
            states: FixedBitSet::with_capacity(interpreter.chart.states.len()),
            defaults: Vec::new(),
            domain: 0..0,
        }
    }

    pub fn add(
        &mut self,
        configuration: &Configuration,
        targets: &[StateId],
        domain: Range<usize>,
    ) {
        self.domain = domain;
        self.add_targets(configuration, targets, None);
    }

    /// With the states between them and `outer`.
    fn add_targets(
        &mut self,
        configuration: &Configuration,
        targets: &[StateId],
        outer: Option<StateId>,
    ) {
        let interpreter = self.interpreter;
        for &target in targets {
            self.add_with_descendants(configuration, target);
        }
        for &target in targets {
            for ancestor in interpreter
                .chart
                .ancestors(target)
                .take_while(|&it| Some(it) != outer)
            {
                if !self.insert(ancestor)
                    && interpreter.outline.descendants(ancestor) != self.domain
                {
                    break;
                }
                self.add_missing_regions(configuration, ancestor);
            }
        }
    }

    fn add_with_descendants(&mut self, configuration: &Configuration, id: StateId) {
        let interpreter = self.interpreter;
        let state = &interpreter.chart.states[id];
        let actions = state
            .initial
            .as_ref()
            .map(|it| &it.actions[..])
            .filter(|it| !it.is_empty());
        if state.kind.is_history() {
            if configuration.records[interpreter.record_index(id)].is_empty() {
                self.defaults.extend(state.parent.zip(actions));
            }
            return self.add_targets(
                configuration,
                &interpreter.recalled(configuration, id),
                state.parent,
            );
        }
        self.insert(id);
        if state.kind == StateKind::Xor {
            self.defaults.extend(actions.map(|it| (id, it)));
            self.add_targets(configuration, state.starts(), Some(id));
        }
        self.add_missing_regions(configuration, id);
    }

    fn add_missing_regions(&mut self, configuration: &Configuration, id: StateId) {
        let interpreter = self.interpreter;
        let state = &interpreter.chart.states[id];
        if state.kind != StateKind::And {
            return;
        }
        for &region in &state.children {
            if !self
                .states
                .contains_any_in_range(interpreter.outline.subtree(region))
            {
                self.add_with_descendants(configuration, region);
            }
        }
    }

    /// Whether the state lies in the domain.
    fn insert(&mut self, state: StateId) -> bool {
        let position = self.interpreter.outline.position(state);
        let is_inside = self.domain.contains(&position);
        if is_inside {
            self.states.insert(position);
        }
        is_inside
    }
}
