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

pub mod steer {
    pub fn place<T>(_: u32, _: usize, place: *mut T) -> *mut T {
        place
    }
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
macro_rules! tap {
    ($number:expr, $how:expr, $sort:ident, $value:expr, $($path:tt)*) => {
        $value
    };
}

fn panicking() -> bool {
    false
}
