//! Test cases from state machines and from source programs, and verdicts on their properties.

mod case;
pub mod cases;
mod methods;
pub mod properties;
pub mod purposes;

pub use case::{TestCase, write_json};
pub use methods::{
    FreeInputs, Guarantee, Method, REFUSED, Refusal, Request, Suite, counted, grouped, suite,
};
