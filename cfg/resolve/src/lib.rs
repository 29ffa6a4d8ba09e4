//! Names, types and declared call targets.
//!
//! [`Catalog`] holds every declaration of the workspace, with its types resolved. A [`Summary`] says
//! how one function moves objects about, without positions; linking reads nothing else of a body
//! until it needs the order of its instructions.

mod catalog;
mod declarations;
mod declare;
mod interface;
mod members;
mod names;
mod overloads;
mod script_types;
mod summarize;
mod summary;
mod ty;

pub use catalog::*;
pub use declarations::Declarations;
pub use interface::Interface;
pub use members::Dispatch;
pub use summarize::summarize;
pub use summary::*;
pub use ty::{Arguments, Ty};
