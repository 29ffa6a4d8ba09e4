//! Compact syntax trees, copied from tree-sitter in one pass.
//!
//! The parser reads an [`Excerpt`], which leaves out comments and indentation (half of real code),
//! and remembers where each piece came from. Its tree is copied to a flat array and freed at once;
//! after that, children and fields cost no call into C. A [`Sketch`] spares the parser the
//! simplest phrases too.

mod excerpt;
mod names;
mod sketch;
mod tree;

pub use excerpt::Excerpt;
pub use names::intern;
pub use sketch::{Bytes, Mark, Sketch, StandIn, Suffix};
pub use tree::{MAX_DEPTH, Node, Parser, Refusal, Tree};
pub use tree_sitter::Language as Grammar;
