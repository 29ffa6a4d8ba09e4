//! The source that a run was measured on.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{MAIN_SEPARATOR, Path};
use threadchart_ir::Workspace;
use xxhash_rust::xxh3::xxh3_128;

/// A hash of each file's text, by its path from the project's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, String>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Edited(String),
    Removed(String),
    Added(String),
}

impl Snapshot {
    pub fn of(workspace: &Workspace, project: &Path) -> Self {
        let files = workspace.files.raw.par_iter();
        let hashes = files.map(|file| (path_from(project, &file.path), text_hash(&file.text)));
        Self(hashes.collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn hash_of(&self, path: &str) -> Option<String> {
        self.0.get(path).cloned()
    }

    /// One hash of all the files' paths and texts.
    pub fn digest(&self) -> String {
        let lines = self.0.iter().map(|(path, hash)| format!("{path} {hash}\n"));
        text_hash(&lines.collect::<String>())
    }

    /// What keeps a run from counting for `workspace`, of which `now` is the snapshot. A new file of
    /// tests does not: it takes nothing away from what the others showed.
    pub fn changes(&self, now: &Self, workspace: &Workspace, project: &Path) -> Vec<Change> {
        let old = self
            .0
            .iter()
            .filter_map(|(path, hash)| match now.0.get(path) {
                None => Some(Change::Removed(path.clone())),
                Some(present) => (present != hash).then(|| Change::Edited(path.clone())),
            });
        let code = workspace.files.iter().filter(|file| !file.in_tests);
        let paths = code.map(|file| path_from(project, &file.path));
        let new = paths.filter(|path| !self.0.contains_key(path));
        old.chain(new.map(Change::Added)).collect()
    }
}

/// With `/`. Both are absolute.
pub fn path_from(project: &Path, path: &Path) -> String {
    let path = pathdiff::diff_paths(path, project).unwrap_or_else(|| path.to_owned());
    match path.to_string_lossy() {
        text if text.is_empty() => ".".to_owned(),
        text => text.replace(MAIN_SEPARATOR, "/"),
    }
}

/// Decoding has already dropped a byte-order mark.
pub fn text_hash(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.replace("\r\n", "\n").as_bytes()))
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited(path) => write!(out, "{path} has changed"),
            Self::Removed(path) => write!(out, "{path} is gone"),
            Self::Added(path) => write!(out, "{path} is new"),
        }
    }
}
