//! Statecharts, their file formats, and the statechart of a parallel control-flow graph.

mod expression;
mod formats;
mod model;
mod translate;

pub use expression::{Action, Comparison, Expression, Guard};
pub use formats::{
    dot_label, mermaid_label, write_dot, write_json, write_mermaid, write_pcml, write_scxml,
};
pub use model::*;
pub use translate::statechart;
