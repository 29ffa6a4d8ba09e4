//! An analysis that follows edits: what the language server and `check --watch` run on.
//!
//! `docs/incremental.md` describes the design.

mod closeup;
mod damage;
mod diff;
mod half_name;
mod model;
mod overlay;
mod places;
mod reading;
mod shift;
mod snapshot;
mod sound;
mod territory;
mod watcher;

pub use model::Stage;
pub use snapshot::Snapshot;
pub use territory::WATCHED_PATTERNS;
pub use watcher::Watcher;

use crate::buffers::{Buffers, real_path};
use crate::discover::language_of;
use crate::scope::resolve;
use crate::{Error, Input, LinkOptions};
use model::Model;
use reading::Upheaval;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use territory::{Entry, Territory, is_setting};
use threadchart_rules::triage::Baseline;

/// Changes are only noted when they are told; [`Self::refresh`] does the work.
pub struct Live {
    directory: PathBuf,
    input: Input,
    options: LinkOptions,
    reads_baseline: bool,
    buffers: Buffers,
    territory: Territory,
    baseline_path: Option<PathBuf>,
    baseline: Option<Baseline>,
    /// The real paths of the files and folders to read again.
    changed: BTreeSet<PathBuf>,
    /// Settings may have changed, or files come or gone.
    needs_plan: bool,
    upheaval: Upheaval,
    is_stale: bool,
    model: Option<Model>,
    error: Option<Error>,
    effort: Effort,
}

/// What a refresh had to do, besides lowering the files that changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// It read the settings and walked the folders.
    pub planned: bool,
    /// It ran this stage and those after it.
    pub first_stage: Stage,
}

/// The refresh was given up. No change is lost: the next one takes them all.
#[derive(Debug, PartialEq, Eq)]
pub struct Cancelled;

/// What a change on disk puts in doubt.
#[derive(PartialEq)]
enum Reach {
    Text,
    Plan,
}

impl Live {
    /// Reads nothing yet. `directory` is absolute, and stands in for the working directory: relative
    /// paths start there, and so do the paths that output shows.
    pub fn open(directory: PathBuf, input: Input, options: LinkOptions) -> Self {
        let mut territory = Territory::default();
        let here = input.paths.is_empty().then(|| directory.clone());
        let roots = input.paths.iter().map(|it| resolve(&directory, it));
        roots.chain(here).for_each(|root| territory.add(&root));
        Self {
            directory,
            input,
            options,
            reads_baseline: true,
            buffers: Buffers::default(),
            territory,
            baseline_path: None,
            baseline: None,
            changed: BTreeSet::new(),
            needs_plan: true,
            upheaval: Upheaval::default(),
            is_stale: true,
            model: None,
            error: None,
            effort: Effort::default(),
        }
    }

    /// As `--no-baseline` does.
    pub fn ignore_baseline(&mut self) {
        (self.reads_baseline, self.needs_plan, self.is_stale) = (false, true, true);
    }

    /// Reads `text` in place of a source file, which need not exist.
    pub fn set_buffer(&mut self, path: &Path, text: String) {
        let real = real_path(&resolve(&self.directory, path));
        if language_of(&real).or(language_of(path)).is_some() {
            let is_new = self.buffers.set(real.clone(), text);
            self.needs_plan |= is_new && !real.exists() || is_setting(&real);
            self.note(real);
        }
    }

    pub fn clear_buffer(&mut self, path: &Path) {
        let real = real_path(&resolve(&self.directory, path));
        if self.buffers.clear(&real) {
            self.needs_plan |= !real.exists() || is_setting(&real);
            self.note(real);
        }
    }

    /// A file or a folder changed, appeared or vanished. For a rename, tell both paths. One that
    /// cannot matter is passed over.
    pub fn changed_on_disk(&mut self, path: &Path) {
        let entry = Entry::new(resolve(&self.directory, path));
        if let Some(reach) = self.reach_of(&entry) {
            self.needs_plan |= reach == Reach::Plan;
            self.note(entry.in_real_folder);
            self.note(entry.real);
        }
    }

    /// Whether a change of this path can matter.
    pub fn minds(&self, path: &Path) -> bool {
        let entry = Entry::new(resolve(&self.directory, path));
        self.reach_of(&entry).is_some()
    }

    /// The files that matter whatever their names: the baseline, and a configuration that was named.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let named = [
            &self.input.config,
            &self.input.baseline,
            &self.baseline_path,
        ];
        let named = named.into_iter().flatten();
        let absolute: BTreeSet<_> = named.map(|it| resolve(&self.directory, it)).collect();
        absolute.into_iter().collect()
    }

    /// The real folders whose own entries matter, as far as the last refresh found. Ignored folders
    /// and build output are not among them.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let named = self.named_files().into_iter().filter_map(|file| {
            let real = real_path(&file);
            Some(real.ancestors().find(|it| it.is_dir())?.to_owned())
        });
        named
            .chain(self.territory.folders().map(Path::to_owned))
            .collect()
    }

    /// Whether a change waits for a refresh.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Takes in the changes. Once `cancel` is set it gives up before linking or before the rules, and
    /// keeps what it has done. It may be called again after a panic. Works on the current rayon pool,
    /// whose threads need deep stacks.
    pub fn refresh(&mut self, cancel: &AtomicBool) -> Result<(), Cancelled> {
        self.effort = Effort::default();
        if !self.is_stale {
            return Ok(());
        }
        // A panic then loses the model, and leaves none that is half edited.
        let mut model = self.model.take().filter(|it| !it.snapshot.is_shared());
        model.iter_mut().for_each(Model::reopen);
        self.error = None;
        self.error = self.read(&mut model).err();
        while let Some(model) = model.as_mut().filter(|_| self.error.is_none())
            && model.next != Stage::Done
            && (model.next == Stage::Judge || !cancel.load(Ordering::Relaxed))
        {
            self.effort.first_stage = self.effort.first_stage.min(model.next);
            self.error = model.step(&self.options, self.baseline.as_ref()).err();
        }
        self.model = model;
        self.is_stale = self.error.is_none() && self.snapshot().is_none();
        if self.is_stale {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }

    /// That of the last refresh.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// `None` before the first refresh has ended, while there is an [`Self::error`], and after a
    /// refresh that was cancelled or panicked.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        let model = self.model.as_ref().filter(|it| it.next == Stage::Done)?;
        Some(&model.snapshot)
    }

    /// What would stop `check`, such as a broken configuration or no source. A change can mend it.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    fn reach_of(&self, entry: &Entry) -> Option<Reach> {
        let Entry {
            path,
            in_real_folder,
            real,
        } = entry;
        let model = self.model.as_ref();
        let is_read = model.is_some_and(|it| it.snapshot.file_at(real).is_some());
        if is_read && real == in_real_folder && real.is_file() && !is_setting(real) {
            return Some(Reach::Text);
        }
        let is_named = || (self.named_files().iter()).any(|it| real_path(it).starts_with(real));
        // It was a link, which only the paths of the files still show.
        let led_to_file = || {
            let mut files = model.into_iter().flat_map(|it| &it.layout.files);
            !path.exists() && files.any(|it| it.path != it.real && it.path.starts_with(path))
        };
        (is_read || self.territory.is_touched_by(in_real_folder) || is_named() || led_to_file())
            .then_some(Reach::Plan)
    }

    fn note(&mut self, real: PathBuf) {
        self.changed.insert(real);
        self.is_stale = true;
    }
}
