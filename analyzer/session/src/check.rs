//! Gives the rules what they need from outside the graph: the policy, the baseline and comments.

use crate::config::Config;
use crate::cover::Reading;
use crate::discover::GRADLE_BUILD_FILES;
use crate::read::read_text;
use crate::scope::{Scope, folder_of};
use crate::{Analysis, CoverConfig, Error};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use threadchart_ir::{Language, SourceFile, Span};
use threadchart_pcfg::Finding;
use threadchart_rules::triage::{Baseline, Policy, Triage, Verdict};

/// The settings of `check` and `cover`, and the folder that findings are named from.
pub struct Project {
    pub cover: CoverConfig,
    pub(crate) reading: Reading,
    pub(crate) scope: Scope,
    root: PathBuf,
    policy: Policy,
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
        match read_text(path).map(|text| Baseline::parse(&text)) {
            Ok(Ok(baseline)) => Ok(Some(baseline)),
            Ok(Err(error)) => Err(Error::Malformed {
                file,
                at: error.at,
                cause: error.cause,
            }),
            Err(fault) => Err(Error::Path {
                path: file,
                cause: fault.reason,
            }),
        }
    }
}

impl Analysis {
    /// Runs the rules, and judges their findings by the project's settings.
    pub fn check(&self, baseline: Option<&Baseline>) -> Verdict {
        self.triage(baseline, |triage| triage.run(&self.pcfg))
    }

    /// The first half of [`Self::check`].
    pub(crate) fn search(&self) -> Vec<Finding> {
        self.project.policy.search(&self.pcfg)
    }

    /// The second half.
    pub(crate) fn judge(&self, found: Vec<Finding>, baseline: Option<&Baseline>) -> Verdict {
        self.triage(baseline, |triage| triage.judge(&self.pcfg, found))
    }

    fn triage(&self, baseline: Option<&Baseline>, run: impl FnOnce(Triage) -> Verdict) -> Verdict {
        let scope = &self.project.scope;
        let unread: FxHashSet<_> = self.problems.iter().map(|it| it.file.as_str()).collect();
        let covers = |file: &Path| {
            let file = scope.absolute(file);
            self.has_every_program && scope.holds(&file) && !unread.contains(&*scope.show(&file))
        };
        run(Triage {
            policy: &self.project.policy,
            root: &self.project.root,
            baseline,
            comments,
            covers: &covers,
        })
    }
}

pub(crate) fn comments(file: &SourceFile) -> Vec<Span> {
    comments_in(file.language, &file.text)
}

pub(crate) fn comments_in(language: Language, text: &str) -> Vec<Span> {
    match language {
        Language::Java => threadchart_java::comments(text),
        Language::Rust => threadchart_rust::comments(text),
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
