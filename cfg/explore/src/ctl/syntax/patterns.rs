//! Named patterns, for those who do not write CTL.

use crate::ctl::Temporal::{Finally, Globally, WeakUntil};
use crate::ctl::{Formula, FormulaError, Operator};

/// Each has its words, and what it stands for.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// `never P`
    Prefix(&'static str, fn(Formula) -> Formula),
    /// `P precedes Q`
    Infix(&'static str, fn(Formula, Formula) -> Formula),
    /// A proposition in the model's own language: how many bytes it takes, if a text starts with one.
    /// It becomes one quoted name.
    Embedded(fn(&str) -> Result<Option<usize>, FormulaError>),
    /// A line of a file, as `procedure NAME`, that says what the entries after it are about.
    Heading(&'static str),
}

/// Those that suit every kind of model.
pub const PATTERNS: &[Pattern] = &[
    Pattern::Prefix("always", |p| Formula::all(Globally, [p])),
    Pattern::Prefix("never", |p| Formula::all(Globally, [!p])),
    Pattern::Prefix("possibly", |p| Formula::exists(Finally, [p])),
    Pattern::Prefix("eventually", |p| Formula::all(Finally, [p])),
    Pattern::Infix("leads to", leads_to),
    Pattern::Infix("-->", leads_to),
    Pattern::Infix("responds to", |response, cause| leads_to(cause, response)),
    Pattern::Infix("precedes", |first, second| {
        Formula::all(WeakUntil, [!second, first])
    }),
];

fn leads_to(cause: Formula, response: Formula) -> Formula {
    let follows = Formula::all(Finally, [response]);
    Formula::all(
        Globally,
        [Formula::new(Operator::Implies, [cause, follows])],
    )
}
