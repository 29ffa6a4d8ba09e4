//! Runs a command in an instrumented copy of a project.
