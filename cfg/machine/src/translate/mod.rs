//! From a parallel control-flow graph to a statechart.
//!
//! The events of a frame become [`stages`]. With the [`data`] that decide its branches, they are
//! laid into its flow graph as a [`script`].
//! [`inline`] copies scripts into a [`track`] for each thread, and [`encode`] turns the steps of a
//! program's tracks into guarded transitions.

mod budget;
mod cast;
mod charter;
mod data;
mod drain;
mod encode;
mod envelope;
mod environment;
mod focus;
mod holding;
mod inline;
mod runner;
mod scope;
mod script;
mod shown;
mod stages;
mod step;
mod trace;
mod track;
mod twins;
mod verdict;
mod weave;
mod wording;
mod writer;

pub use charter::{Charter, Tracking};
pub use envelope::{Doubt, Envelope};
pub use focus::Focus;
pub use shown::Shown;
pub use trace::*;
pub(crate) use wording::brief;
pub use wording::describe_branch;

use crate::Statechart;
use threadchart_pcfg::{Pcfg, Selection};

/// An AND root with an XOR state for each thread, whose guards carry the synchronisation. Several
/// programs are alternatives. The size is bounded, and [`Statechart::approximations`] says what that cost.
pub fn statechart(pcfg: &Pcfg, selection: &Selection) -> Statechart {
    Charter::new(pcfg).whole(selection).chart
}
