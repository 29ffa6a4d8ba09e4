//! What threads share.

use crate::ThreadId;
use threadchart_ir::{Location, ids};

ids!(pub ObjectId);

/// A creation site in its context, in one role: a Java monitor that is also waited on is a lock and
/// a condition. Each `main` and test that runs a site has its own object.
#[derive(Clone, Debug)]
pub struct Object {
    /// As the source names it: `telemetry`, `battery.setpoints`, `tc_tx/tc_rx`.
    pub name: String,
    pub kind: ObjectKind,
    /// Its type, without qualifiers or arguments.
    pub type_name: String,
    /// Where it is made; for a stand-in, where it is declared.
    pub created: Location,
    pub origin: Origin,
    /// A channel's capacity, a latch's count, a semaphore's permits or a barrier's parties, where
    /// the source gives a constant. A channel of size 0 is a rendezvous.
    pub size: Option<u32>,
    /// Code that is not in the source can reach it.
    pub escapes: bool,
    /// That code can act on it directly, not only through the methods of its owner.
    pub is_handed_out: bool,
    /// The calls that end its waits with no signal.
    pub interrupted_at: Vec<crate::Moment>,
    /// No static leads to it, and no code outside the source: it lives within one run of one entry.
    pub confined: bool,
    /// No other thread than the one that makes it can get it.
    pub stays_in_thread: bool,
    /// A lock that its holder can take again.
    pub reentrant: bool,
    /// For a lock that works by keeping other threads from running.
    pub masking: Option<crate::Masking>,
    /// Threads with many instances, each of which has one of these to itself.
    pub private_to: Vec<ThreadId>,
    /// Where and in which context it is made; for a field, its owner.
    pub made: Option<crate::Moment>,
    /// Its type; for a field, its owner's.
    pub ty: Option<threadchart_resolve::TypeId>,
    /// For a condition: it is used under one of these locks.
    pub locks: Vec<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    Lock,
    Channel,
    /// A condition variable or a monitor's wait set: a signal with no waiter is lost.
    Condition,
    Semaphore,
    Latch,
    Barrier,
    /// A future that is completed by hand, or a notification that keeps one permit.
    Flag,
    Atomic,
    Collection,
    /// A field of one object, or a static.
    Field,
    VolatileField,
    /// Runs tasks.
    Executor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Its site runs once, so this is one object.
    Once,
    /// Its site may run many times.
    Repeated,
    /// Made by a library's user, or by unseen code.
    StandIn,
    /// Known only by its declared field or type. It gives requirements, never proofs.
    Declared,
}

impl ObjectKind {
    /// Whether its operations make synchronisation edges.
    pub fn synchronises(self) -> bool {
        self <= Self::Flag
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lock => "lock",
            Self::Channel => "channel",
            Self::Condition => "condition",
            Self::Semaphore => "semaphore",
            Self::Latch => "latch",
            Self::Barrier => "barrier",
            Self::Flag => "flag",
            Self::Atomic => "atomic",
            Self::Collection => "collection",
            Self::Field => "field",
            Self::VolatileField => "volatile",
            Self::Executor => "executor",
        }
    }
}
