//! Why a model file cannot be read. Whoever opened the file adds its name.

use threadchart_ir::LineIndex;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct ReadError {
    /// Counted from 1.
    pub line: u32,
    pub cause: String,
    pub kind: ReadErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadErrorKind {
    /// Malformed, or outside what threadchart reads.
    Unusable,
    /// Past a stated limit of size or depth.
    Limit,
}

impl ReadError {
    pub fn new(line: u32, cause: impl ToString) -> Self {
        Self {
            line,
            cause: cause.to_string(),
            kind: ReadErrorKind::Unusable,
        }
    }

    /// On the line that holds the byte at `offset`.
    pub fn at(text: &str, offset: usize, cause: impl ToString) -> Self {
        let offset = text.floor_char_boundary(offset) as u32;
        Self::new(LineIndex::new(text).position(text, offset).line, cause)
    }

    pub fn into_limit(self) -> Self {
        Self {
            kind: ReadErrorKind::Limit,
            ..self
        }
    }
}
