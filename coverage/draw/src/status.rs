//! The status of each thing that is drawn, worked out from the requirements that lie in it.
#![allow(unused)]

use rustc_hash::FxHashMap;
use threadchart_criteria::{self as criteria, Criterion, Kind, Requirement};
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, SyncEdge};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Covered,
    /// Of the requirements that one mark stands for, some are covered and some are not.
    Partly,
    Open,
    Justified,
    Infeasible,
    Unmeasured,
    NotBuilt,
}

impl Status {
    pub const ALL: [Self; 7] = [
        Self::Covered,
        Self::Partly,
        Self::Open,
        Self::Justified,
        Self::Infeasible,
        Self::Unmeasured,
        Self::NotBuilt,
    ];

    /// Also its class in a drawing.
    pub fn name(self) -> &'static str {
        match self {
            Self::Covered => "covered",
            Self::Partly => "partly",
            Self::Open => "open",
            Self::Justified => "justified",
            Self::Infeasible => "infeasible",
            Self::Unmeasured => "unmeasured",
            Self::NotBuilt => "not-built",
        }
    }

    pub fn glyph(self) -> &'static str {
        match self {
            Self::Covered => "✓",
            Self::Partly => "◐",
            Self::Open => "○",
            Self::Justified => "§",
            Self::Infeasible => "∅",
            Self::Unmeasured => "?",
            Self::NotBuilt => "–",
        }
    }
}

impl From<criteria::Status> for Status {
    fn from(status: criteria::Status) -> Self {
        match status {
            criteria::Status::Open => Self::Open,
            criteria::Status::Infeasible(_) => Self::Infeasible,
            criteria::Status::NotBuilt => Self::NotBuilt,
        }
    }
}

/// The statuses of the requirements that one mark stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Blend(u8);

/// Built once, and shared between threads. The default knows no requirement.
#[derive(Default)]
pub struct Statuses {
    is_measured: bool,
    sync_edges: FxHashMap<(Location, Location, EdgeKind), Blend>,
}

impl Statuses {
    /// From recorded runs.
    pub fn measured<'r>(items: impl IntoIterator<Item = (&'r Requirement, Status)>) -> Self {
        Self::default()
    }

    /// With no run, what is open is drawn plain.
    pub fn listed<'r>(requirements: impl IntoIterator<Item = &'r Requirement>) -> Self {
        Self::default()
    }
}
