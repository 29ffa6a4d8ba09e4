//! The load of an atomic without a lock, so that threads which only read it never wait for each
//! other. If a write comes in its way, the program loads again, and then with the lock.

use super::datum::{Datum, Sort};
use super::shadow::{Slot, Version};
use super::{begin, finish, hold_slot, SOLE};
use crate::{steer, Site};
use std::cell::Cell;

/// What this thread saw just before its load.
struct Glance {
    /// `None` unless a load without the lock is under way.
    number: Cell<Option<u32>>,
    how: Cell<u8>,
    datum: Cell<Datum>,
    slot: Cell<Option<&'static Slot>>,
    version: Cell<Version>,
    value: Cell<u64>,
    /// The load that is to be made again.
    spoilt: Cell<Option<u32>>,
}

thread_local! {
    static GLANCE: Glance = const {
        Glance {
            number: Cell::new(None),
            how: Cell::new(0),
            datum: Cell::new(Datum::NOTHING),
            slot: Cell::new(None),
            version: Cell::new(Version::FIRST),
            value: Cell::new(0),
            spoilt: Cell::new(None),
        }
    };
}

/// Begins the load of the atomic that `place` leads to. Gives its ordering.
#[macro_export]
macro_rules! glance {
    ($number:expr, $how:expr, $place:expr, $ordering:expr) => {{
        $crate::memory::glance($number, $how, $crate::memory::Seen::new(&$place).datum());
        $ordering
    }};
}

#[inline(never)]
pub fn glance(number: u32, how: u8, datum: Option<Datum>) {
    GLANCE.with(|glance| {
        // In a steered run, a second attempt would pass the gate twice.
        let needs_lock = glance.spoilt.get() == Some(number) || !steer::is_known_off();
        match datum.filter(|it| it.sort() == Sort::Atomic && !needs_lock) {
            Some(datum) => glance.begin(number, how, datum),
            None => glance.begin_locked(number, how, datum),
        }
    });
}

/// Ends the load. False if it must be made again.
#[inline(never)]
pub fn loaded(number: u32) -> bool {
    GLANCE.with(|glance| {
        if glance.number.take() == Some(number) {
            return glance.finish(number);
        }
        finish(number, true);
        true
    })
}

impl Glance {
    #[inline(always)]
    fn begin(&self, number: u32, how: u8, datum: Datum) {
        self.number.set(Some(number));
        self.how.set(how);
        self.datum.set(datum);
        let slot = Slot::of(datum);
        self.slot.set(Some(slot));
        self.version.set(slot.version());
        self.value.set(datum.fingerprint());
    }

    #[cold]
    #[inline(never)]
    fn begin_locked(&self, number: u32, how: u8, datum: Option<Datum>) {
        self.spoilt.set(None);
        begin(number, how, datum);
        hold_slot(number);
    }

    #[inline(always)]
    fn finish(&self, number: u32) -> bool {
        let datum = self.datum.get();
        let Some(note) = (self.slot.get()).and_then(|it| it.note_if_still(self.version.get()))
        else {
            self.spoilt.set(Some(number));
            return false;
        };
        if note.explains(datum, self.value.get()) {
            note.read_at(Site::numbered(number), self.how.get() & SOLE != 0);
        }
        true
    }
}
