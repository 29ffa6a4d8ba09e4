//! Where a build begins, and which settings reach it from above.

use crate::disk::{folder_of, name_of, real};
use std::fs;
use std::path::{Path, PathBuf};
use threadchart_session::{GRADLE_BUILD_FILES, GRADLE_SETTINGS_FILES};

pub const BUILD_FILES: [&str; 6] = [
    "Cargo.toml",
    "pom.xml",
    GRADLE_BUILD_FILES[0],
    GRADLE_BUILD_FILES[1],
    GRADLE_SETTINGS_FILES[0],
    GRADLE_SETTINGS_FILES[1],
];

/// Of tools that drive a build from the folder they are started in.
const DRIVER_FILES: [&str; 4] = ["Makefile", "GNUmakefile", "justfile", "build.xml"];

const CARGO_CONFIGURATIONS: [&str; 2] = ["config", "config.toml"];

/// Tools look for these in every folder above the one they are started in.
const INHERITED_SETTINGS: [&str; 6] = [
    "rust-toolchain",
    "rust-toolchain.toml",
    ".mvn",
    ".java-version",
    ".tool-versions",
    "lombok.config",
];

/// The project that holds `folder`, and the folder that a command with these `words` is meant for.
pub fn project_and_start(folder: &Path, working: &Path, words: &[&str]) -> (PathBuf, PathBuf) {
    let build = build_root(folder);
    let root = build.unwrap_or(folder);
    if working.starts_with(root) {
        return (root.to_owned(), working.to_owned());
    }
    let names_a_file_here = |word: &&str| {
        let first = word
            .trim_start_matches("./")
            .split('/')
            .next()
            .unwrap_or("");
        // A bare word such as `test` is no path, even if a folder has that name.
        let is_path = word.contains(['/', '.']) || working.join(first).is_file();
        is_path && working.join(first).exists() && !folder.join(first).exists()
    };
    let is_source_folder = |below: &Path| build.is_none() && below.starts_with("src");
    let is_driven_from_here = root.strip_prefix(working).is_ok_and(|below| {
        is_source_folder(below)
            || words.iter().any(names_a_file_here)
            || words.iter().any(|word| is_driver(word))
                && has_any(working, &DRIVER_FILES)
                && !has_any(folder, &DRIVER_FILES)
    });
    if is_driven_from_here && !is_shared_folder(working) {
        return (working.to_owned(), working.to_owned());
    }
    // From outside, `project/src` means the project.
    let module = folder.ancestors().find(|it| has_any(it, &BUILD_FILES));
    let start = module.filter(|it| it.starts_with(root)).unwrap_or(folder);
    (root.to_owned(), start.to_owned())
}

/// The workspace, reactor or settings folder of the module that holds `path`.
pub fn build_root(path: &Path) -> Option<&Path> {
    let may_build =
        |it: &&Path| *it == path || path.starts_with(it.join("src")) || !is_shared_folder(it);
    let candidates = || path.ancestors().filter(may_build);
    let module = candidates().find(|it| has_any(it, &BUILD_FILES))?;
    let above = || candidates().skip_while(|it| *it != module);
    let has = |name| module.join(name).is_file();
    let cargo = above().find(|it| has("Cargo.toml") && is_cargo_workspace(it, module));
    let maven = above().filter(|it| has("pom.xml") && is_maven_parent(it));
    let gradle = above()
        .find(|it| has_any(module, &GRADLE_BUILD_FILES) && has_any(it, &GRADLE_SETTINGS_FILES));
    let roots = cargo.into_iter().chain(maven).chain(gradle);
    roots.chain([module]).min_by_key(|it| it.as_os_str().len())
}

/// Those that Cargo reads when it is started in `folder`, the nearest first.
pub fn cargo_configurations(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = folder.ancestors().map(|it| it.join(".cargo"));
    let files = folders.chain(cargo_home());
    let files = files.flat_map(|it| CARGO_CONFIGURATIONS.map(|name| it.join(name)));
    files.filter(|it| it.is_file())
}

/// But for the user's own configuration, which Cargo finds wherever it runs.
pub fn settings_above(folder: &Path) -> Vec<PathBuf> {
    let home = cargo_home().map(|it| real(&it));
    let is_inherited = |file: &PathBuf| Some(real(folder_of(file))) != home;
    let others = folder.ancestors();
    let others = others.flat_map(|it| INHERITED_SETTINGS.map(|name| it.join(name)));
    (cargo_configurations(folder).filter(is_inherited))
        .chain(others.filter(|it| it.exists()))
        .collect()
}

pub fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// A folder that holds much besides any project, whatever files lie about in it.
pub fn is_shared_folder(folder: &Path) -> bool {
    folder.parent().is_none()
        || folder == real(&std::env::temp_dir())
        || std::env::home_dir().is_some_and(|home| real(&home).starts_with(folder))
}

fn cargo_home() -> Option<PathBuf> {
    let chosen = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".cargo")))
}

fn is_driver(word: &str) -> bool {
    matches!(name_of(Path::new(word)), "make" | "just" | "ant")
}

fn is_cargo_workspace(folder: &Path, package: &Path) -> bool {
    let text = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let manifest = text.parse::<toml::Table>().unwrap_or_default();
    manifest.get("workspace").is_some_and(|workspace| {
        let lists = |key| {
            let paths = workspace
                .get(key)
                .and_then(|it| it.as_array())
                .into_iter()
                .flatten();
            (paths.filter_map(|it| it.as_str())).any(|it| package.starts_with(folder.join(it)))
        };
        lists("members") || !lists("exclude")
    })
}

/// Only a POM that is packaged as one can be a parent or have modules.
fn is_maven_parent(folder: &Path) -> bool {
    let text = fs::read(folder.join("pom.xml")).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let mut packagings = text.split("<packaging>").skip(1);
    packagings.any(|rest| rest.trim_start().starts_with("pom"))
}
