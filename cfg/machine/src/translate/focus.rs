//! The part of a program that a small chart shows.

use std::collections::BTreeSet;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{FrameId, ProgramId, ThreadId};

#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// `None` if the chart only has a region that makes the `calls`.
    pub program: Option<ProgramId>,
    /// The environment stands in for the program's other threads.
    pub threads: BTreeSet<ThreadId>,
    /// These are inlined whatever they cost, and whether or not they synchronise.
    pub frames: BTreeSet<FrameId>,
    /// Functions that a test calls directly.
    pub calls: Vec<FunctionRef>,
    /// About how many steps each thread may spend on other callees that synchronise.
    pub budget: usize,
}
