//! The findings that a project has accepted for now, and their file format.

use super::Identity;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_ir::Position;

const VERSION: u64 = 1;

/// An identity is listed once for each finding that has it, so one more of them is new.
#[derive(Clone, Debug, Default)]
pub struct Baseline(BTreeMap<String, Vec<Identity>>);

#[derive(Debug)]
pub struct BaselineError {
    pub at: Position,
    pub cause: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `findings`")]
struct Document {
    #[serde(rename = "version")]
    _version: Version,
    findings: Vec<Identity>,
}

#[derive(Deserialize)]
#[serde(try_from = "u64")]
struct Version;

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        let refusal = || format!("it is of version {version}, and only {VERSION} can be read");
        (version == VERSION).then_some(Self).ok_or_else(refusal)
    }
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        match serde_json::from_str::<Document>(text) {
            Ok(document) => Ok(document.findings.into_iter().collect()),
            Err(error) => Err(BaselineError::new(&error, text)),
        }
    }

    /// Sorted, and one entry to a line, so that a diff shows what came and went.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{{\"version\":{VERSION}")?;
        let entries: Vec<_> = self.entries().collect();
        threadchart_pcfg::write_json_list("findings", &entries, |entry| entry, out)?;
        writeln!(out, "}}")
    }

    /// By file, rule and subject.
    pub fn entries(&self) -> impl Iterator<Item = &Identity> {
        self.0.values().flatten()
    }

    /// Removes one entry with this identity, if one is left.
    pub(super) fn take(&mut self, identity: &Identity) -> bool {
        let equals = self.0.get_mut(&identity.key());
        equals.and_then(Vec::pop).is_some()
    }
}

impl FromIterator<Identity> for Baseline {
    fn from_iter<I: IntoIterator<Item = Identity>>(entries: I) -> Self {
        let mut baseline = Self::default();
        for entry in entries {
            baseline.0.entry(entry.key()).or_default().push(entry);
        }
        baseline
    }
}

impl BaselineError {
    fn new(error: &serde_json::Error, text: &str) -> Self {
        let (line, column) = (error.line(), error.column());
        let source = text.lines().nth(line.saturating_sub(1));
        let message = error.to_string();
        let cause = if source.is_some_and(|it| it.starts_with("<<<<<<<")) {
            "it has an unresolved merge conflict"
        } else {
            message.trim_end_matches(&format!(" at line {line} column {column}"))
        };
        Self {
            at: Position {
                line: line.max(1) as u32,
                column: column.max(1) as u32,
            },
            cause: format!("not a usable baseline: {cause}"),
        }
    }
}
