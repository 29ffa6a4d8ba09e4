//! The mutants of source, and their switchable copy under javac and rustc.

#![cfg(unix)]

mod assertions;
mod blame;
mod catalog;
#[path = "../common/mod.rs"]
mod common;
mod concurrency;
mod diffs;
mod fidelity;
mod java_operators;
mod rust_operators;
#[path = "../cover/setup.rs"]
mod setup;
mod subject;
