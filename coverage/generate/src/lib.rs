//! Test cases from state machines and from source programs.

mod case;
pub mod cases;
mod methods;

pub use case::{TestCase, write_json};
pub use methods::{FreeInputs, Guarantee, Method, Refusal, Request, Suite, suite};
