//! Mutation analysis: which small faults would a suite notice?

mod marks;
mod notation;
mod operator;
mod sample;
mod stored;
mod tally;

pub use marks::Marks;
pub use notation::{Behaviour, Footprint, Halt, Inputs, Notation, Reaction};
pub use operator::{Operator, choose_operators, mutant_id};
pub use sample::Sample;
pub use stored::{read_stored, write_stored};
pub use tally::{Counts, Fate, Row, Score, Tally};
