//! The results in a session's folder: one file for each shard, all of which are read.

use crate::mutate::common::save;
use crate::output::{printable, to_stderr};
use anyhow::Result;
use std::path::{Path, PathBuf};
use threadchart_session::read_parsed;
use threadchart_trials::{Results, Shard};
use walkdir::WalkDir;

const PREFIX: &str = "source-results";

pub struct Session {
    /// The file that this run writes.
    own: Option<PathBuf>,
}

impl Session {
    /// With the results that were found for this very source, tests and command.
    pub fn open(
        folder: Option<&Path>,
        shard: Option<Shard>,
        fingerprint: String,
    ) -> Result<(Self, Results)> {
        let mut results = Results {
            fingerprint,
            ..Results::default()
        };
        let entries = folder.map(|it| WalkDir::new(it).max_depth(2).sort_by_file_name());
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy();
            if name.starts_with(PREFIX) && name.ends_with(".json") {
                let stored = read_parsed(entry.path(), Results::read)?;
                if stored.fingerprint == results.fingerprint {
                    results.merge(stored);
                } else {
                    let path = entry.path().display();
                    let note =
                        format!("{path} is for other source, tests or options, and is not used");
                    to_stderr("note", printable(&note));
                }
            }
        }
        let name = match shard {
            Some(Shard { number, count }) => format!("{PREFIX}-{number}-of-{count}.json"),
            None => format!("{PREFIX}.json"),
        };
        let own = folder.map(|it| it.join(name));
        Ok((Self { own }, results))
    }

    pub fn save(&self, results: &Results) -> Result<()> {
        (self.own.as_ref()).map_or(Ok(()), |it| save(it, &results.text()))
    }
}
