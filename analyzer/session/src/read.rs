//! Turns a file's bytes into text.

use crate::problem::{Fault, ProblemKind};
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// UTF-8, or UTF-16 with a byte-order mark. A byte that fits neither becomes U+FFFD.
pub fn read_text(path: &Path) -> Result<String, Fault> {
    // Asked before opening, because opening a named pipe would block.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("not a regular file").into());
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(decode(bytes))
}

pub fn too_large() -> Fault {
    let reason = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
    Fault::new(ProblemKind::Limit, reason)
}

/// As [`read_text`] does.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let length = match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Owned(text) => return text,
        Cow::Borrowed(text) => text.len(),
    };
    // The text is the buffer itself, less its byte-order mark.
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).expect("the decoder borrows only valid UTF-8")
}
