//! One thing that a test must do.

use crate::{Aim, Criterion, Logic, Sentence, Walk};
use std::fmt;
use std::sync::Arc;
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, FlowEdgeKind, Objects, ThreadId};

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
    /// What a probe must see, if the source was lowered with its anatomy.
    pub aim: Option<Box<Aim>>,
    pub status: Status,
    /// Why it stays open, if a proof that it is infeasible was asked for.
    pub unproved: Option<&'static str>,
    /// No entry reaches it.
    pub unreached: bool,
    /// A lock pair in which one section writes what the other touches.
    pub conflict: bool,
    pub description: Sentence,
    /// Sorted. One stands for its counterparts in other programs.
    pub objects: Objects,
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
    /// A lock is taken with no wait.
    Free,
    Contended,
    Statement,
    Condition,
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
            Self::Free => "free",
            Self::Contended => "contended",
            Self::Statement => "statement",
            Self::Condition => "condition",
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

impl Requirement {
    /// `from`, and `to` if it has one.
    pub fn ends(&self) -> impl Iterator<Item = Location> + use<> {
        std::iter::once(self.from).chain(self.to)
    }

    /// For `mcdc`: its decision, and which condition of that it is.
    pub fn condition(&self) -> Option<(&Logic, usize)> {
        match self.aim.as_deref()? {
            Aim::Independence { logic, condition } => Some((logic, *condition)),
            _ => None,
        }
    }
}

impl fmt::Display for RequirementId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "r{:016x}", self.0)
    }
}
