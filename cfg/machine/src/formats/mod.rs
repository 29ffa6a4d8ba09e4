//! The file formats of models.

mod aut;
mod caption;
mod diagram;
mod dot;
mod dot_graph;
mod dot_syntax;
mod error;
mod json;
mod label;
mod les;
pub(crate) mod mealy_dot;
pub(crate) mod mealy_label;
mod mermaid;
mod notation;
mod operators;
mod pcml;
mod pnml;
mod reading;
mod scxml;
mod xml;
pub(crate) mod xml_tree;

pub use aut::{read_aut, write_aut};
pub use diagram::{
    write_flat_json, write_flat_mermaid, write_net_dot, write_net_json, write_net_mermaid,
};
pub use dot::write_dot;
pub use error::{ReadError, ReadErrorKind};
pub use json::write_json;
pub use label::{dot_label, mermaid_label};
pub use les::read_les;
pub use mealy_dot::{read_mealy_dot, write_mealy_dot};
pub use mermaid::write_mermaid;
pub use pcml::{read_pcml, write_pcml};
pub use pnml::{read_pnml, write_pnml};
pub use scxml::{read_scxml, write_scxml};

/// A name for something that a file leaves unnamed.
pub(crate) fn unused(mut name: String, is_taken: impl Fn(&str) -> bool) -> String {
    while is_taken(&name) {
        name.push('_');
    }
    name
}
