//! The paths that the user gave, and how paths are shown.

use crate::Error;
use rustc_hash::FxHashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

pub struct Scope {
    working_directory: PathBuf,
    /// In the user's order. Absolute, without `.` or `..`.
    pub roots: Vec<PathBuf>,
    /// A shell's glob can give thousands.
    root_set: FxHashSet<PathBuf>,
}

impl Scope {
    pub fn new(paths: &[PathBuf]) -> Result<Self, Error> {
        let working_directory =
            std::env::current_dir().map_err(|error| unusable(Path::new("."), error))?;
        Self::seen_from(working_directory, paths)
    }

    pub fn seen_from(working_directory: PathBuf, paths: &[PathBuf]) -> Result<Self, Error> {
        let here = [PathBuf::from(".")];
        let paths = if paths.is_empty() { &here } else { paths };
        let roots = paths
            .iter()
            .map(|path| match exists(&working_directory, path) {
                Ok(_) => Ok(resolve(&working_directory, path)),
                Err(error) => Err(unusable(path, error)),
            });
        let roots: Vec<_> = roots.collect::<Result<_, _>>()?;
        Ok(Self {
            working_directory,
            root_set: roots.iter().cloned().collect(),
            roots,
        })
    }

    /// The outermost of the user's paths that `path` is at or under.
    pub fn root_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let above = path.ancestors();
        above.filter(|above| self.root_set.contains(*above)).last()
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.root_of(path).is_some()
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        resolve(&self.working_directory, path)
    }

    /// Relative to the working directory where it lies below it.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.working_directory).unwrap_or(path)
    }

    /// As [`Self::relative`], and with `/`.
    pub fn show(&self, path: &Path) -> String {
        match self.relative(path).to_string_lossy() {
            text if text.is_empty() => ".".to_owned(),
            text => text.replace(std::path::MAIN_SEPARATOR, "/"),
        }
    }

    pub fn describe(&self) -> String {
        let shown = self
            .roots
            .iter()
            .map(|root| format!("`{}`", self.show(root)));
        shown.collect::<Vec<_>>().join(", ")
    }
}

/// An empty path names nothing, though joining it would name `base`.
fn exists(base: &Path, path: &Path) -> io::Result<Metadata> {
    match path.as_os_str().is_empty() {
        true => path.metadata(),
        false => base.join(path).metadata(),
    }
}

fn unusable(path: &Path, error: io::Error) -> Error {
    Error::Path {
        path: path.display().to_string(),
        cause: error.to_string(),
    }
}

/// `path` as seen from `base`, without `.` or `..`. Links stay as written, unless `..` leaves one.
pub fn resolve(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut resolved = base.to_owned();
    for component in path.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                if resolved.is_symlink() {
                    resolved = resolved.canonicalize().unwrap_or(resolved);
                }
                resolved.pop();
            }
            other => resolved.push(other),
        }
    }
    resolved
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The components of `path` after `base`; none if it lies elsewhere.
pub fn components_below<'a>(base: &Path, path: &'a Path) -> Vec<&'a str> {
    let below = path.strip_prefix(base).into_iter().flatten();
    below.map(|name| name.to_str().unwrap_or("")).collect()
}
