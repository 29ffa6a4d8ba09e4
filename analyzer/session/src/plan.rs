//! The files that a run will read, each with its package.

use crate::buffers::Buffers;
use crate::config::Config;
use crate::discover::{self, Found};
use crate::problem::{Fault, Problem};
use crate::scope::Scope;
use crate::{Error, cargo, java};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use threadchart_ir::{CrateKind, IndexVec, Language, Name, Package, PackageId};
use threadchart_rust::{Configuration, Edition};

pub struct Plan<'a> {
    pub scope: &'a Scope,
    pub config: &'a Config,
    pub buffers: &'a Buffers,
    pub files: Vec<PlannedFile>,
    pub packages: IndexVec<PackageId, PlannedPackage>,
    pub problems: Vec<Problem>,
    /// The real paths of those that were walked.
    pub folders: Vec<PathBuf>,
    taken: FxHashSet<PathBuf>,
}

/// All of a plan that the workspace depends on, but for the text of the files.
#[derive(PartialEq)]
pub struct Layout {
    pub files: Vec<PlannedFile>,
    packages: IndexVec<PackageId, PlannedPackage>,
    problems: BTreeSet<Problem>,
    configuration: String,
}

#[derive(Clone, PartialEq)]
pub struct PlannedFile {
    pub path: PathBuf,
    /// With every link resolved.
    pub real: PathBuf,
    pub language: Language,
    pub package: PackageId,
    pub in_scope: bool,
    /// The crate that starts here.
    pub root_of: Option<(Name, CrateKind)>,
}

#[derive(Clone, PartialEq)]
pub struct PlannedPackage {
    /// Without its crates, whose files have no ids yet.
    pub package: Package,
    /// `None` for the files that belong to no package.
    pub folder: Option<PathBuf>,
    pub edition: Edition,
    pub configuration: Configuration,
}

impl Layout {
    pub fn of(plan: &Plan) -> Self {
        Self {
            files: plan.files.clone(),
            packages: plan.packages.clone(),
            problems: plan.problems.iter().cloned().collect(),
            configuration: plan.config.text().to_owned(),
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(scope: &'a Scope, config: &'a Config, buffers: &'a Buffers) -> Result<Self, Error> {
        let mut plan = Self {
            scope,
            config,
            buffers,
            files: Vec::new(),
            packages: IndexVec::new(),
            problems: Vec::new(),
            folders: Vec::new(),
            taken: FxHashSet::default(),
        };
        let (java, rust) = (plan.find(&scope.roots).into_iter())
            .filter(|found| plan.take(found))
            .partition(|found| found.language == Language::Java);
        java::plan(&mut plan, java);
        cargo::plan(&mut plan, rust)?;
        plan.files
            .sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(plan)
    }

    pub fn languages(&self) -> Vec<Language> {
        let is_used =
            |language: &Language| self.files.iter().any(|file| file.language == *language);
        [Language::Java, Language::Rust]
            .into_iter()
            .filter(is_used)
            .collect()
    }

    /// The files of one language in `areas`, which are read for linking only.
    pub fn find_outside(&mut self, mut areas: Vec<PathBuf>, language: Language) -> Vec<Found> {
        let excluded = |path: &Path| self.config.exclude.matched(path, path.is_dir()).is_ignore();
        let below_config = |path: &&Path| {
            let folder = self.config.exclude.path();
            path.starts_with(folder) && *path != folder
        };
        areas.retain(|area| {
            !self.scope.holds(area)
                && area.exists()
                && !area.ancestors().take_while(below_config).any(excluded)
        });
        let mut files = self.find(&areas);
        files.retain(|found| found.language == language);
        files
    }

    /// False if the file was taken before, by this path or another.
    pub fn take(&mut self, found: &Found) -> bool {
        self.taken.insert(found.real.clone())
    }

    pub fn add_package(&mut self, name: String, folder: Option<&Path>) -> PackageId {
        self.packages.push(PlannedPackage {
            package: Package {
                name,
                ..Package::default()
            },
            folder: folder.map(Path::to_owned),
            edition: Edition::E2021,
            configuration: Configuration {
                features: self.config.features.clone(),
                cfgs: self.config.cfgs.clone(),
                is_complete: false,
            },
        })
    }

    pub fn add_file(
        &mut self,
        found: Found,
        package: PackageId,
        root_of: Option<(Name, CrateKind)>,
    ) {
        self.files.push(PlannedFile {
            in_scope: self.scope.holds(&found.path),
            path: found.path,
            real: found.real,
            language: found.language,
            package,
            root_of,
        });
    }

    pub fn report(&mut self, path: &Path, fault: Fault) {
        self.problems.push(fault.in_file(self.scope.show(path)));
    }

    fn find(&mut self, roots: &[PathBuf]) -> Vec<Found> {
        let mut findings = discover::find(roots, &self.config.exclude);
        for real in self.buffers.unwritten() {
            findings
                .files
                .extend(discover::unwritten(real, roots, &self.config.exclude));
        }
        for (path, fault) in findings.faults {
            self.report(&path, fault);
        }
        self.folders.append(&mut findings.folders);
        findings.files
    }
}
