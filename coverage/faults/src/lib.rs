//! The mutants of Java and Rust source, and a copy in which they can be switched on.
//!
//! A [`Catalog`] lists the mutants, assertions and tests of a project. A [`Schema`] rewrites its
//! files so that one build holds all of them. Each [`Trial`] of that build leaves [`Observations`].

mod catalog;
mod checks;
mod edit;
mod expressions;
mod finder;
mod java;
mod observations;
mod operations;
mod operator;
mod project;
mod rust;
mod schema;
mod side_effects;
mod source;
mod syntax;
mod trial;
mod weave;

pub use catalog::*;
pub use edit::Edit;
pub use observations::{Event, Observations, Observer, Reach, Start};
pub use operator::{Family, Operator};
pub use schema::{Build, Schema};
pub use trial::{Assertions, Trial};
