//! Probes in Java source, and their runtime.

pub mod runtime;

use crate::draft::Draft;

/// Watches the file's tests and synchronisation.
pub(crate) fn watch(_: &mut Draft) {}

/// Adds the class that the file's probes call.
pub(crate) fn finish(_: &mut Draft) {}

/// The name of that class.
pub(crate) fn stub_name(_: &Draft) -> String {
    "Probes".to_owned()
}
