//! Lowers one Rust file to threadchart's IR.
//!
//! `scan` turns the file into tokens, expands or rewrites its macros, and sets attributes aside, so
//! that one parse sees plain Rust. `lower` turns that tree into declarations and blocks.

mod configuration;
mod lower;
mod scan;

pub use configuration::Configuration;
pub use scan::{Macros, comments};

use threadchart_ir::FileIr;
use threadchart_syntax::{Grammar, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    E2015,
    E2018,
    E2021,
    E2024,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub edition: Edition,
    pub configuration: &'a Configuration,
    /// Those of the whole package. The file's own win.
    pub macros: &'a Macros,
}

pub fn lower(text: &str, options: &Options) -> Result<FileIr, Refusal> {
    let (tree, notes) = scan::parse(text, options)?;
    Ok(lower::file(text, &tree, notes, options.edition, None))
}

/// The same, and gives each function its [`threadchart_ir::Anatomy`].
pub fn lower_with_anatomy(text: &str, options: &Options) -> Result<FileIr, Refusal> {
    let (tree, notes) = scan::parse(text, options)?;
    let verbatim = scan::Verbatim::new(text)?;
    Ok(lower::file(
        text,
        &tree,
        notes,
        options.edition,
        Some(&verbatim),
    ))
}

pub fn grammar() -> Grammar {
    tree_sitter_rust::LANGUAGE.into()
}

/// Runs one level of a recursion that is as deep as the source nests.
fn deeper<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
