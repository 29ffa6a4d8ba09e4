//! Where results go: standard output, or a file that appears whole or not at all.

pub mod brevity;
pub mod spinner;
pub mod table;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use threadchart_session::write_whole;

pub use threadchart_pcfg::{amount, counted, grouped, steers_terminal};

const BUFFER_BYTES: usize = 1 << 16;

pub type Out<'a> = BufWriter<Box<dyn Write + 'a>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// Long lists are cut.
    Brief,
    Whole,
}

impl Length {
    pub fn of(verbose: bool) -> Self {
        if verbose { Self::Whole } else { Self::Brief }
    }

    /// How many of a list to show.
    pub fn room(self, when_brief: usize) -> usize {
        match self {
            Self::Brief => when_brief,
            Self::Whole => usize::MAX,
        }
    }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn to_stdout(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn to_file(path: &Path, write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    replace(path, write).with_context(|| format!("cannot write {}", path.display()))
}

pub fn to_file_or_stdout(
    path: Option<&Path>,
    write: impl FnOnce(&mut Out) -> io::Result<()>,
) -> Result<()> {
    match path {
        Some(path) => to_file(path, write),
        None => to_stdout(write),
    }
}

/// Indented, and with a final line break.
pub fn write_json(document: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other && one.is_file())
}

/// Refuses an output that would take the place of one of `inputs`, or of any source file.
pub fn spare_inputs<'a>(
    flag: &str,
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Some(output) = output.filter(|it| it.is_file()) else {
        return Ok(());
    };
    let is_source = threadchart_session::language_of(output).is_some();
    if is_source || inputs.into_iter().any(|it| is_same_file(it, output)) {
        let path = output.display();
        bail!(printable(&format!(
            "{flag}: {path} is an input, and would be lost"
        )));
    }
    Ok(())
}

pub fn to_stderr(label: &str, message: impl Display) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

pub fn warn_of_each(warnings: &[impl Display]) {
    for warning in warnings {
        to_stderr("warning", printable(&warning.to_string()));
    }
}

/// Names come from the user's files, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(steers_terminal, " ")
}

fn replace(path: &Path, write: impl FnOnce(&mut Out) -> io::Result<()>) -> io::Result<()> {
    // A device or a pipe is written to; only a file can be replaced.
    if path.exists() && !path.is_file() {
        return buffered(File::create(path)?, write);
    }
    // A link keeps leading to the file.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    write_whole(&path, |file| buffered(file, write))
}

fn buffered(sink: impl Write, write: impl FnOnce(&mut Out) -> io::Result<()>) -> io::Result<()> {
    let mut out: Out = BufWriter::with_capacity(BUFFER_BYTES, Box::new(sink));
    write(&mut out)?;
    out.flush()
}
