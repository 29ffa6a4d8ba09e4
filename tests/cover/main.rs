//! `cover` and `instrument`, with the real compilers and build tools.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod copy;
mod rust;
mod setup;
