//! `cover` and `instrument`, with the real compilers and build tools.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod builds;
mod cases;
mod constructs;
mod copy;
mod endings;
mod instrument;
mod java;
mod libraries;
mod lints;
mod long_runs;
mod oracle;
mod rust;
mod setup;
mod shared_data;
mod steering;
