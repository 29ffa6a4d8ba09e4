//! Firmware on a Cortex-M3 under QEMU, and the dumps that it sends.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../cover/setup.rs"]
mod setup;

mod board;
mod captures;
mod edges;
mod example;
