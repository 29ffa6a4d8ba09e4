//! The ways to choose whom to hold.

mod case;
mod following;
mod jitter;
mod lures;
mod pursuit;
mod script;

pub use case::Case;
pub use following::Following;
pub use jitter::Jitter;
pub use pursuit::Pursuit;
pub use script::Script;

use crate::{Hold, Made, Scene};
use std::time::{Duration, Instant};
use threadchart_ir::Location;
use threadchart_probe::messages::{Arrival, Message, Process};

pub trait Policy: Send {
    /// Other gates stop asking.
    fn cares_for(&self, place: Location) -> bool;

    /// `visit` counts the thread's arrivals at this gate in its test.
    fn decide(&mut self, arrival: &Arrival, visit: u32, scene: &mut Scene) -> Decision;

    /// Whether its holds are so long that it pays to look for those that wait in vain.
    fn is_patient(&self) -> bool {
        false
    }

    fn observe(&mut self, _: Process, _: &Message, _: &mut Scene) {}

    fn released(&mut self, _: &Made) {}

    /// May let threads go. Gives the time at which it wants to be asked again.
    fn review(&mut self, _: &mut Scene) -> Option<Instant> {
        None
    }
}

pub enum Decision {
    /// A busy gate may skip some visits.
    Go,
    /// The next visit matters too.
    GoAndReport,
    /// For no longer than this, which may be less than the hold's own limit.
    Hold(Hold, Duration),
}

/// Where a run did not do as its schedule said.
#[derive(Clone, Debug)]
pub struct Departure {
    /// Of the hold or the step, from 1.
    pub number: usize,
    pub at: Location,
    pub reason: String,
}
