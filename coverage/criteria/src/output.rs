//! Requirements as text, JSON and CSV. Give each writer a buffered `out`.

mod csv;
mod json;
mod text;

pub use self::csv::write_csv;
pub use json::write_json;
pub use text::write_text;

use crate::Requirement;
use threadchart_pcfg::{LISTED_THREADS, Pcfg};

/// The names that a row has room for, and how many more there are.
fn thread_names<'a>(pcfg: &'a Pcfg, requirement: &Requirement) -> (Vec<&'a str>, usize) {
    let threads = requirement.threads.iter().take(LISTED_THREADS);
    let names: Vec<_> = threads.map(|&it| pcfg.threads[it].name.as_str()).collect();
    let more = requirement.threads.len() - names.len();
    (names, more)
}
