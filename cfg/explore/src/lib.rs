//! The state-space engine: reachability, deadlocks, CTL, shortest paths and flattening.
//!
//! Everything runs on a [`System`]. Petri nets and plain statecharts become one by way of
//! [`Commands`], which [`Packed`] compiles to mask tests on the words of a state.

mod compiled;
pub mod ctl;
mod flatten;
mod graph;
mod guarded;
mod layout;
mod limits;
mod macrosteps;
mod promela;
mod record;
mod reduce;
mod search;
mod store;
mod survey;
mod system;

pub use compiled::{Compiled, DEFAULT_HEADROOM};
pub use flatten::{Flat, flatten, to_lts, to_mealy};
pub use graph::Graph;
pub use guarded::*;
pub use layout::{Layout, Overflow, Repacking};
pub use limits::{Limit, Limits};
pub use macrosteps::{ChartError, Macrosteps};
pub use promela::{Commentary, PromelaError, promela};
pub use reduce::{Deadlocks, PrivateFlags, Reduction, Witness, deadlocks};
pub use search::{Outcome, search};
pub use survey::{Counts, Progress, Survey, Until, survey};
pub use system::{Label, Successors, System, Trace};
