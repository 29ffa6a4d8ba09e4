//! An instrumented copy with its runtimes and logs, held by one run at a time.

use crate::disk::{self, folder_of, real};
use crate::error::{At, Error, Result};
use crate::logs::{LOGS, OUTPUT, RUNTIME};
use crate::mirror::Mirror;
use crate::process::{self, Launch};
use crate::rust::Service;
use crate::state::{self, Begun, State};
use crate::sync::{Additions, Update};
use crate::{Environment, Layout, Logs, OWN_FOLDER, cache, firmware, java, rust, tools};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use threadchart_ir::Language;
use threadchart_probe::firmware::Runtime;
use threadchart_probe::{Ledger, Plan};

/// Has backup tools, and our own search for source, pass over a folder.
const CACHE_TAG: (&str, &str) = (
    "CACHEDIR.TAG",
    "Signature: 8a477f597d28d172789f06886806bc55\n",
);

pub struct Stage<'a> {
    pub(crate) mirror: Mirror<'a>,
    /// Holds all that is not part of the copy.
    pub(crate) own: PathBuf,
    /// Holds what is the same for all projects.
    shared: PathBuf,
    state: State,
    _lock: File,
}

/// What to keep of earlier runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Build,
    Nothing,
}

/// What a run left when threadchart itself was killed.
pub enum Leftover {
    Usable(Begun, Logs),
    /// The source or the criteria have changed since. The logs are now in this folder.
    Outdated(Begun, PathBuf),
}

impl<'a> Stage<'a> {
    /// The project's lasting copy, in `cache` or else in the user's cache folder.
    pub fn in_cache(layout: &'a Layout, cache: Option<&Path>, reuse: Reuse) -> Result<Self> {
        Self::at(layout, cache::folder_for(layout, cache)?, reuse)
    }

    /// Another lasting copy, which has its own build.
    pub(crate) fn named(
        name: &str,
        layout: &'a Layout,
        cache: Option<&Path>,
        reuse: Reuse,
    ) -> Result<Self> {
        let mut own = cache::folder_for(layout, cache)?.into_os_string();
        own.push(format!("-{name}"));
        Self::at(layout, own.into(), reuse)
    }

    fn at(layout: &'a Layout, own: PathBuf, reuse: Reuse) -> Result<Self> {
        // Whole paths are mirrored, so that no file moves when a new dependency lies further out.
        let mut stage = Self::open(layout, Path::new("/"), own.join("copy"), own.clone(), &own)?;
        stage.shared = folder_of(&own).to_owned();
        if stage.state.unrecorded.is_some() {
            let processes = process::survivors(&own);
            if !processes.is_empty() {
                return Err(Error::StillRunning {
                    folder: own,
                    processes,
                });
            }
        }
        if reuse == Reuse::Nothing
            || stage.state.has_stale_output
            || stage.state.ledger.is_wasteful()
        {
            stage.clean()?;
        }
        Ok(stage)
    }

    /// A copy in a folder that the user names, which may lie inside the project.
    pub fn in_folder(layout: &'a mut Layout, folder: &Path) -> Result<Self> {
        let root = real(&layout.working_directory.join(folder));
        let own = root.join(OWN_FOLDER);
        let is_empty = cache::is_vacant(&root, &own);
        let is_ours = cache::owner(&own).is_some_and(|it| it == layout.project);
        if !is_empty && !is_ours || layout.trees.iter().any(|it| it.starts_with(&root)) {
            return Err(Error::Occupied(folder.to_owned()));
        }
        layout.leave_out(&root);
        Self::open(layout, layout.common_folder(), root.clone(), own, &root)
    }

    fn open(
        layout: &'a Layout,
        base: &'a Path,
        root: PathBuf,
        own: PathBuf,
        top: &Path,
    ) -> Result<Self> {
        let lock = cache::claim(&own, &layout.project)?;
        disk::write_if_changed(&top.join(CACHE_TAG.0), CACHE_TAG.1.as_bytes())?;
        // Without the ledger, nobody knows what the numbers in old binaries mean.
        let state = State::read(&own).unwrap_or_else(|| State {
            has_stale_output: true,
            ..State::default()
        });
        Ok(Self {
            mirror: Mirror { layout, base, root },
            shared: own.clone(),
            own,
            state,
            _lock: lock,
        })
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.state.ledger
    }

    /// The folder that commands run in.
    pub fn start(&self) -> PathBuf {
        self.mirror.start()
    }

    pub fn own_folder(&self) -> &Path {
        &self.own
    }

    pub fn log_folder(&self) -> PathBuf {
        self.own.join(LOGS)
    }

    /// Removes the copy and all that was built in it, which frees every probe number. Logs that
    /// were not yet recorded still need their numbers, and keep them.
    fn clean(&mut self) -> Result<()> {
        self.state.has_stale_output = true;
        self.state.write(&self.own)?;
        disk::remove(&self.mirror.root)?;
        disk::remove(&self.own.join(tools::BUILD_FOLDER))?;
        disk::remove(&self.own.join(RUNTIME).join(rust::BUILD_NOTES))?;
        state::write_copied(&self.own, &Default::default())?;
        if self.state.unrecorded.is_none() {
            self.state.ledger = Ledger::default();
        }
        self.state.has_stale_output = false;
        self.state.write(&self.own)
    }

