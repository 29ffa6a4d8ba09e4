//! Runs any statechart by the algorithm of W3C SCXML, appendix D, or by the steps of LES.

mod alphabet;
mod entry;
mod moment;
mod outline;
mod run;
mod slots;

pub(crate) use alphabet::ANY_EVENT;
pub use alphabet::EMPTY_STEP;
pub use run::MAX_MICROSTEPS;

use crate::{EventId, Semantics, StateId, StateKind, Statechart, Transition, Variable, VariableId};
use alphabet::Alphabet;
use fixedbitset::FixedBitSet;
use outline::Outline;
use run::Run;
use slots::Slots;
use std::collections::BTreeSet;
use std::sync::Arc;
use threadchart_ir::IndexVec;

/// A clone shares its tables.
#[derive(Clone)]
pub struct Interpreter<'a> {
    pub chart: &'a Statechart,
    outline: Arc<Outline>,
    alphabet: Arc<Alphabet>,
    slots: Arc<Slots>,
    leaving: Arc<IndexVec<StateId, &'a [Transition]>>,
    /// Sorted. These stand for the chart's own transitions from their states.
    replaced: &'a [(StateId, Vec<Transition>)],
    /// The history states, in the order of their records.
    histories: Arc<[StateId]>,
}

/// All that a chart remembers between two inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Configuration {
    pub values: IndexVec<VariableId, i64>,
    /// By position in document order.
    active: FixedBitSet,
    /// For each history state, in document order: the states that it leads to, and those between
    /// them and its parent. Empty until the parent is left.
    records: Vec<Vec<StateId>>,
}

/// What an input, or the start, leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macrostep {
    pub configuration: Configuration,
    pub outputs: Vec<EventId>,
}

/// A macrostep that has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Of the state or transition, in the model file.
    pub line: Option<u32>,
    pub cause: String,
    /// The variable, if the fault is only that it would grow too large.
    pub outgrown: Option<VariableId>,
}

