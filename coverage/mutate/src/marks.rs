//! The mutants that a user has marked as equivalent.

use crate::{read_stored, write_stored};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use threadchart_machine::ReadError;

const FORMAT: &str = "threadchart-equivalent-mutants";

/// Its file has one line for each mark, sorted by id, so that branches merge.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    /// The reason for each id.
    #[serde(default)]
    pub equivalent: BTreeMap<String, String>,
}

impl Marks {
    /// In a session's folder.
    pub const FILE_NAME: &str = "equivalent.toml";

    pub fn read(text: &str) -> Result<Self, ReadError> {
        read_stored(FORMAT, text)
    }

    pub fn text(&self) -> String {
        write_stored(FORMAT, self)
    }
}
