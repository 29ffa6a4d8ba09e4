//! Values that depend on inputs which are not yet chosen, and what is known of those inputs.
//!
//! An input ranges over a short list of values. It is narrowed only when a condition asks for it,
//! so that one state stands for many arguments and rows.

mod domains;
mod facts;
mod literals;
mod search;
mod terms;

pub(crate) use domains::{Domains, Holder};
pub(crate) use facts::Facts;
pub(crate) use search::{Assignment, Spent};
pub(crate) use terms::{InputId, Origin, TermId, Terms};
