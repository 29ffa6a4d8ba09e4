//! What a copy needs beyond its probes, so that it can be steered.

use std::collections::BTreeSet;
use threadchart_ir::Location;

/// A plan with these has a gate, at which a thread can be held, before each watched operation.
#[derive(Clone, Debug, Default)]
pub struct Gates {
    /// The reads and writes of shared data that get one too.
    pub accesses: BTreeSet<Location>,
}
