//! Turns a file's bytes into text.

use crate::problem::{Fault, ProblemKind};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

/// The largest file that is read, other than a record of a run.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn read_text(path: &Path) -> Result<String, Fault> {
    text_of(read_bytes(path, MAX_FILE_BYTES)?)
}

/// From a source of unknown length, such as a pipe.
pub fn read_stream(stream: impl Read) -> Result<String, Fault> {
    text_of(take(stream, Vec::new(), MAX_FILE_BYTES)?)
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    // Asked before opening, because opening a named pipe would block.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file").into());
    }
    if metadata.len() > limit {
        return Err(too_large(limit));
    }
    let room = Vec::with_capacity(metadata.len() as usize);
    take(File::open(path)?, room, limit)
}

pub fn too_large(limit: u64) -> Fault {
    let reason = format!("larger than the limit of {} MiB", limit >> 20);
    Fault::new(ProblemKind::Limit, reason)
}

/// What a byte-order mark or an XML declaration says, and else UTF-8. A byte that does not fit
/// becomes U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let length = match declared_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes).0 {
        Cow::Owned(text) => return text,
        Cow::Borrowed(text) => text.len(),
    };
    // The text is the buffer itself, less its byte-order mark.
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).expect("the decoder borrows only valid UTF-8")
}

/// Refuses what no parser could explain: UTF-16 with no mark has a zero beside each letter.
pub fn text_of(bytes: Vec<u8>) -> Result<String, Fault> {
    let text = decode(bytes);
    if text.chars().take(4).filter(|&it| it == '\0').count() >= 2 {
        let reason =
            "is not text, or is UTF-32 or UTF-16 with no byte-order mark; save it as UTF-8";
        return Err(Fault::new(ProblemKind::Unread, reason));
    }
    Ok(text)
}

fn take(stream: impl Read, mut bytes: Vec<u8>, limit: u64) -> Result<Vec<u8>, Fault> {
    match stream.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        true => Err(too_large(limit)),
        false => Ok(bytes),
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)^[^>]*encoding\s*=\s*["']([\w-]+)"#).expect("a valid pattern")
    });
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let label = ATTRIBUTE.captures(declaration)?.get(1)?.as_bytes();
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}
