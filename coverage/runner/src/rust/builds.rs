//! The `cfg` settings that the crates of the copy were compiled with.
//!
//! The notes last, because Cargo does not start a compiler for a crate that is fresh.

use super::invocation::Invocation;
use super::runtime::output;
use super::setup::Setup;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};
use xxhash_rust::xxh3::xxh3_64;

pub const BUILD_NOTES: &str = "rust-builds";

#[derive(Clone, Serialize, Deserialize)]
struct Build {
    /// The crate's first file, from the root of the copy.
    root: PathBuf,
    /// All that are on, as `rustc --print cfg` writes them: `unix`, `feature="net"`.
    cfgs: Vec<String>,
    /// Its probes do nothing.
    #[serde(default)]
    is_inert: bool,
}

/// A build that is about to happen.
pub struct Note {
    build: Build,
    file: PathBuf,
}

/// Each way in which a crate has been compiled: its first file, below the folder `base` that the
/// copy stands for, and its settings.
pub fn builds(runtime_folder: &Path, base: &Path) -> Vec<(PathBuf, Vec<String>)> {
    let builds = read_notes(runtime_folder);
    builds.map(|it| (base.join(it.root), it.cfgs)).collect()
}

/// The first files of the crates that were only ever compiled with probes that do nothing.
pub fn inert_crates(runtime_folder: &Path, base: &Path) -> BTreeSet<PathBuf> {
    let (inert, working): (Vec<_>, Vec<_>) = read_notes(runtime_folder).partition(|it| it.is_inert);
    let inert = inert
        .iter()
        .filter(|it| working.iter().all(|other| other.root != it.root));
    inert.map(|it| base.join(&it.root)).collect()
}

fn read_notes(runtime_folder: &Path) -> impl Iterator<Item = Build> {
    let notes = fs::read_dir(runtime_folder.join(BUILD_NOTES)).into_iter();
    let read = |note: fs::DirEntry| serde_json::from_slice(&fs::read(note.path()).ok()?).ok();
    notes.flatten().flatten().filter_map(read)
}

impl Note {
    /// `None` if it makes nothing that the command could run.
    pub fn new(setup: &Setup, invocation: &Invocation, root: &Path) -> io::Result<Option<Self>> {
        let mut names = invocation.values("--crate-name");
        let is_build_script = names.any(|it| it.starts_with("build_script_"));
        let only_checks = invocation.values("--emit").any(|it| !it.contains("link"));
        if is_build_script || only_checks {
            return Ok(None);
        }
        let settings = ["--cfg", "--target", "--crate-type", "-C", "-Z"];
        let mut command = invocation.compiler();
        command
            .arg("--print=cfg")
            .args(invocation.options(&settings));
        command.args(["--test", "-O"].into_iter().filter(|it| invocation.has(it)));
        let build = Build {
            root: root.to_owned(),
            cfgs: output(&mut command)?.lines().map(str::to_owned).collect(),
            is_inert: false,
        };
        let (folder, hash) = (
            setup.folder.join(BUILD_NOTES),
            xxh3_64(&serde_json::to_vec(&build)?),
        );
        fs::create_dir_all(&folder)?;
        let file = folder.join(format!("{hash:016x}.json"));
        Ok(Some(Self { build, file }))
    }

    /// Takes the place of the note of an earlier attempt. No build fails for want of it.
    pub fn write(&self, is_inert: bool) {
        let build = Build {
            is_inert,
            ..self.build.clone()
        };
        let _ = serde_json::to_vec(&build).map(|text| fs::write(&self.file, text));
    }
}
