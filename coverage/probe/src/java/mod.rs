//! Probes in Java source, and their runtime.
//!
//! Inserted text calls a small class at the end of its file, the stub, which finds the runtime by
//! reflection. Most operations are watched by passing their receiver through the stub: the program
//! then calls a facade with the same methods, or the receiver itself.

mod atomics;
mod calls;
mod channels;
mod collections;
mod entries;
mod facades;
mod gates;
mod memory;
mod monitors;
pub mod runtime;
mod stub;
mod survey;
mod tasks;
mod template;
mod tokens;
mod watcher;

pub use stub::added_class_name;
pub(crate) use stub::{finish, name as stub_name};
pub(crate) use survey::Survey;

use crate::draft::Draft;
use threadchart_criteria::Criterion;
use watcher::Watcher;

/// Watches the file's tests and synchronisation.
pub(crate) fn watch(draft: &mut Draft, survey: &Survey) {
    if survey.hides_java_package(draft.file) {
        draft.java_lang = "";
    }
    let mut watcher = Watcher::new(draft, survey);
    watcher.mark_tests();
    if !watcher.draft.watches_threads() {
        return;
    }
    for function in watcher.draft.file.ir.functions.indices() {
        let steps = watcher.steps(function);
        for step in &steps {
            watcher.watch_step(step);
        }
        if watcher.draft.wants(Criterion::AllCommUses) {
            watcher.watch_memory(&steps);
        }
        watcher.gate_accesses(&steps);
    }
    watcher.mark_entries();
}
