//! Requirements as text, JSON and CSV. Give each writer a buffered `out`.

mod csv;
mod json;
mod names;
mod text;

pub use self::csv::{write_csv, write_wider_csv};
pub use json::{JsonRow, json_row, write_json};
pub use text::write_text;

use crate::{Requirement, Status};
use threadchart_pcfg::{Pcfg, first_threads};

/// The `status` and `reason` of a row.
#[derive(Clone, Copy, Debug)]
pub struct ShownStatus<'a> {
    pub name: &'static str,
    pub reason: Option<&'a str>,
}

impl From<Status> for ShownStatus<'_> {
    fn from(status: Status) -> Self {
        Self {
            name: status.name(),
            reason: status.reason(),
        }
    }
}

/// The names that a row has room for, and how many more there are.
fn thread_names<'a>(pcfg: &'a Pcfg, requirement: &Requirement) -> (Vec<&'a str>, Option<usize>) {
    let (threads, more) = first_threads(&requirement.threads);
    let names = threads.iter().map(|&it| pcfg.threads[it].name.as_str());
    (names.collect(), more)
}
