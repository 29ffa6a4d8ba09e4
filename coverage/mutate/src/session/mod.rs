//! The files of a session on a model. Each has one fact on a line, so that branches merge.

mod results;
mod roster;

pub use results::{Ledger, Results};
pub use roster::{Edit, Roster};

use crate::read_stored;
use crate::stored::refuse_conflict;
use std::collections::BTreeMap;
use threadchart_machine::ReadError;

/// Has Git keep the lines of both branches.
pub const GIT_ATTRIBUTES: &str = include_str!("gitattributes");

/// The first line of a file that is not TOML.
fn heading(format: &str) -> String {
    format!("# format = \"{format}\", version = 1")
}

/// A file may lack it.
fn check_heading(format: &str, text: &str) -> Result<(), ReadError> {
    refuse_conflict(text)?;
    let first = crate::test_file::lines(text).next();
    let Some(keys) = first.and_then(|it| it.strip_prefix("# format")) else {
        return Ok(());
    };
    let keys = format!("format{}", keys.replace(',', "\n"));
    let read = read_stored::<BTreeMap<String, toml::Value>>(format, &keys);
    read.map(drop).map_err(|it| ReadError::new(1, it.cause))
}
