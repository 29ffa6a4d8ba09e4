//! What a thread does between two of its states.

use super::data::{Assignment, Slot, Term};
use super::trace::Passage;
use smallvec::SmallVec;
use threadchart_ir::{FunctionRef, InstructionId};
use threadchart_pcfg::{FlowEdgeKind, FrameId, LockMode, ObjectId, Pcfg, ThreadId, Wakes};

pub(super) type Objects = SmallVec<[ObjectId; 2]>;
pub(super) type Threads = SmallVec<[ThreadId; 2]>;

/// A function in its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Routine {
    pub function: FunctionRef,
    /// `None` for a function that linking had no reason to visit.
    pub frame: Option<FrameId>,
}

/// A step, with the edges of the flow graph that it follows.
#[derive(Clone, Debug)]
pub(super) struct Act {
    pub step: Step,
    pub memory: Memory,
    pub passages: SmallVec<[Passage; 2]>,
    /// The instruction of the step.
    pub site: Option<InstructionId>,
    /// It is taken only if this, asked before the assignments, may be other than 0.
    pub test: Option<Term>,
    pub assignments: Vec<Assignment>,
    /// The thread's own slots that no later step reads.
    pub cleared: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Nothing that other threads can see.
    Pass,
    Start,
    Call(Routine),
    /// Steps over a call that synchronises.
    Skip(Routine),
    /// Acts on one of the objects.
    Operation(Operation, Objects),
    Spawn(Threads),
    Join {
        threads: Threads,
        all: bool,
        outcome: Outcome,
    },
}

/// An atomic part of a synchronisation operation.
#[derive(Clone, Debug)]
pub(super) enum Operation {
    Acquire(LockMode, Outcome),
    Release(LockMode),
    /// On a rendezvous it only offers the message; if `hurried`, only to a receiver that waits.
    Send {
        outcome: Outcome,
        hurried: bool,
    },
    /// Waits until a rendezvous's offer is taken.
    Handover(Outcome),
    Receive(Outcome),
    /// A thread that `stays` at a barrier waits there for the others.
    Signal {
        wakes: Wakes,
        stays: bool,
    },
    /// Joins a condition's waiters and frees the lock, in one step so that no notification is missed.
    Enlist {
        locks: Objects,
    },
    Wait(Outcome),
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    /// It would have had to wait, or to wait longer.
    Refused,
    /// The channel's other side is gone.
    Closed,
}

/// What the program learns of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Success,
    Failure,
}

/// How a step uses the verdict that its thread carries from an operation to the branch on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Memory {
    Keep,
    Record(Verdict),
    /// Forgets it, and is not taken if it is the opposite of this one.
    Expect(Option<Verdict>),
}

impl Routine {
    pub fn of_frame(pcfg: &Pcfg, frame: FrameId) -> Self {
        Self {
            function: pcfg.frames[frame].function,
            frame: Some(frame),
        }
    }
}

impl From<Step> for Act {
    fn from(step: Step) -> Self {
        Self {
            step,
            memory: Memory::Keep,
            passages: SmallVec::new(),
            site: None,
            test: None,
            assignments: Vec::new(),
            cleared: Vec::new(),
        }
    }
}

impl Act {
    pub fn edges(&self) -> impl Iterator<Item = FlowEdgeKind> {
        self.passages.iter().filter_map(|passage| match *passage {
            Passage::Edge(_, _, kind) => Some(kind),
            _ => None,
        })
    }

    pub fn has_data(&self) -> bool {
        self.test.is_some() || !self.assignments.is_empty()
    }

    pub fn throws(&self) -> bool {
        self.edges().any(|it| it == FlowEdgeKind::Exception)
    }
}

impl Step {
    /// About how many transitions it becomes.
    pub fn cost(&self) -> usize {
        match self {
            Self::Operation(_, objects) => objects.len().max(1),
            Self::Spawn(threads) | Self::Join { threads, .. } => threads.len().max(1),
            _ => 1,
        }
    }

    /// `None` for a step that never waits.
    pub fn outcome(&self) -> Option<Outcome> {
        match *self {
            Self::Operation(
                Operation::Acquire(_, outcome)
                | Operation::Send { outcome, .. }
                | Operation::Handover(outcome)
                | Operation::Receive(outcome)
                | Operation::Wait(outcome),
                _,
            )
            | Self::Join { outcome, .. } => Some(outcome),
            _ => None,
        }
    }
}

impl Outcome {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Done => Verdict::Success,
            Self::Refused | Self::Closed => Verdict::Failure,
        }
    }
}

impl std::ops::Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
        }
    }
}
