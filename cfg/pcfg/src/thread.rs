//! Programs and their threads.

use crate::{FrameId, Moment, ObjectId, Order, Pcfg};
use fixedbitset::FixedBitSet;
use threadchart_ir::{InstructionRef, ids};
use threadchart_resolve::{Home, TypeId};

ids!(pub ProgramId, pub ThreadId, pub ThreadSetId);

/// Threads that run together. No edge spans two programs.
#[derive(Clone, Debug)]
pub struct Program {
    /// What `--entry` takes: `Main.main`, `tests::drains_the_queue`, `library`.
    pub name: String,
    pub kind: ProgramKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Main,
    Test,
    /// The public functions of the types that no `main` reaches.
    Library,
}

#[derive(Clone, Debug)]
pub struct Thread {
    /// The name that the program gives it, or else its entry's. Unique among the threads.
    pub name: String,
    pub kind: ThreadKind,
    /// Sorted. More than one where programs share the frame that starts it.
    pub programs: Vec<ProgramId>,
    /// Where it begins. Callers and callbacks run any of their entries, any number of times; a test
    /// runs its set-up and then itself; other threads have one.
    pub entries: Vec<FrameId>,
    /// What starts it, or hands it to unseen code.
    pub start: Option<InstructionRef>,
    /// The only thread that starts it, and where.
    pub parent: Option<(ThreadId, Moment)>,
    /// When the threads that it starts or joins run, as seen from its own places.
    pub order: Option<Box<Order>>,
    pub instances: Instances,
    /// The single-thread executor that runs it. The tasks of one such executor are one thread.
    pub executor: Option<ObjectId>,
    /// False if no path leads to its exit.
    pub can_end: bool,
    /// One start can run its entry any number of times.
    pub reruns: bool,
    pub pool: Option<Pool>,
    /// The calls that interrupt, cancel or abort it.
    pub interrupted_at: Vec<Moment>,
    pub schedule: Schedule,
}

/// An executor with a fixed number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pool {
    pub made: Moment,
    pub size: u32,
}

/// What is known of when a thread runs, besides start and join order.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// For a stage of a future: the threads of the earlier stages, and the futures that are
    /// completed by hand.
    pub follows: Vec<ThreadId>,
    pub awaits: Vec<ObjectId>,
    /// Where its single-thread executor is made, even if that makes many.
    pub lane: Option<InstructionRef>,
    /// One start runs many instances.
    pub is_parallel: bool,
    /// It is started in a loop, or for each job. A service's thread is not, though nothing may stop
    /// its users from starting it twice.
    pub multiplies: bool,
    /// `None` for a thread that an operating system schedules.
    pub placement: Option<crate::Placement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadKind {
    /// Runs a `main` or a test.
    Main,
    Spawned,
    /// A job for a pool, a timer or an async runtime.
    Task,
    /// Runs each time that its interrupt fires.
    Handler,
    /// Stands for a library's users.
    Caller,
    /// Code handed to unseen code, which may run it on any thread.
    Callback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instances {
    One,
    /// With their number, where a literal loop bound gives it.
    Many(Option<u32>),
}

/// A set of threads, which many frames share.
#[derive(Clone, Debug, Default)]
pub struct ThreadSet {
    /// The thread that bit 0 stands for.
    pub first: usize,
    pub members: FixedBitSet,
}

impl ThreadSet {
    pub fn iter(&self) -> impl Iterator<Item = ThreadId> {
        self.members
            .ones()
            .map(|bit| ThreadId::new(self.first + bit))
    }

    pub fn contains(&self, thread: ThreadId) -> bool {
        let bit = thread.index().checked_sub(self.first);
        bit.is_some_and(|bit| self.members.contains(bit))
    }
}

impl Pcfg {
    /// Whether the type is, or extends, one of the table whose instances are threads.
    pub fn is_thread_type(&self, ty: TypeId) -> bool {
        let types = &self.declarations.types;
        let mut lineage = types[ty].ancestors.iter().copied().chain([ty]);
        lineage.any(|it| matches!(types[it].home, Home::Library(id) if self.library.is_thread(id)))
    }
}
