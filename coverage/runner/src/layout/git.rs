//! A repository for the copy, for builds that ask for their revision.
//!
//! It has its own refs and index, and only borrows the objects. So no git command in the copy
//! changes the user's repository, as one would through a link or a copied `.git` file.

use super::Entry;
use crate::disk::{folder_of, real};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const OF_THE_WORKTREE: [&str; 2] = ["HEAD", "index"];
const OF_THE_REPOSITORY: [&str; 4] = ["refs", "packed-refs", "reftable", "shallow"];

/// Settings that would lead git to another working tree, or have it start a daemon.
const DROPPED_SETTINGS: [&str; 4] = ["worktree", "bare", "fsmonitor", "hookspath"];

pub fn add_stand_in(dot_git: &Path, entries: &mut BTreeMap<PathBuf, Entry>) {
    if entries.contains_key(dot_git) {
        return;
    }
    let Some(own) = git_folder(dot_git) else {
        return;
    };
    let common = pointer(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    let parts = OF_THE_WORKTREE.map(|name| (&own, name)).into_iter();
    for (folder, name) in parts.chain(OF_THE_REPOSITORY.map(|name| (&common, name))) {
        for found in WalkDir::new(folder.join(name)).into_iter().flatten() {
            let below = found.path().strip_prefix(folder).unwrap_or(found.path());
            let entry = match found.file_type().is_dir() {
                true => Entry::Folder,
                false => Entry::CopyOf(found.path().to_owned()),
            };
            entries.insert(dot_git.join(below), entry);
        }
    }
    let settings = fs::read_to_string(common.join("config")).unwrap_or_default();
    let is_kept = |line: &&str| {
        let key = line.split('=').next().unwrap_or(line).trim();
        !DROPPED_SETTINGS.contains(&key.to_lowercase().as_str())
    };
    let settings: String = settings.split_inclusive('\n').filter(is_kept).collect();
    let objects = [common.join("objects").as_os_str().as_bytes(), b"\n"].concat();
    entries.insert(dot_git.join("config"), Entry::Written(settings.into()));
    entries.insert(
        dot_git.join("objects/info/alternates"),
        Entry::Written(objects),
    );
    entries.insert(dot_git.to_owned(), Entry::Folder);
}

/// A worktree or a submodule has a file that names it.
fn git_folder(dot_git: &Path) -> Option<PathBuf> {
    match dot_git.is_dir() {
        true => Some(real(dot_git)),
        false => pointer(dot_git, "gitdir:"),
    }
}

fn pointer(file: &Path, label: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    Some(real(
        &folder_of(file).join(text.strip_prefix(label)?.trim()),
    ))
}
