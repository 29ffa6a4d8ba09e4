//! One command line of `rustc` or `rustdoc`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Invocation {
    /// The `rustc` that compiles it, or its doctests.
    rustc: PathBuf,
    /// Rustup's `+nightly`.
    pub toolchain: Option<OsString>,
    /// Those after the toolchain.
    pub arguments: Vec<OsString>,
    /// The same, with each `@file` read.
    words: Vec<String>,
}

impl Invocation {
    pub fn new(rustc: PathBuf, mut arguments: Vec<OsString>) -> Self {
        let is_toolchain = |it: &OsString| it.as_encoded_bytes().starts_with(b"+");
        let has_toolchain = arguments.first().is_some_and(is_toolchain);
        let toolchain = has_toolchain.then(|| arguments.remove(0));
        let mut words = Vec::new();
        for argument in arguments.iter().map(|it| it.to_string_lossy()) {
            match argument.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(text)) => words.extend(text.lines().map(str::to_owned)),
                _ => words.push(argument.into_owned()),
            }
        }
        Self {
            rustc,
            toolchain,
            arguments,
            words,
        }
    }

    /// The same compiler, with no arguments yet.
    pub fn compiler(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.args(&self.toolchain).stdin(Stdio::null());
        command
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// Those of `--name value` and `--name=value`, or of `-N value` and `-Nvalue`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        (self.words.iter().enumerate()).filter_map(move |(index, word)| {
            match word.strip_prefix(name)? {
                "" => self.words.get(index + 1).map(String::as_str),
                rest if name.starts_with("--") => rest.strip_prefix('='),
                rest => Some(rest),
            }
        })
    }

    /// Those of `names` that it has, to be passed on.
    pub fn options(&self, names: &[&str]) -> Vec<String> {
        let all = |name| self.values(name).flat_map(move |value| [name, value]);
        (names.iter().flat_map(|name| all(name)).map(str::to_owned)).collect()
    }

    pub fn crate_root(&self) -> Option<&Path> {
        let paths = self.words.iter().map(Path::new);
        paths
            .filter(|it| it.extension().is_some_and(|extension| extension == "rs"))
            .find(|it| it.is_file())
    }

    pub fn asks_for_version(&self) -> bool {
        self.words == ["-vV"]
    }

    /// Whether it can compile something.
    pub fn needs_runtime(&self) -> bool {
        let only_answers = |it| !["link-args", "native-static-libs"].contains(&it);
        let questions = ["-V", "-vV", "-Vv", "--version", "-h", "--help", "--explain"];
        // With `-Z build-std`, the standard library itself comes this way.
        let is_std = self.values("-Z").any(|it| it.starts_with("force-unstable"));
        !(self.words.is_empty()
            || is_std
            || self.values("--print").any(only_answers)
            || questions.into_iter().any(|it| self.has(it)))
    }

    /// Whether another of our links has seen it already.
    pub fn has_runtime(&self) -> bool {
        let name = threadchart_probe::rust::RUNTIME;
        self.values("--extern").any(|it| it.starts_with(name))
    }
}
