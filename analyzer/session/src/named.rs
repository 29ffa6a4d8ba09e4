//! Reads the files that the user names beside source: models, properties and tests.

use crate::problem::Fault;
use crate::read::{read_stream, read_text};
use crate::{Error, ProblemKind};
use std::io::Read;
use std::path::Path;
use threadchart_ir::LineIndex;
use threadchart_machine::ReadError;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Accents are composed, so that a name is the same in every file, whichever system saved it.
pub fn read_input(path: &Path) -> Result<String, Error> {
    let text = read_text(path).map_err(|fault| unusable(path.display(), fault))?;
    Ok(match text.is_ascii() || is_nfc(&text) {
        true => text,
        false => text.nfc().collect(),
    })
}

/// An error names the file and the line.
pub fn read_parsed<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, ReadError>,
) -> Result<T, Error> {
    let text = read_input(path)?;
    parse(&text).map_err(|mut error| {
        error.cause += encoding_advice(&text, error.line);
        let file = path.display().to_string();
        Error::Model { file, error }
    })
}

/// Letter for letter, from a file or a pipe that is called `name`.
pub fn read_verbatim(name: &str, stream: impl Read) -> Result<String, Error> {
    read_stream(stream).map_err(|fault| unusable(name, fault))
}

/// What to add to an error on this line, whose true cause may be a letter in another encoding.
pub fn encoding_advice(text: &str, line: u32) -> &'static str {
    let lines = LineIndex::new(text);
    let is_on_line = |(offset, _)| lines.position(text, offset as u32).line == line;
    match (text.match_indices(char::REPLACEMENT_CHARACTER)).any(is_on_line) {
        true => " (this line is not UTF-8: save the file as UTF-8)",
        false => "",
    }
}

pub(crate) fn unusable(path: impl ToString, fault: Fault) -> Error {
    let (path, cause) = (path.to_string(), fault.reason);
    match fault.kind {
        ProblemKind::Limit => Error::Limit { path, cause },
        _ => Error::Path { path, cause },
    }
}
