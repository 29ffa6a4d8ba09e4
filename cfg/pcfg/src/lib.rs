//! The parallel control-flow graph and its queries.
//!
//! Linking leaves a graph of [`Frame`]s: functions in their calling contexts, each with the
//! [`Event`]s at its instructions. Synchronisation edges and control-flow nodes are worked out from
//! it when asked for.

mod callers;
mod directive;
mod edges;
mod finding;
mod flow;
mod frame;
mod functions;
mod graph;
mod handles;
mod held;
mod long_lists;
mod loops;
mod meeting;
mod names;
mod numbers;
mod object;
mod order;
mod overview;
mod pairs;
mod path;
mod placement;
mod quote;
mod selection;
mod sharing;
mod thread;
mod thread_groups;
mod twins;

pub use callers::{CallerIndex, EventRef};
pub use directive::{DUMP, Directive, JUSTIFY, directives};
pub use edges::{EdgeBundle, EdgeKind, Objects, Point, Site, SyncEdge, sorted};
pub use finding::*;
pub use flow::*;
pub use frame::*;
pub use functions::FrameIndex;
pub use graph::*;
pub use handles::handle_test;
pub use held::*;
pub use long_lists::{write_in_parallel, write_json_list};
pub use loops::*;
pub use numbers::{amount, grouped};
pub use object::*;
pub use order::{Family, Moment, Order, Timing};
pub use overview::*;
pub use path::{AccessPath, PathRoot};
pub use placement::{Masking, Placement, Priority};
pub use quote::*;
pub use selection::{Selection, UnknownName};
pub use sharing::*;
pub use thread::*;
pub use thread_groups::{ThreadGroup, ThreadGroups, unnumbered};
pub use threadchart_effects::Modifiers;
