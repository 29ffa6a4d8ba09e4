//! The crate `__threadchart` for a target without `std`: probes compile, and record nothing.

#![no_std]

mod flow;

pub use flow::*;

pub fn hit(_: u32) {}

pub fn test(_: u32) {}

pub fn enter(_: u32) {}

pub fn offer(_: u32, _: u64) {}

pub fn claim(_: u32) -> u64 {
    0
}

pub fn received() -> u32 {
    0
}

pub fn used(_: u32, _: u32) {}

pub fn hold<T>(_: u32, ordering: T) -> T {
    ordering
}

pub use self::{hold as done, hold as done_if_ok};

pub fn loaded(_: u32) -> bool {
    true
}

pub mod steer {
    pub fn place<T>(_: u32, _: usize, place: *mut T) -> *mut T {
        place
    }
}

/// No mutant is active, and assertions are as written.
pub mod faults {
    pub fn at(_: u32) -> u32 {
        0
    }

    pub fn step() {}

    pub fn test(_: u32) {}

    pub fn verify<R>(_: u32, _: bool, verifier: impl FnOnce() -> R) {
        verifier();
    }
}

#[macro_export]
macro_rules! check {
    ($sort:ident $number:literal $changes:literal $built:expr; $($assertion:tt)*) => {
        $($assertion)*
    };
}

pub mod libraries {
    pub use crate::{hold as arm, hold as awaited};
}

#[macro_export]
macro_rules! begin {
    ($($ignored:tt)*) => {
        ()
    };
}

#[macro_export]
macro_rules! glance {
    ($number:expr, $how:expr, $place:expr, $ordering:expr) => {
        $ordering
    };
}

#[macro_export]
macro_rules! tap {
    ($number:expr, $how:expr, $sort:ident, $value:expr, $($path:tt)*) => {
        $value
    };
}

fn panicking() -> bool {
    false
}
