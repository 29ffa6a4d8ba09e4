//! Mealy machines: each transition takes one input and gives a list of outputs.

use crate::formats::mealy_label::Exchange;
use crate::{FlatStateId, FlatStates, NameTable};
use rustc_hash::FxHashMap;
use std::ops::Range;
use threadchart_ir::{IndexVec, ids};

ids!(
    pub InputId,
    pub OutputId,
    /// A list of outputs. Equal lists have one id.
    pub ResponseId,
);

/// It may be partial or nondeterministic. A transition takes 16 bytes, and a numbered state 4.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mealy {
    pub states: FlatStates,
    pub initial: FlatStateId,
    pub inputs: IndexVec<InputId, String>,
    pub outputs: IndexVec<OutputId, String>,
    pub responses: IndexVec<ResponseId, Vec<OutputId>>,
    transitions: Vec<MealyTransition>,
    /// Where each state's transitions start, and where the last one's end.
    starts: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MealyTransition {
    pub source: FlatStateId,
    pub input: InputId,
    pub response: ResponseId,
    pub target: FlatStateId,
}

/// Takes transitions in any order.
#[derive(Default)]
pub struct MealyBuilder {
    inputs: NameTable<InputId>,
    outputs: NameTable<OutputId>,
    responses: IndexVec<ResponseId, Vec<OutputId>>,
    response_ids: FxHashMap<Vec<OutputId>, ResponseId>,
    transitions: Vec<MealyTransition>,
}

impl Mealy {
    /// Each once, sorted by source and then by input.
    pub fn transitions(&self) -> &[MealyTransition] {
        &self.transitions
    }

    /// Where those that leave `state` are in [`Self::transitions`].
    pub fn positions_from(&self, state: FlatStateId) -> Range<usize> {
        self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize
    }

    pub fn transitions_from(&self, state: FlatStateId) -> &[MealyTransition] {
        &self.transitions[self.positions_from(state)]
    }

    /// Where the first of those is in [`Self::transitions`].
    pub fn position_on(&self, state: FlatStateId, input: InputId) -> Option<usize> {
        let (start, leaving) = (
            self.positions_from(state).start,
            self.transitions_from(state),
        );
        let has_every_input = leaving.len() == self.inputs.len();
        let is_first_at = |at: usize| {
            leaving.get(at).is_some_and(|it| it.input == input)
                && (at == 0 || leaving[at - 1].input != input)
        };
        if has_every_input && is_first_at(input.index()) {
            return Some(start + input.index());
        }
        let at = leaving.partition_point(|it| it.input < input);
        is_first_at(at).then_some(start + at)
    }

    /// The one transition that a deterministic machine takes.
    pub fn step(&self, state: FlatStateId, input: InputId) -> Option<&MealyTransition> {
        Some(&self.transitions[self.position_on(state, input)?])
    }

    /// Another machine over the same symbols. `transitions` may come in any order.
    pub fn rewired(
        &self,
        states: FlatStates,
        initial: FlatStateId,
        mut transitions: Vec<MealyTransition>,
    ) -> Self {
        Self {
            starts: sort(&mut transitions, states.count()),
            states,
            initial,
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            responses: self.responses.clone(),
            transitions,
        }
    }

    pub fn output_names(&self, response: ResponseId) -> impl ExactSizeIterator<Item = &str> {
        let outputs = self.responses[response].iter();
        outputs.map(|&output| self.outputs[output].as_str())
    }
}

impl MealyBuilder {
    pub fn input(&mut self, name: &str) -> InputId {
        self.inputs.intern(name)
    }

    pub fn response(&mut self, outputs: impl IntoIterator<Item: AsRef<str>>) -> ResponseId {
        let names = outputs.into_iter();
        let list = Vec::from_iter(names.map(|name| self.outputs.intern(name.as_ref())));
        let entry = self.response_ids.entry(list);
        *entry.or_insert_with_key(|list| self.responses.push(list.clone()))
    }

    pub fn add(&mut self, transition: MealyTransition) {
        self.transitions.push(transition);
    }

    /// `states` must include `initial` and the ends of every transition.
    pub fn finish(mut self, states: FlatStates, initial: FlatStateId) -> Mealy {
        Mealy {
            starts: sort(&mut self.transitions, states.count()),
            states,
            initial,
            inputs: self.inputs.into_names(),
            outputs: self.outputs.into_names(),
            responses: self.responses,
            transitions: self.transitions,
        }
    }

    pub(crate) fn exchanges(&mut self, exchanges: Vec<Exchange>) -> Vec<(InputId, ResponseId)> {
        let ids = |(input, outputs): Exchange| (self.input(&input), self.response(outputs));
        exchanges.into_iter().map(ids).collect()
    }
}

/// Drops repeats too. Gives where each state's transitions start.
fn sort(transitions: &mut Vec<MealyTransition>, states: usize) -> Vec<u32> {
    transitions.sort_unstable();
    transitions.dedup();
    let mut starts = vec![0; states + 1];
    for transition in transitions {
        starts[transition.source.index() + 1] += 1;
    }
    for state in 0..states {
        starts[state + 1] += starts[state];
    }
    starts
}
