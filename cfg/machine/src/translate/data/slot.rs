//! The values that a chart can track, and the moments at which they change.

use smallvec::SmallVec;
use threadchart_ir::{BlockId, InstructionId, LocalId, Name};
use threadchart_pcfg::{FrameId, ObjectId};

/// Assignments that happen together are made in the order of their slots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Local(FrameId, LocalId, Facet),
    Result(FrameId, Facet),
    /// The rounds that the loop at this instruction has begun.
    Rounds(FrameId, InstructionId),
    /// How many it makes, as its range said when it was entered.
    Span(FrameId, InstructionId),
    /// A field, an atomic or a collection, by its place in the graph's shared data.
    Datum(usize, Facet),
    /// What a lock owns, or a field within that.
    Content(ObjectId, Path, Facet),
    /// The message with so many ahead of it.
    Message(ObjectId, Facet, u32),
    /// How many messages a channel holds. The chart counts them anyway.
    Backlog(ObjectId),
}

pub type Path = SmallVec<[Name; 2]>;

/// One small number that can be said of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Facet {
    pub aspect: Aspect,
    /// It is said of what so many `Some` or `Ok` hold.
    pub depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    /// An integer, a truth value, or the place of an enum's constant.
    Number,
    Length,
    /// It is not `null`, `None` or `Err`.
    Presence,
    /// It is this constant object or variant.
    Named(Name),
    Text(Name),
}

/// A moment in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hook {
    After(InstructionId),
    /// As the instruction calls this frame.
    Call(InstructionId, FrameId),
    Sent(InstructionId),
    Received(InstructionId),
    /// A receive ends without a message.
    Missed(InstructionId),
    /// Before the first round of the loop at the instruction.
    Loop(InstructionId),
    Return(BlockId),
}

/// A choice that data can decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Test {
    /// Whether the block's branch goes to `then`.
    Branch(BlockId),
    Arm(BlockId, u32),
    /// Whether the instruction calls its closure once more.
    Repeats(InstructionId),
    /// Whether a wait with a predicate has to wait.
    Waits(InstructionId),
}

impl Slot {
    /// Each thread has its own.
    pub fn is_private(&self) -> bool {
        matches!(
            self,
            Self::Local(..) | Self::Result(..) | Self::Rounds(..) | Self::Span(..)
        )
    }
}

impl From<Aspect> for Facet {
    fn from(aspect: Aspect) -> Self {
        Self { aspect, depth: 0 }
    }
}

impl Facet {
    pub const NUMBER: Self = Self {
        aspect: Aspect::Number,
        depth: 0,
    };
    pub const LENGTH: Self = Self {
        aspect: Aspect::Length,
        depth: 0,
    };
    pub const PRESENCE: Self = Self {
        aspect: Aspect::Presence,
        depth: 0,
    };

    /// The same, said of a `Some` or an `Ok` around the value.
    pub fn wrapped(self) -> Option<Self> {
        let depth = self.depth + 1;
        (depth <= 2).then_some(Self { depth, ..self })
    }

    pub fn unwrapped(self) -> Option<Self> {
        let depth = self.depth.checked_sub(1)?;
        Some(Self { depth, ..self })
    }
}
