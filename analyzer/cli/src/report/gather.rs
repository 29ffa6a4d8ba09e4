//! Finds the runs that fit the source, and analyses it again as they did.

use super::store::{self, StoredRun};
use crate::output::{counted, printable, to_stderr};
use anyhow::{Context, Result, bail};
use clap::Args;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use threadchart_criteria::{self as criteria, Criterion, LockPairs, Request, Requirement};
use threadchart_evidence::{Admitted, Change, Coverage, Listing, Scope, Snapshot, Translation};
use threadchart_pcfg::Selection;
use threadchart_session::{Analysis, Input, LinkOptions, Sources, resolve};

/// How many runs a warning names, and how many files for each.
const NAMED: usize = 5;

#[derive(Args)]
pub struct Origin {
    /// The folder that `cover` measured [default: the nearest with .threadchart/runs, or with the runs' files]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

/// The runs that count, and what they are held against.
pub struct Gathered {
    pub scope: Scope,
    project: PathBuf,
    study: Study,
    groups: Vec<(Translation, Vec<StoredRun>)>,
}

/// Runs with one scope, and the source as they read it.
struct Group {
    scope: Scope,
    sources: Sources,
    runs: Vec<StoredRun>,
}

struct Study {
    analysis: Analysis,
    request: Request,
    requirements: Vec<Requirement>,
}

struct Misfit {
    stored: StoredRun,
    cause: Cause,
}

enum Cause {
    Source(Vec<Change>),
    /// Its options cannot be had again.
    Options(String),
}

impl Origin {
    pub fn outdated_runs(&self) -> Result<Vec<PathBuf>> {
        let (project, runs) = self.read(&[])?;
        let misfits = sort_out(&project, runs).1.into_iter();
        let outdated = misfits.filter(|it| matches!(it.cause, Cause::Source(_)));
        Ok(outdated.map(|it| it.stored.path).collect())
    }

    /// The project's folder, and the runs at `paths` or else its own.
    fn read(&self, paths: &[PathBuf]) -> Result<(PathBuf, Vec<StoredRun>)> {
        let here = std::env::current_dir().context("the working directory is unusable")?;
        let named = self.project.as_ref().map(|it| resolve(&here, it));
        let Some(first) = paths.first() else {
            let has_runs = |folder: &&Path| folder.join(store::FOLDER).is_dir();
            let project = match &named {
                Some(folder) => Some(&**folder).filter(has_runs),
                None => here.ancestors().find(has_runs),
            };
            let Some(project) = project else {
                bail!(
                    "there is no {} in {}; `threadchart cover` records runs, and --project names another folder",
                    store::FOLDER,
                    named.as_ref().unwrap_or(&here).display()
                );
            };
            return Ok((project.to_owned(), store::read(&[project.to_owned()])?));
        };
        let runs = store::read(paths)?;
        let project = named.unwrap_or_else(|| {
            let has_source = |folder: &&Path| {
                let mut files = runs.iter().flat_map(|it| it.run.files.paths());
                files.any(|file| !file.starts_with("../") && folder.join(file).is_file())
            };
            let first = resolve(&here, first);
            let found = here.ancestors().chain(first.ancestors()).find(has_source);
            found.unwrap_or(&here).to_owned()
        });
        Ok((project, runs))
    }
}

impl Gathered {
    /// A run that the user named must count. One of the project's own is left out if it cannot.
    pub fn new(origin: &Origin, paths: &[PathBuf]) -> Result<Self> {
        let (project, runs) = origin.read(paths)?;
        let (groups, misfits) = sort_out(&project, runs);
        let scopes = groups.iter().map(|it| it.scope.clone());
        let scope = scopes.reduce(|all, it| all.widened(&it));
        let Some(scope) = scope.filter(|_| paths.is_empty() || misfits.is_empty()) else {
            bail!(
                "{} cannot count for the source in {}; measure it again, or name another folder with --project{}",
                counted(misfits.len(), "run"),
                project.display(),
                listed(&misfits, usize::MAX)
            );
        };
        if !misfits.is_empty() {
            let (count, list) = (counted(misfits.len(), "run"), listed(&misfits, NAMED));
            let warning = format!(
                "left out {count} that cannot count; `report --prune` deletes those of other source{list}"
            );
            to_stderr("warning", warning);
        }

        let runs = groups.iter().flat_map(|it| &it.runs);
        let criteria = BTreeSet::from_iter(runs.flat_map(|it| it.run.criteria.iter().copied()));
        let (mut own, narrower): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|it| it.scope == scope);
        let (sources, own_runs) = match own.pop() {
            Some(group) => (group.sources, group.runs),
            None => (load(&project, &scope)?, Vec::new()),
        };
        for problem in &sources.problems {
            to_stderr("warning", printable(&problem.to_string()));
        }
        let study = Study::new(sources, &scope, &criteria)?;
        let listing = study.listing(&project);
        let mut groups = vec![(Translation::identity(listing), own_runs)];
        for group in narrower {
            let theirs = Study::new(group.sources, &group.scope, &criteria)?;
            groups.push((
                Translation::between(theirs.listing(&project), listing),
                group.runs,
            ));
        }
        Ok(Self {
            scope,
            project,
            study,
            groups,
        })
    }

