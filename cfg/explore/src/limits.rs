//! How far an exploration may go, and what stopped one.

use std::fmt;
use threadchart_machine::VariableId;

/// States are numbered in 32 bits, with room for those of one more round.
const MOST_STATES: usize = 3 << 30;
/// What a state costs in a table that has just doubled.
const TABLE_BYTES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub states: usize,
    /// For the stored states.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    States,
    Memory,
    /// Steps that take this counter higher were not followed.
    Count(VariableId),
}

impl Limits {
    pub const DEFAULT_BYTES: usize = 4 << 30;

    pub fn of_states(states: usize) -> Self {
        let bytes = Self::DEFAULT_BYTES;
        Self { states, bytes }
    }

    /// How many states of this width may be stored while `spent` bytes serve other ends, and
    /// which limit says so. The initial state always fits.
    pub(crate) fn capacity(&self, words: usize, spent: usize) -> (usize, Limit) {
        let fitting = self.bytes.saturating_sub(spent) / (words * size_of::<u64>() + TABLE_BYTES);
        match self.states.min(MOST_STATES) {
            states if states <= fitting => (states.max(1), Limit::States),
            _ => (fitting.max(1), Limit::Memory),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::States => "the limit on states",
            Self::Memory => "the limit on memory",
            Self::Count(_) => "the limit on a counter",
        })
    }
}
