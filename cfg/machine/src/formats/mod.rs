//! Writes a statechart in the formats that other tools read.

mod dot;
mod json;
mod label;
mod mermaid;
mod notation;
mod pcml;
mod scxml;
mod xml;

pub use dot::write_dot;
pub use json::write_json;
pub use label::{dot_label, mermaid_label};
pub use mermaid::write_mermaid;
pub use pcml::write_pcml;
pub use scxml::write_scxml;
