//! One thing that a test must do.

use crate::{Criterion, Walk};
use std::fmt;
use std::sync::Arc;
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, FlowEdgeKind, ObjectId, ThreadId};

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: RequirementId,
    pub criterion: Criterion,
    pub kind: Kind,
    pub from: Location,
    pub to: Option<Location>,
    /// The send and the receive that carry a value from `from` to `to`.
    pub via: Option<[Location; 2]>,
    /// For the criteria within a function.
    pub walk: Option<Walk>,
    pub status: Status,
    /// Why it stays open, if a proof that it is infeasible was asked for.
    pub unproved: Option<&'static str>,
    /// No entry reaches it.
    pub unreached: bool,
    /// A lock pair in which one section writes what the other touches.
    pub conflict: bool,
    /// A sentence, with source and names between backticks.
    pub description: String,
    /// Sorted. One stands for its counterparts in other programs.
    pub objects: Vec<ObjectId>,
    /// The leaders of their groups, in the groups' order. Those of tests are here only if there are no others.
    pub threads: Arc<[ThreadId]>,
}

/// It survives reformatting, comments and edits elsewhere, and displays as `r` and 16 hexadecimal
/// digits, which no spreadsheet takes for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequirementId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    Infeasible(&'static str),
    NotBuilt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Node,
    Next,
    True,
    False,
    Arm,
    Catch,
    /// A synchronisation edge, or one end of one.
    Sync(EdgeKind),
    Definition,
    Computation,
    /// A write and a read of shared data.
    Memory,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Next => "next",
            Self::True => "true",
            Self::False => "false",
            Self::Arm => "arm",
            Self::Catch => "catch",
            Self::Sync(kind) => kind.name(),
            Self::Definition => "definition",
            Self::Computation => "computation",
            Self::Memory => "memory",
        }
    }
}

impl From<FlowEdgeKind> for Kind {
    fn from(kind: FlowEdgeKind) -> Self {
        match kind {
            FlowEdgeKind::Next => Self::Next,
            FlowEdgeKind::Branch { outcome: true, .. } => Self::True,
            FlowEdgeKind::Branch { outcome: false, .. } => Self::False,
            FlowEdgeKind::Arm { .. } => Self::Arm,
            FlowEdgeKind::Exception | FlowEdgeKind::Catch { .. } => Self::Catch,
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Infeasible(_) => "infeasible",
            Self::NotBuilt => "not-built",
        }
    }

    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Open => None,
            Self::Infeasible(reason) => Some(reason),
            Self::NotBuilt => Some("it is switched off, or outside its package's module tree"),
        }
    }
}

impl fmt::Display for RequirementId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "r{:016x}", self.0)
    }
}
