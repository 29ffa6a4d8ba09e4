//! Chooses which threads of a running program to hold, and tells when they are deadlocked.
//!
//! A [`Conductor`] hears what the program's gates say, asks a [`Policy`] whom to hold, and gives
//! the answers to send back. It does no I/O, and is told the time.

mod atlas;
mod census;
mod conductor;
mod hold;
mod policy;
mod scene;
mod schedule;
mod suspect;

pub use atlas::Atlas;
pub use census::{Deadlock, Spot, Stand, SystemThread};
pub use conductor::{Conductor, Performance, Reply};
pub use hold::{Hold, Objects, Until, Whose};
pub use policy::{Case, Decision, Departure, Following, Jitter, Policy, Pursuit, Script};
pub use scene::{Made, Meeting, Member, Scene};
pub use schedule::{Naming, Schedule, ScheduleError};
pub use suspect::{ATTEMPTS, Suspect};
