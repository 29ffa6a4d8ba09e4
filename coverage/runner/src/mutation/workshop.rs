//! The copy in which mutants are built, and the state of its files.

use super::Failure;
use crate::disk::{self, name_of, real};
use crate::error::{At, Result};
use crate::layout::{Entry, is_build_script};
use crate::logs::RUNTIME;
use crate::process::Launch;
use crate::process::warden::Task;
use crate::stage::write_copy;
use crate::sync::Additions;
use crate::{Environment, Layout, Reuse, Stage, rust, tools};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use threadchart_ir::{FileId, SourceFile, Workspace};
use threadchart_probe::Rewriting;
use threadchart_session::is_build_output;
use walkdir::WalkDir;

pub struct Workshop<'a> {
    pub(super) stage: Stage<'a>,
    /// By the user's path: the place in the copy, and the user's bytes.
    sources: BTreeMap<&'a Path, (PathBuf, Vec<u8>)>,
    /// Of a run with the runtimes.
    environment: Environment,
    pub warnings: Vec<String>,
}

/// The length and the time of each file in the copy, but for those that builds and Git keep.
#[derive(PartialEq, Eq)]
pub(super) struct Snapshot(BTreeMap<PathBuf, Option<(u64, SystemTime)>>);

impl<'a> Workshop<'a> {
    /// Brings the copy with this `name` up to date. The files in `kept` are never rewritten.
    pub fn open(
        name: &str,
        layout: &'a Layout,
        workspace: &'a Workspace,
        kept: &BTreeSet<FileId>,
        (cache, reuse): (Option<&Path>, Reuse),
    ) -> Result<Self> {
        let stage = Stage::named(name, layout, cache, reuse)?;
        let warnings = write_copy(&stage.mirror, &stage.own, Additions::unprobed(workspace))?;
        // All that has mutants is compiled again, so no note of another `cfg` is needed.
        disk::remove(&stage.own.join(RUNTIME).join(rust::BUILD_NOTES))?;
        let mut sources = BTreeMap::new();
        for (id, file) in workspace.files.iter_enumerated() {
            let copy = stage.mirror.counterpart(&real(&file.path));
            if let Some(copy) = copy.filter(|it| it.is_file() && !kept.contains(&id)) {
                let bytes = fs::read(&copy).at(&copy)?;
                sources.insert(file.path.as_path(), (copy, bytes));
            }
        }
        Ok(Self {
            environment: stage.environment()?,
            stage,
            sources,
            warnings,
        })
    }

    pub fn start(&self) -> PathBuf {
        self.stage.start()
    }

    /// Of two rewritings of one file, the later holds. Every other file is as the user has it.
    pub(super) fn write<'r>(
        &self,
        rewritings: impl IntoIterator<Item = &'r (&'r SourceFile, Rewriting)>,
    ) -> Result<()> {
        let rewritings = rewritings.into_iter();
        let rewritings = BTreeMap::from_iter(rewritings.map(|it| (it.0.path.as_path(), &it.1)));
        for (path, (copy, original)) in &self.sources {
            let rewritten = rewritings.get(path).map(|it| it.bytes(original));
            replace(copy, rewritten.as_ref().unwrap_or(original))?;
        }
        Ok(())
    }

    /// `command` as it runs in the copy, with the runtimes.
    pub(super) fn task(&self, command: &[OsString]) -> std::result::Result<Task, Failure> {
        self.task_with(command, self.environment.clone())
    }

    pub(super) fn plain_task(&self, command: &[OsString]) -> std::result::Result<Task, Failure> {
        let Stage { mirror, own, .. } = &self.stage;
        self.task_with(command, tools::environment(mirror, own, Environment::new()))
    }

    fn task_with(
        &self,
        command: &[OsString],
        environment: Environment,
    ) -> std::result::Result<Task, Failure> {
        let launch = Launch::new(&self.stage.mirror, &self.stage.own, command, environment);
        launch.task().ok_or(Failure::NotUtf8)
    }

    /// A tool's output, with the user's paths in place of the copy's.
    pub(super) fn as_the_users(&self, output: &str) -> String {
        output.replace(&*self.stage.mirror.root.to_string_lossy(), "")
    }

    pub(super) fn rust_builds(&self) -> Vec<(PathBuf, Vec<String>)> {
        rust::builds(&self.stage.own.join(RUNTIME), self.stage.mirror.base)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let is_kept = |it: &walkdir::DirEntry| match it.file_type().is_dir() {
            true => is_build_output(it.path()) || name_of(it.path()).starts_with(".g"),
            false => name_of(it.path()).ends_with(".class"),
        };
        let entries = WalkDir::new(&self.stage.mirror.root).into_iter();
        let entries = entries.filter_entry(|it| !is_kept(it)).flatten().map(|it| {
            let file = it.metadata().ok().filter(|it| it.is_file());
            let stamp = file.and_then(|it| Some((it.len(), it.modified().ok()?)));
            (it.into_path(), stamp)
        });
        Snapshot(entries.collect())
    }

    /// Undoes what a mutant has done to the files, which could make the tests of the next one fail.
    pub(super) fn tidy(&self, before: &Snapshot) -> Result<()> {
        let (now, mirror) = (self.snapshot(), &self.stage.mirror);
        let mut new = now.0.keys().filter(|it| !before.0.contains_key(*it));
        new.try_for_each(|it| disk::remove(it))?;
        let changed = before.0.iter().filter(|it| now.0.get(it.0) != Some(it.1));
        for (copy, _) in changed {
            let original = (mirror.base).join(copy.strip_prefix(&mirror.root).unwrap_or(copy));
            let is_data = !is_build_script(copy) && self.sources.values().all(|it| it.0 != *copy);
            match mirror.layout.entries.get(&original) {
                Some(Entry::Folder) => disk::make_folder(copy, None)?,
                Some(Entry::File) if is_data => replace(copy, &fs::read(&original).at(&original)?)?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn replace(copy: &Path, contents: &[u8]) -> Result<()> {
    // A command may have put a link to the user's folder where ours was.
    let folder = disk::folder_of(copy);
    if real(folder) != folder {
        return Err(std::io::Error::other("the command has made it a link")).at(folder);
    }
    disk::write_if_changed(copy, contents).map(drop)
}
