//! What is remembered about a copy from one run to the next.

use crate::error::{At, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use threadchart_criteria::Criterion;
use threadchart_probe::{Ledger, Plan};
use threadchart_session::write_whole_bytes;
use xxhash_rust::xxh3::Xxh3;

const STATE_FILE: &str = "state.json";
const COPIED_FILE: &str = "copied";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub ledger: Ledger,
    /// Of the plan that the copy was last written from.
    pub fingerprint: u64,
    pub criteria: Vec<String>,
    /// The probes are those of firmware.
    #[serde(default)]
    pub is_for_target: bool,
    /// Code ran that the build should have replaced, so the next build starts from nothing.
    pub has_stale_output: bool,
    /// The run that was begun and not yet recorded.
    pub unrecorded: Option<Begun>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Begun {
    pub name: Option<String>,
    pub command: Vec<String>,
}

impl State {
    pub fn criteria(&self) -> Vec<Criterion> {
        let names = self.criteria.iter();
        names.filter_map(|name| name.parse().ok()).collect()
    }

    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(STATE_FILE)).ok()?).ok()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(STATE_FILE);
        let text = serde_json::to_vec(self).map_err(Into::into).at(&path)?;
        write_whole_bytes(&path, &text).at(&path)
    }
}

/// The paths in a copy that came from the user, as opposed to those that commands made.
pub fn read_copied(folder: &Path) -> BTreeSet<PathBuf> {
    let list = fs::read(folder.join(COPIED_FILE)).unwrap_or_default();
    let paths = list.split(|byte| *byte == 0).filter(|it| !it.is_empty());
    paths
        .map(|it| OsString::from_vec(it.to_vec()).into())
        .collect()
}

pub fn write_copied(folder: &Path, paths: &BTreeSet<PathBuf>) -> Result<()> {
    let paths: Vec<_> = paths.iter().map(|it| it.as_os_str().as_bytes()).collect();
    let list = folder.join(COPIED_FILE);
    write_whole_bytes(&list, &paths.join(&0)).at(&list)
}

/// Logs mean the same under two plans that agree in this, wherever the project lies.
pub fn fingerprint(plan: &Plan) -> u64 {
    let mut hash = Xxh3::new();
    for file in &plan.pcfg.workspace.files {
        hash.update(file.text.as_bytes());
    }
    for (file, rewriting) in plan.rewritings() {
        hash.update(rewriting.text(&file.text).as_bytes());
    }
    hash.digest()
}
