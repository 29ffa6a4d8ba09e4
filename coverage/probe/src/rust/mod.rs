//! Probes in Rust source, and their runtime.
//!
//! Operations need no inserted text: the build gets a `std` whose locks, channels and threads ask
//! the compiler where they were called, and [`locate`] finds those places in the source.

pub(crate) mod brackets;
mod libraries;
mod memory;
mod operations;
mod places;
mod sources;
mod threads;
mod tracking;

pub(crate) use libraries::Builds;
pub(crate) use operations::{callee_name, type_path};
pub(crate) use places::locate;
pub use sources::RUNTIME_SOURCES;

use crate::draft::Draft;
use threadchart_criteria::Criterion;

/// The path by which probes name the runtime.
pub const RUNTIME: &str = "__threadchart";

/// Watches the file's tests and synchronisation.
pub(crate) fn watch(draft: &mut Draft) {
    threads::mark_tests(draft);
    if draft.watches_threads() {
        threads::mark_entries(draft);
        operations::note_ends(draft);
        places::set_apart(draft);
    }
    if draft.wants(Criterion::AllCommUses) {
        memory::watch(draft);
    }
    memory::gate(draft);
}
