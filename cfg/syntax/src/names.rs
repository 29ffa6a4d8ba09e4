//! Interns names through a small cache for each thread.
//!
//! The shared table takes a lock and is too large for the processor's cache; a file repeats few names.

use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::hash::BuildHasher;
use threadchart_ir::Name;

const SLOTS: usize = 4096;

/// The same as `Name::from`.
pub fn intern(text: &str) -> Name {
    thread_local! {
        static RECENT: [Cell<Option<Name>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
    }
    RECENT.with(|recent| {
        let slot = &recent[FxBuildHasher.hash_one(text) as usize % SLOTS];
        let name = slot
            .get()
            .filter(|name| *name == text)
            .unwrap_or_else(|| Name::from(text));
        slot.set(Some(name));
        name
    })
}
