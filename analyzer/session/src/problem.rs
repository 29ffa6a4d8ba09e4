//! What costs one file, while the run goes on.

use std::fmt;
use threadchart_ir::{LineIndex, Position};
use threadchart_pcfg::{ShownGap, ShownLocation};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The path that output shows.
    pub file: String,
    pub at: Option<Position>,
    pub kind: ProblemKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// Too large or too deep.
    Limit,
    /// A file or folder that could not be read, or on which a front end failed.
    Unread,
    /// A `Cargo.toml`, `pom.xml` or Gradle file that could not be used.
    Manifest,
}

/// A problem, before it is given its file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub at: Option<Position>,
    pub kind: ProblemKind,
    pub reason: String,
}

impl Problem {
    /// Whether a stated limit was reached, so that the answer is incomplete.
    pub fn is_limit(&self) -> bool {
        self.kind == ProblemKind::Limit
    }

    /// That of a whole file is at its start.
    pub fn gap(&self) -> ShownGap<'_> {
        let (line, column) = self.at.map_or((1, 1), |at| (at.line, at.column));
        ShownGap {
            at: ShownLocation {
                file: &self.file,
                line,
                column,
            },
            kind: self.kind.name(),
            reason: &self.reason,
        }
    }
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Limit => "limit",
            Self::Unread => "unread",
            Self::Manifest => "manifest",
        }
    }
}

impl Fault {
    pub fn new(kind: ProblemKind, reason: impl ToString) -> Self {
        Self {
            at: None,
            kind,
            reason: reason.to_string(),
        }
    }

    pub fn at(self, text: &str, offset: usize) -> Self {
        Self {
            at: Some(position(text, offset)),
            ..self
        }
    }

    pub fn in_file(self, file: String) -> Problem {
        Problem {
            file,
            at: self.at,
            kind: self.kind,
            reason: self.reason,
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(ProblemKind::Unread, format!("cannot be read: {error}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.file)?;
        if let Some(at) = self.at {
            write!(out, ":{}:{}", at.line, at.column)?;
        }
        write!(out, ": {}", self.reason)
    }
}

pub(crate) fn position(text: &str, offset: usize) -> Position {
    LineIndex::new(text).position(text, offset as u32)
}
