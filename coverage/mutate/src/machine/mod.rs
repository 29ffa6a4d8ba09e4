//! Deterministic, possibly partial Mealy machines, and their 13 operators.

mod mutant;
mod operators;
mod words;

use crate::test_file::unknown_input;
use crate::{Behaviour, Notation, Operator};
use mutant::Mutant;
use operators::Change;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_generate::{REFUSED, Refusal};
use threadchart_machine::{FlatStateId, InputId, Mealy, MealyTransition, OutputId};

pub struct Machine {
    mealy: Mealy,
    free_inputs: FreeInputs,
    input_ids: FxHashMap<String, InputId>,
    /// In a mutant: the state that was merged into another.
    lost: Option<FlatStateId>,
    /// In a mutant: the state that was added. Only changes that touch it are of the second order,
    /// since the others say no more than they do in the model.
    added: Option<FlatStateId>,
}

/// What an input does in a state that has no transition for it. The state stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FreeInputs {
    /// It gives no output, as a silent transition does.
    Ignored,
    /// A tester sees the refusal.
    Refused,
}

type Symbols = SmallVec<[OutputId; 4]>;

impl Machine {
    pub fn new(mealy: Mealy, free_inputs: FreeInputs) -> Result<Self, Refusal> {
        Refusal::if_nondeterministic(&mealy, |state| mealy.states.name(state))?;
        let inputs = mealy.inputs.iter_enumerated();
        Ok(Self {
            input_ids: inputs.map(|(id, name)| (name.clone(), id)).collect(),
            mealy,
            free_inputs,
            lost: None,
            added: None,
        })
    }

    pub fn mealy(&self) -> &Mealy {
        &self.mealy
    }

    fn transition(&self, position: u32) -> MealyTransition {
        self.mealy.transitions()[position as usize]
    }

    /// `source` may be a mutant's new state.
    fn step(&self, source: FlatStateId, input: InputId) -> Option<MealyTransition> {
        let is_own = source != self.new_state();
        is_own.then(|| self.mealy.step(source, input).copied())?
    }

    fn symbols(&self, transition: MealyTransition) -> &[OutputId] {
        &self.mealy.responses[transition.response]
    }

    /// The transitions from one state to another.
    fn arc(
        &self,
        source: FlatStateId,
        target: FlatStateId,
    ) -> impl Iterator<Item = MealyTransition> {
        let leaving = self.mealy.transitions_from(source).iter().copied();
        leaving.filter(move |it| it.target == target)
    }

    /// The id that a mutant's new state gets.
    fn new_state(&self) -> FlatStateId {
        FlatStateId::new(self.mealy.states.count())
    }
}

impl Notation for Machine {
    type Change = Change;
    type Input = InputId;
    type State = FlatStateId;
    /// `None` is a refusal.
    type Output = Option<Symbols>;
    type Look = ();

    const OPERATORS: &'static [Operator] = &operators::OPERATORS;

    fn changes(&self, operator: usize) -> impl Iterator<Item = Change> {
        let touches = |change: &Change, state| Mutant::new(self, Some(change)).touches(state);
        let changes = operators::changes(self, operator);
        changes.filter(move |change| self.added.is_none_or(|state| touches(change, state)))
    }

    fn words(&self, change: &Change) -> String {
        words::words(self, change)
    }

    fn with_behaviour<R>(
        &self,
        change: Option<&Change>,
        visit: impl FnOnce(&dyn Behaviour<Self>) -> R,
    ) -> R {
        visit(&Mutant::new(self, change))
    }

    fn mutated(&self, change: &Change) -> Self {
        let name = words::new_state_name(self, change);
        Self {
            added: name.is_some().then(|| self.new_state()),
            lost: match *change {
                Change::Merge { lost, .. } => Some(lost),
                _ => None,
            },
            mealy: Mutant::new(self, Some(change)).to_mealy(name),
            free_inputs: self.free_inputs,
            input_ids: self.input_ids.clone(),
        }
    }

    fn read_input(&self, text: &str) -> Result<InputId, String> {
        let known = self.input_ids.get(text).copied();
        known.ok_or_else(|| unknown_input(text, "input of the machine", &self.mealy.inputs))
    }

    fn input_name(&self, input: &InputId) -> String {
        self.mealy.inputs[*input].clone()
    }

    fn output_names(&self, output: &Option<Symbols>) -> Vec<String> {
        match output {
            Some(symbols) => {
                Vec::from_iter(symbols.iter().map(|&it| self.mealy.outputs[it].clone()))
            }
            None => vec![REFUSED.to_owned()],
        }
    }

    fn output_in_words(&self, output: &Option<Symbols>) -> String {
        match output {
            None => "refuses it".to_owned(),
            Some(symbols) if symbols.is_empty() => "gives nothing".to_owned(),
            Some(_) => format!("gives {}", self.output_names(output).join(", ")),
        }
    }

    fn look_in_words(&self, (): &()) -> String {
        String::new()
    }
}
