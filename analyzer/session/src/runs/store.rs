//! Recorded runs on disk.

use crate::Error;
use crate::draft::{draft_in, write_whole_bytes};
use crate::named;
use crate::read::{read_bytes, text_of};
use rayon::prelude::*;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use threadchart_evidence::Run;
use walkdir::WalkDir;

/// Below the project's folder.
pub const FOLDER: &str = ".threadchart/runs";
/// The largest run or log of firmware that is read.
pub const MAX_RECORD_BYTES: u64 = 1 << 30;
const EXTENSION: &str = "json";
/// The most letters of a run's name that go into that of its file.
const NAME_LETTERS: usize = 40;

pub struct StoredRun {
    pub path: PathBuf,
    /// As output shows it.
    pub file: String,
    pub run: Run,
}

/// The file appears whole or not at all, and never in place of another.
pub fn write(project: &Path, run: &Run) -> Result<PathBuf, Error> {
    let folder = project.join(FOLDER);
    write_into(&folder, run).map_err(|cause| Error::Unrecorded {
        folder,
        cause: cause.to_string(),
    })
}

fn write_into(folder: &Path, run: &Run) -> io::Result<PathBuf> {
    let ignore_file = folder.join(".gitignore");
    if !ignore_file.exists() {
        write_whole_bytes(&ignore_file, b"*\n")?;
    }
    let draft = draft_in(folder, |file| {
        let mut out = BufWriter::new(file);
        run.write(&mut out)?;
        out.into_inner()?.sync_all()
    })?;
    // The draft's random letters also keep runs of other machines apart, when folders are poured together.
    let unique = draft.file_name().unwrap_or_default().to_string_lossy();
    let name = format!(
        "{}-{}.{EXTENSION}",
        stem(run),
        unique.trim_start_matches(".tmp")
    );
    let path = folder.join(name);
    draft.persist_noclobber(&path)?;
    Ok(path)
}

/// Its time and name, in letters that every file system takes.
fn stem(run: &Run) -> String {
    let time = run.time.to_string().replace([':', '-'], "");
    let name = run.name.as_deref().unwrap_or_default();
    let words = name
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    let mut stem = Vec::from_iter(std::iter::once(&*time).chain(words)).join("-");
    stem.truncate(time.len() + NAME_LETTERS);
    stem
}

/// The runs in these files and folders, oldest first, and each once; or all that is wrong with them.
pub fn read(paths: &[PathBuf]) -> Result<Vec<StoredRun>, Vec<Error>> {
    let files = paths
        .iter()
        .map(|path| files_at(path))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|fault| vec![fault])?;
    let (mut runs, mut faults) = (Vec::new(), Vec::new());
    let read: Vec<_> = files
        .concat()
        .into_par_iter()
        .map(StoredRun::read)
        .collect();
    for result in read {
        match result {
            Ok(stored) if runs.iter().any(|it: &StoredRun| it.run == stored.run) => {}
            Ok(stored) => runs.push(stored),
            Err(fault) => faults.push(fault),
        }
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    runs.sort_by_key(|it| it.run.time);
    Ok(runs)
}

/// A project stands for its stored runs.
fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let stored = path.join(FOLDER);
    let folder = if stored.is_dir() { &stored } else { path };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(|error| unusable(folder, error))?.into_path();
        if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION))
            && !path.is_dir()
        {
            files.push(path);
        }
    }
    if files.is_empty() {
        return Err(Error::NoRun(shown(folder)));
    }
    Ok(files)
}

impl StoredRun {
    fn read(path: PathBuf) -> Result<Self, Error> {
        let text = read_bytes(&path, MAX_RECORD_BYTES).and_then(text_of);
        let text = text.map_err(|fault| named::unusable(shown(&path), fault))?;
        let run = Run::parse(text.as_bytes())
            .map_err(|cause| unusable(&path, format!("refused: {cause}")))?;
        Ok(Self {
            file: shown(&path),
            path,
            run,
        })
    }
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    Error::Path {
        path: shown(path),
        cause: cause.to_string(),
    }
}

fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(here).unwrap_or(path);
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
