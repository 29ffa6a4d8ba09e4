//! Requirements as text, JSON and CSV. Give each writer a buffered `out`.

mod csv;
mod json;
mod text;

pub use self::csv::write_csv;
pub use json::write_json;
pub use text::write_text;

use crate::Requirement;
use threadchart_pcfg::{Pcfg, first_threads};

/// The names that a row has room for, and how many more there are.
fn thread_names<'a>(pcfg: &'a Pcfg, requirement: &Requirement) -> (Vec<&'a str>, Option<usize>) {
    let (threads, more) = first_threads(&requirement.threads);
    let names = threads.iter().map(|&it| pcfg.threads[it].name.as_str());
    (names.collect(), more)
}
