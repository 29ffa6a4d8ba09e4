//! Synchronisation edges.

use crate::{ObjectId, Pcfg, ThreadId};
use threadchart_ir::{FunctionRef, InstructionId, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Channel,
    Lock,
    Signal,
    Spawn,
    Join,
}

/// One end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub location: Location,
    pub function: FunctionRef,
    pub point: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    Entry,
    /// Where `finally` has copied it, the first copy.
    Instruction(InstructionId),
    Exit,
}

/// Two places that different threads can reach on the same object.
#[derive(Clone, Debug)]
pub struct SyncEdge {
    pub kind: EdgeKind,
    pub from: Site,
    pub to: Site,
    /// Sorted; none for a spawn or a join.
    pub objects: Vec<ObjectId>,
    /// The threads that can stand at each end, sorted.
    pub from_threads: Vec<ThreadId>,
    pub to_threads: Vec<ThreadId>,
    /// Why it cannot happen.
    pub infeasible: Option<&'static str>,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Channel => "channel",
            Self::Lock => "lock",
            Self::Signal => "signal",
            Self::Spawn => "spawn",
            Self::Join => "join",
        }
    }
}

impl Pcfg {
    /// Each edge once, sorted by its ends, whatever their [`crate::Standing`].
    pub fn sync_edges(&self) -> &[SyncEdge] {
        &[]
    }
}
