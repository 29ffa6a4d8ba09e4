//! The folder that the runtimes write to.

use crate::disk::is_absence;
use crate::error::{At, Result};
use std::fs;
use std::path::Path;
use threadchart_probe::{Judgement, Log, Plan};
use walkdir::WalkDir;

/// The text of each process's log.
pub struct Logs(Vec<String>);

impl Logs {
    /// A folder that is not there holds none.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let mut texts = Vec::new();
        for found in WalkDir::new(folder).sort_by_file_name() {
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
        Ok(Self(texts))
    }

    /// Whether no probe ran.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|text| Log::parse(text).is_empty())
    }

    pub fn judge(&self, plan: &Plan) -> Judgement {
        plan.judge(self.0.iter().map(|text| Log::parse(text)))
    }
}
