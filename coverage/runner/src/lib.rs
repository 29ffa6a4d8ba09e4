//! Runs a command in an instrumented copy of a project.
//!
//! A [`Layout`] says what to copy. A [`Stage`] keeps the copy up to date and gives a [`Launch`],
//! after which its [`Logs`] say what ran. The user's files are only ever read.

#![cfg(unix)]

mod blame;
mod cache;
mod disk;
mod doubts;
mod error;
mod firmware;
mod instrumented;
pub mod java;
mod layout;
mod logs;
mod mirror;
pub mod mutation;
mod process;
pub mod rust;
mod stage;
mod state;
pub mod steering;
mod sync;
mod tools;

pub use blame::Blame;
pub use doubts::{doubt_inert_crates, doubt_unprobed_objects};
pub use error::Error;
pub use instrumented::Instrumented;
pub use layout::{Extent, Layout};
pub use logs::Logs;
pub use process::{
    CompilerErrors, Dialogue, Ending, Launch, Outcome, Output, Patience, Reply, Signals,
};
pub use stage::{Leftover, Reuse, Stage};
pub use state::Begun;

/// The one folder in a project that is ours.
const OWN_FOLDER: &str = ".threadchart";

/// Variables to set, by name.
pub type Environment = std::collections::BTreeMap<std::ffi::OsString, std::ffi::OsString>;
