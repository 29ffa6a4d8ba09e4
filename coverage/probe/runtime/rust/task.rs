//! Who is running: a thread, or a task that a pool or an async runtime runs on one.

use crate::test::Employer;
use crate::{edge, fact, Kind, Origin, Site};
use std::cell::Cell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

/// The bit of `who` for the thread of a test function itself.
const RUNS_TEST: u32 = 2;

/// Who did something, and where.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub site: Site,
    /// Odd, so that the lowest bit can be borrowed; 0 for nobody.
    who: u32,
}

/// A thread or a task, from its start to its join.
#[derive(Clone)]
pub struct Task(Arc<Life>);

/// Tasks that are joined together, as by leaving a scope.
#[derive(Clone, Default)]
pub struct Group {
    /// Each function that one of them began in.
    functions: Arc<Mutex<Vec<u32>>>,
}

struct Life {
    who: u32,
    start: Site,
    employer: Employer,
    group: Option<Group>,
    /// The number of the function that it began in, or 0.
    function: AtomicU32,
}

/// Gives the thread back to whoever ran on it before.
struct Interrupted {
    who: u32,
    life: *const Life,
    employer: Employer,
}

thread_local! {
    static WHO: Cell<u32> = const { Cell::new(0) };
    /// Set for the length of [`Task::run`].
    static LIFE: Cell<*const Life> = const { Cell::new(std::ptr::null()) };
}

/// The first probe of a function that threads begin in. Only a task's first call counts.
pub fn enter(function: u32) {
    // SAFETY: `Task::run` keeps it alive while it is set.
    let Some(life) = (unsafe { LIFE.get().as_ref() }) else {
        return;
    };
    if life.function.load(Relaxed) != 0 {
        return;
    }
    life.function.store(function, Relaxed);
    let entry = Site::numbered(function);
    edge(Kind::Spawn, life.start, entry, Origin::UNKNOWN);
    if let Some(group) = &life.group {
        let mut functions = group.functions();
        if !functions.contains(&function) {
            functions.push(function);
        }
    }
}

pub fn note_test_thread() {
    WHO.set(who() | RUNS_TEST);
}

fn newcomer() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(2 * RUNS_TEST, Relaxed)
}

#[inline]
pub(crate) fn who() -> u32 {
    if WHO.get() == 0 {
        WHO.set(newcomer());
    }
    WHO.get()
}

/// Whether a task is running, and not the bare thread.
pub(crate) fn is_pooled() -> bool {
    !LIFE.get().is_null()
}

fn joined(function: u32, at: Site) {
    if function != 0 {
        edge(Kind::Join, Site::numbered(function), at, Origin::UNKNOWN);
    }
}

impl Stamp {
    #[inline]
    pub fn new(site: Site) -> Self {
        Self { site, who: who() }
    }

    /// Whether the running thread or task made it. The threads of all test functions count as one:
    /// that the harness gives each its own makes no test of two threads.
    #[inline]
    pub fn is_own(self) -> bool {
        self.who == who() || self.who & who() & RUNS_TEST != 0
    }

    /// Logs the edge from here to an operation of the running task, unless that task made both.
    pub fn hand_over(self, kind: Kind, to: Site, object: Origin) {
        if !self.is_own() {
            edge(kind, self.site, to, object);
        }
    }

    /// Never 0. Its lowest bit is set, and [`Self::from_bits`] ignores it.
    pub(crate) fn to_bits(self) -> u64 {
        fact::pair(self.site.0, self.who)
    }

    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        (bits != 0).then_some(Self {
            site: Site((bits >> 32) as u32),
            who: bits as u32 | 1,
        })
    }
}

impl Task {
    /// Made by its starter, whose test it inherits.
    pub fn new(start: Site, group: Option<&Group>) -> Self {
        let who = newcomer();
        crate::steer::started(who, start);
        Self(Arc::new(Life {
            who,
            start,
            employer: Employer::current(),
            group: group.cloned(),
            function: AtomicU32::new(0),
        }))
    }

    /// The running thread or task itself, for work of its own that a pool does elsewhere.
    pub fn continuing() -> Self {
        Self(Arc::new(Life {
            who: who(),
            start: Site::UNKNOWN,
            employer: Employer::current(),
            group: None,
            function: AtomicU32::new(0),
        }))
    }

    pub(crate) fn who(&self) -> u32 {
        self.0.who
    }

    pub(crate) fn function(&self) -> u32 {
        self.0.function.load(Relaxed)
    }

    /// Does all of its work, or one poll of it, on this thread.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _interrupted = self.interrupt();
        work()
    }

    /// The same on a thread of its own, whose thread-local destructors are still its work.
    pub fn run_as_thread<T>(&self, work: impl FnOnce() -> T) -> T {
        WHO.set(self.0.who);
        self.0.employer.install();
        self.run(work)
    }

    /// Logs that a join of it has returned.
    pub fn joined(&self, at: Site) {
        joined(self.0.function.load(Relaxed), at);
    }

    fn interrupt(&self) -> Interrupted {
        Interrupted {
            who: WHO.replace(self.0.who),
            life: LIFE.replace(Arc::as_ptr(&self.0)),
            employer: self.0.employer.install(),
        }
    }
}

impl Drop for Interrupted {
    fn drop(&mut self) {
        WHO.set(self.who);
        LIFE.set(self.life);
        self.employer.install();
    }
}

impl Group {
    /// Logs that a join of all its tasks has returned.
    pub fn joined(&self, at: Site) {
        self.functions().iter().for_each(|&it| joined(it, at));
    }

    fn functions(&self) -> std::sync::MutexGuard<'_, Vec<u32>> {
        (self.functions.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}
