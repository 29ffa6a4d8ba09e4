//! What the engine needs to know of a model.

use crate::{Overflow, Repacking};
use threadchart_ir::ids;
use threadchart_machine::VariableId;

ids!(
    /// Says which step was taken: for most models, the position of a transition.
    pub Label
);

/// A model whose states are a fixed number of words. Equal states must have equal words.
pub trait System: Sync {
    /// Its length, at least 1, is that of every state.
    fn initial(&self) -> Vec<u64>;

    /// Adds one successor for each firing, always in the same order.
    fn successors(&self, state: &[u64], out: &mut Successors);

    /// Whether a state with no successor is a proper end, and so no deadlock.
    fn is_proper_end(&self, state: &[u64]) -> bool;

    /// Makes room for values that [`Successors::overflow`] reported, and says how the states so
    /// far translate. `None` if there is no more room.
    fn widen(&mut self, _overflows: &[Overflow]) -> Option<Repacking> {
        None
    }
}

/// A list of labelled states, which may already hold those of other sources.
#[derive(Debug, Default)]
pub struct Successors {
    pub(crate) labels: Vec<Label>,
    pub(crate) words: Vec<u64>,
    pub(crate) overflows: Vec<Overflow>,
    pub(crate) cuts: Vec<VariableId>,
}

/// A path from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub labels: Vec<Label>,
    /// Where it ends, as the system packs states now.
    pub state: Vec<u64>,
}

impl Successors {
    /// Returns the stored copy, which can still be changed.
    #[inline(always)]
    pub fn push(&mut self, label: Label, state: &[u64]) -> &mut [u64] {
        self.labels.push(label);
        let start = self.words.len();
        self.words.extend_from_slice(state);
        &mut self.words[start..]
    }

    /// A successor does not fit. The engine discards the list, widens the system and asks again.
    pub fn overflow(&mut self, overflow: Overflow) {
        self.overflows.push(overflow);
    }

    /// A step is possible, but is not followed because it takes the counter past its limit.
    pub fn cut(&mut self, counter: VariableId) {
        self.cuts.push(counter);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Label, &[u64])> {
        let width = self.words.len().checked_div(self.labels.len()).unwrap_or(1);
        let labels = self.labels.iter().copied();
        labels.zip(self.words.chunks_exact(width))
    }

    /// Includes the steps that were cut.
    pub fn steps(&self) -> usize {
        self.labels.len() + self.cuts.len()
    }

    pub fn clear(&mut self) {
        self.labels.clear();
        self.words.clear();
        self.overflows.clear();
        self.cuts.clear();
    }
}

/// Where the steps lead from the initial state. `None` if one is not possible.
pub(crate) fn replay(system: &mut (impl System + ?Sized), steps: &[Label]) -> Option<Vec<u64>> {
    let initial = system.initial();
    (steps.iter()).try_fold(initial, |mut state, &label| take(system, &mut state, label))
}

/// Where one step leads. If the system has to be widened for it, `state` is packed anew.
pub(crate) fn take(
    system: &mut (impl System + ?Sized),
    state: &mut Vec<u64>,
    label: Label,
) -> Option<Vec<u64>> {
    loop {
        let mut successors = Successors::default();
        system.successors(state, &mut successors);
        if successors.overflows.is_empty() {
            return Some(successors.iter().find(|it| it.0 == label)?.1.to_vec());
        }
        *state = system.widen(&successors.overflows)?.apply(state);
    }
}

/// The length of a state: `FIXED`, so that loops over it unroll, or `words` if that is 0.
#[inline(always)]
pub(crate) fn width<const FIXED: usize>(words: usize) -> usize {
    if FIXED == 0 { words } else { FIXED }
}

/// Calls the method with the `FIXED` of [`width`] that suits states of this many words.
macro_rules! by_width {
    ($words:expr, $receiver:ident.$method:ident($($argument:expr),*)) => {
        match $words {
            1 => $receiver.$method::<1>($($argument),*),
            2 => $receiver.$method::<2>($($argument),*),
            3 => $receiver.$method::<3>($($argument),*),
            4 => $receiver.$method::<4>($($argument),*),
            _ => $receiver.$method::<0>($($argument),*),
        }
    };
}
pub(crate) use by_width;
