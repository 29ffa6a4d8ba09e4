//! Requirements as things that a run of a chart does.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_criteria::{Carrying, Criterion, Kind, Requirement, Status, Stop};
use threadchart_ir::{FunctionRef, Location};
use threadchart_pcfg::{EdgeKind, Pcfg, SyncEdge};

/// Something that one transition does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Stop(FunctionRef, Stop),
    /// Runs the place at which a synchronisation edge starts.
    Gives(Location),
    /// Runs the place at which one ends.
    Takes(Location),
}

/// A synchronisation edge, as a run exercises it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meeting {
    pub kind: EdgeKind,
    pub from: Location,
    pub to: Location,
}

#[derive(Clone, Debug)]
pub enum Goal<'a> {
    /// Any of the marks.
    Reach(SmallVec<[Mark; 1]>),
    /// Any of the marks, while a variable of the function has the value of one definition.
    Carry(SmallVec<[Mark; 1]>, FunctionRef, &'a Carrying),
    Meet(Meeting),
}

/// The goals of a list of requirements, each known by its place in that list.
pub struct Goals<'a> {
    pub requirements: &'a [Requirement],
    /// `None` for a requirement that is not open.
    goals: Vec<Option<Goal<'a>>>,
    by_mark: FxHashMap<Mark, SmallVec<[usize; 1]>>,
    by_meeting: FxHashMap<Meeting, SmallVec<[usize; 1]>>,
}

/// Whether a chart can say that a run meets the criterion's requirements.
pub fn is_supported(criterion: Criterion) -> bool {
    use Criterion::*;
    match criterion {
        AllNodes | AllEdges | AllNodesS | AllNodesR | AllEdgesS | AllDefs | AllCUses | AllPUses => {
            true
        }
        AllSUses | AllSCUses | AllSPUses | AllCommUses | LockContention | Statement | Decision
        | Mcdc => false,
    }
}

impl<'a> Goal<'a> {
    fn of(requirement: &'a Requirement) -> Option<Self> {
        if requirement.status != Status::Open || !is_supported(requirement.criterion) {
            return None;
        }
        if let Some(walk) = &requirement.walk {
            let marks = walk.stops.iter().map(|&it| Mark::Stop(walk.function, it));
            return Some(match &walk.carrying {
                Some(carrying) => Self::Carry(marks.collect(), walk.function, carrying),
                None => Self::Reach(marks.collect()),
            });
        }
        let from = requirement.from;
        let reach = |mark| Some(Self::Reach(SmallVec::from_buf([mark])));
        match (requirement.criterion, requirement.kind, requirement.to) {
            (Criterion::AllNodesS, ..) => reach(Mark::Gives(from)),
            (Criterion::AllNodesR, ..) => reach(Mark::Takes(from)),
            (_, Kind::Sync(kind), Some(to)) => Some(Self::Meet(Meeting { kind, from, to })),
            _ => None,
        }
    }

    /// The marks of the transition that completes it.
    pub fn last_marks(&self) -> SmallVec<[Mark; 1]> {
        match self {
            Self::Reach(marks) | Self::Carry(marks, ..) => marks.clone(),
            Self::Meet(meeting) => SmallVec::from_buf([Mark::Takes(meeting.to)]),
        }
    }
}

impl<'a> Goals<'a> {
    pub fn new(requirements: &'a [Requirement]) -> Self {
        let goals: Vec<_> = requirements.iter().map(Goal::of).collect();
        let mut by_mark: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        let mut by_meeting: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for (index, goal) in goals.iter().enumerate() {
            match goal {
                Some(Goal::Reach(marks) | Goal::Carry(marks, ..)) => {
                    marks
                        .iter()
                        .for_each(|&it| by_mark.entry(it).or_default().push(index));
                }
                Some(Goal::Meet(meeting)) => by_meeting.entry(*meeting).or_default().push(index),
                None => {}
            }
        }
        Self {
            requirements,
            goals,
            by_mark,
            by_meeting,
        }
    }

    pub fn get(&self, index: usize) -> Option<&Goal<'a>> {
        self.goals[index].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Goal<'a>)> {
        let goals = self.goals.iter().enumerate();
        goals.filter_map(|(index, goal)| Some((index, goal.as_ref()?)))
    }

    pub fn with_mark(&self, mark: Mark) -> &[usize] {
        self.by_mark.get(&mark).map_or(&[], |it| it)
    }

    pub fn with_meeting(&self, meeting: Meeting) -> &[usize] {
        self.by_meeting.get(&meeting).map_or(&[], |it| it)
    }
}

pub fn edges_by_end(pcfg: &Pcfg) -> FxHashMap<Mark, Vec<&SyncEdge>> {
    let mut edges: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for edge in pcfg.sync_edges() {
        for end in [
            Mark::Gives(edge.from.location),
            Mark::Takes(edge.to.location),
        ] {
            edges.entry(end).or_default().push(edge);
        }
    }
    edges
}
