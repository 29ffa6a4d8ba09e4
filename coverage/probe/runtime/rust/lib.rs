//! The crate `__threadchart`, which probes call. It needs Rust 1.79.
//!
//! Nothing that writes to the log uses the global allocator or a thread-local destructor, since
//! the program's own may hold probes.
//!
//! It is compiled optimised, but what is generic or `#[inline]` is compiled with its caller, mostly
//! unoptimised. So such functions only pass a few words on to one that is `#[inline(never)]`.

mod envelope;
mod fact;
pub mod faults;
mod flow;
mod hit;
pub mod libraries;
mod log;
pub mod memory;
mod sections;
mod seen;
mod sink;
mod site;
pub mod steer;
mod task;
mod test;
mod wait_set;

pub use envelope::{claim, offer, received, used, Envelope};
pub use fact::{blind, edge, Kind};
pub use flow::*;
pub use hit::hit;
pub use memory::{done, done_if_ok, hold, loaded};
pub use sections::{Mode, Sections};
pub use site::{Origin, Site};
pub use task::{enter, Group, Stamp, Task};
pub use test::test;
pub use wait_set::WaitSet;

use std::thread::panicking;
