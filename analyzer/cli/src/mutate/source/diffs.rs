//! Each mutant as a patch of the user's own bytes.

use crate::output::to_file;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use threadchart_evidence::path_from;
use threadchart_faults::{Catalog, Mutant, MutantId};
use threadchart_ir::{FileId, Workspace};
use threadchart_session::decode;
use threadchart_trials::{Patch, Status, Strictness};

/// The name that a diff gives each file, and its bytes from before the run.
pub struct Originals(BTreeMap<FileId, (String, Vec<u8>)>);

impl Originals {
    pub fn read(
        workspace: &Workspace,
        project: &Path,
        catalog: &Catalog,
        chosen: &[MutantId],
    ) -> Result<Self> {
        let mut originals = BTreeMap::new();
        for id in chosen.iter().map(|&it| catalog.mutants[it].location.file) {
            if originals.contains_key(&id) {
                continue;
            }
            let file = &workspace.files[id];
            let bytes = std::fs::read(&file.path).with_context(|| file.shown_path.clone())?;
            if decode(bytes.clone()) != file.text {
                bail!(threadchart_runner::Error::Edited(file.shown_path.clone()));
            }
            // Neither `git apply` nor `patch` leaves its folder.
            let name = match file.shown_path.starts_with('/') || file.shown_path.starts_with("../")
            {
                true => path_from(project, &file.path),
                false => file.shown_path.clone(),
            };
            originals.insert(id, (name, bytes));
        }
        Ok(Self(originals))
    }

    pub fn text(&self, mutant: &Mutant) -> String {
        String::from_utf8_lossy(&self.diff(mutant, Strictness::Text)).into_owned()
    }

    /// A file for each mutant that the tests let through.
    pub fn write_live<'a>(
        &self,
        mutants: impl Iterator<Item = (&'a Mutant, Status)>,
        folder: &Path,
    ) -> Result<()> {
        let mut live = mutants.filter(|it| matches!(it.1, Status::Survived | Status::Unreached));
        live.try_for_each(|(mutant, _)| {
            let path = folder.join(format!("{}.diff", mutant.id));
            to_file(&path, |out| {
                out.write_all(&self.diff(mutant, Strictness::Bytes))
            })
        })
    }

    fn diff(&self, mutant: &Mutant, strictness: Strictness) -> Vec<u8> {
        let (path, before) = &self.0[&mutant.location.file];
        let after = &mutant.rewriting().bytes(before);
        Patch {
            path,
            before,
            after,
        }
        .write(strictness)
    }
}
