//! Statecharts, their file formats, and the statechart of a parallel control-flow graph.

mod convert;
mod evaluate;
mod expression;
mod flat;
mod formats;
mod history;
mod kinds;
mod lts;
mod lts_machine;
mod mealy;
mod model;
mod names;
mod net;
mod plain;
mod program;
mod step;
mod translate;

pub use convert::Inexact;
pub use expression::{Action, Comparison, Expression, Guard, Operator, Recipient, Trigger};
pub use flat::{FlatStateId, FlatStates, NameTable};
pub use formats::{
    ReadError, ReadErrorKind, dot_label, mermaid_label, read_aut, read_mealy_dot, write_aut,
    write_dot, write_json, write_mealy_dot, write_mermaid, write_pcml, write_scxml,
};
pub use formats::{read_les, read_pcml, read_pnml, read_scxml, write_pnml};
pub use formats::{
    write_flat_json, write_flat_mermaid, write_net_dot, write_net_json, write_net_mermaid,
};
pub use kinds::{Model, ModelFormat, refuse_garbled};
pub use lts::{LabelId, Lts, LtsTransition};
pub use mealy::{InputId, Mealy, MealyBuilder, MealyTransition, OutputId, ResponseId};
pub use model::*;
pub use net::{Net, NetArc, NetPlace, NetTransition, NetTransitionId, PlaceId};
pub use program::Repose;
pub use step::{Configuration, EMPTY_STEP, Fault, Interpreter, MAX_MICROSTEPS, Macrostep};
pub use translate::*;