    pub fn analysis(&self) -> &Analysis {
        &self.study.analysis
    }

    pub fn merge(&self) -> Coverage<'_> {
        let runs = self.groups.iter().flat_map(|(translation, runs)| {
            runs.iter().map(move |stored| Admitted {
                file: &stored.file,
                run: &stored.run,
                translation,
            })
        });
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|it| it.run.time);
        Coverage::merge(self.study.listing(&self.project), &runs)
    }
}

/// The runs that fit the source, and the others, newest first.
fn sort_out(project: &Path, runs: Vec<StoredRun>) -> (Vec<Group>, Vec<Misfit>) {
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
    (groups, misfits)
}

fn load(project: &Path, scope: &Scope) -> Result<Sources> {
    Ok(Sources::load(&Input {
        paths: scope.paths.iter().map(|it| project.join(it)).collect(),
        config: scope.config.as_ref().map(|it| project.join(it)),
        features: scope.features.clone(),
        // A scope lists `default` if that was on.
        no_default_features: scope.features.is_some(),
        cfgs: scope.cfg.clone(),
        baseline: None,
        anatomy: true,
    })?)
}

fn load_as_before(project: &Path, scope: &Scope) -> Result<Sources> {
    let sources = load(project, scope)?;
    let present = sources.project.run_scope(project);
    if (&present.features, &present.cfg) != (&scope.features, &scope.cfg) {
        bail!("threadchart.toml now sets features or cfg options that the run did not have");
    }
    Ok(sources)
}

impl Study {
    fn new(sources: Sources, scope: &Scope, criteria: &BTreeSet<Criterion>) -> Result<Self> {
        let analysis = sources.link(&LinkOptions {
            entry: scope.entry.clone(),
            plain_accesses: true,
        })?;
        let request = Request {
            criteria: criteria.iter().copied().collect(),
            selection: Selection::new(&analysis.pcfg, &scope.threads, &scope.objects)?,
            per_object: scope.per_object,
            lock_pairs: match scope.conflicts_only {
                true => LockPairs::Conflicting,
                false => LockPairs::All,
            },
        };
        Ok(Self {
            requirements: criteria::requirements(&analysis.pcfg, &request),
            analysis,
            request,
        })
    }

    fn listing<'a>(&'a self, project: &'a Path) -> Listing<'a> {
        Listing {
            project,
            pcfg: &self.analysis.pcfg,
            request: &self.request,
            requirements: &self.requirements,
        }
    }
}

fn listed(misfits: &[Misfit], room: usize) -> String {
    let lines = first_of(misfits, room).map(|it| format!("\n  {}", printable(&it)));
    lines.collect()
}

fn first_of(items: &[impl ToString], room: usize) -> impl Iterator<Item = String> {
    let more = (items.len() > room).then(|| format!("and {} more", items.len() - room));
    items.iter().take(room).map(ToString::to_string).chain(more)
}

impl Misfit {
    fn unloadable(stored: StoredRun, project: &Path, error: &anyhow::Error) -> Self {
        let gone = stored
            .run
            .files
            .paths()
            .filter(|it| !project.join(it).exists());
        let gone: Vec<_> = gone.map(|it| Change::Removed(it.to_owned())).collect();
        let cause = match gone.is_empty() {
            true => Cause::Options(error.to_string()),
            false => Cause::Source(gone),
        };
        Self { stored, cause }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.stored.file)?;
        if let Some(name) = &self.stored.run.name {
            write!(out, " ({name})")?;
        }
        match &self.cause {
            Cause::Source(changes) => write!(
                out,
                ": {}",
                Vec::from_iter(first_of(changes, NAMED)).join(", ")
            ),
            Cause::Options(cause) => write!(out, ": {cause}"),
        }
    }
}
