//! An analysis that follows edits: what the language server and `check --watch` run on.

use crate::buffers::{Buffers, real_path};
use crate::scope::{Scope, resolve};
use crate::{Analysis, Error, Input, LinkOptions, Sources};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use threadchart_ir::FileId;
use threadchart_rules::triage::Verdict;

/// Globs for the files whose changes matter. A baseline may have any name: see [`Live::named_files`].
pub const WATCHED_PATTERNS: [&str; 9] = [
    "**/*.java",
    "**/*.rs",
    "**/threadchart.toml",
    "**/Cargo.toml",
    "**/pom.xml",
    "**/{build,settings}.gradle",
    "**/{build,settings}.gradle.kts",
    "**/.gitignore",
    "**/.ignore",
];

/// Changes are only noted when they are told; [`Self::refresh`] does the work.
pub struct Live {
    directory: PathBuf,
    input: Input,
    options: LinkOptions,
    buffers: Buffers,
    is_stale: bool,
    state: Option<Result<Snapshot, Error>>,
}

/// What `check` gives for the text as it was at the last refresh.
pub struct Snapshot {
    /// Each file's text is the buffer's, less a byte-order mark, or else the disk's.
    pub analysis: Analysis,
    pub verdict: Verdict,
    /// By the path that reached each file, and by its real path.
    ids: FxHashMap<PathBuf, FileId>,
}

/// The refresh was given up. No change is lost: the next one takes them all.
#[derive(Debug, PartialEq, Eq)]
pub struct Cancelled;

impl Live {
    /// Reads nothing yet. `directory` is absolute, and stands in for the working directory: relative
    /// paths start there, and so do the paths that output shows.
    pub fn open(directory: PathBuf, input: Input, options: LinkOptions) -> Self {
        Self {
            directory,
            input,
            options,
            buffers: Buffers::default(),
            is_stale: true,
            state: None,
        }
    }

    /// Reads `text` in place of a source file, which need not exist.
    pub fn set_buffer(&mut self, path: &Path, text: String) {
        self.buffers.set(self.real(path), text);
        self.is_stale = true;
    }

    pub fn clear_buffer(&mut self, path: &Path) {
        self.is_stale |= self.buffers.clear(&self.real(path));
    }

    /// A file or a folder changed, appeared or vanished. For a rename, tell both paths.
    pub fn changed_on_disk(&mut self, _path: &Path) {
        self.is_stale = true;
    }

    /// The files that matter whatever their names: the baseline, and a configuration that was named.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let project = self.snapshot().map(|it| &it.analysis.project);
        let named = [
            self.input.config.as_deref(),
            self.input.baseline.as_deref(),
            project.and_then(|it| it.baseline_path()),
        ];
        let absolute = |path| resolve(&self.directory, path);
        named.into_iter().flatten().map(absolute).collect()
    }

    /// Whether a change waits for a refresh.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Takes in the changes. It gives up between two stages once `cancel` is set, and may be called
    /// again after a panic. Works on the current rayon pool, whose threads need deep stacks.
    pub fn refresh(&mut self, cancel: &AtomicBool) -> Result<(), Cancelled> {
        if !self.is_stale {
            return Ok(());
        }
        let scope = Scope::seen_from(self.directory.clone(), &self.input.paths);
        let sources = scope.and_then(|scope| Sources::read(scope, &self.input, &self.buffers));
        if cancel.load(Ordering::Relaxed) {
            return Err(Cancelled);
        }
        self.state = Some(sources.and_then(|it| Snapshot::new(it, &self.options)));
        self.is_stale = false;
        Ok(())
    }

    /// `None` before the first refresh has ended and while there is an [`Self::error`]; and it may
    /// be `None` after a refresh that was cancelled or panicked, until the next one ends.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.state.as_ref()?.as_ref().ok()
    }

    /// What would stop `check`, such as a broken configuration or no source. A change can mend it.
    pub fn error(&self) -> Option<&Error> {
        self.state.as_ref()?.as_ref().err()
    }

    fn real(&self, path: &Path) -> PathBuf {
        real_path(&resolve(&self.directory, path))
    }
}

impl Snapshot {
    fn new(sources: Sources, options: &LinkOptions) -> Result<Self, Error> {
        let baseline = sources.project.read_baseline()?;
        let analysis = sources.link(options)?;
        let files = analysis.pcfg.workspace.files.iter_enumerated();
        let ids =
            files.flat_map(|(id, file)| [(real_path(&file.path), id), (file.path.clone(), id)]);
        Ok(Self {
            ids: ids.collect(),
            verdict: analysis.check(baseline.as_ref()),
            analysis,
        })
    }

    /// The file at an absolute path, by whatever links. Ids last until the next refresh.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let id = self.ids.get(path);
        id.or_else(|| self.ids.get(&real_path(path))).copied()
    }

    /// Absolute.
    pub fn path_of(&self, file: FileId) -> &Path {
        &self.analysis.pcfg.workspace.files[file].path
    }
}
