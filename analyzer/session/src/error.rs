//! What stops a run: arguments, configuration or input that cannot be used.

use crate::Problem;
use std::fmt::Display;
use std::path::PathBuf;
use threadchart_evidence::justification::FileError;
use threadchart_ir::Position;
use threadchart_link::{Options as LinkOptions, UnknownEntry};
use threadchart_machine::{ReadError, ReadErrorKind};
use threadchart_pcfg::{UnknownName, grouped};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path}: {cause}")]
    Path { path: String, cause: String },
    #[error("{file}:{}:{}: {cause}", at.line, at.column)]
    Malformed {
        file: String,
        at: Position,
        cause: String,
    },
    #[error("{file}:{error}")]
    Model { file: String, error: ReadError },
    /// A file is too large.
    #[error("{path}: {cause}")]
    Limit { path: String, cause: String },
    #[error(
        "no Java or Rust source in {paths} (hidden, ignored and excluded files are skipped){}",
        indented(problems)
    )]
    NoSource {
        paths: String,
        problems: Vec<Problem>,
    },
    #[error(
        "the program has {} edges between threads, and the limit for a list or a drawing is {}; \
         name fewer files, or choose one program with --entry (`analyze` and `check` have no such limit)",
        grouped(*.0),
        grouped(crate::MOST_LISTED_EDGES)
    )]
    TooManyEdges(usize),
    #[error("{0} holds no recorded run; `threadchart cover` records one")]
    NoRun(String),
    #[error("cannot record the run in {}: {cause}", folder.display())]
    Unrecorded { folder: PathBuf, cause: String },
    #[error("{0}")]
    Justification(FileError),
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error("cannot watch files: {0}")]
    Unwatched(String),
    /// With the files that could not be used, since one of them may have it.
    #[error("no package has a feature `{0}`{problems}", problems = indented(.1))]
    UnknownFeature(String, Vec<Problem>),
    #[error(
        "--entry `{entry}` does not name one program{}{}",
        if candidates.is_empty() { "" } else { "; choose from:" },
        indented(candidates)
    )]
    UnknownEntry {
        entry: String,
        candidates: Vec<String>,
    },
}

impl Error {
    pub(crate) fn unknown_entry(options: &LinkOptions, unknown: UnknownEntry) -> Self {
        Self::UnknownEntry {
            entry: options.entry.clone().unwrap_or_default(),
            candidates: unknown.candidates,
        }
    }

    /// Whether the input is past a stated limit, and not wrong.
    pub fn is_limit(&self) -> bool {
        match self {
            Self::Model { error, .. } => error.kind == ReadErrorKind::Limit,
            other => matches!(other, Self::Limit { .. } | Self::TooManyEdges(_)),
        }
    }
}

fn indented(items: &[impl Display]) -> String {
    const SHOWN: usize = 20;
    let lines = items.iter().take(SHOWN).map(|item| format!("\n  {item}"));
    let more = (items.len() > SHOWN).then(|| format!("\n  and {} more", items.len() - SHOWN));
    lines.chain(more).collect()
}
