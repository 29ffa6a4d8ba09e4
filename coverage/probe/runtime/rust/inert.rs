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
