//! Statements and expressions, as blocks and instructions.

mod array;
mod assignment;
mod call;
mod closure;
mod condition;
mod exception;
mod exits;
mod expression;
mod literal;
mod loops;
mod order;
mod pattern;
mod statement;
mod switch;
mod variables;

pub use exits::{Copies, Exits};
pub use literal::is_literal_only;
pub use order::Assignments;
pub use pattern::has_pattern;
pub use variables::{Bindings, named_place};
