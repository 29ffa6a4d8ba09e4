//! A hash of all that verdicts depend on, which is the same wherever the project lies.

use crate::Layout;
use crate::disk::{name_of, real};
use crate::layout::{Entry, is_build_script};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use threadchart_evidence::{path_from, text_hash};
use threadchart_session::{decode, language_of};
use xxhash_rust::xxh3::xxh3_64;

/// Files below a folder with one of these names are taken for the tests' data.
const DATA_FOLDERS: [&str; 6] = ["src", "test", "tests", "testdata", "fixtures", "resources"];
const SCRIPT_ENDINGS: [&str; 4] = [".sh", ".bash", ".py", ".pl"];

/// Of `settings`, the source, the build files and scripts, the files that any of these name, and
/// the tests' data. Other files may be a run's own output, as is all that is below `ours`.
pub fn fingerprint(layout: &Layout, settings: &str, ours: &[PathBuf]) -> String {
    let ours = Vec::from_iter((ours.iter()).map(|it| real(&layout.working_directory.join(it))));
    let below = |path: &'_ Path| path.strip_prefix(&layout.project).ok().map(Path::to_owned);
    let files = (layout.entries.iter()).filter(|it| matches!(it.1, Entry::File));
    let files = files.map(|it| it.0.as_path()).filter(|path| {
        !ours.iter().any(|it| path.starts_with(it)) && path.iter().all(|it| it != ".git")
    });
    let in_settings = FxHashSet::from_iter(words(settings));
    let (code, others): (Vec<_>, Vec<_>) = files.partition(|path| {
        let name = name_of(path);
        language_of(path).is_some()
            || is_build_script(path)
            || SCRIPT_ENDINGS.iter().any(|it| name.ends_with(it))
            || in_settings.contains(name)
    });
    let read = |path: &Path| fs::read(path).unwrap_or_default();
    let texts = Vec::from_iter(code.iter().map(|it| decode(read(it))));
    let named = FxHashSet::from_iter(texts.iter().flat_map(|it| words(it)));
    let data = others.into_iter().filter(|path| {
        let folders = below(path).unwrap_or_default();
        named.contains(name_of(path))
            || name_of(path) == "Cargo.lock"
            || (folders.iter()).any(|it| DATA_FOLDERS.iter().any(|name| it == *name))
    });
    let data = data.map(|it| (it, xxh3_64(&read(it)).to_string()));
    let code = code.into_iter().zip(texts.iter().map(|it| text_hash(it)));
    let all = code
        .chain(data)
        .map(|it| (path_from(&layout.project, it.0), it.1));
    text_hash(&format!("{settings}{:?}", BTreeMap::from_iter(all)))
}

/// What could be the names of files.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it))
}
