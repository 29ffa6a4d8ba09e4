//! What a run keeps of its configuration, and how it names the project's files.

use crate::config::Config;
use crate::cover::Reading;
use crate::discover::GRADLE_BUILD_FILES;
use crate::read::read_text;
use crate::scope::{Scope, folder_of};
use crate::{CoverConfig, Error};
use std::path::{Path, PathBuf};
use threadchart_rules::triage::{Baseline, Policy};

/// The settings of `check` and `cover`, and the folder that findings are named from.
pub struct Project {
    pub cover: CoverConfig,
    pub(crate) reading: Reading,
    pub(crate) scope: Scope,
    pub(crate) root: PathBuf,
    pub(crate) policy: Policy,
    baseline: Option<PathBuf>,
}

impl Project {
    pub(crate) fn new(scope: Scope, config: Config) -> Self {
        Self {
            root: root(&scope, &config),
            scope,
            cover: config.cover,
            reading: Reading {
                config: config.named,
                features: config.features,
                cfgs: config.cfgs,
            },
            policy: config.policy,
            baseline: config.baseline,
        }
    }

    /// The command line's or else the configuration's, as output shows it. It may not exist.
    pub fn baseline_path(&self) -> Option<&Path> {
        Some(self.scope.relative(self.baseline.as_ref()?))
    }

    /// `None` if none is named.
    pub fn read_baseline(&self) -> Result<Option<Baseline>, Error> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        let file = self.scope.show(path);
        if !path.exists() {
            let cause = "there is no such baseline; `check --update-baseline` writes it".to_owned();
            return Err(Error::Path { path: file, cause });
        }
        let baseline = Baseline::parse(&self.read(path)?).map_err(|error| Error::Malformed {
            file,
            at: error.at,
            cause: error.cause,
        })?;
        Ok(Some(baseline))
    }

    /// A folder by the links that the user's first path goes through, as the paths of source files are.
    pub fn as_reached<'a>(&'a self, real: &'a Path) -> &'a Path {
        let is_same = |it: &&Path| it.canonicalize().is_ok_and(|it| it == real);
        self.scope.roots[0]
            .ancestors()
            .find(is_same)
            .unwrap_or(real)
    }

    /// As output shows it.
    pub fn show(&self, path: &Path) -> String {
        self.scope.show(&self.scope.absolute(path))
    }

    /// Decodes a file as source is decoded.
    pub fn read(&self, path: &Path) -> Result<String, Error> {
        read_text(path).map_err(|fault| Error::Path {
            path: self.show(path),
            cause: fault.reason,
        })
    }
}

/// A folder that holds all the user's paths. It depends neither on the working directory nor, if
/// anything marks the project, on which part of it is checked.
fn root(scope: &Scope, config: &Config) -> PathBuf {
    let first = &scope.roots[0];
    let holds_all = |it: &&Path| it.is_dir() && scope.roots.iter().all(|root| root.starts_with(it));
    let common = first.ancestors().find(holds_all).unwrap_or(first);
    let above = |folder: Option<&Path>| common.ancestors().find(|it| Some(*it) == folder);
    let with = |names: &[&str]| {
        let has_one = |folder: &&Path| names.iter().any(|name| folder.join(name).exists());
        common.ancestors().find(has_one)
    };
    let root = above(config.folder.as_deref())
        .or_else(|| with(&[".git"]))
        .or_else(|| above(config.baseline.as_deref().map(folder_of)))
        .or_else(|| with(&[["Cargo.toml", "pom.xml"], GRADLE_BUILD_FILES].concat()));
    root.unwrap_or(common).to_owned()
}
