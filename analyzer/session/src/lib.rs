//! From paths on disk to a linked graph: finds, decodes and lowers the files of one run.

mod buffers;
mod built;
mod cargo;
mod check;
mod config;
mod cover;
mod discover;
mod draft;
mod error;
mod java;
mod live;
mod lower;
mod model;
mod named;
mod plan;
mod problem;
mod project;
mod read;
pub mod runs;
mod scope;
mod sql;

pub use buffers::real_path;
pub use built::NotBuilt;
pub use cover::CoverConfig;
pub use discover::{GRADLE_BUILD_FILES, GRADLE_SETTINGS_FILES, is_build_output, language_of};
pub use draft::{write_whole, write_whole_bytes};
pub use error::Error;
pub use java::Script as BuildScript;
pub use live::{Cancelled, Effort, Live, Snapshot, Stage, WATCHED_PATTERNS, Watcher};
pub use model::{ModelFile, read_system};
pub use named::{encoding_advice, read_input, read_parsed, read_verbatim};
pub use problem::{Problem, ProblemKind};
pub use project::Project;
pub use read::{MAX_FILE_BYTES, decode};
pub use scope::{folder_of, resolve};
pub use sql::SqlFiles;
pub use threadchart_link::Options as LinkOptions;
pub use threadchart_syntax::MAX_DEPTH;

use buffers::Buffers;
use config::Config;
use lower::{Lowered, Origin};
use plan::Plan;
use scope::Scope;
use std::path::PathBuf;
use std::sync::Arc;
use threadchart_effects::Library;
use threadchart_ir::{FileId, IndexVec, Language, Workspace};
use threadchart_pcfg::{Pcfg, ShownGap};

/// What the user asks to have read.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Files and folders; none means the working directory.
    pub paths: Vec<PathBuf>,
    /// In place of the nearest `threadchart.toml`.
    pub config: Option<PathBuf>,
    /// In place of the configuration's.
    pub features: Option<Vec<String>>,
    pub no_default_features: bool,
    /// Added to the configuration's, over which they win.
    pub cfgs: Vec<String>,
    /// In place of the configuration's.
    pub baseline: Option<PathBuf>,
    /// Also note statements, decisions and the places for probes.
    pub anatomy: bool,
}

/// The files of one run, lowered but not yet linked.
pub struct Sources {
    pub workspace: Workspace,
    pub library: Library,
    pub project: Project,
    /// Sorted by file.
    pub problems: Vec<Problem>,
    origins: IndexVec<FileId, Origin>,
    /// The library has the table for firmware too.
    is_firmware: bool,
}

pub struct Analysis {
    pub pcfg: Pcfg,
    pub project: Project,
    /// Gaps that have no place in the graph, because their file is not in it.
    pub problems: Vec<Problem>,
    has_every_program: bool,
}

/// Each takes about 500 bytes as a requirement.
const MOST_LISTED_EDGES: usize = 10_000_000;

impl Analysis {
    pub fn file_gaps(&self) -> Vec<ShownGap<'_>> {
        self.problems.iter().map(Problem::gap).collect()
    }

    /// To be asked before the edges between threads are listed or drawn one by one.
    pub fn ensure_few_edges(&self) -> Result<(), Error> {
        let bundles = self.pcfg.edge_bundles().iter();
        match bundles.map(|it| it.count()).sum() {
            0..=MOST_LISTED_EDGES => Ok(()),
            count => Err(Error::TooManyEdges(count)),
        }
    }

    /// The same, for the requirements of a request.
    pub fn ensure_few_pairs(&self, request: &threadchart_criteria::Request) -> Result<(), Error> {
        match request.criteria.iter().all(|it| it.is_local()) {
            true => Ok(()),
            false => self.ensure_few_edges(),
        }
    }
}

impl Sources {
    /// Works on the current rayon pool, whose threads need deep stacks.
    pub fn load(input: &Input) -> Result<Self, Error> {
        let scope = Scope::new(&input.paths)?;
        let (config, buffers) = (Config::load(&scope, input)?, Buffers::default());
        let plan = Plan::new(&scope, &config, &buffers)?;
        let languages = plan.languages();
        let (library, lowered) = rayon::join(
            || config.hosted_library(&languages),
            || lower::workspace(plan, input.anatomy, Default::default()),
        );
        Self::new(lowered, library, &languages, scope, config)
    }

    fn new(
        lowered: Lowered,
        hosted: Result<Library, Error>,
        languages: &[Language],
        scope: Scope,
        config: Config,
    ) -> Result<Self, Error> {
        let Lowered {
            workspace,
            origins,
            mut problems,
        } = lowered;
        let is_firmware = threadchart_effects::mentions_firmware(&workspace);
        let library = if is_firmware {
            config.library(languages)
        } else {
            hosted
        };
        problems.sort();
        problems.dedup();
        let has_source = workspace.files.iter().any(|file| file.in_scope);
        if !has_source && !problems.iter().any(Problem::is_limit) {
            return Err(Error::NoSource {
                paths: scope.describe(),
                problems,
            });
        }
        Ok(Self {
            workspace,
            library: library?,
            project: Project::new(scope, config),
            problems,
            origins,
            is_firmware,
        })
    }

    pub fn link(self, options: &LinkOptions) -> Result<Analysis, Error> {
        let linked =
            threadchart_link::link(Arc::new(self.workspace), Arc::new(self.library), options);
        let pcfg = linked.map_err(|unknown| Error::unknown_entry(options, unknown))?;
        Ok(Analysis {
            pcfg,
            project: self.project,
            problems: self.problems,
            has_every_program: options.entry.is_none(),
        })
    }
}
