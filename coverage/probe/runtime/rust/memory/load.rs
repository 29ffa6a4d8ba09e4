//! The load of an atomic without a lock, so that threads which only read it never wait for each
//! other. If a write comes in its way, the program loads again, and then with the lock.

use super::access::Access;
use super::datum::{Datum, Sort};
use super::{begin, finish, hold_slot};
use crate::{steer, Site};
use std::cell::Cell;

thread_local! {
    /// Nothing runs between the probes of a load, so these do not nest.
    static LOAD: Access = const { Access::finished() };
    /// The load that is to be made again.
    static SPOILT: Cell<Option<u32>> = const { Cell::new(None) };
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
    // In a steered run, a second attempt would pass the gate twice.
    let needs_lock = SPOILT.get() == Some(number) || !steer::is_known_off();
    match datum.filter(|it| it.sort() == Sort::Atomic && !needs_lock) {
        Some(datum) => LOAD.with(|load| load.glance(number, how, datum)),
        None => begin_locked(number, how, datum),
    }
}

/// Ends the load. False if it must be made again.
#[inline(never)]
pub fn loaded(number: u32) -> bool {
    if !LOAD.with(|load| load.take(number)) {
        finish(number, true);
    } else if !LOAD.with(|load| load.finish_glance(Site::numbered(number))) {
        SPOILT.set(Some(number));
        return false;
    }
    true
}

#[cold]
#[inline(never)]
fn begin_locked(number: u32, how: u8, datum: Option<Datum>) {
    SPOILT.set(None);
    begin(number, how, datum);
    hold_slot(number);
}
