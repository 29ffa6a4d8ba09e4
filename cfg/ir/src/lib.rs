//! Language-neutral declarations, blocks and instructions.
//!
//! A front end turns one file into a [`FileIr`], from that file's text alone. Names in it are still
//! unresolved; moves and drops are candidates. Linking decides what they mean.

mod anatomy;
mod body;
mod builder;
mod consulted;
mod file;
mod instruction;
mod listing;
mod offsets;
mod recorder;
mod span;
mod types;
mod workspace;

pub use anatomy::*;
pub use body::*;
pub use builder::BodyBuilder;
pub use consulted::{Consulted, Detail};
pub use file::*;
pub use instruction::*;
pub use listing::listing;
pub use offsets::Offsets;
pub use recorder::{Connective, Progress};
pub use span::{LineIndex, Position, Span, line_starts};
pub use types::*;
pub use workspace::*;

pub use index_vec::IndexVec;

/// An interned identifier.
pub type Name = ustr::Ustr;

#[doc(hidden)]
pub use index_vec;

/// Declares typed 32-bit indices for [`IndexVec`].
#[macro_export]
macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident),* $(,)?) => {$(
        $crate::index_vec::define_index_type! { $(#[$doc])* $visibility struct $name = u32; }
    )*};
}