impl Configuration {
    /// Both must be of charts with the same states.
    pub fn has_states_of(&self, other: &Self) -> bool {
        self.active == other.active
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(chart: &'a Statechart) -> Self {
        let outline = Outline::new(chart);
        let states = chart.states.indices();
        let histories = Vec::from_iter(
            states
                .clone()
                .filter(|&it| chart.states[it].kind.is_history()),
        );
        Self {
            chart,
            alphabet: Alphabet::new(chart).into(),
            slots: Slots::new(chart, &outline, &histories).into(),
            leaving: Arc::new(states.map(|it| chart.transitions_from(it)).collect()),
            replaced: &[],
            outline: outline.into(),
            histories: histories.into(),
        }
    }

    /// Runs the chart with other transitions from some states, in which it costs nothing to make
    /// and has the same configurations. The states are sorted, and the transitions wait only for
    /// events that the chart's own do.
    pub fn with_transitions(&self, replaced: &'a [(StateId, Vec<Transition>)]) -> Self {
        Self {
            replaced,
            ..self.clone()
        }
    }

    /// The descriptors that match the event; in LES, the members of the set.
    pub fn matching(&self, event: EventId) -> &[EventId] {
        &self.alphabet.matching[event]
    }

    /// The events that transitions name, less those that the chart gives itself.
    pub fn inputs(&self) -> &[EventId] {
        &self.alphabet.inputs
    }

    /// The events that a step can give to the world outside, sorted.
    pub fn outputs(&self) -> Vec<EventId> {
        let sent = alphabet::sent_events(self.chart).into_iter();
        let outputs = sent.filter(|&(event, recipient)| self.alphabet.is_output(event, recipient));
        Vec::from_iter(BTreeSet::from_iter(outputs.map(|it| it.0)))
    }

    pub fn start(&self) -> Result<Macrostep, Fault> {
        Run::new(self, self.blank()).start()
    }

    /// `None` if the event fires no transition.
    pub fn step(&self, from: &Configuration, input: EventId) -> Result<Option<Macrostep>, Fault> {
        self.step_on(from, self.matching(input), &mut Vec::new())
    }

    /// Takes what [`Self::matching`] gives. In LES, it adds to `missed` each event that the step
    /// looked for in vain, in order: a set that is larger by other events does the same.
    pub fn step_on(
        &self,
        from: &Configuration,
        events: &[EventId],
        missed: &mut Vec<EventId>,
    ) -> Result<Option<Macrostep>, Fault> {
        let run = Run::new(self, from.clone());
        match self.chart.semantics {
            Semantics::Harel => run.react_to_set(from, events, missed),
            _ => run.react(events),
        }
    }

    /// The positions in [`Self::inputs`] of those that an active state has a transition for.
    /// In LES that is all, as a transition may need no event.
    pub fn awaited(&self, configuration: &Configuration) -> Vec<usize> {
        if self.chart.semantics == Semantics::Harel {
            return (0..self.inputs().len()).collect();
        }
        let transitions = self.active(configuration).flat_map(|it| self.leaving(it));
        let descriptors = transitions.flat_map(|it| &it.inputs);
        let mut inputs = Vec::from_iter(
            descriptors
                .flat_map(|&it| &self.alphabet.matched_inputs[it])
                .copied(),
        );
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// In document order, composite states included.
    pub fn active(&self, configuration: &Configuration) -> impl Iterator<Item = StateId> {
        configuration
            .active
            .ones()
            .map(|position| self.outline.states[position])
    }

    /// The active states that have no children.
    pub fn leaves(&self, configuration: &Configuration) -> impl Iterator<Item = StateId> {
        self.active(configuration)
            .filter(|&it| self.chart.states[it].children.is_empty())
    }

    pub fn is_active(&self, configuration: &Configuration, state: StateId) -> bool {
        configuration.active[self.outline.position(state)]
    }

    /// Whether the chart, or each of its regions, is in a final state.
    pub fn is_complete(&self, configuration: &Configuration) -> bool {
        self.has_completed(configuration, Statechart::ROOT)
    }

    /// Such as `on loud volume=3 h=quiet`. No two configurations have the same.
    pub fn describe(&self, configuration: &Configuration) -> String {
        let name = |state: StateId| self.chart.states[state].name.as_str();
        let leaves = self.leaves(configuration).map(|it| name(it).to_owned());
        let values = self.chart.variables.iter().zip(&configuration.values);
        let values = values.filter(|(_, value)| **value != Variable::UNSET);
        let values = values.map(|(it, &value)| format!("{}={}", it.name, it.sort.show(value)));
        let records = self
            .histories
            .iter()
            .zip(&configuration.records)
            .filter(|it| !it.1.is_empty());
        let records = records.map(|(&history, record)| {
            let targets = Vec::from_iter(self.recorded_targets(history, record).map(name));
            format!("{}={}", name(history), targets.join("+"))
        });
        Vec::from_iter(leaves.chain(values).chain(records)).join(" ")
    }

    /// The input that sets a condition of the environment, in LES.
    pub fn sensor(&self, variable: VariableId) -> Option<EventId> {
        Some(self.alphabet.sensed.iter().find(|it| it.0 == variable)?.1)
    }

    /// By priority.
    pub fn leaving(&self, state: StateId) -> &'a [Transition] {
        match self.replaced.binary_search_by_key(&state, |it| it.0) {
            Ok(at) => &self.replaced[at].1,
            Err(_) => self.leaving[state],
        }
    }

    fn blank(&self) -> Configuration {
        Configuration {
            values: self.chart.variables.iter().map(|it| it.initial).collect(),
            active: FixedBitSet::with_capacity(self.chart.states.len()),
            records: vec![Vec::new(); self.histories.len()],
        }
    }

    fn has_completed(&self, configuration: &Configuration, id: StateId) -> bool {
        let state = &self.chart.states[id];
        let mut children = state.children.iter().copied();
        match state.kind {
            StateKind::Xor => children.any(|it| {
                self.chart.states[it].kind == StateKind::Final && self.is_active(configuration, it)
            }),
            StateKind::And => {
                !state.children.is_empty()
                    && children.all(|it| self.has_completed(configuration, it))
            }
            _ => false,
        }
    }

    fn record_index(&self, history: StateId) -> usize {
        self.histories.partition_point(|&it| it < history)
    }

    fn recorded_targets(
        &self,
        history: StateId,
        record: &[StateId],
    ) -> impl Iterator<Item = StateId> {
        let is_shallow = self.chart.states[history].kind == StateKind::ShallowHistory;
        record
            .iter()
            .copied()
            .filter(move |&it| is_shallow || self.chart.states[it].children.is_empty())
    }
}
