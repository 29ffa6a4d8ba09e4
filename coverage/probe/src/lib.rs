//! Puts probes into source, and reads what they saw.
//!
//! A [`Plan`] says what to insert into each file, and what each probe's number means. The runtimes
//! write a [`Log`] of first occurrences, which [`Plan::judge`] turns into a measurement.

mod draft;
pub mod firmware;
mod flow;
mod gates;
mod insertions;
pub mod java;
mod judge;
mod ledger;
mod log;
pub mod messages;
mod plan;
mod rewriting;
pub mod rust;
mod tags;

pub use gates::Gates;
pub use judge::{Judgement, Visits};
pub use ledger::Ledger;
pub use log::{Log, Words};
pub use plan::Plan;
pub use rewriting::Rewriting;
