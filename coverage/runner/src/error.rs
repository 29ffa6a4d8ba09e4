//! What keeps a copy from being made, or a command from being run in it.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Path { path: PathBuf, cause: io::Error },
    #[error("{0} changed while it was being analysed; run again")]
    Edited(String),
    #[error(
        "another threadchart is using {}; wait for it, or choose another folder", .0.display()
    )]
    Busy(PathBuf),
    #[error(
        "the command of an earlier, killed run is still running in {} (process {}); end it first",
        folder.display(),
        processes.join(", ")
    )]
    StillRunning {
        folder: PathBuf,
        processes: Vec<String>,
    },
    #[error("--work {} is inside the project; choose a folder outside it", .0.display())]
    WorkInsideProject(PathBuf),
    #[error(
        "{} is neither empty nor an instrumented copy of this project; choose a new folder", .0.display()
    )]
    Occupied(PathBuf),
    #[error("{} was not written by `threadchart instrument`", .0.display())]
    NotInstrumented(PathBuf),
    #[error("cannot prepare the {language} runtime: {cause}")]
    Runtime {
        language: &'static str,
        cause: io::Error,
    },
    #[error("cannot start `{program}` in {}: {cause}", folder.display())]
    Start {
        program: String,
        folder: PathBuf,
        cause: io::Error,
    },
}

pub trait At<T> {
    /// Names the file that an operation failed on.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Path {
            path: path.to_owned(),
            cause,
        })
    }
}
