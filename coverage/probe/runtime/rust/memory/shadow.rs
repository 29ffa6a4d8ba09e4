//! The last watched write at each address, in a table of fixed size.
//!
//! Addresses are used again. So a note counts only in its own test, while the datum still looks as
//! the write left it, and if nothing suggests that this is another object.

use super::datum::{Datum, Sort, ANY_DIGEST};
use crate::seen::Key;
use crate::{blind, edge, log, test, Kind, Origin, Site, Stamp};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{fence, AtomicBool, AtomicU32, Ordering};

const SLOTS: usize = 1 << 16;
/// A holder that takes longer has panicked, or was lost in a fork.
const MOST_ATTEMPTS: u32 = 20_000;

const FRESH_VALUE: &str = "a read saw its value, which a new atomic at that address would have too";
const OTHER_LOCK: &str = "a read saw its value, but not under the lock that was taken last for it";

/// It has no padding, which would be copied in slow, overlapping pieces.
#[derive(Clone, Copy)]
pub struct Note {
    write: Stamp,
    /// What an atomic held before any watched write.
    pub first: u64,
    /// The fingerprint that the write left.
    after: u64,
    datum: Option<Datum>,
    test: u32,
    lock: u32,
}

/// Changes with the note of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(u32);

/// Zeros are a free slot with no note. It has a cache line to itself.
#[repr(align(64))]
pub struct Slot {
    is_taken: AtomicBool,
    version: AtomicU32,
    note: Cell<Note>,
}

// SAFETY: only the thread that has set `is_taken` writes the note, or trusts it unchecked.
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

impl Version {
    pub const FIRST: Self = Self(0);
}

impl Note {
    pub fn new(datum: Datum, write: Stamp, first: u64, after: u64) -> Self {
        Self {
            write,
            first,
            after,
            datum: Some(datum),
            test: test::current(),
            lock: LOCKS.get()[0],
        }
    }

    #[inline(always)]
    pub fn explains(&self, datum: Datum, fingerprint: u64) -> bool {
        self.datum == Some(datum)
            && (self.after == fingerprint
                || self.after == ANY_DIGEST && datum.sort() != Sort::Atomic)
            && self.test == test::current()
    }

    /// Logs that this thread has read what the write left, if another thread made it.
    #[inline(always)]
    pub fn read_at(&self, site: Site, is_sole: bool) {
        if !self.write.is_own() {
            match self.doubt(is_sole) {
                None => edge(Kind::Memory, self.write.site, site, Origin::UNKNOWN),
                Some(doubt) => blind(self.write.site, doubt),
            }
        }
    }

    /// Why this thread may be reading another object than the one that was written.
    #[inline(always)]
    fn doubt(&self, is_sole: bool) -> Option<&'static str> {
        match self.datum?.sort() {
            Sort::Atomic => {
                let looks_fresh = self.after == 0 || self.after == self.first;
                (looks_fresh && !is_sole).then_some(FRESH_VALUE)
            }
            _ => (self.lock == 0 || !LOCKS.get().contains(&self.lock)).then_some(OTHER_LOCK),
        }
    }
}

impl Slot {
    pub fn of(datum: Datum) -> &'static Self {
        &TABLE[Key::of([datum.bits()]).bits() as usize % SLOTS]
    }

    /// `None` if this thread has a slot already.
    #[inline(always)]
    pub fn lock(&'static self) -> Option<&'static Self> {
        if HOLDS_SLOT.replace(true) {
            return None;
        }
        if self.is_taken.swap(true, Ordering::Acquire) {
            self.wait();
        }
        // Whoever sees a write that follows also sees that the slot was taken.
        fence(Ordering::Release);
        Some(self)
    }

    #[cold]
    #[inline(never)]
    fn wait(&self) {
        if !log::take(&self.is_taken, MOST_ATTEMPTS) {
            self.set_note(Note {
                datum: None,
                ..self.note()
            });
        }
    }

    pub fn unlock(&self) {
        self.is_taken.store(false, Ordering::Release);
        HOLDS_SLOT.set(false);
    }

    pub fn version(&self) -> Version {
        Version(self.version.load(Ordering::Acquire))
    }

    pub fn note(&self) -> Note {
        self.note.get()
    }

    /// The note, without the lock. `None` if a watched write may have begun since `version`.
    #[inline(always)]
    pub fn note_if_still(&self, version: Version) -> Option<Note> {
        // SAFETY: a copy that is torn is thrown away unread, as under a sequence lock.
        let copy = unsafe {
            self.note
                .as_ptr()
                .cast::<MaybeUninit<Note>>()
                .read_volatile()
        };
        fence(Ordering::Acquire);
        let is_still = !self.is_taken.load(Ordering::Acquire) && self.version() == version;
        // SAFETY: nobody has written it meanwhile.
        is_still.then(|| unsafe { copy.assume_init() })
    }

    pub fn set_note(&self, note: Note) {
        self.note.set(note);
        let next = self.version().0.wrapping_add(1);
        self.version.store(next, Ordering::Release);
    }
}
