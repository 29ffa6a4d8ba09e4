//! Runs the `threadchart` binary in a temporary tree.

#![allow(dead_code, reason = "each test crate uses its own part")]

pub mod cases;

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub struct Tree(TempDir);

#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended the run.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A path below `fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(path)
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Tree {
    /// From paths and their contents.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(TempDir::with_prefix("threadchart-").unwrap());
        for (path, contents) in files {
            tree.write(path, contents);
        }
        tree
    }

    /// A copy of one file, or of what a folder holds besides build output.
    pub fn copy_of(source: &Path) -> Self {
        let tree = Self::new(&[]);
        let base = if source.is_dir() {
            source
        } else {
            source.parent().unwrap()
        };
        for file in files_under(source) {
            tree.write(file.strip_prefix(base).unwrap(), fs::read(&file).unwrap());
        }
        tree
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Sorted, and relative to the tree.
    pub fn files(&self) -> Vec<String> {
        let relative = |file: PathBuf| {
            let path = file.strip_prefix(self.0.path()).unwrap();
            path.to_str().unwrap().replace('\\', "/")
        };
        files_under(self.0.path()).map(relative).collect()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_threadchart"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Spaces separate the arguments.
    pub fn run_line(&self, line: &str) -> Outcome {
        self.run(&Vec::from_iter(line.split(' ')))
    }

    /// Runs a script below `tests/` here, which must succeed.
    #[track_caller]
    pub fn passes_node(&self, script: &str) {
        let script = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests")
            .join(script);
        let Outcome {
            status,
            stdout,
            stderr,
        } = Outcome::of(Command::new("node").arg(script).current_dir(self.0.path()));
        assert_eq!(status, Some(0), "{stdout}{stderr}");
    }

    /// What a run that must succeed prints with `--format json`.
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat())
            .exits(0)
            .json()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no `{text}` in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no `{text}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn files_under(root: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| entry.depth() != 1 || entry.file_name() != "target")
        .sort_by_file_path(Path::cmp)
        .build();
    walk.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
}
