//! Reads a model file that is given in place of source.

use crate::{Error, read_input, read_parsed};
use std::path::{Path, PathBuf};
use threadchart_machine::{Lts, Model, ModelFormat, read_aut, refuse_garbled};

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
        let model = read_parsed(path, |text| {
            let model = Model::read(text, format)?;
            refuse_garbled(text, model.names()).map(|()| model)
        })?;
        Ok(Some(Self { file, model }))
    }

    /// The line that gives `state` a second way to take `input`, if the format tells.
    pub fn line_of_choice(&self, state: &str, input: &str) -> Option<u32> {
        let path = Path::new(&self.file);
        format_of(path)?.line_of_choice(&read_input(path).ok()?, state, input)
    }
}

/// A transition system in the `.aut` format, whatever the file is called.
pub fn read_system(path: &Path) -> Result<Lts, Error> {
    read_parsed(path, |text| {
        let system = read_aut(text)?;
        refuse_garbled(text, &system.labels).map(|()| system)
    })
}

fn format_of(path: &Path) -> Option<ModelFormat> {
    ModelFormat::of_extension(path.extension()?.to_str()?).filter(|_| !path.is_dir())
}
