//! Properties as text: formulas, patterns and the file that lists them.

mod atoms;
mod cursor;
mod error;
mod file;
mod parser;
mod patterns;

pub use error::{FormulaError, nearest};
pub use file::read_properties;
pub use patterns::{PATTERNS, Pattern};

use super::{AtomId, Formula};
use threadchart_ir::IndexVec;
use threadchart_machine::Comparison;

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Option<String>,
    /// As it was written, on one line.
    pub text: String,
    pub formula: Formula,
    pub atoms: IndexVec<AtomId, Atom>,
    pub fairness: Fairness,
    /// What the last [`Pattern::Heading`] before it names.
    pub heading: Option<Word>,
}

/// Which endless runs count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    None,
    /// Not those in which an actor can move in every state from some point on, and never does.
    Weak,
}

/// A name, or a comparison of sums. Only a model knows what it means.
#[derive(Clone, Debug)]
pub struct Atom {
    pub text: String,
    /// Each with its factor. With a comparison, those of its right side are negative.
    pub terms: Vec<(Term, i64)>,
    /// How the sum of the terms and this constant compares with 0.
    pub comparison: Option<(Comparison, i64)>,
}

/// `idle`, or `holds(main, gate)`.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: Word,
    /// Empty for a bare name.
    pub arguments: Vec<Word>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    /// In bytes, from the start of the formula or of its file.
    pub offset: usize,
    pub is_quoted: bool,
}

impl Property {
    pub fn parse(text: &str, patterns: &[Pattern]) -> Result<Self, FormulaError> {
        parser::parse(text, 0..text.len(), patterns, &[])
    }

    /// A formula over its atoms.
    pub fn show(&self, formula: &Formula) -> String {
        formula.show(&|atom| &self.atoms[atom].text)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.atoms.iter().flat_map(|it| &it.terms).map(|it| &it.0)
    }
}

impl Word {
    /// The name as it must be written in a formula.
    pub fn quote(name: &str) -> String {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim).filter(|it| !it.is_empty())).join(" ")
}
