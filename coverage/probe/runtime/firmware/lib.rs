//! The crate `__threadchart` for firmware. It needs Rust 1.79.
//!
//! All that it knows is in one static buffer, which it reads and writes a byte at a time. So it
//! needs no allocator and no compare-and-swap. `layout.rs` is written for each instrumented copy.

#![no_std]

mod buffer;
mod dump;
mod flow;
mod format;
mod future;
mod handover;
mod layout;
mod mask;
mod operation;
mod semihosting;
mod sink;
mod site;
mod thread;

pub use buffer::{hit, hit_among};
pub use flow::*;
pub use future::{awaited, awaited_try};
pub use operation::{after, after_try, before, section, started};
pub use semihosting::{dump_by_semihosting, exiting};
pub use sink::sending;
pub use thread::{enter, task};

/// Firmware does not unwind.
fn panicking() -> bool {
    false
}
