//! Test suites for Mealy machines.

mod method;

pub use method::Method;
