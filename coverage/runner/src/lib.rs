//! Runs a command in an instrumented copy of a project.

pub mod java;
pub mod rust;
