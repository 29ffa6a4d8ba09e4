//! Runs `cover` with a cache that lasts as long as the test.

#![allow(dead_code, reason = "each test crate uses its own part")]

use crate::common::{Outcome, Tree};
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use tempfile::TempDir;

thread_local! {
    static CACHE: TempDir = new_cache();
}

/// `threadchart ARGUMENTS`, kept from the user's cache and from the settings of our own build.
pub fn threadchart(tree: &Tree, arguments: &[&str]) -> Command {
    let mut command = tree.command(arguments);
    CACHE.with(|cache| command.env("XDG_CACHE_HOME", cache.path()));
    for name in ["CARGO_TARGET_DIR", "RUSTFLAGS", "RUST_BACKTRACE"] {
        command.env_remove(name);
    }
    command
        .env("CARGO_NET_OFFLINE", "true")
        .stdin(Stdio::null());
    command
}

/// `threadchart cover OPTIONS --format json -- sh -c SCRIPT`, not yet started.
pub fn cover_command(tree: &Tree, options: &[&str], script: &str) -> Command {
    let rest = ["--format", "json", "--", "sh", "-c", script];
    threadchart(tree, &[&["cover"], options, &rest].concat())
}

pub fn cover(tree: &Tree, options: &[&str], script: &str) -> Outcome {
    Outcome::of(&mut cover_command(tree, options, script))
}

/// Those of the requirements of `criterion` that begin on the one line of `file` that holds `text`.
#[track_caller]
pub fn statuses<'a>(
    tree: &Tree,
    document: &'a Value,
    criterion: &str,
    file: &str,
    text: &str,
) -> Vec<&'a str> {
    let source = tree.read(file);
    let lines = source.lines().zip(1u64..).filter(|it| it.0.contains(text));
    let [(_, line)] = lines.collect::<Vec<_>>()[..] else {
        panic!("`{text}` is not on one line of {file}");
    };
    let is_in_file =
        |it: &Value| file.ends_with(it.as_str().unwrap()) || it.as_str().unwrap().ends_with(file);
    (document["requirements"].as_array().unwrap().iter())
        .filter(|it| {
            it["criterion"] == criterion
                && it["from"]["line"] == line
                && is_in_file(&it["from"]["file"])
        })
        .map(|it| it["status"].as_str().unwrap())
        .collect()
}

/// Maven writes notes into its repository, so it gets one of links to Debian's.
pub fn maven_repository() -> TempDir {
    let repository = TempDir::new().unwrap();
    let debian = ignore::WalkBuilder::new("/usr/share/maven-repo").build();
    for file in debian
        .map(|it| it.unwrap().into_path())
        .filter(|it| it.is_file())
    {
        let link = repository
            .path()
            .join(file.strip_prefix("/usr/share/maven-repo").unwrap());
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(file, link).unwrap();
    }
    repository
}

/// All tests share one compiled Java runtime.
fn new_cache() -> TempDir {
    let cache = TempDir::with_prefix("threadchart-cache-").unwrap();
    let runtime = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime");
    std::fs::create_dir_all(&runtime).unwrap();
    std::fs::create_dir(cache.path().join("threadchart")).unwrap();
    std::os::unix::fs::symlink(runtime, cache.path().join("threadchart/runtime")).unwrap();
    cache
}

/// A `cover` that is still running.
pub struct Running {
    child: Child,
    stderr: BufReader<ChildStderr>,
    heard: String,
    /// A pipe could fill while we wait for standard error.
    stdout: File,
}

impl Running {
    /// Its standard input is `input`.
    pub fn start(command: &mut Command, input: &str) -> Self {
        let stdout = tempfile::tempfile().unwrap();
        command.stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.stdout(stdout.try_clone().unwrap()).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        Self {
            stderr: BufReader::new(child.stderr.take().unwrap()),
            child,
            heard: String::new(),
            stdout,
        }
    }

    /// Waits for a line that begins with `start`, and gives the rest of it.
    #[track_caller]
    pub fn says(&mut self, start: &str) -> String {
        loop {
            let at = self.heard.len();
            let length = self.stderr.read_line(&mut self.heard).unwrap();
            assert!(length > 0, "no `{start}` in:\n{}", self.heard);
            if let Some(rest) = self.heard[at..].strip_prefix(start) {
                return rest.trim().to_owned();
            }
        }
    }

    /// Sends the signal to threadchart alone, and waits for its end.
    pub fn stop(mut self, signal: &str) -> Outcome {
        assert!(send(signal, &self.child.id().to_string()));
        self.stderr.read_to_string(&mut self.heard).unwrap();
        let status = self.child.wait().unwrap().code();
        self.stdout.rewind().unwrap();
        Outcome {
            status,
            stdout: std::io::read_to_string(&self.stdout).unwrap(),
            stderr: std::mem::take(&mut self.heard),
        }
    }
}

/// A test that fails leaves no service running.
impl Drop for Running {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|it| it.is_none()) {
            send("TERM", &self.child.id().to_string());
            let _ = self.child.wait();
        }
    }
}

/// Whether there was such a process.
pub fn send(signal: &str, pid: &str) -> bool {
    let script = format!("kill -s {signal} {pid}");
    Command::new("sh")
        .args(["-c", &script])
        .output()
        .unwrap()
        .status
        .success()
}
