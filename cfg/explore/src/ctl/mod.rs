//! CTL model checking, for any kind of model.
//!
//! A [`Property`] is text with [`Atom`]s that mean nothing yet. A model's [`Vocabulary`] turns them
//! into [`Proposition`]s, and [`verify`] decides the resulting [`Question`]s on a [`Verifiable`].
//! A new kind of model brings those two traits, and [`Pattern`]s of its own if it wants any.

mod check;
mod formula;
mod meaning;
mod subject;
mod subjects;
mod syntax;
mod watched;

pub use check::{
    Answer, Ending, Evidence, Labelled, Milestone, Settings, Truth, Vacuity, label, verify,
};
pub use formula::{AtomId, Formula, Operator, Quantifier, Temporal};
pub use meaning::{Meaning, Proposition, Question, Vocabulary};
pub use subject::{Actor, EventSpan, Observation, Signal, Subject, Verifiable};
pub use subjects::{ChartSubject, Guarded};
pub use syntax::{
    Atom, Fairness, FormulaError, PATTERNS, Pattern, Property, Term, Word, nearest, read_properties,
};
