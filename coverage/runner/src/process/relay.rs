//! Passes the command's output on to standard error, and notes the compilers' errors in it.

use super::Output;
use regex::bytes::{Captures, Regex};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

const LONGEST_LINE: usize = 4096;
const MOST_FILES: usize = 100;
const MOST_COMPLAINTS: usize = 1000;

/// For a process out of our sight that holds the pipe open.
const DRAIN: Duration = Duration::from_secs(5);

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
static JAVAC_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\[ERROR\] (.+\.java):\[\d|\s*(?:\[javac\] )?(.+\.java):\d+: error)")
});
static RUSTC_ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^error(?:\[E\d+\])?: "));
static RUSTC_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*--> (.+\.rs):\d+:\d+"));
static BUILD_FAILURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^error: could not compile|warnings found and -Werror"));
static TEST_FAILURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"FAIL|ERROR!|\[X\]|✘|' .*panicked at|^\d+\) "));

#[derive(Clone, Debug, Default)]
pub struct CompilerErrors {
    pub any: bool,
    /// As the compiler names them.
    pub files: BTreeSet<PathBuf>,
    pub(super) complaints: Vec<String>,
    follows_rustc_error: bool,
}

pub struct Relay {
    errors: Arc<Mutex<CompilerErrors>>,
    /// Hung up at the end of the output.
    running: Receiver<()>,
}

impl Relay {
    pub fn start(
        mut pipe: PipeReader,
        [copy, original]: &[PathBuf; 2],
        output: Output,
        mut transcript: Option<File>,
    ) -> Self {
        let errors = Arc::new(Mutex::new(CompilerErrors::default()));
        let (alive, running) = mpsc::channel();
        // Only source is the same in both places: a test report is really in the copy.
        let copy = regex::escape(&copy.to_string_lossy());
        let source = pattern(&format!(r"{copy}/([^\s:]+\.(?:java|rs)\b)"));
        let (original, noted) = (original.join(""), errors.clone());
        thread::spawn(move || {
            let _alive = alive;
            let (mut buffer, mut line) = (vec![0; 1 << 16], Vec::new());
            loop {
                let length = match pipe.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => length,
                };
                if let Some(file) = &mut transcript {
                    // What is lost here shows as a dump that was cut short.
                    let _ = file.write_all(&buffer[..length]);
                }
                let users =
                    |found: &Captures| [original.as_os_str().as_bytes(), &found[1]].concat();
                let text = source.replace_all(&buffer[..length], users);
                if let Ok(mut noted) = noted.lock() {
                    noted.read(&text, &mut line);
                }
                if output == Output::Shown {
                    // The command must go on even if nobody reads this.
                    let _ = io::stderr().write_all(&text);
                }
            }
        });
        Self { errors, running }
    }

    pub fn finish(self) -> CompilerErrors {
        let _ = self.running.recv_timeout(DRAIN);
        self.errors.lock().map(|it| it.clone()).unwrap_or_default()
    }
}

impl CompilerErrors {
    pub(crate) fn are_in(output: &str) -> bool {
        let mut errors = Self::default();
        errors.read(output.as_bytes(), &mut Vec::new());
        errors.any
    }

    /// `line` holds the start of a line from one call to the next.
    fn read(&mut self, text: &[u8], line: &mut Vec<u8>) {
        for piece in text.split_inclusive(|it| *it == b'\n') {
            line.extend(piece.iter().take(LONGEST_LINE.saturating_sub(line.len())));
            if piece.ends_with(b"\n") {
                self.read_line(&COLOUR.replace_all(line, b""));
                line.clear();
            }
        }
    }

    fn read_line(&mut self, line: &[u8]) {
        let in_rust = self.follows_rustc_error.then(|| RUSTC_PLACE.captures(line));
        let found = in_rust.flatten().or_else(|| JAVAC_ERROR.captures(line));
        let file = found.and_then(|it| it.iter().skip(1).flatten().next());
        self.any |= file.is_some() || BUILD_FAILURE.is_match(line);
        if let Some(file) = file.filter(|_| self.files.len() < MOST_FILES) {
            self.files
                .insert(std::ffi::OsStr::from_bytes(file.as_bytes()).into());
        }
        if self.complaints.len() < MOST_COMPLAINTS && TEST_FAILURE.is_match(line) {
            (self.complaints).push(String::from_utf8_lossy(line).into_owned());
        }
        self.follows_rustc_error = RUSTC_ERROR.is_match(line);
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are ours, and paths in them are escaped")
}
