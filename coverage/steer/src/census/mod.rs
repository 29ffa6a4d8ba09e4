//! Where the real threads of a process stand, and whether they can ever go on.

mod deadlock;
mod java;
mod rust;

pub use deadlock::Deadlock;
pub use rust::SystemThread;

use crate::{Atlas, Scene, Whose};
use std::time::{Duration, Instant};
use threadchart_ir::Location;
use threadchart_probe::messages::{Ender, Line, Listed, Process, Who};

/// Between two censuses: while a hold may depend on one or a deadlock is suspected, and otherwise.
const SOON: Duration = Duration::from_millis(40);
const IN_TIME: Duration = Duration::from_millis(250);

/// A thread or a task, as a census found it.
#[derive(Clone, Debug, PartialEq)]
pub struct Stand {
    /// As the program has named it, if it has.
    pub name: Option<String>,
    pub thread: Whose,
    /// `None` outside the source, and in Rust outside a watched operation.
    pub spot: Option<Spot>,
    /// The calls that led there, the innermost first. Known only in Java.
    pub callers: Vec<Location>,
    /// Where the lock that it waits for was last taken.
    pub opened: Option<Location>,
    pub(crate) who: Option<Who>,
    pub(crate) state: State,
    pub(crate) ender: Ender,
    progress: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Operation(Location),
    /// A stack trace gives no more. This is the line's first operation, or else its start.
    Line(Location),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// With no time limit, for something that only its own process can do.
    Waits,
    /// It runs, or will go on by itself, or waits for the outside.
    Moves,
}

/// The watch over one process.
pub(crate) struct Vigil {
    pub stands: Vec<Stand>,
    pub deadlock: Option<Deadlock>,
    line: Line,
    /// The system's number for the thread that takes the census.
    own_thread: Option<u32>,
    entries: Vec<Listed>,
    /// When the census under way was asked for.
    called: Option<Instant>,
    concluded: Instant,
    /// For each of the stands: when a census first ended that found it so.
    since: Vec<Instant>,
    /// When the last census was asked for, if it found every waiter as the one before had.
    still_at: Option<Instant>,
    /// When a census last found a hold in force.
    held_at: Instant,
    is_suspicious: bool,
}

impl Vigil {
    pub fn new(line: Line, own_thread: Option<u32>, now: Instant) -> Self {
        Self {
            stands: Vec::new(),
            deadlock: None,
            line,
            own_thread,
            entries: Vec::new(),
            called: None,
            concluded: now,
            since: Vec::new(),
            still_at: None,
            held_at: now,
            is_suspicious: false,
        }
    }

    pub fn next_call(&self, is_urgent: bool) -> Option<Instant> {
        let is_soon = is_urgent || self.is_suspicious && self.deadlock.is_none();
        let pause = if is_soon { SOON } else { IN_TIME };
        self.called.is_none().then_some(self.concluded + pause)
    }

    /// The pipe on which to ask, if a census is due.
    pub fn call(&mut self, is_urgent: bool, now: Instant) -> Option<Line> {
        self.next_call(is_urgent).filter(|&it| it <= now)?;
        self.called = Some(now);
        Some(self.line)
    }

    pub fn list(&mut self, entry: Listed) {
        self.entries.push(entry);
    }

    pub fn conclude(
        &mut self,
        process: Process,
        scene: &Scene,
        harness: Option<u32>,
        system: impl FnOnce(Process) -> Vec<SystemThread>,
    ) {
        let (entries, now) = (std::mem::take(&mut self.entries), scene.now);
        let mut stands = match self.own_thread {
            Some(own) => rust::stands(&entries, &system(process), &[Some(own), harness]),
            None => java::stands(&entries, scene.atlas),
        };
        for stand in &mut stands {
            stand.thread = (stand.who).map_or(Whose::Initial, |it| scene.whose(process, it));
        }
        let first_seen = |stand: &Stand| {
            let before = self.stands.iter().position(|it| it == stand);
            before.map_or(now, |it| self.since[it])
        };
        self.since = stands.iter().map(first_seen).collect();
        let called = self.called.take().unwrap_or(now);
        let is_still = (stands.iter().zip(&self.since)).all(|it| !it.0.waits() || *it.1 < now);
        (self.stands, self.concluded) = (stands, now);
        self.still_at = is_still.then_some(called);
        if scene.held_in(process) > 0 {
            self.held_at = now;
        }
        let lasted = |since: &Instant| called.saturating_duration_since(self.held_at.max(*since));
        let lasted: Vec<_> = self.since.iter().map(lasted).collect();
        self.is_suspicious = deadlock::is_possible(&self.stands);
        self.deadlock = Deadlock::among(&self.stands, &lasted);
    }

    /// An empty census shows nothing.
    pub fn moving(&self) -> usize {
        match self.stands.is_empty() {
            true => usize::MAX,
            false => self.stands.iter().filter(|it| !it.waits()).count(),
        }
    }

    pub fn has_been_still_since(&self, time: Instant) -> bool {
        self.still_at.is_some_and(|it| it > time)
    }
}

impl Stand {
    fn new(state: State, progress: u64) -> Self {
        Self {
            name: None,
            thread: Whose::Initial,
            spot: None,
            callers: Vec::new(),
            opened: None,
            who: None,
            state,
            ender: Ender::Unknown,
            progress,
        }
    }

    fn listed(entry: &Listed, state: State) -> Self {
        Self {
            spot: entry.at.map(Spot::Operation),
            opened: entry.opened,
            who: Some(entry.who),
            ender: entry.ender,
            ..Self::new(state, entry.progress)
        }
    }

    /// With no time limit.
    pub fn waits(&self) -> bool {
        self.state == State::Waits
    }

    pub fn place(&self) -> Option<Location> {
        (self.spot).map(|(Spot::Operation(place) | Spot::Line(place))| place)
    }

    /// Whether only that one can end its wait.
    pub fn waits_for(&self, other: &Self) -> bool {
        other.who.is_some_and(|it| self.ender == Ender::Only(it))
    }

    /// Whether it wants a lock that a thread has kept beyond its own end.
    pub fn waits_for_ended_thread(&self) -> bool {
        self.ender == Ender::Unlisted
    }

    pub(crate) fn is_at(&self, place: Location, atlas: &Atlas) -> bool {
        match self.spot {
            Some(Spot::Operation(own)) => own == place,
            Some(Spot::Line(own)) => own.file == place.file && atlas.line(own) == atlas.line(place),
            None => false,
        }
    }
}
