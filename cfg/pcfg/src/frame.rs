//! Functions in their calling contexts, and what happens in them.

use crate::{Modifiers, ObjectId, Sections, ThreadId, ThreadSetId};
use smallvec::SmallVec;
use threadchart_ir::{FunctionRef, InstructionId, ids};
use threadchart_resolve::{FunctionKey, Var};

ids!(pub FrameId);

/// One function, as some of its callers see it. Frames call each other in a graph that may have
/// cycles, and a frame may have many callers.
#[derive(Clone, Debug)]
pub struct Frame {
    pub function: FunctionRef,
    pub key: FunctionKey,
    /// The frame whose locals it captures.
    pub environment: Option<FrameId>,
    /// Where its receiver is made, if it runs on one object only.
    pub receiver_made: Option<crate::Moment>,
    /// Empty for code that no entry reaches.
    pub threads: ThreadSetId,
    /// Whether it or anything that it calls has an event other than a call or an access.
    pub synchronises: bool,
    /// Sorted by instruction. Those of one instruction happen in this order.
    pub events: Vec<Event>,
    /// `None` if it neither takes nor releases a lock.
    pub sections: Option<Box<Sections>>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub at: InstructionId,
    pub kind: EventKind,
    /// What the table says of an operation. On a join, `ALL` says that none of its threads is left.
    pub modifiers: Modifiers,
    /// The variable that an operation acts on, or that has the field which it accesses.
    pub operand: Option<Var>,
    /// For the drop of a guard: the instruction of this frame that made the guard.
    pub closes: Option<InstructionId>,
    pub basis: Basis,
    /// How many functions the targets of a call are frames of, up to [`Self::MANY_FUNCTIONS`].
    pub functions: u8,
    /// The table type or module that an operation, a start or a join was called on.
    pub library: Option<threadchart_effects::LibraryTypeId>,
}

/// How the targets of a call were found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// By the declaration, or by objects that the source makes.
    #[default]
    Known,
    /// The receiver can come from unseen code, so the targets are implementations that it may have.
    Open,
    /// Unseen code was given them, and may call them at any time.
    Callback,
    /// A static initialiser or a stand-in's constructor, which runs once for all who need it.
    Initializes,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    /// Runs one of `targets` in this thread.
    Call {
        targets: SmallVec<[FrameId; 2]>,
        runs: Runs,
    },
    /// Acts on one of `objects`.
    Operation {
        action: Action,
        objects: SmallVec<[ObjectId; 2]>,
    },
    /// Starts one of `threads`.
    Spawn { threads: SmallVec<[ThreadId; 2]> },
    /// Waits for one of `threads` to end, or for all of them that were started.
    Join {
        threads: SmallVec<[ThreadId; 2]>,
        all: bool,
        waits: Waits,
    },
}

/// How often one execution of an instruction runs its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Runs {
    Once,
    AtMostOnce,
    /// For each item, or until a condition holds.
    Repeatedly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Opens a critical section.
    Acquire(LockMode, Waits),
    /// Takes a lock that the thread is sure to hold, which opens no section.
    Reenter,
    /// Unlocks, or drops a guard. On some paths the thread may not hold the lock.
    Release(LockMode),
    /// Undoes a [`Self::Reenter`].
    Leave,
    /// The message is the call's first argument.
    Send(Waits),
    /// The message is the instruction's result.
    Receive(Waits),
    /// Gives an iterator that receives until the channel closes, such as `iter()`.
    Drain(Waits),
    /// Notifies, counts down, gives a permit, or arrives at a barrier.
    Signal(Wakes),
    /// A wait on a condition lies between a [`Self::Suspend`] and a [`Self::Resume`] of its lock,
    /// where that is known.
    Wait(Waits),
    Suspend,
    Resume,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockMode {
    Exclusive,
    Shared,
}

/// What an operation does when it cannot go on at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Waits {
    Forever,
    Timed,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wakes {
    One,
    All,
}
