//! Which write of an atomic, a field or a collection each read sees.
//!
//! An access lies between [`begin`] and [`done`]. An atomic one also passes its last argument through
//! [`hold`], so that it and its note are one step. Other data has the program's own lock for that.

mod datum;
mod shadow;

pub use datum::{Datum, Seen, Shared};
pub(crate) use shadow::note_lock;

use crate::{blind, Kind, Origin, Site, Stamp};
use datum::Sort;
use shadow::{Note, Slot};
use std::cell::Cell;

pub const READS: u8 = 1;
pub const WRITES: u8 = 1 << 1;
/// It has written only if the value has changed.
pub const IF_CHANGED: u8 = 1 << 2;
/// Its result goes on changing the collection, as an entry does.
pub const LENDS: u8 = 1 << 3;
/// No other atomic of its test can have had its address.
pub const SOLE: u8 = 1 << 4;

const UNKNOWN_TYPE: &str = "it acts on a slice, or on a type that is not watched";

#[derive(Clone, Copy)]
struct Access {
    number: u32,
    how: u8,
    datum: Datum,
    /// The datum's fingerprint before it, and the write that had left that.
    before: u64,
    source: Option<Note>,
    held: Option<&'static Slot>,
}

/// Accesses nest where one is in the arguments of another.
const PENDING_SLOTS: usize = 8;

thread_local! {
    static PENDING: [Cell<Option<Access>>; PENDING_SLOTS] =
        const { [const { Cell::new(None) }; PENDING_SLOTS] };
}

/// Begins an access to the atomic or collection that `place` leads to, or to the field that it is.
#[macro_export]
macro_rules! begin {
    ($number:expr, $how:expr, object, $place:expr) => {
        $crate::memory::begin($number, $how, $crate::memory::Seen::new(&$place).datum())
    };
    ($number:expr, $how:expr, field, $place:expr) => {
        $crate::memory::begin(
            $number,
            $how,
            $crate::memory::Datum::field($crate::memory::addr_of!($place)),
        )
    };
}

/// The same for a place within a value that must be computed only once. Gives that value.
#[macro_export]
macro_rules! tap {
    ($number:expr, $how:expr, $sort:ident, $value:expr, $($path:tt)*) => {
        match $value {
            value => {
                $crate::begin!($number, $how, $sort, value $($path)*);
                value
            }
        }
    };
}

pub use std::ptr::addr_of;

pub fn begin(number: u32, how: u8, datum: Option<Datum>) {
    let Some(datum) = datum else {
        if how & WRITES != 0 {
            datum::note_unknown_write();
        }
        return blind(Site::numbered(number), UNKNOWN_TYPE);
    };
    crate::steer::access(number, datum.address);
    let mut access = Access {
        number,
        how,
        datum,
        before: 0,
        source: None,
        held: None,
    };
    if datum.sort != Sort::Atomic && how & READS != 0 {
        Slot::of(datum).with(|slot| access.look(slot));
    }
    pending(number, |it| it.set(Some(access)));
}

/// Keeps other watched accesses from the atomic until [`done`].
#[inline]
pub fn hold<T>(number: u32, ordering: T) -> T {
    hold_slot(number);
    ordering
}

#[inline]
pub fn done<T>(number: u32, result: T) -> T {
    finish(number, true);
    result
}

/// For an access that writes only if it succeeds.
#[inline]
pub fn done_if_ok<T, E>(number: u32, result: Result<T, E>) -> Result<T, E> {
    finish(number, result.is_ok());
    result
}

fn pending<T>(number: u32, work: impl FnOnce(&Cell<Option<Access>>) -> T) -> T {
    PENDING.with(|all| work(&all[number as usize % PENDING_SLOTS]))
}

fn take_pending(number: u32) -> Option<Access> {
    pending(number, |it| {
        it.get()
            .filter(|it| it.number == number)
            .and_then(|_| it.take())
    })
}

#[inline(never)]
fn hold_slot(number: u32) {
    let access = take_pending(number).filter(|it| it.datum.sort == Sort::Atomic);
    if let Some(mut access) = access {
        access.held = Slot::of(access.datum).lock();
        access.held.inspect(|slot| access.look(slot));
        pending(number, |it| it.set(Some(access)));
    }
}

#[inline(never)]
fn finish(number: u32, has_succeeded: bool) {
    let Some(access) = take_pending(number) else {
        return;
    };
    let slot = match access.datum.sort {
        Sort::Atomic => access.held,
        _ => Slot::of(access.datum).lock(),
    };
    let Some(slot) = slot else { return };
    let site = Site::numbered(number);
    // The right side of `a.b += f()` may have written since.
    let source = access.source.filter(|&it| slot.note() == Some(it));
    if access.how & WRITES != 0 && has_succeeded {
        access.write(Stamp::new(site), slot);
    }
    slot.unlock();
    let source = source.filter(|it| access.how & READS != 0 && !it.write.is_own());
    match source.map(|it| (it.write, it.doubt(access.datum, access.how & SOLE != 0))) {
        Some((write, None)) => write.hand_over(Kind::Memory, site, Origin::UNKNOWN),
        Some((write, Some(doubt))) => blind(write.site, doubt),
        None => {}
    }
}

impl Access {
    fn look(&mut self, slot: &Slot) {
        self.before = self.datum.fingerprint();
        self.source = slot
            .note()
            .filter(|it| it.explains(self.datum, self.before));
    }

    fn write(&self, write: Stamp, slot: &Slot) {
        let after = (self.how & LENDS == 0).then(|| self.datum.fingerprint());
        if self.how & IF_CHANGED == 0 || after != Some(self.before) {
            let first = self.source.map_or(self.before, |it| it.first);
            slot.set_note(Note::new(self.datum, write, first, after));
        }
    }
}
