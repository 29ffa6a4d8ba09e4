//! Statecharts, their file formats, and the statechart of a parallel control-flow graph.

mod expression;
mod flat;
mod formats;
mod kinds;
mod lts;
mod lts_machine;
mod mealy;
mod model;
mod net;
mod plain;
mod program;
mod translate;

pub use expression::{Action, Comparison, Expression, Guard, Operator, Recipient};
pub use flat::{FlatStateId, FlatStates, NameTable};
pub use formats::{
    ReadError, ReadErrorKind, dot_label, mermaid_label, read_aut, read_mealy_dot, write_aut,
    write_dot, write_json, write_mealy_dot, write_mermaid, write_pcml, write_scxml,
};
pub use formats::{read_pnml, write_pnml};
pub use kinds::{Model, ModelFormat};
pub use lts::{LabelId, Lts, LtsTransition};
pub use mealy::{InputId, Mealy, MealyBuilder, MealyTransition, OutputId, ResponseId};
pub use model::*;
pub use net::{Net, NetArc, NetPlace, NetTransition, NetTransitionId, PlaceId};
pub use program::Repose;
pub use translate::*;
