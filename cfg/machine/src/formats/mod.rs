//! The file formats of models.

mod aut;
mod dot;
mod dot_graph;
mod dot_syntax;
mod error;
mod json;
mod label;
mod mealy_dot;
pub(crate) mod mealy_label;
mod mermaid;
mod notation;
mod pcml;
mod pnml;
mod scxml;
mod xml;
pub(crate) mod xml_tree;

pub use aut::{read_aut, write_aut};
pub use dot::write_dot;
pub use error::{ReadError, ReadErrorKind};
pub use json::write_json;
pub use label::{dot_label, mermaid_label};
pub use mealy_dot::{read_mealy_dot, write_mealy_dot};
pub use mermaid::write_mermaid;
pub use pcml::write_pcml;
pub use pnml::{read_pnml, write_pnml};
pub use scxml::write_scxml;
