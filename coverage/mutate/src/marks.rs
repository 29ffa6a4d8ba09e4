//! The mutants that a user has marked as equivalent.

use crate::{read_stored, write_stored};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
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
        // Two branches may have marked one mutant, which Git merges to a key that TOML refuses.
        let (mut keys, mut repeated) = (BTreeSet::new(), Vec::new());
        let mut unique = String::new();
        for line in text.lines() {
            let mark = toml::from_str::<BTreeMap<String, String>>(line).ok();
            match mark.and_then(|it| it.into_iter().next()) {
                Some(mark) if !keys.insert(mark.0.clone()) => repeated.push(mark),
                _ => unique += line,
            }
            unique.push('\n');
        }
        let mut marks: Self = read_stored(FORMAT, &unique)?;
        for (id, reason) in repeated {
            let known = marks.equivalent.get_mut(&id);
            if let Some(known) = known.filter(|it| !it.contains(&reason)) {
                known.extend((!known.is_empty()).then_some("; "));
                *known += &reason;
            }
        }
        Ok(marks)
    }

    pub fn text(&self) -> String {
        write_stored(FORMAT, self)
    }
}
