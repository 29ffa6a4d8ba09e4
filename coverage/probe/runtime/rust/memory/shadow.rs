//! The last watched write at each address, in a table of fixed size.
//!
//! Addresses are used again. So a note counts only in its own test, while the datum still looks as
//! the write left it, and if nothing suggests that this is another object.

use super::datum::{Datum, Sort};
use crate::seen::Key;
use crate::{log, test, Stamp};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

const SLOTS: usize = 1 << 16;
/// A holder that takes longer has panicked, or was lost in a fork.
const MOST_ATTEMPTS: u32 = 20_000;

const FRESH_VALUE: &str = "a read saw its value, which a new atomic at that address would have too";
const OTHER_LOCK: &str = "a read saw its value, but not under the lock that was taken last for it";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Note {
    pub write: Stamp,
    /// What an atomic held before any watched write.
    pub first: u64,
    after: Option<u64>,
    datum: Datum,
    test: u32,
    lock: u32,
}

/// Zeros are a free slot with no note.
pub struct Slot {
    is_taken: AtomicBool,
    has_note: Cell<bool>,
    note: Cell<MaybeUninit<Note>>,
}

// SAFETY: only the thread that has set `is_taken` touches the cells.
unsafe impl Sync for Slot {}

// SAFETY: see `Slot`.
static TABLE: [Slot; SLOTS] = unsafe { std::mem::zeroed() };

thread_local! {
    /// The locks that this thread took last, the latest first.
    static LOCKS: Cell<[u32; 4]> = const { Cell::new([0; 4]) };
    /// A signal handler must not wait for its own thread.
    static HOLDS_SLOT: Cell<bool> = const { Cell::new(false) };
}

/// This thread has just taken the lock that has this `id`, which is 0 until then.
#[inline]
pub fn note_lock(id: &AtomicU32) {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    if id.load(Ordering::Relaxed) == 0 {
        let new = NEXT.fetch_add(1, Ordering::Relaxed);
        let _ = id.compare_exchange(0, new, Ordering::Relaxed, Ordering::Relaxed);
    }
    let (id, [first, second, third, _]) = (id.load(Ordering::Relaxed), LOCKS.get());
    if id != first {
        LOCKS.set([id, first, second, third]);
    }
}

impl Note {
    pub fn new(datum: Datum, write: Stamp, first: u64, after: Option<u64>) -> Self {
        Self {
            write,
            first,
            after,
            datum,
            test: test::current(),
            lock: LOCKS.get()[0],
        }
    }

    pub fn explains(&self, datum: Datum, fingerprint: u64) -> bool {
        (self.datum, self.test) == (datum, test::current())
            && self.after.unwrap_or(fingerprint) == fingerprint
    }

    /// Why this thread may be reading another object than the one that was written.
    pub fn doubt(&self, datum: Datum, is_sole: bool) -> Option<&'static str> {
        match datum.sort {
            Sort::Atomic => {
                let looks_fresh = [Some(0), Some(self.first)].contains(&self.after);
                (looks_fresh && !is_sole).then_some(FRESH_VALUE)
            }
            _ => (self.lock == 0 || !LOCKS.get().contains(&self.lock)).then_some(OTHER_LOCK),
        }
    }
}

impl Slot {
    pub fn of(datum: Datum) -> &'static Self {
        let key = Key::of([datum.address as u64, datum.size as u64, datum.sort as u64]);
        &TABLE[key.bits() as usize % SLOTS]
    }

    pub fn with(&'static self, work: impl FnOnce(&Self)) {
        if self.lock().is_some() {
            work(self);
            self.unlock();
        }
    }

    pub fn lock(&'static self) -> Option<&'static Self> {
        if HOLDS_SLOT.replace(true) {
            return None;
        }
        if !log::take(&self.is_taken, MOST_ATTEMPTS) {
            self.has_note.set(false);
        }
        Some(self)
    }

    pub fn unlock(&self) {
        self.is_taken.store(false, Ordering::Release);
        HOLDS_SLOT.set(false);
    }

    pub fn note(&self) -> Option<Note> {
        // SAFETY: `set_note` has set both.
        (self.has_note.get()).then(|| unsafe { self.note.get().assume_init() })
    }

    pub fn set_note(&self, note: Note) {
        self.note.set(MaybeUninit::new(note));
        self.has_note.set(true);
    }
}