    /// To be asked before [`Self::write`], which empties the log folder.
    pub fn leftover(&self, plan: &Plan) -> Result<Option<Leftover>> {
        let Some(begun) = self.state.unrecorded.clone() else {
            return Ok(None);
        };
        let logs = self.logs()?;
        if logs.is_empty() && logs.output().is_empty() {
            return Ok(None);
        }
        if self.state.fingerprint == state::fingerprint(plan) {
            return Ok(Some(Leftover::Usable(begun, logs)));
        }
        let kept = self.own.join("unrecorded-logs");
        disk::remove(&kept)?;
        fs::rename(self.log_folder(), &kept).at(&kept)?;
        Ok(Some(Leftover::Outdated(begun, kept)))
    }

    /// Brings the copy up to date and empties the log folder. Gives warnings. A plan for
    /// firmware comes with its runtime.
    pub fn write(&mut self, plan: &Plan, runtime: Option<&Runtime>) -> Result<Vec<String>> {
        disk::remove(&self.log_folder())?;
        disk::make_folder(&self.log_folder(), None)?;
        // First, so that no number is ever given out twice.
        self.state.unrecorded = None;
        self.state.fingerprint = state::fingerprint(plan);
        self.state.criteria = plan.criteria.iter().map(|it| it.to_string()).collect();
        self.state.is_for_target = runtime.is_some();
        self.state.write(&self.own)?;
        let (mut additions, workspace) = (Additions::of(plan), &plan.pcfg.workspace);
        if let Some(runtime) = runtime {
            additions.replacements =
                firmware::prepare(&self.mirror, &self.own, workspace, runtime)?;
        }
        write_copy(&self.mirror, &self.own, additions)
    }

    /// A hash of each source file of the copy, by the files of the plan.
    pub fn source_hashes(&self, plan: &Plan) -> Vec<Option<u64>> {
        let files = plan.pcfg.workspace.files.iter();
        let bytes = files.map(|it| fs::read(self.mirror.counterpart(&it.path)?).ok());
        bytes
            .map(|it| Some(xxhash_rust::xxh3::xxh3_64(&it?)))
            .collect()
    }

    /// What a build of the copy needs in its environment. Prepares the runtimes.
    pub fn environment(&self) -> Result<Environment> {
        let (mut environment, criteria) = (Environment::new(), self.state.criteria());
        let service = match self.state.is_for_target {
            true => Service::Notes,
            false if criteria.iter().all(|it| it.is_local()) => Service::Flow,
            false => Service::Threads,
        };
        for language in &self.mirror.layout.languages {
            let (name, home) = match language {
                Language::Java => ("Java", &self.shared),
                Language::Rust => ("Rust", &self.own),
            };
            let (runtime, logs) = (home.join(RUNTIME), self.log_folder());
            let prepared = fs::create_dir_all(&runtime).and_then(|()| match language {
                Language::Java => java::prepare(&runtime, &logs),
                Language::Rust => rust::prepare(&runtime, &logs, &self.mirror.root, service),
            });
            let variables = prepared.map_err(|cause| Error::Runtime {
                language: name,
                cause,
            })?;
            // They may have been made from the user's own.
            let relocated = |(name, value): (_, OsString)| (name, self.mirror.relocate_os(&value));
            environment.extend(variables.into_iter().map(relocated));
        }
        Ok(tools::environment(&self.mirror, &self.own, environment))
    }

    /// `command`, ready to be run in the copy.
    pub fn launch(&self, command: &[OsString]) -> Result<Launch> {
        let mut launch = Launch::new(&self.mirror, &self.own, command, self.environment()?);
        launch.transcript = (self.state.is_for_target).then(|| self.log_folder().join(OUTPUT));
        Ok(launch)
    }

    /// From here until [`Self::finish`], the logs are kept for the next run to find.
    pub fn begin(&mut self, run: Begun) -> Result<()> {
        self.state.unrecorded = Some(run);
        self.state.write(&self.own)
    }

    pub fn logs(&self) -> Result<Logs> {
        Logs::read(&self.own, self.mirror.base)
    }

    pub fn note_stale_code(&mut self) {
        self.state.has_stale_output = true;
    }

    /// The logs are recorded, or not worth it.
    pub fn finish(&mut self) -> Result<()> {
        self.state.unrecorded = None;
        self.state.write(&self.own)
    }
}

pub(crate) fn write_copy(
    mirror: &Mirror,
    own: &Path,
    mut additions: Additions,
) -> Result<Vec<String>> {
    additions.appendices = tools::gradle::appendices(mirror.layout, own)?;
    let previous = state::read_copied(own);
    let update = Update::new(mirror, &previous);
    update.remove_others(&previous)?;
    state::write_copied(own, &update.paths())?;
    update.write(&additions)
}
