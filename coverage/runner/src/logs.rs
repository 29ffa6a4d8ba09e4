//! What the runtimes and the compilers have noted.

use crate::disk::is_absence;
use crate::error::{At, Result};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use threadchart_probe::{Judgement, Log, Plan};
use walkdir::WalkDir;

pub const LOGS: &str = "logs";
/// Among the logs: all that the command printed, if it ran firmware.
pub const OUTPUT: &str = "output";
pub const RUNTIME: &str = "runtime";

pub struct Logs {
    /// One for each process, and for each build of a library with hooks.
    texts: Vec<String>,
    output: Vec<u8>,
    /// The first file of each crate that was compiled, with the `cfg` options that were on.
    pub rust_builds: Vec<(PathBuf, Vec<String>)>,
    /// The first files of those whose probes did nothing in any build.
    pub inert_crates: BTreeSet<PathBuf>,
}

impl Logs {
    /// Of the stage with this `own` folder, whose copy stands for `base`.
    pub(crate) fn read(own: &Path, base: &Path) -> Result<Self> {
        let folder = &own.join(LOGS);
        let (mut texts, mut output) = (Vec::new(), Vec::new());
        let notes = WalkDir::new(own.join(RUNTIME).join(crate::rust::LIBRARY_NOTES));
        let logs = WalkDir::new(folder).sort_by_file_name().into_iter();
        for found in logs.chain(notes.sort_by_file_name()) {
            match found {
                Ok(file) if file.file_type().is_file() => {
                    let bytes = fs::read(file.path()).at(file.path())?;
                    match file.file_name() == OUTPUT {
                        true => output = bytes,
                        false => texts.push(String::from_utf8_lossy(&bytes).into_owned()),
                    }
                }
                Err(error) if !error.io_error().is_some_and(is_absence) => {
                    return Err(error.into()).at(folder);
                }
                _ => {}
            }
        }
        Ok(Self {
            texts,
            output,
            inert_crates: crate::rust::inert_crates(&own.join(RUNTIME), base),
            rust_builds: crate::rust::builds(&own.join(RUNTIME), base),
        })
    }

    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// Whether no probe ran.
    pub fn is_empty(&self) -> bool {
        self.texts.iter().all(|text| Log::parse(text).is_empty())
    }

    pub fn judge(&self, plan: &Plan) -> Judgement {
        plan.judge(self.texts.iter().map(|text| Log::parse(text)))
    }
}
