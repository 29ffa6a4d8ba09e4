//! The status of each thing that is drawn, worked out from the requirements that lie in it.

use crate::drawing::Palette;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::{BitOr, BitOrAssign};
use threadchart_criteria::{self as criteria, Criterion, Kind, Requirement, Stop};
use threadchart_ir::{FunctionRef, Location};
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
    /// Of one mark that stands for all of these.
    pub fn of_all(statuses: impl Iterator<Item = Self>) -> Option<Self> {
        Blend::from_iter(statuses.map(Blend::of)).status()
    }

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

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Partly => "partly covered",
            Self::NotBuilt => "not built",
            _ => self.name(),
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Blend(u8);

/// Where in the graph a requirement lies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// A node or an edge of a flow graph.
    Flow(FunctionRef, Stop),
    Statement(Location),
    /// Any outcome of the decision or the condition that starts here.
    Test(Location),
    Outcome(Location, bool),
    /// By its label; a default that nobody wrote, by its subject.
    Arm(Location),
    /// An operation, or either end of an edge.
    Site(Location),
    Edge(Location, Location, EdgeKind),
}

/// Built once, and shared between threads. The default knows no requirement.
#[derive(Default)]
pub struct Statuses {
    palette: Palette,
    blends: FxHashMap<Key, Blend>,
}

impl Statuses {
    /// From recorded runs.
    pub fn measured<'r>(items: impl IntoIterator<Item = (&'r Requirement, Status)>) -> Self {
        let mut statuses = Self {
            palette: Palette::Statuses,
            ..Self::default()
        };
        for (requirement, status) in items {
            statuses.add(requirement, status);
        }
        statuses
    }

    /// With no run, what is open is drawn plain.
    pub fn listed<'r>(requirements: impl IntoIterator<Item = &'r Requirement>) -> Self {
        let all: Vec<_> = requirements.into_iter().collect();
        let is_marked = |it: &&&Requirement| it.status != criteria::Status::Open;
        let files: FxHashSet<_> = all
            .iter()
            .filter(is_marked)
            .map(|it| it.from.file)
            .collect();
        let mut statuses = Self::default();
        // What is open matters only where it shares a mark with what is not.
        for requirement in all.iter().filter(|it| files.contains(&it.from.file)) {
            statuses.add(requirement, requirement.status.into());
        }
        statuses
    }

    fn add(&mut self, requirement: &Requirement, status: Status) {
        let mut note = |key| *self.blends.entry(key).or_default() |= Blend::of(status);
        let (from, to) = (requirement.from, requirement.to);
        match (requirement.criterion, requirement.kind, to) {
            (Criterion::AllNodes | Criterion::AllEdges, ..) => {
                if let Some(walk) = &requirement.walk {
                    (walk.stops.iter()).for_each(|&it| note(Key::Flow(walk.function, it)));
                }
            }
            (Criterion::AllEdgesS, Kind::Sync(kind), Some(to)) => {
                note(Key::Edge(from, to, kind));
                // The ends of an infeasible edge can still be reached.
                if status != Status::Infeasible {
                    note(Key::Site(from));
                    note(Key::Site(to));
                }
            }
            (Criterion::AllNodesS | Criterion::AllNodesR | Criterion::LockContention, ..) => {
                note(Key::Site(from));
            }
            (Criterion::Statement, ..) => note(Key::Statement(from)),
            (Criterion::Mcdc, ..) => note(Key::Test(from)),
            (Criterion::Decision, kind, _) => {
                note(Key::Test(from));
                note(match kind {
                    Kind::Arm => Key::Arm(to.unwrap_or(from)),
                    _ => Key::Outcome(from, kind == Kind::True),
                });
            }
            _ => {}
        }
    }

    pub(crate) fn palette(&self) -> Palette {
        self.palette
    }

    pub(crate) fn get(&self, key: Key) -> Blend {
        self.blends.get(&key).copied().unwrap_or_default()
    }

    pub(crate) fn of_edge(&self, edge: &SyncEdge) -> Blend {
        let listed = self.get(Key::Edge(edge.from.location, edge.to.location, edge.kind));
        match (listed == Blend::default(), edge.infeasible, self.palette) {
            (true, Some(_), _) => Blend::of(Status::Infeasible),
            (true, None, Palette::Kinds) => Blend::of(Status::Open),
            _ => listed,
        }
    }

    /// `None` for what is drawn plain.
    pub(crate) fn shown(&self, blend: Blend) -> Option<Status> {
        (blend.status()).filter(|&it| it != Status::Open || self.palette == Palette::Statuses)
    }
}

impl Blend {
    fn of(status: Status) -> Self {
        Self(1 << status as u8)
    }

    /// What still needs work shows first. What no test can reach shows only if there is nothing else.
    fn status(self) -> Option<Status> {
        use Status::{Covered, Infeasible, Justified, NotBuilt, Open, Partly, Unmeasured};
        let has = |status| self.0 & Self::of(status).0 != 0;
        if has(Covered) && (has(Open) || has(Unmeasured)) {
            return Some(Partly);
        }
        let order = [
            Partly, Open, Unmeasured, Justified, Covered, Infeasible, NotBuilt,
        ];
        order.into_iter().find(|&it| has(it))
    }
}

impl BitOr for Blend {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Blend {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<Self> for Blend {
    fn from_iter<T: IntoIterator<Item = Self>>(blends: T) -> Self {
        blends.into_iter().fold(Self::default(), Self::bitor)
    }
}
