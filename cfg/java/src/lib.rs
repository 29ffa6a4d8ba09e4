//! Lowers one Java file to threadchart's IR.
//!
//! [`source`] turns the text into a syntax tree, whatever state it is in. One walk over that tree
//! then writes the [`declarations`] and the [`code`] of each function.

mod anatomy;
mod code;
mod declarations;
mod lowerer;
mod node;
mod source;

pub use source::comments;

use threadchart_ir::{FileIr, SyntaxGap};
use threadchart_syntax::{Grammar, Refusal, Tree};

/// Lowers the text of one file. Syntax errors become [`FileIr::gaps`].
pub fn lower(text: &str) -> Result<FileIr, Refusal> {
    let (tree, gaps) = source::parse(text)?;
    Ok(lower_tree(text, &tree, gaps, false))
}

/// The same, and gives each function its [`threadchart_ir::Anatomy`].
pub fn lower_with_anatomy(text: &str) -> Result<FileIr, Refusal> {
    let (tree, gaps) = source::parse(text)?;
    Ok(lower_tree(text, &tree, gaps, true))
}

fn lower_tree(text: &str, tree: &Tree, gaps: Vec<SyntaxGap>, records: bool) -> FileIr {
    let root = node::Node::from(tree.root());
    let mut lowerer = lowerer::Lowerer::new(text, root, gaps);
    lowerer.records = records;
    lowerer.file(root);
    lowerer.ir.finish()
}

pub fn grammar() -> Grammar {
    tree_sitter_java::LANGUAGE.into()
}
