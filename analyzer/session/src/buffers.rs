//! The text that an editor holds, which is read in place of what is on disk.

use crate::problem::Fault;
use crate::read::{MAX_FILE_BYTES, read_text, too_large};
use crate::scope::resolve;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// By real path, since the editor and the walk may reach one file through different links.
#[derive(Default)]
pub struct Buffers(BTreeMap<PathBuf, String>);

impl Buffers {
    /// False if there was one already.
    pub fn set(&mut self, real: PathBuf, mut text: String) -> bool {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        self.0.insert(real, text).is_none()
    }

    /// False if there was none.
    pub fn clear(&mut self, real: &Path) -> bool {
        self.0.remove(real).is_some()
    }

    /// The real paths of those that have no file yet.
    pub fn unwritten(&self) -> impl Iterator<Item = &Path> {
        self.0
            .keys()
            .map(PathBuf::as_path)
            .filter(|it| !it.exists())
    }

    /// Whether what is read is what is on disk.
    pub fn is_saved(&self, real: &Path) -> bool {
        let is_on_disk = |text: &String| read_text(real).is_ok_and(|it| it == *text);
        self.0.get(real).is_none_or(is_on_disk)
    }

    pub fn read(&self, real: &Path) -> Result<String, Fault> {
        match self.0.get(real) {
            Some(text) if text.len() as u64 > MAX_FILE_BYTES => Err(too_large(MAX_FILE_BYTES)),
            Some(text) => Ok(text.clone()),
            None => read_text(real),
        }
    }
}

/// An absolute path with every link resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let through = |above: &Path| {
        let rest = path.strip_prefix(above).ok()?;
        Some(resolve(&above.canonicalize().ok()?, rest))
    };
    (path.ancestors().find_map(through)).unwrap_or_else(|| path.to_owned())
}
