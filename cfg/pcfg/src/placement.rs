//! Scheduling on bare metal: which thread can interrupt which, and what a lock keeps from running.

use crate::{Hold, Pcfg, ProgramId, ThreadId};
use serde::{Serialize, Serializer};
use std::fmt;
use threadchart_ir::InstructionRef;

/// Where a thread runs that no operating system schedules. It keeps its core until it awaits or
/// ends, or until one of a higher priority interrupts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The thread that its core began with; `None` for the core that runs `main`.
    pub core: Option<ThreadId>,
    pub priority: Priority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// It runs to its end before anything else on its core begins.
    Setup,
    /// A higher one interrupts a lower. 0 is thread mode, below every interrupt.
    Level(u32),
    /// That of an interrupt, which is set at run time. Tasks have where their executor is made.
    Interrupt(Option<InstructionRef>),
}

/// What cannot begin on the holder's core while a lock is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// The threads of this priority or a lower one.
    UpTo(u32),
    All,
}

impl Priority {
    pub const THREAD_MODE: Self = Self::Level(0);

    /// Whether it is sure to be the higher.
    pub fn is_above(self, other: Self) -> bool {
        match (self, other) {
            (Self::Level(own), Self::Level(other)) => own > other,
            (Self::Interrupt(_), Self::THREAD_MODE) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Setup => write!(out, "interrupts off"),
            Self::Level(level) => write!(out, "priority {level}"),
            Self::Interrupt(_) => write!(out, "interrupt priority"),
        }
    }
}

impl Serialize for Priority {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Setup => out.serialize_str("setup"),
            Self::Level(level) => out.serialize_u32(level),
            Self::Interrupt(_) => out.serialize_str("interrupt"),
        }
    }
}

impl Masking {
    pub fn may_cover(self, priority: Priority) -> bool {
        match (self, priority) {
            (Self::UpTo(ceiling), Priority::Level(level)) => level <= ceiling,
            _ => true,
        }
    }
}

impl Pcfg {
    pub fn priority(&self, thread: ThreadId) -> Option<Priority> {
        self.threads[thread]
            .schedule
            .placement
            .map(|it| it.priority)
    }

    /// Its kind, with its place on bare metal: "task, priority 2".
    pub fn describe_kind(&self, thread: ThreadId) -> String {
        let (kind, placement) = (
            self.threads[thread].kind.name(),
            self.threads[thread].schedule.placement,
        );
        match placement {
            None => kind.to_owned(),
            Some(Placement {
                core: None,
                priority,
            }) => format!("{kind}, {priority}"),
            Some(Placement { priority, .. }) => format!("{kind}, {priority}, another core"),
        }
    }

    /// Whether priorities decide when its threads run.
    pub fn is_firmware(&self, program: ProgramId) -> bool {
        let mut placed = self
            .threads
            .iter()
            .filter(|it| it.schedule.placement.is_some());
        placed.any(|it| it.programs.contains(&program))
    }

    /// The priorities of two threads that run on one core, and so never side by side.
    pub fn on_one_core(&self, first: ThreadId, second: ThreadId) -> Option<[Priority; 2]> {
        let one = self.threads[first].schedule.placement?;
        let other = self.threads[second].schedule.placement?;
        (one.core == other.core).then_some([one.priority, other.priority])
    }

    /// Whether the first can begin at any step of the second.
    pub fn preempts(&self, first: ThreadId, second: ThreadId) -> bool {
        self.on_one_core(first, second)
            .is_some_and(|[one, other]| one.is_above(other))
    }

    /// Whether each runs only while the other awaits, or is not running at all.
    pub fn take_turns(&self, first: ThreadId, second: ThreadId) -> bool {
        self.on_one_core(first, second)
            .is_some_and(|[one, other]| one == other && one != Priority::Interrupt(None))
    }

    /// Whether a thread may be kept from beginning while this lock is held on its core.
    pub fn masks(&self, hold: &Hold, thread: ThreadId) -> bool {
        let mut maskings = hold
            .objects
            .iter()
            .filter_map(|&it| self.objects[it].masking);
        self.priority(thread)
            .is_some_and(|priority| maskings.any(|it| it.may_cover(priority)))
    }

    /// Whether the first has ended before the second can begin, as set-up code has.
    pub(crate) fn sets_up_for(&self, first: ThreadId, second: ThreadId) -> bool {
        first != second && matches!(self.on_one_core(first, second), Some([Priority::Setup, _]))
    }
}
