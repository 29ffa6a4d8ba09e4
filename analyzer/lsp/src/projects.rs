//! The live analyses: one for each workspace folder, and one for the open files of any other folder.

use crate::documents::{Document, Documents};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use threadchart_ir::FileId;
use threadchart_session::{
    Cancelled, Error, Input, LinkOptions, Live, Snapshot, Watcher, folder_of, real_path,
};

/// After an analysis that took this long, the next one shows progress.
const SLOW: Duration = Duration::from_millis(500);

pub struct Projects {
    folders: Vec<PathBuf>,
    /// Inner folders come before those that hold them.
    all: Vec<Project>,
    named_files: BTreeSet<PathBuf>,
}

pub struct Project {
    pub live: Live,
    /// The last analysis that ended.
    pub took: Option<Duration>,
    root: Root,
    /// Where the client watches no files.
    watcher: Option<Watcher>,
    /// The failure that the user was last told of.
    told: Option<String>,
}

/// As if `check` were run in `directory`, on `paths`.
#[derive(PartialEq, Eq)]
struct Root {
    directory: PathBuf,
    paths: Vec<PathBuf>,
    real_paths: Vec<PathBuf>,
}

impl Projects {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self {
            folders,
            all: Vec::new(),
            named_files: BTreeSet::new(),
        }
    }

    pub fn change_folders(&mut self, removed: &[PathBuf], added: Vec<PathBuf>) {
        self.folders.retain(|it| !removed.contains(it));
        self.folders.extend(added);
    }

    /// Starts and ends analyses, to fit the folders and the open files.
    pub fn arrange(&mut self, documents: &Documents) {
        let mut before = std::mem::take(&mut self.all);
        for root in self.roots(documents) {
            self.all
                .push(match before.iter().position(|it| it.root == root) {
                    Some(index) => before.swap_remove(index),
                    None => Project::new(root, documents),
                });
        }
    }

    /// Each is told, since it may read the file as a dependency.
    pub fn set_buffer(&mut self, document: &Document) {
        for project in &mut self.all {
            project
                .live
                .set_buffer(&document.path, document.text.clone());
        }
    }

    pub fn clear_buffer(&mut self, document: &Document) {
        self.all
            .iter_mut()
            .for_each(|it| it.live.clear_buffer(&document.path));
    }

    pub fn changed_on_disk(&mut self, path: &Path) {
        self.all
            .iter_mut()
            .for_each(|it| it.live.changed_on_disk(path));
    }

    /// True if a change matters.
    pub fn hear_watchers(&mut self) -> bool {
        for Project { watcher, live, .. } in &mut self.all {
            watcher.iter_mut().for_each(|it| it.drain(live));
        }
        self.all.iter().any(|it| it.live.is_stale())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Project> {
        self.all.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Project> {
        self.all.iter_mut()
    }

    /// Whether a file lies in a folder inside the project's, whose own analysis speaks for it.
    pub fn is_overruled(&self, project: &Project, path: &Path) -> bool {
        let mut inner = self.all.iter().take_while(|it| it.root != project.root);
        inner.any(|it| it.root.holds(path))
    }

    /// The innermost analysis that has the file under its paths.
    pub fn reading(&self, path: &Path) -> Option<(&Snapshot, FileId)> {
        self.all.iter().find_map(|project| {
            let snapshot = project.live.snapshot()?;
            let file = snapshot.file_at(path)?;
            snapshot.analysis.pcfg.workspace.files[file]
                .in_scope
                .then_some((snapshot, file))
        })
    }

    /// Each is given once.
    pub fn newly_named_files(&mut self) -> Vec<PathBuf> {
        let named = self.all.iter().flat_map(|it| it.live.named_files());
        named
            .filter(|it| self.named_files.insert(it.clone()))
            .collect()
    }

    fn roots(&self, documents: &Documents) -> Vec<Root> {
        let folders = self
            .folders
            .iter()
            .map(|it| Root::new(it, vec![it.clone()]));
        let mut roots: Vec<_> = folders.collect();
        roots.sort_by(|a, b| b.real_paths.cmp(&a.real_paths));
        roots.dedup_by(|a, b| a.real_paths == b.real_paths);
        let mut loose = BTreeMap::<_, Vec<_>>::new();
        for Document { path, .. } in documents.iter() {
            if !roots.iter().any(|it| it.holds(path)) && path.is_file() {
                loose.entry(folder_of(path)).or_default().push(path.clone());
            }
        }
        roots.extend(
            loose
                .into_iter()
                .map(|(folder, files)| Root::new(folder, files)),
        );
        roots
    }
}

impl Root {
    fn new(directory: &Path, paths: Vec<PathBuf>) -> Self {
        Self {
            // Some clients give a file as their folder.
            directory: if directory.is_file() {
                folder_of(directory)
            } else {
                directory
            }
            .to_owned(),
            real_paths: paths.iter().map(|it| real_path(it)).collect(),
            paths,
        }
    }

    fn holds(&self, path: &Path) -> bool {
        let is_under = |roots: &[PathBuf], path: &Path| roots.iter().any(|it| path.starts_with(it));
        is_under(&self.paths, path) || is_under(&self.real_paths, &real_path(path))
    }
}

impl Project {
    fn new(root: Root, documents: &Documents) -> Self {
        let input = Input {
            paths: root.paths.clone(),
            ..Input::default()
        };
        let mut live = Live::open(root.directory.clone(), input, LinkOptions::default());
        for document in documents.iter() {
            live.set_buffer(&document.path, document.text.clone());
        }
        Self {
            live,
            took: None,
            root,
            watcher: None,
            told: None,
        }
    }

    /// Where the paths in its messages start.
    pub fn directory(&self) -> &Path {
        &self.root.directory
    }

    pub fn name(&self) -> String {
        let name = self.root.directory.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub fn is_slow(&self) -> bool {
        self.took.is_none_or(|it| it > SLOW)
    }

    pub fn refresh(&mut self, cancel: &AtomicBool) -> Result<(), Cancelled> {
        let start = Instant::now();
        self.live.refresh(cancel)?;
        self.took = Some(start.elapsed());
        Ok(())
    }

    /// After a refresh. What comes under watch is read once more, which can make it stale.
    pub fn watch(&mut self, bell: impl Fn() + Send + 'static) -> Result<(), Error> {
        if self.watcher.is_none() && self.live.effort().planned {
            self.watcher = Some(Watcher::new(bell)?);
        }
        self.watcher
            .iter_mut()
            .try_for_each(|it| it.follow(&mut self.live))
    }

    /// Why it has no findings. A folder with no source is nothing to complain of.
    pub fn failure(&self) -> Option<String> {
        let error = self
            .live
            .error()
            .filter(|it| !matches!(it, Error::NoSource { .. }))?;
        Some(format!("{} is not checked: {error}", self.name()))
    }

    /// Lets a failure through once, however many edits it outlasts.
    pub fn unless_told(&mut self, failure: Option<String>) -> Option<String> {
        let told = std::mem::replace(&mut self.told, failure.clone());
        failure.filter(|it| Some(it) != told.as_ref())
    }
}
