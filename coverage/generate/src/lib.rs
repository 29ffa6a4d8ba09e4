//! Test cases from state machines and from source programs, and verdicts on their properties.

mod case;
pub mod cases;
mod legend;
mod methods;
pub mod properties;
pub mod purposes;
pub mod story;

pub use case::{TestCase, write_json};
pub use legend::legend;
pub use methods::{FreeInputs, Guarantee, Method, REFUSED, Refusal, Request, Suite, suite};
