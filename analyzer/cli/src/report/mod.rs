//! What follows a measurement: the recorded run, the report and the gate.

#[cfg(unix)]
mod dumps;
mod gather;
pub mod justify;
mod text;
mod view;

use crate::arguments::{Presets, Source};
use crate::commands::Answer;
use crate::output::{counted, printable, to_stderr};
use anyhow::{Context, Result};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use gather::Origin;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use threadchart_criteria::{LockPairs, Request, Requirement};
use threadchart_evidence::{
    Admitted, Completeness, Coverage, Ending, Listing, Measurement, Preset, Results, Run, Scope,
    Snapshot, Steered, Translation,
};
use threadchart_session::{Analysis, runs};
use view::{Terms, View};

/// The flags of `cover` for its run and its report.
#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct Presentation {
    /// What to call this run in reports
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    #[command(flatten)]
    view: View,
}

#[derive(Args)]
pub struct Report {
    /// Recorded runs, folders of them, and dumps of firmware [default: those of the project that fit its source]
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Report nothing, and delete the project's runs whose source has changed
    #[arg(long, conflicts_with_all = ["runs", "Presets", "View"])]
    prune: bool,
    #[command(flatten)]
    origin: Origin,
    #[command(flatten)]
    presets: Presets,
    #[command(flatten)]
    view: View,
}

/// What was analysed for a run.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Absolute. Its `.threadchart/runs` keeps the runs, and they name files from it.
    pub project: &'a Path,
    pub source: &'a Source,
    pub presets: &'a [Preset],
    pub analysis: &'a Analysis,
    pub request: &'a Request,
    pub requirements: &'a [Requirement],
}

/// What became of the measured command.
pub struct Execution {
    pub command: Vec<String>,
    pub ending: Ending,
    pub completeness: Completeness,
    pub steered: Option<Steered>,
}

pub fn run(options: &Report) -> Result<Answer> {
    if options.prune {
        let outdated = options.origin.outdated_runs()?;
        for path in &outdated {
            std::fs::remove_file(path)
                .with_context(|| format!("cannot delete {}", path.display()))?;
        }
        to_stderr("deleted", counted(outdated.len(), "run"));
        return Ok(Answer::Complete);
    }
    let runs = &options.runs;
    #[cfg(unix)]
    let runs = &dumps::record(runs, options.origin.project.as_deref())?;
    let gathered = options.origin.gather(runs)?;
    let analysis = gathered.analysis();
    let terms = Terms {
        analysis,
        scope: &gathered.scope,
        presets: &options.presets.chosen,
    };
    let answer = options.view.show(terms, gathered.merge())?;
    Ok(answer.unless_limited(analysis))
}

impl Presentation {
    /// Finds an unusable gate or justification before the tests take their time.
    pub fn check(&self, subject: Subject) -> Result<()> {
        self.view
            .check(subject.terms(&subject.scope()), subject.listing())
    }
}

/// Records the run, prints its coverage and applies the gate. A partial run fails.
pub fn conclude(
    presentation: &Presentation,
    subject: Subject,
    measurement: Measurement,
    execution: Execution,
) -> Result<Answer> {
    let (analysis, listing) = (subject.analysis, subject.listing());
    let run = subject.run(presentation.name.clone(), &measurement, execution);
    // The tests may have run for hours, so their report is printed even if it cannot be kept.
    let stored = runs::write(listing.project, &run).map(|path| analysis.project.show(&path));
    if let Ok(file) = &stored {
        to_stderr("recorded", printable(file));
    }
    let admitted = Admitted {
        file: stored.as_deref().unwrap_or("not recorded"),
        run: &run,
        translation: &Translation::identity(listing),
    };
    let coverage = Coverage::merge(listing, &[admitted]);
    let answer = presentation
        .view
        .show(subject.terms(&run.scope), coverage)?;
    stored?;
    let answer = match run.completeness {
        Completeness::Complete => answer,
        Completeness::Partial => Answer::GateFailed,
    };
    Ok(answer.unless_limited(analysis))
}

/// Only records the run.
pub fn record(
    subject: Subject,
    name: Option<String>,
    measurement: Measurement,
    execution: Execution,
) -> Result<()> {
    let path = runs::write(
        subject.listing().project,
        &subject.run(name, &measurement, execution),
    )?;
    to_stderr("recorded", printable(&subject.analysis.project.show(&path)));
    Ok(())
}

impl<'a> Subject<'a> {
    fn terms(self, scope: &'a Scope) -> Terms<'a> {
        Terms {
            analysis: self.analysis,
            scope,
            presets: self.presets,
        }
    }

    pub fn listing(self) -> Listing<'a> {
        Listing {
            project: self.analysis.project.as_reached(self.project),
            pcfg: &self.analysis.pcfg,
            request: self.request,
            requirements: self.requirements,
        }
    }

    pub fn scope(self) -> Scope {
        Scope {
            entry: self.source.entry.clone(),
            threads: self.source.threads.clone(),
            objects: self.source.objects.clone(),
            per_object: self.request.per_object,
            conflicts_only: self.request.lock_pairs == LockPairs::Conflicting,
            ..self.analysis.project.run_scope(self.listing().project)
        }
    }

    fn run(self, name: Option<String>, measurement: &Measurement, execution: Execution) -> Run {
        let listing = self.listing();
        Run {
            tool: env!("CARGO_PKG_VERSION").to_owned(),
            name,
            command: execution.command,
            time: SystemTime::now().into(),
            ending: execution.ending,
            completeness: execution.completeness,
            steered: execution.steered,
            criteria: self.request.criteria.clone(),
            scope: self.scope(),
            files: Snapshot::of(&listing.pcfg.workspace, listing.project),
            results: Results::new(listing, measurement),
        }
    }
}
