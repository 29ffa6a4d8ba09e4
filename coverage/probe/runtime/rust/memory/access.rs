//! The accesses that a thread has begun and not finished.

use super::datum::{Datum, Sort, ANY_DIGEST};
use super::shadow::{Note, Slot, Version};
use super::{IF_CHANGED, LENDS, READS, SOLE, WRITES};
use crate::{Site, Stamp};
use std::cell::Cell;

/// Accesses nest where one is in the arguments of another.
const PLACES: usize = 8;

/// Each probe changes it in place: to copy it would cost more than all the rest.
pub struct Access {
    /// `None` once it is finished.
    number: Cell<Option<u32>>,
    how: Cell<u8>,
    datum: Cell<Datum>,
    /// The datum's slot once it has looked there, with its version and the datum's fingerprint then.
    slot: Cell<Option<&'static Slot>>,
    version: Cell<Version>,
    before: Cell<u64>,
}

thread_local! {
    static PENDING: [Access; PLACES] = const { [const { Access::finished() }; PLACES] };
}

impl Access {
    pub const fn finished() -> Self {
        Self {
            number: Cell::new(None),
            how: Cell::new(0),
            datum: Cell::new(Datum::NOTHING),
            slot: Cell::new(None),
            version: Cell::new(Version::FIRST),
            before: Cell::new(0),
        }
    }

    #[inline(always)]
    fn place<'a>(number: u32) -> &'a Self {
        let place = PENDING.with(|all| std::ptr::from_ref(&all[number as usize % PLACES]));
        // SAFETY: it has no destructor, so it lasts as long as its thread, which it cannot leave.
        unsafe { &*place }
    }

    #[inline(always)]
    pub fn pending<'a>(number: u32) -> Option<&'a Self> {
        Some(Self::place(number)).filter(|it| it.number.get() == Some(number))
    }

    #[inline(always)]
    pub fn begin(number: u32, how: u8, datum: Datum) {
        let access = Self::place(number);
        access.describe(number, how, datum);
        access.slot.set(None);
        if datum.sort() != Sort::Atomic && how & READS != 0 {
            access.look_briefly();
        }
    }

    /// Keeps other watched accesses from an atomic until this one is finished.
    #[inline(always)]
    pub fn hold(&self) {
        match self.datum.get().sort() {
            Sort::Atomic => drop(self.look()),
            _ => self.number.set(None),
        }
    }

    #[inline(always)]
    pub fn finish(&self, site: Site, has_succeeded: bool) {
        self.number.set(None);
        let (datum, how, before) = (self.datum.get(), self.how.get(), self.before.get());
        let held = match datum.sort() {
            Sort::Atomic => self.slot.get(),
            _ => Slot::of(datum).lock(),
        };
        let Some(slot) = held else { return };
        // The right side of `a.b += f()` may have written since.
        let is_as_seen = self.slot.get().is_some() && self.version.get() == slot.version();
        let source = Some(slot.note()).filter(|it| is_as_seen && it.explains(datum, before));
        if how & WRITES != 0 && has_succeeded {
            let after = match how & LENDS {
                0 => datum.fingerprint(),
                _ => ANY_DIGEST,
            };
            if how & IF_CHANGED == 0 || after != before {
                let first = source.map_or(before, |it| it.first);
                slot.set_note(Note::new(datum, Stamp::new(site), first, after));
            }
        }
        slot.unlock();
        if let Some(source) = source.filter(|_| how & READS != 0) {
            source.read_at(site, how & SOLE != 0);
        }
    }

    /// Begins a load, and looks at the datum's slot without its lock.
    #[inline(always)]
    pub fn glance(&self, number: u32, how: u8, datum: Datum) {
        self.describe(number, how, datum);
        self.remember(Slot::of(datum), datum);
    }

    /// Ends the access. False if it was not the one with this number.
    #[inline(always)]
    pub fn take(&self, number: u32) -> bool {
        self.number.take() == Some(number)
    }

    /// Logs what the load has read. False if a write since the glance leaves that in doubt.
    #[inline(always)]
    pub fn finish_glance(&self, site: Site) -> bool {
        let note = (self.slot.get()).and_then(|it| it.note_if_still(self.version.get()));
        let Some(note) = note else { return false };
        if note.explains(self.datum.get(), self.before.get()) {
            note.read_at(site, self.how.get() & SOLE != 0);
        }
        true
    }

    #[inline(always)]
    fn describe(&self, number: u32, how: u8, datum: Datum) {
        self.number.set(Some(number));
        self.how.set(how);
        self.datum.set(datum);
    }

    #[inline(never)]
    fn look_briefly(&self) {
        if let Some(slot) = self.look() {
            slot.unlock();
        }
    }

    /// Gives the datum's slot, locked.
    #[inline(always)]
    fn look(&self) -> Option<&'static Slot> {
        let datum = self.datum.get();
        let slot = Slot::of(datum).lock()?;
        self.remember(slot, datum);
        Some(slot)
    }

    #[inline(always)]
    fn remember(&self, slot: &'static Slot, datum: Datum) {
        self.slot.set(Some(slot));
        self.version.set(slot.version());
        self.before.set(datum.fingerprint());
    }
}
