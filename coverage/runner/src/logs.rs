//! What the runtimes and the compilers have noted.

use crate::disk::is_absence;
use crate::error::{At, Result};
use std::fs;
use std::path::{Path, PathBuf};
use threadchart_probe::{Judgement, Log, Plan};
use walkdir::WalkDir;

pub const LOGS: &str = "logs";
pub const RUNTIME: &str = "runtime";

pub struct Logs {
    /// One for each process, and for each build of a library with hooks.
    texts: Vec<String>,
    /// The first file of each crate that was compiled, with the `cfg` options that were on.
    pub rust_builds: Vec<(PathBuf, Vec<String>)>,
}

impl Logs {
    /// Of the stage with this `own` folder, whose copy stands for `base`.
    pub(crate) fn read(own: &Path, base: &Path) -> Result<Self> {
        let folder = &own.join(LOGS);
        let mut texts = Vec::new();
        let notes = WalkDir::new(own.join(RUNTIME).join(crate::rust::LIBRARY_NOTES));
        let logs = WalkDir::new(folder).sort_by_file_name().into_iter();
        for found in logs.chain(notes.sort_by_file_name()) {
            match found {
                Ok(file) if file.file_type().is_file() => {
                    let bytes = fs::read(file.path()).at(file.path())?;
                    texts.push(String::from_utf8_lossy(&bytes).into_owned());
                }
                Err(error) if !error.io_error().is_some_and(is_absence) => {
                    return Err(error.into()).at(folder);
                }
                _ => {}
            }
        }
        Ok(Self {
            texts,
            rust_builds: crate::rust::builds(&own.join(RUNTIME), base),
        })
    }

    /// Whether no probe ran.
    pub fn is_empty(&self) -> bool {
        self.texts.iter().all(|text| Log::parse(text).is_empty())
    }

    pub fn judge(&self, plan: &Plan) -> Judgement {
        plan.judge(self.texts.iter().map(|text| Log::parse(text)))
    }
}
