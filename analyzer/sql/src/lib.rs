//! Checks Transact-SQL against its rules, with no database.
//!
//! A [`Workspace`] reads the files. Each routine is lowered to a program over variables and small
//! tables, whose runs become a graph for the CTL checker. A violation is reported only once its
//! arguments and rows have been run again by themselves, and have shown it.

mod alterations;
mod checks;
mod decide;
mod ids;
mod lower;
mod parts;
mod program;
mod properties;
mod run;
mod solve;
mod syntax;
mod values;
mod workspace;

pub use checks::{Finding, Inspection, Rule, inspect};
pub use decide::{Bounds, Decision, Mark, Range, Rows, Step, Witness, evaluate};
pub use properties::{Judgement, patterns, verify};
pub use values::Value;
pub use workspace::{Gap, Location, RoutineId, Workspace};

/// For one search of one property.
pub const DEFAULT_STATES: usize = 200_000;

/// Enough for text that is nested to the parser's limit.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(48 << 20, 64 << 20, work)
}

fn bracketed(name: &str) -> String {
    format!("[{}]", name.replace(']', "]]"))
}
