//! Named patterns, for those who do not write CTL.

use crate::ctl::Temporal::{Finally, Globally, WeakUntil};
use crate::ctl::{Formula, Operator};

/// Each has its words, and what it stands for.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// `never P`
    Prefix(&'static str, fn(Formula) -> Formula),
    /// `P precedes Q`
    Infix(&'static str, fn(Formula, Formula) -> Formula),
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
