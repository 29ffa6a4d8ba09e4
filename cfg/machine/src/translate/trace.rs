//! What the transitions of a program's chart stand for in the source.

use crate::{Guard, StateId, Statechart, VariableId};
use smallvec::SmallVec;
use std::ops::Range;
use threadchart_ir::{FunctionRef, IndexVec, Location, ids};
use threadchart_pcfg::{FlowEdgeKind, NodeId, Object, ObjectId, ProgramId, ThreadId};

ids!(pub RegionId);

/// A chart whose transitions can be read as steps of the program.
#[derive(Clone, Debug)]
pub struct TracedChart {
    pub chart: Statechart,
    /// One for each transition.
    pub traces: Vec<Trace>,
    pub programs: Vec<ChartedProgram>,
}

/// One program's part of a chart.
#[derive(Clone, Debug)]
pub struct ChartedProgram {
    /// `None` where functions are called directly.
    pub id: Option<ProgramId>,
    /// The transition that chooses it, if the chart has several.
    pub opening: Option<usize>,
    pub regions: IndexVec<RegionId, ChartedRegion>,
    /// No thread is left out, and no call is stepped over or shared to bound the size.
    pub is_whole: bool,
    /// The variables that hold the state of its objects, sorted.
    pub gauges: Vec<(Resource, Gauge, VariableId)>,
}

/// What a variable tells of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gauge {
    /// One more than the number of the region that holds the lock, or 0.
    Holder,
    /// The read sections that a region has open.
    Reading(RegionId),
    Messages,
    /// Not 0 while a message is offered at a rendezvous.
    Offer,
    /// A semaphore's permits, or the count of a latch.
    Count,
}

#[derive(Clone, Debug)]
pub struct ChartedRegion {
    pub name: String,
    /// `None` for the environment, and for whoever calls functions directly.
    pub thread: Option<ThreadId>,
    /// Its basic states. It starts in the first and ends in the last.
    pub states: Range<StateId>,
    pub is_environment: bool,
    /// It can serve another instance once one has ended.
    pub restarts: bool,
    /// The single-thread executor that runs it.
    pub executor: Option<ObjectId>,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub deed: Deed,
    /// Where its operation or call is written.
    pub site: Option<Location>,
    /// In the order in which they happen.
    pub passages: SmallVec<[Passage; 2]>,
    /// How many bytes of the transition's description tell of the deed. The rest names branches.
    pub told: usize,
}

/// A part of a function's flow graph that a transition runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passage {
    Entry(FunctionRef),
    Node(FunctionRef, NodeId),
    /// With its place among the graph's edges.
    Edge(FunctionRef, u32, FlowEdgeKind),
}

/// An object, or one instance's copy of an object that is private to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource {
    pub object: ObjectId,
    pub copy: usize,
}

/// What a transition does to other threads. Its guards are asked before it fires.
#[derive(Clone, Debug, Default)]
pub enum Deed {
    #[default]
    Quiet,
    Calls,
    Locks {
        lock: Resource,
        reenters: Guard,
    },
    /// Takes one of the locks back after a wait.
    Retakes(Vec<Resource>),
    Sends {
        channel: Resource,
        /// Counts the messages ahead of it. A rendezvous has none.
        backlog: Option<VariableId>,
    },
    /// Takes back a message that it offered.
    Withdraws(Resource),
    Receives(Resource),
    /// Joins the waiters of a condition.
    Enlists(Resource),
    /// Wakes one region, or with `None` all that wait.
    Notifies(Resource, Option<RegionId>),
    CountsDown {
        latch: Resource,
        contributes: Guard,
    },
    Arrives {
        barrier: Resource,
        is_last: Guard,
    },
    GivesPermit(Resource),
    SetsFlag(Resource),
    /// A wait on one of them ends as it was meant to.
    Passes(Vec<Resource>),
    GivesUp,
    Spawns(RegionId),
    /// Starts an instance for which there is no region.
    Overflows,
    Starts,
    StartsUnasked,
    Joins {
        regions: Vec<RegionId>,
        all: bool,
    },
    /// Steps over a call that synchronises.
    StepsOver,
    /// Leaves a copy that several calls share, perhaps to the wrong caller.
    Strays,
}

impl Deed {
    /// The objects on which it can be an end of a synchronisation edge.
    pub fn resources(&self) -> &[Resource] {
        match self {
            Self::Locks { lock: it, .. }
            | Self::Sends { channel: it, .. }
            | Self::Receives(it)
            | Self::Notifies(it, _)
            | Self::CountsDown { latch: it, .. }
            | Self::Arrives { barrier: it, .. }
            | Self::GivesPermit(it)
            | Self::SetsFlag(it) => std::slice::from_ref(it),
            Self::Passes(all) => all,
            _ => &[],
        }
    }
}

impl ChartedRegion {
    pub fn end(&self) -> StateId {
        self.states.end - 1
    }
}

/// Whether messages leave the channel in the order in which they came.
pub fn keeps_order(channel: &Object) -> bool {
    let kinds = ["Priority", "Delay", "Deque"];
    !kinds.iter().any(|it| channel.type_name.contains(it))
}
