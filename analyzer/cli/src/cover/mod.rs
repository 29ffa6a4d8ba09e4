//! `cover`: runs a command in an instrumented copy, and reports what it covered.

mod advice;
mod altered;
pub mod study;
mod unprobed;

use crate::commands::Answer;
use crate::output::{counted, to_stderr};
use crate::report::{self, Execution, Presentation, Subject};
use anyhow::{Result, bail};
use clap::Args;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use study::{Probing, Study, warn_of_each};
use threadchart_criteria::Criterion;
use threadchart_evidence::{self as evidence, Completeness};
use threadchart_probe::Plan;
use threadchart_runner::{
    Begun, Ending, Extent, Instrumented, Leftover, Output, Patience, Reuse, Signals, Stage,
};

#[derive(Args)]
pub struct Cover {
    /// Stop COMMAND after this long, building included, and count the run as complete: 90s, 10m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    stop_after: Option<Duration>,
    /// How long to wait for processes that outlive COMMAND, before they are stopped
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "5s")]
    linger: Duration,
    /// Keep the copy below this folder [default: threadchart in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Start from a new copy, with nothing built
    #[arg(long)]
    clean: bool,
    /// Run nothing, and read the logs of the copy that `instrument --out DIR` wrote
    #[arg(long, value_name = "DIR", conflicts_with_all = ["command", "stop_after", "linger", "work", "clean"])]
    logs: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    probing: Probing,
    /// What runs the tests: cargo test, mvn test, a script
    #[arg(last = true, value_name = "COMMAND", required_unless_present = "logs")]
    command: Vec<OsString>,
}

pub fn run(options: &Cover) -> Result<Answer> {
    match &options.logs {
        Some(folder) => read_logs(options, folder),
        None => measure(options),
    }
}

fn measure(options: &Cover) -> Result<Answer> {
    let study = Study::new(&options.probing, &Criterion::MEASURED)?;
    let layout = study.layout(&options.command, Extent::Repository)?;
    let subject = study.subject(&layout);
    options.presentation.check(subject)?;

    let reuse = if options.clean {
        Reuse::Nothing
    } else {
        Reuse::Build
    };
    let mut stage = Stage::in_cache(&layout, options.work.as_deref(), reuse)?;
    let plan = study.plan(stage.ledger());
    if let Some(leftover) = stage.leftover(&plan)? {
        salvage(leftover, &study, &plan, subject);
    }
    warn_of_each(&stage.write(&plan)?);
    let launch = stage.launch(&options.command)?;

    let words = options.command.iter().map(|it| it.to_string_lossy().into());
    let command: Vec<String> = words.collect();
    let signals = Signals::catch()?;
    stage.begin(Begun {
        name: options.presentation.name.clone(),
        command: command.clone(),
    })?;
    to_stderr("running in", stage.start().display());
    let patience = Patience {
        stop_after: options.stop_after,
        linger: options.linger,
    };
    let written = stage.source_hashes(&plan);
    let outcome = launch.run(&signals, patience, Output::Shown)?;

    let logs = stage.logs()?;
    let mut judgement = study.judge(&plan, &logs);
    let left = stage.source_hashes(&plan);
    altered::withdraw(&plan, [&written, &left], &mut judgement.measurement);
    if outcome.stragglers > 0 {
        let count = counted(outcome.stragglers, "background job");
        to_stderr(
            "note",
            format_args!("stopped {count} of the command; --linger waits longer"),
        );
    }
    if judgement.ran_stale_code {
        advice::stale_code("the next run builds from nothing");
        stage.note_stale_code();
    }
    if advice::did_not_compile(&outcome, &plan) {
        to_stderr("note", "the copy did not compile; trying without probes");
        advice::blame(stage.blame(&options.command, &signals)?, &outcome, &plan);
    } else if logs.is_empty() {
        match outcome.ending {
            Ending::Failed(_) => advice::failed_before_any_probe(),
            _ => advice::no_probe_ran(),
        }
    }
    let execution = execution(command, outcome.ending);
    let answer = report::conclude(
        &options.presentation,
        subject,
        judgement.measurement,
        execution,
    )?;
    stage.finish()?;
    Ok(answer)
}

/// Nothing that goes wrong here is a reason not to run the command.
fn salvage(leftover: Leftover, study: &Study, plan: &Plan, subject: Subject) {
    match leftover {
        Leftover::Usable(begun, logs) => {
            to_stderr(
                "note",
                "the last run was never recorded, and is kept as partial",
            );
            let measurement = study.judge(plan, &logs).measurement;
            let execution = execution(begun.command, Ending::LOST);
            if let Err(error) = report::record(subject, begun.name, measurement, execution) {
                to_stderr("warning", format_args!("{error:#}"));
            }
        }
        Leftover::Outdated(begun, folder) => advice::outdated_leftover(&begun, &folder),
    }
}

fn read_logs(options: &Cover, folder: &Path) -> Result<Answer> {
    let copy = Instrumented::open(folder)?;
    let study = Study::new(&options.probing, &copy.criteria())?;
    let plan = study.plan(&mut copy.ledger());
    if !copy.was_written_from(&plan) {
        bail!(
            "{} was instrumented from other source or with other options, so its logs do not apply",
            folder.display()
        );
    }
    let layout = study.layout(&[], Extent::Build)?;
    let logs = copy.logs(&layout)?;
    let judgement = study.judge(&plan, &logs);
    if judgement.ran_stale_code {
        advice::stale_code("remove the copy's build output");
    }
    if logs.is_empty() {
        advice::no_probe_ran();
    }
    let execution = Execution {
        command: Vec::new(),
        ending: evidence::Ending::Unseen,
        completeness: Completeness::Complete,
    };
    report::conclude(
        &options.presentation,
        study.subject(&layout),
        judgement.measurement,
        execution,
    )
}

fn execution(command: Vec<String>, ending: Ending) -> Execution {
    use evidence::Ending::{Exit, Signal};
    let (ending, completeness) = match ending {
        Ending::Passed => (Exit(0), Completeness::Complete),
        Ending::Stopped(signal) => (Signal(signal), Completeness::Complete),
        Ending::Failed(status) => (Exit(status), Completeness::Partial),
        Ending::Killed(signal) => (Signal(signal), Completeness::Partial),
    };
    Execution {
        command,
        ending,
        completeness,
    }
}

/// A bare number is of seconds.
fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    (text.parse().map(Duration::from_secs)).or_else(|_| humantime::parse_duration(text))
}
