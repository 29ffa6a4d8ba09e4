//! What a requirement asks for, in words.

use serde::{Serialize, Serializer};
use std::fmt;
use std::sync::Arc;

/// Source and names stand between backticks.
#[derive(Clone, Debug)]
pub enum Sentence {
    Whole(String),
    /// One for each end of a pair. Pairs can be millions, so those with a common end share its half.
    Halves(Arc<str>, Arc<str>),
}

impl From<String> for Sentence {
    fn from(text: String) -> Self {
        Self::Whole(text)
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(text) => out.write_str(text),
            Self::Halves(first, second) => {
                out.write_str(first).and_then(|()| out.write_str(second))
            }
        }
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
