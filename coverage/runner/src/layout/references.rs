//! Paths that build files, scripts and source mention.
//!
//! One search serves every build tool, since a word counts only if such a file exists.

use crate::disk::{folder_of, name_of};
use std::ffi::OsString;
use std::path::Path;

const QUOTES: [char; 5] = ['"', '\'', '<', '>', '\n'];
const SEPARATORS: [char; 12] = [' ', '\t', '\r', '=', ':', ';', ',', '(', ')', '{', '}', '*'];

/// Whether paths in the file steer a build, so that they must be followed and led into the copy.
pub fn is_build_script(path: &Path) -> bool {
    let name = name_of(path);
    let endings = [".gradle", ".gradle.kts", ".sh", ".mk"];
    match name_of(folder_of(path)) {
        ".cargo" => matches!(name, "config" | "config.toml"),
        ".mvn" => name.ends_with(".config"),
        _ => {
            endings.iter().any(|it| name.ends_with(it))
                || matches!(name, "Cargo.toml" | "pom.xml" | "build.xml")
                || matches!(name, "gradle.properties" | "Makefile" | "justfile")
        }
    }
}

/// Each quoted text whole, since a path may have spaces, and each word of it.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let quoted = text.split(QUOTES).map(str::trim);
    let words = quoted.flat_map(|it| {
        it.split(SEPARATORS)
            .filter(move |word| *word != it)
            .chain([it])
    });
    words.filter(|it| !it.is_empty())
}

pub fn command_words(command: &[OsString]) -> Vec<&str> {
    let arguments = command.iter().filter_map(|it| it.to_str());
    arguments.flat_map(words).collect()
}

/// The part that leads up and out: `../shared` of `$rootDir/../shared`.
pub fn outward_part(word: &str) -> Option<&str> {
    let start = word.find("../").or((word == "..").then_some(0))?;
    Some(&word[start..])
}
