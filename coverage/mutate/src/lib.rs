//! Mutation analysis: which small faults would a suite notice?
//!
//! A [`Notation`] brings its operators and runs its mutants. A [`Population`] is those that were
//! chosen, an [`Analysis`] judges them against a [`Suite`], and an [`Outcome`] says so in words.

mod adequacy;
mod analysis;
pub mod chart;
mod machine;
mod marks;
mod net;
mod notation;
mod operator;
mod outcome;
mod population;
mod product;
mod ranking;
mod replay;
mod sample;
mod sentences;
pub mod session;
mod stored;
mod suite;
mod tally;
mod test_file;

pub use adequacy::{Effort, Measures};
pub use analysis::{Analysis, MOST_STATES, Recollection, Verdict, Witness};
pub use machine::{FreeInputs, Machine};
pub use marks::Marks;
pub use net::PetriNet;
pub use notation::{Behaviour, Footprint, Halt, Inputs, Notation, Reaction};
pub use operator::{Operator, choose_operators, mutant_id};
pub use outcome::{KillingTest, Listing, Marked, MutantRecord, Outcome, Status, TestRecord};
pub use population::{Choice, ChoiceError, Population, Rival};
pub use product::Product;
pub use ranking::{Entrant, LeftOut, Ranking};
pub use replay::Turn;
pub use sample::Sample;
pub use stored::{read_stored, write_stored};
pub use suite::Suite;
pub use tally::{Counts, Fate, Row, Score, Tally};
pub use test_file::{Test, is_json, read_line, read_tests, test_id, test_line};
