//! What mutation analysis needs to know of a kind of model.

use crate::Operator;
use std::hash::Hash;

/// One model, with the operators of its notation.
///
/// A test kills a mutant if a step gives another [`Self::Output`], or if the states after the last
/// step have another [`Self::Look`].
pub trait Notation: Sized + Send + Sync {
    /// What one mutant alters. All are kept in memory, so it should be small.
    type Change: Clone + Send + Sync;
    /// One step of a test. It means the same to the model and to every mutant.
    type Input: Clone + Ord + Hash + Send + Sync;
    /// All that a run remembers between two steps.
    type State: Clone + Eq + Hash + Send + Sync;
    /// What a tester sees of each step.
    type Output: PartialEq + Send + Sync;
    /// What a tester sees of the last state.
    type Look: PartialEq + Send + Sync;

    const OPERATORS: &'static [Operator];
    /// Whether [`Self::output_names`] can be held against the outputs that a test expects.
    const SHOWS_OUTPUTS: bool = true;

    /// The mutants of `OPERATORS[operator]`, always in the same order.
    fn changes(&self, operator: usize) -> impl Iterator<Item = Self::Change>;

    /// The change in the model's own names. A mutant's id is made from it, so no two changes of
    /// one operator may have the same words, and they should outlast edits elsewhere.
    fn words(&self, change: &Self::Change) -> String;

    /// The groups that the mutant is counted in besides its operator's, such as `level 2`.
    fn groups(&self, _change: &Self::Change) -> Vec<String> {
        Vec::new()
    }

    /// Lends the mutant, or with `None` the model itself.
    fn with_behaviour<R>(
        &self,
        change: Option<&Self::Change>,
        visit: impl FnOnce(&dyn Behaviour<Self>) -> R,
    ) -> R;

    /// The mutant as a model of its own, whose mutants are of the second order.
    fn mutated(&self, change: &Self::Change) -> Self;

    /// The bound on each search, if the user gives none and so many mutants are judged.
    fn fitting_bound(&self, _mutants: usize) -> usize {
        crate::MOST_STATES
    }

    /// Whether `generate` wrote this step for another model of the same input.
    fn is_input_elsewhere(&self, _text: &str) -> bool {
        false
    }

    /// A step as a test file has it: a name, or a set such as `{a, b}`. The error is a cause.
    fn read_input(&self, text: &str) -> Result<Self::Input, String>;

    /// [`Self::read_input`] takes it back.
    fn input_name(&self, input: &Self::Input) -> String;

    /// The symbols that a test case lists under `outputs`.
    fn output_names(&self, output: &Self::Output) -> Vec<String>;

    /// To follow "the model" or "the mutant": `gives x, y`.
    fn output_in_words(&self, output: &Self::Output) -> String;

    /// To follow "the model" or "the mutant": `ends in idle, off`.
    fn look_in_words(&self, look: &Self::Look) -> String;

    /// The same for one of two looks. It may leave out what they share.
    fn look_among(&self, look: &Self::Look, _both: [&Self::Look; 2]) -> String {
        self.look_in_words(look)
    }
}

/// A model or a mutant, ready to run.
pub trait Behaviour<N: Notation>: Sync {
    fn start(&self) -> Result<N::State, Halt>;

    fn step(&self, state: &N::State, input: &N::Input) -> Result<Reaction<N>, Halt>;

    fn look(&self, state: &N::State) -> N::Look;

    /// The inputs to try when the unchanged model is in `original`, and this in `own`.
    fn inputs(&self, original: &N::State, own: &N::State) -> Inputs<N::Input>;

    /// Saying less than [`Footprint::Anywhere`] only saves time.
    fn footprint(&self) -> Footprint<N::State, N::Input> {
        Footprint::Anywhere
    }

    /// Whether nothing that a tester sees depends on the change, so that no search is needed.
    fn is_evidently_equivalent(&self) -> bool {
        false
    }

    /// A killing test, perhaps a long one, for a mutant that the search has left unknown.
    fn distant_test(&self) -> Option<Vec<N::Input>> {
        None
    }
}

pub struct Reaction<N: Notation> {
    pub output: N::Output,
    /// `None` may stand for the same state.
    pub target: Option<N::State>,
}

/// A step with no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// Such as a division by zero. It kills a mutant; in the model, it makes the test unusable.
    #[error("fails: {0}")]
    Fault(String),
    /// The step is possible but too large to follow, so it decides nothing.
    #[error("reaches a limit")]
    Limit,
}

pub struct Inputs<Input> {
    /// In the order in which a killing test should prefer them.
    pub list: Vec<Input>,
    /// Any other input acts like one of the list, or does nothing, in both. Without that, no
    /// mutant is called equivalent.
    pub is_exhaustive: bool,
}

/// The only steps at which a mutant can part from the model. Unless that is anywhere, it starts
/// in the model's initial state, and each of the model's states has the same look in both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Footprint<State, Input> {
    Anywhere,
    /// These inputs, in any state.
    Inputs(Vec<Input>),
    Steps(Vec<(State, Input)>),
}

impl<State, Input> Footprint<State, Input> {
    /// Of two changes together.
    pub(crate) fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Inputs(mut some), Self::Inputs(more)) => {
                some.extend(more);
                Self::Inputs(some)
            }
            (Self::Steps(mut some), Self::Steps(more)) => {
                some.extend(more);
                Self::Steps(some)
            }
            _ => Self::Anywhere,
        }
    }
}
