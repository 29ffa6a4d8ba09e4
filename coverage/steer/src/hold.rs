//! One instruction of a schedule.

use std::time::Duration;
use threadchart_ir::{FunctionRef, Location};

/// Keeps a thread before an operation until something has happened, or its time is up.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub at: Location,
    /// Only a thread that has been past one of these, if there are any.
    pub after: Vec<Location>,
    pub test: Option<FunctionRef>,
    pub thread: Whose,
    /// Only the thread's nth arrival in its test, from 1.
    pub visit: Option<u32>,
    pub until: Until,
    pub limit: Duration,
}

/// A thread, in terms that hold from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whose {
    Any,
    /// One that the source did not start, such as that of `main` or of a test.
    Initial,
    /// With which of the test's starts there it was, from 1.
    Started(Location, Option<u32>),
}

/// Each is about a thread other than the held one.
#[derive(Clone, Debug, PartialEq)]
pub enum Until {
    Time,
    Reached(Location),
    /// If both places take a lock: that section is the latest of the very lock.
    Passed(Location, Whose),
    /// In an untimed wait.
    Blocked(Location),
    /// A thread is held at each of these.
    Met(Vec<Location>, Objects),
}

/// What the threads of a meeting must be about to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objects {
    Any,
    Same,
    /// Each wants what another has taken at one of its `after` places.
    Crossed,
}

impl Hold {
    /// For every thread that comes there.
    pub fn new(at: Location, until: Until, limit: Duration) -> Self {
        Self {
            at,
            after: Vec::new(),
            test: None,
            thread: Whose::Any,
            visit: None,
            until,
            limit,
        }
    }

    /// Where it needs gates.
    pub fn places(&self) -> impl Iterator<Item = Location> {
        let awaited = match &self.until {
            Until::Time => &[],
            Until::Reached(at) | Until::Passed(at, _) | Until::Blocked(at) => {
                std::slice::from_ref(at)
            }
            Until::Met(places, _) => &places[..],
        };
        let all = std::iter::once(&self.at).chain(&self.after).chain(awaited);
        all.copied()
    }
}

impl Whose {
    pub(crate) fn includes(self, thread: Self) -> bool {
        match (self, thread) {
            (Self::Any, _) => true,
            (Self::Started(own, None), Self::Started(start, _)) => own == start,
            _ => self == thread,
        }
    }
}
