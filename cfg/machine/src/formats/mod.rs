//! The file formats of models.

mod dot;
mod error;
mod json;
mod label;
mod mermaid;
mod notation;
mod pcml;
mod pnml;
mod scxml;
mod xml;
pub(crate) mod xml_tree;

pub use dot::write_dot;
pub use error::{ReadError, ReadErrorKind};
pub use json::write_json;
pub use label::{dot_label, mermaid_label};
pub use mermaid::write_mermaid;
pub use pcml::write_pcml;
pub use pnml::{read_pnml, write_pnml};
pub use scxml::write_scxml;
