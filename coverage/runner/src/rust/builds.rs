//! The `cfg` settings that the crates of the copy were compiled with.
//!
//! The notes last, because Cargo does not start a compiler for a crate that is fresh.

use super::invocation::Invocation;
use super::runtime::output;
use super::setup::Setup;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};
use xxhash_rust::xxh3::xxh3_64;

pub const BUILD_NOTES: &str = "rust-builds";

#[derive(Serialize, Deserialize)]
struct Build {
    /// The crate's first file, from the root of the copy.
    root: PathBuf,
    /// All that are on, as `rustc --print cfg` writes them: `unix`, `feature="net"`.
    cfgs: Vec<String>,
}

/// Each way in which a crate has been compiled: its first file, below the folder `base` that the
/// copy stands for, and its settings.
pub fn builds(runtime_folder: &Path, base: &Path) -> Vec<(PathBuf, Vec<String>)> {
    let notes = fs::read_dir(runtime_folder.join(BUILD_NOTES)).into_iter();
    let read = |note: fs::DirEntry| serde_json::from_slice(&fs::read(note.path()).ok()?).ok();
    let builds = notes.flatten().flatten().filter_map(read);
    builds
        .map(|it: Build| (base.join(it.root), it.cfgs))
        .collect()
}

pub fn note(setup: &Setup, invocation: &Invocation, root: &Path) -> io::Result<()> {
    let mut names = invocation.values("--crate-name");
    let is_build_script = names.any(|it| it.starts_with("build_script_"));
    let only_checks = invocation.values("--emit").any(|it| !it.contains("link"));
    if is_build_script || only_checks {
        return Ok(());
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
    };
    let (folder, text) = (setup.folder.join(BUILD_NOTES), serde_json::to_vec(&build)?);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("{:016x}.json", xxh3_64(&text))), text)
}
