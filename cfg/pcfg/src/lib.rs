//! The parallel control-flow graph and its queries.
//!
//! Linking leaves a graph of [`Frame`]s: functions in their calling contexts, each with the
//! [`Event`]s at its instructions. Synchronisation edges and control-flow nodes are worked out from
//! it when asked for.

mod edges;
mod flow;
mod frame;
mod functions;
mod graph;
mod json_list;
mod names;
mod object;
mod order;
mod overview;
mod pairs;
mod quote;
mod selection;
mod thread;
mod thread_groups;

pub use edges::{EdgeKind, Point, Site, SyncEdge};
pub use flow::*;
pub use frame::*;
pub use functions::FrameIndex;
pub use graph::*;
pub use json_list::write_json_list;
pub use object::*;
pub use order::{Family, Moment, Order, Timing};
pub use overview::*;
pub use quote::*;
pub use selection::{Selection, UnknownName};
pub use thread::*;
pub use thread_groups::{ThreadGroup, ThreadGroups};
