//! Finds the runs that the user means, and says which of them cannot count.

use crate::output::{counted, printable, to_stderr, warn_of_each};
use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use std::path::{Path, PathBuf};
use threadchart_session::resolve;
use threadchart_session::runs::{self, Cause, Fit, Gathered, Misfit, StoredRun};

/// How many runs a warning names, and how many files for each.
const NAMED: usize = 5;

#[derive(Args)]
pub struct Origin {
    /// The folder that `cover` measured [default: the nearest with .threadchart/runs, or with the runs' files]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
}

impl Origin {
    /// A run that the user named must count. One of the project's own is left out if it cannot.
    pub fn gather(&self, paths: &[PathBuf]) -> Result<Gathered> {
        let (project, runs) = self.read(paths)?;
        let fit = Fit::new(&project, runs);
        let misfits = &fit.misfits;
        let Some(scope) = fit
            .scope()
            .filter(|_| paths.is_empty() || misfits.is_empty())
        else {
            bail!(
                "{} cannot count for the source in {}; measure it again, or name another folder with --project{}",
                counted(misfits.len(), "run"),
                project.display(),
                listed(misfits, usize::MAX)
            );
        };
        if !misfits.is_empty() {
            let (count, list) = (counted(misfits.len(), "run"), listed(misfits, NAMED));
            let warning = format!(
                "left out {count} that cannot count; `report --prune` deletes those of other source{list}"
            );
            to_stderr("warning", warning);
        }
        let gathered = Gathered::new(fit, scope)?;
        warn_of_each(&gathered.analysis().problems);
        Ok(gathered)
    }

    pub fn outdated_runs(&self) -> Result<Vec<PathBuf>> {
        let (project, runs) = self.read(&[])?;
        let misfits = Fit::new(&project, runs).misfits.into_iter();
        let outdated = misfits.filter(|it| matches!(it.cause, Cause::Source(_)));
        Ok(outdated.map(|it| it.stored.path).collect())
    }

    /// The project's folder, and the runs at `paths` or else its own.
    fn read(&self, paths: &[PathBuf]) -> Result<(PathBuf, Vec<StoredRun>)> {
        let here = std::env::current_dir().context("the working directory is unusable")?;
        let named = self.project.as_ref().map(|it| resolve(&here, it));
        let Some(first) = paths.first() else {
            let has_runs = |folder: &&Path| folder.join(runs::FOLDER).is_dir();
            let project = match &named {
                Some(folder) => Some(&**folder).filter(has_runs),
                None => here.ancestors().find(has_runs),
            };
            let Some(project) = project else {
                bail!(
                    "there is no {} in {}; `threadchart cover` records runs, and --project names another folder",
                    runs::FOLDER,
                    named.as_ref().unwrap_or(&here).display()
                );
            };
            return Ok((project.to_owned(), read_runs(&[project.to_owned()])?));
        };
        let runs = read_runs(paths)?;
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

fn read_runs(paths: &[PathBuf]) -> Result<Vec<StoredRun>> {
    runs::read(paths).map_err(|faults| {
        let lines = faults.iter().map(|it| printable(&it.to_string()));
        anyhow!(Vec::from_iter(lines).join("\n  "))
    })
}

fn listed(misfits: &[Misfit], room: usize) -> String {
    let described = Vec::from_iter(misfits.iter().map(describe));
    let lines = first_of(&described, room).map(|it| format!("\n  {}", printable(&it)));
    lines.collect()
}

fn first_of(items: &[impl ToString], room: usize) -> impl Iterator<Item = String> {
    let more = (items.len() > room).then(|| format!("and {} more", items.len() - room));
    items.iter().take(room).map(ToString::to_string).chain(more)
}

fn describe(Misfit { stored, cause }: &Misfit) -> String {
    let cause = match cause {
        Cause::Source(changes) => Vec::from_iter(first_of(changes, NAMED)).join(", "),
        Cause::Options(cause) => cause.clone(),
    };
    match &stored.run.name {
        Some(name) => format!("{} ({name}): {cause}", stored.file),
        None => format!("{}: {cause}", stored.file),
    }
}
