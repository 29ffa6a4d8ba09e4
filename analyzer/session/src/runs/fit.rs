//! Tells the runs that fit the source from those that do not.

use super::StoredRun;
use crate::{Error, Input, Sources};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use threadchart_evidence::{Change, Scope, Snapshot};

/// A project's runs, held against its source on disk.
pub struct Fit {
    /// Newest first.
    pub misfits: Vec<Misfit>,
    pub(super) project: PathBuf,
    pub(super) groups: Vec<Group>,
}

/// Runs with one scope, and the source as they read it.
pub(super) struct Group {
    pub scope: Scope,
    pub sources: Sources,
    pub runs: Vec<StoredRun>,
}

pub struct Misfit {
    pub stored: StoredRun,
    pub cause: Cause,
}

pub enum Cause {
    Source(Vec<Change>),
    /// Its options cannot be had again.
    Options(String),
}

impl Fit {
    pub fn new(project: &Path, runs: Vec<StoredRun>) -> Self {
        let mut by_scope = BTreeMap::<_, Vec<_>>::new();
        for stored in runs {
            by_scope
                .entry(stored.run.scope.clone())
                .or_default()
                .push(stored);
        }
        let (mut groups, mut misfits) = (Vec::new(), Vec::new());
        for (scope, runs) in by_scope {
            let sources = match load_as_before(project, &scope) {
                Ok(sources) => sources,
                Err(error) => {
                    misfits.extend(
                        runs.into_iter()
                            .map(|it| Misfit::unloadable(it, project, &error)),
                    );
                    continue;
                }
            };
            let now = Snapshot::of(&sources.workspace, project);
            let mut fitting = Vec::new();
            for stored in runs {
                match stored.run.files.changes(&now, &sources.workspace, project) {
                    changes if changes.is_empty() => fitting.push(stored),
                    changes => misfits.push(Misfit {
                        stored,
                        cause: Cause::Source(changes),
                    }),
                }
            }
            if !fitting.is_empty() {
                groups.push(Group {
                    scope,
                    sources,
                    runs: fitting,
                });
            }
        }
        misfits.sort_by_key(|it| std::cmp::Reverse(it.stored.run.time));
        Self {
            misfits,
            project: project.to_owned(),
            groups,
        }
    }

    /// The narrowest that holds those of all the runs that fit; `None` if none does.
    pub fn scope(&self) -> Option<Scope> {
        let scopes = self.groups.iter().map(|it| it.scope.clone());
        scopes.reduce(|all, it| all.widened(&it))
    }
}

pub(super) fn load(project: &Path, scope: &Scope) -> Result<Sources, Error> {
    Sources::load(&Input {
        paths: scope.paths.iter().map(|it| project.join(it)).collect(),
        config: scope.config.as_ref().map(|it| project.join(it)),
        features: scope.features.clone(),
        // A scope lists `default` if that was on.
        no_default_features: scope.features.is_some(),
        cfgs: scope.cfg.clone(),
        baseline: None,
        anatomy: true,
    })
}

fn load_as_before(project: &Path, scope: &Scope) -> Result<Sources, String> {
    let sources = load(project, scope).map_err(|error| error.to_string())?;
    let present = sources.project.run_scope(project);
    if (&present.features, &present.cfg) != (&scope.features, &scope.cfg) {
        let cause = "threadchart.toml now sets features or cfg options that the run did not have";
        return Err(cause.to_owned());
    }
    Ok(sources)
}

impl Misfit {
    fn unloadable(stored: StoredRun, project: &Path, error: &str) -> Self {
        let gone = stored
            .run
            .files
            .paths()
            .filter(|it| !project.join(it).exists());
        let gone: Vec<_> = gone.map(|it| Change::Removed(it.to_owned())).collect();
        let cause = match gone.is_empty() {
            true => Cause::Options(error.to_owned()),
            false => Cause::Source(gone),
        };
        Self { stored, cause }
    }
}
