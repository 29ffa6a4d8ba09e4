//! Probes in Rust source, and their runtime.

mod sources;

pub use sources::RUNTIME_SOURCES;

use crate::Plan;
use crate::draft::Draft;
use crate::log::Place;
use threadchart_ir::Location;

/// The path by which probes name the runtime.
pub const RUNTIME: &str = "__threadchart";

/// Watches the file's tests and synchronisation.
pub(crate) fn watch(_: &mut Draft) {}

/// The operation that the compiler saw at a place of the instrumented source.
pub(crate) fn locate(_: &Plan, _: &Place) -> Option<Location> {
    None
}
