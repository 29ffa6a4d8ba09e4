//! The parallel control-flow graph as JSON, DOT and Mermaid. Give each writer a buffered `out`.

mod dot;
mod json;
mod mermaid;
mod picture;

pub use dot::write_dot;
pub use json::write_json;
pub use mermaid::write_mermaid;
