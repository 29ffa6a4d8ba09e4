//! Which write of an atomic, a field or a collection each read sees.
//!
//! An access lies between [`begin`] and [`done`]. An atomic one also passes its last argument through
//! [`hold`], so that it and its note are one step. Other data has the program's own lock for that.
//! Most loads take a cheaper way, from [`glance`] to [`loaded`].

mod access;
mod datum;
mod load;
mod shadow;

pub use datum::{Datum, Seen, Shared};
pub use load::{glance, loaded};
pub(crate) use shadow::note_lock;

use crate::{blind, steer, Site};
use access::Access;

pub const READS: u8 = 1;
pub const WRITES: u8 = 1 << 1;
/// It has written only if the value has changed.
pub const IF_CHANGED: u8 = 1 << 2;
/// Its result goes on changing the collection, as an entry does.
pub const LENDS: u8 = 1 << 3;
/// No other atomic of its test can have had its address.
pub const SOLE: u8 = 1 << 4;

const UNKNOWN_TYPE: &str = "it acts on a slice, or on a type that is not watched";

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

#[inline(never)]
pub fn begin(number: u32, how: u8, datum: Option<Datum>) {
    match datum {
        Some(datum) if steer::is_known_off() => Access::begin(number, how, datum),
        Some(datum) => begin_after_gate(number, how, datum),
        None => begin_unknown(number, how),
    }
}

/// Keeps other watched accesses from the atomic until [`done`].
#[inline(always)]
pub fn hold<T>(number: u32, ordering: T) -> T {
    hold_slot(number);
    ordering
}

#[inline(always)]
pub fn done<T>(number: u32, result: T) -> T {
    finish(number, true);
    result
}

/// For an access that writes only if it succeeds.
#[inline(always)]
pub fn done_if_ok<T, E>(number: u32, result: Result<T, E>) -> Result<T, E> {
    finish(number, result.is_ok());
    result
}

#[cold]
#[inline(never)]
fn begin_after_gate(number: u32, how: u8, datum: Datum) {
    steer::access(number, datum.address);
    Access::begin(number, how, datum);
}

#[inline(never)]
fn begin_unknown(number: u32, how: u8) {
    if how & WRITES != 0 {
        datum::note_unknown_write();
    }
    blind(Site::numbered(number), UNKNOWN_TYPE);
}

#[inline(never)]
fn hold_slot(number: u32) {
    if let Some(access) = Access::pending(number) {
        access.hold();
    }
}

#[inline(never)]
fn finish(number: u32, has_succeeded: bool) {
    if let Some(access) = Access::pending(number) {
        access.finish(Site::numbered(number), has_succeeded);
    }
}
