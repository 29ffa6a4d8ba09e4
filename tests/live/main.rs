//! The incremental analysis, against a fresh one; and `check --watch`.

#[path = "../common/mod.rs"]
mod common;

mod editor;
mod half_typed;
mod property;
mod typist;
mod watch;
