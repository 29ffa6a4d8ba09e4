//! What the build gets under the name `std`: the real one, with watched threads, locks and channels.
//!
//! Each stand-in keeps the methods, traits and `Debug` text of its original, and the real errors.

pub use std::*;

pub mod thread;

/// Without this setting, threads only hand on their test.
#[cfg(watches_threads)]
pub mod sync;
