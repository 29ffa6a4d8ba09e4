//! Drawings as SVG, and the parallel control-flow graph as JSON, DOT and Mermaid. Give each writer a
//! buffered `out`.
//!
//! An [`Atlas`] draws a program's map, lanes and functions; [`Charts`] its statechart; and a
//! [`Sequence`] a witness or a test case. Each gives a [`Drawing`], as [`statechart`],
//! [`flat_machine`] and [`net`] do for models.
//!
//! # In a page
//!
//! [`Drawing::inline`] needs [`STYLE`] once in the page, and has no ids. Each node and edge is a
//! `<g>` of class `node` or `edge` with a `<title>`, and has those of these attributes that apply:
//!
//! | Attribute | Value |
//! |---|---|
//! | `data-at`, `data-to` | `FILE:LINE` of it, and of an edge's far end; `FILE` is the `FileId`'s index |
//! | `data-thread` | the index of the `ThreadId` that leads its group |
//! | `data-object` | the index of the first `ObjectId` of its `SharedObject` |
//! | `data-function` | `FILE:FUNCTION`, the indices of a `FunctionRef`, on a folded function |

mod atlas;
mod canvas;
mod chart;
mod diagram;
mod dot;
mod drawing;
mod flow;
mod geometry;
mod json;
mod lanes;
mod layered;
mod legend;
mod map;
mod mermaid;
mod picture;
mod sequence;
mod status;
mod text;

pub use atlas::{Atlas, Detail, Subject};
pub use chart::{Charts, MOST_ARROWS, MOST_STATES, flat_machine, net, statechart};
pub use dot::write_dot;
pub use drawing::Drawing;
pub use flow::MOST_NODES;
pub use json::write_json;
pub use mermaid::write_mermaid;
pub use sequence::{Deed, Lifeline, Party, Sequence, Standing, Step};
pub use status::{Status, Statuses};

/// The style sheet of all drawings. Its rules apply only within `svg.drawing`, and follow the
/// `color-scheme` of the page.
pub const STYLE: &str = include_str!("drawing.css");
