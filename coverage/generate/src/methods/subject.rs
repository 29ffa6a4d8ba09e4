//! The machine under test: the reachable part of the model, checked to be deterministic.

use super::wording::listed;
use super::{FreeInputs, Refusal, Request};
use std::borrow::Cow;
use threadchart_ir::IndexVec;
use threadchart_machine::{FlatStateId, FlatStates, InputId, Mealy, MealyTransition};
use threadchart_pcfg::amount;

/// The output of a free input under [`FreeInputs::Refused`].
pub const REFUSED: &str = "(refused)";

pub type ByState<T> = IndexVec<FlatStateId, T>;
pub type Sequence = Vec<InputId>;

/// Its states are numbered breadth first, so the initial one is 0.
pub struct Subject<'a> {
    pub model: &'a Mealy,
    pub machine: Mealy,
    /// The last step of a shortest way to each state but the initial one.
    pub entries: ByState<Option<(FlatStateId, InputId)>>,
    pub depths: ByState<usize>,
    in_model: ByState<FlatStateId>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Mealy, request: &Request) -> Result<Self, Refusal> {
        let mut ids: ByState<_> = IndexVec::from_vec(vec![None; model.states.count()]);
        let initial = FlatStateId::new(0);
        ids[model.initial] = Some(initial);
        let mut in_model = ByState::from_vec(vec![model.initial]);
        let mut entries = ByState::from_vec(vec![None]);
        let mut depths = ByState::from_vec(vec![0]);
        let mut transitions = Vec::with_capacity(model.transitions().len());
        let mut source = initial;
        while let Some(&state) = in_model.get(source) {
            for &it in model.transitions_from(state) {
                let target = *ids[it.target].get_or_insert_with(|| {
                    entries.push(Some((source, it.input)));
                    depths.push(depths[source] + 1);
                    in_model.push(it.target)
                });
                transitions.push(MealyTransition {
                    source,
                    target,
                    ..it
                });
            }
            source += 1;
        }
        let mut subject = Self {
            model,
            machine: model.rewired(FlatStates::Numbered(in_model.len()), initial, transitions),
            entries,
            depths,
            in_model,
        };
        Refusal::if_nondeterministic(&subject.machine, |state| subject.name(state))?;
        subject.define_free_inputs(request)?;
        Ok(subject)
    }

    pub fn name(&self, state: FlatStateId) -> Cow<'a, str> {
        self.model.states.name(self.in_model[state])
    }

    /// How many pairs of a state and an input have no transition.
    pub fn free_inputs(&self) -> usize {
        self.in_model.len() * self.machine.inputs.len() - self.machine.transitions().len()
    }

    pub fn access_sequence(&self, state: FlatStateId) -> Sequence {
        let steps = std::iter::successors(self.entries[state], |&(from, _)| self.entries[from]);
        let mut inputs = Vec::from_iter(steps.map(|(_, input)| input));
        inputs.reverse();
        inputs
    }

    pub fn note_on_unreachable(&self) -> Option<String> {
        let mut is_reached = vec![false; self.model.states.count()];
        for state in &self.in_model {
            is_reached[state.index()] = true;
        }
        let lost = self.model.states.ids().filter(|it| !is_reached[it.index()]);
        let names = Vec::from_iter(lost.map(|it| self.model.states.name(it).into_owned()));
        let count = amount(names.len(), "unreachable state");
        (!names.is_empty()).then(|| format!("Left out {count}: {}.", listed(&names)))
    }

    fn define_free_inputs(&mut self, request: &Request) -> Result<(), Refusal> {
        let machine = &mut self.machine;
        let outputs = match request.free_inputs {
            FreeInputs::Avoided => return Ok(()),
            FreeInputs::Ignored => Vec::new(),
            FreeInputs::Refused => {
                let known = machine.outputs.position(|name| name == REFUSED);
                vec![known.unwrap_or_else(|| machine.outputs.push(REFUSED.to_owned()))]
            }
        };
        let size = machine.states.count() * machine.inputs.len();
        Refusal::if_above(request.most_inputs, size as f64)?;
        let known = machine.responses.position(|it| *it == outputs);
        let response = known.unwrap_or_else(|| machine.responses.push(outputs));
        let mut transitions = Vec::with_capacity(size);
        for state in machine.states.ids() {
            transitions.extend(machine.inputs.indices().map(|input| {
                machine
                    .step(state, input)
                    .copied()
                    .unwrap_or(MealyTransition {
                        source: state,
                        input,
                        response,
                        target: state,
                    })
            }));
        }
        *machine = machine.rewired(machine.states.clone(), machine.initial, transitions);
        Ok(())
    }
}
