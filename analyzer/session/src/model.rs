//! Reads a model file that is given in place of source.

use crate::read::read_text;
use crate::{Error, ProblemKind};
use std::path::{Path, PathBuf};
use threadchart_machine::{Lts, Model, ModelFormat, read_aut};

pub struct ModelFile {
    /// The path, as the user wrote it.
    pub file: String,
    pub model: Model,
}

impl ModelFile {
    /// `None` if the paths are source.
    pub fn load(paths: &[PathBuf]) -> Result<Option<Self>, Error> {
        let Some((path, format)) = paths.iter().find_map(|it| Some((it, format_of(it)?))) else {
            return Ok(None);
        };
        let file = path.display().to_string();
        if paths.len() > 1 {
            let cause = "a model file must be the only input".to_owned();
            return Err(Error::Path { path: file, cause });
        }
        match Model::read(&read_input(path)?, format) {
            Ok(model) => Ok(Some(Self { file, model })),
            Err(error) => Err(Error::Model { file, error }),
        }
    }
}

/// A transition system in the `.aut` format, whatever the file is called.
pub fn read_system(path: &Path) -> Result<Lts, Error> {
    let file = path.display().to_string();
    read_aut(&read_input(path)?).map_err(|error| Error::Model { file, error })
}

/// The text of a file that the user has named.
pub fn read_input(path: &Path) -> Result<String, Error> {
    read_text(path).map_err(|fault| {
        let (path, cause) = (path.display().to_string(), fault.reason);
        match fault.kind {
            ProblemKind::Limit => Error::Limit { path, cause },
            _ => Error::Path { path, cause },
        }
    })
}

fn format_of(path: &Path) -> Option<ModelFormat> {
    ModelFormat::of_extension(path.extension()?.to_str()?).filter(|_| !path.is_dir())
}
