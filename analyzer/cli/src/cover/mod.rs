//! `cover`: runs a command in an instrumented copy, and reports what it covered.

pub mod advice;
mod altered;
pub mod firmware;
pub mod running;
pub mod study;
pub mod unprobed;

use crate::commands::{Accesses, Answer};
use crate::output::{to_stderr, warn_of_each};
use crate::report::{self, Execution, Presentation, Subject};
use crate::steering::cover::{Steering, Steersman, Voyage};
use anyhow::{Result, bail};
use clap::Args;
use running::Running;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use study::{Probing, Study};
use threadchart_criteria::Criterion;
use threadchart_evidence::{self as evidence, Completeness};
use threadchart_probe::firmware::Firmware;
use threadchart_probe::{Judgement, Plan};
use threadchart_runner::steering::Rig;
use threadchart_runner::{Begun, Ending, Extent, Instrumented, Leftover, Logs, Output, Signals};

#[derive(Args)]
pub struct Cover {
    #[command(flatten)]
    running: Running,
    /// Run nothing, and read the logs of the copy that `instrument --out DIR` wrote
    #[arg(long, value_name = "DIR", conflicts_with_all = ["command", "stop_after", "linger", "work", "clean", "on"])]
    logs: Option<PathBuf>,
    #[command(flatten)]
    steering: Steering,
    #[command(flatten)]
    place: firmware::Where,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    probing: Probing,
    /// What runs the tests: cargo test, mvn test, a script
    #[arg(last = true, value_name = "COMMAND", required_unless_present = "logs")]
    command: Vec<OsString>,
}

enum Probes<'a> {
    Host(Plan<'a>),
    Target(Firmware<'a>),
}

impl<'a> Probes<'a> {
    fn plan(&self) -> &Plan<'a> {
        match self {
            Self::Host(plan) | Self::Target(Firmware { plan, .. }) => plan,
        }
    }

    fn advise_on_silence(&self, ending: Ending) {
        match (self, ending) {
            (Self::Target(firmware), _) => firmware::advise_on_missing_dump(firmware),
            (_, Ending::Failed(_)) => advice::failed_before_any_probe(),
            _ => advice::no_probe_ran(),
        }
    }

    /// Also tells whether any probe was heard of.
    fn judge(&self, study: &Study, logs: &Logs) -> (Judgement, bool) {
        match self {
            Self::Host(plan) => (study.judge(plan, logs), !logs.is_empty()),
            Self::Target(firmware) => {
                let (measurement, has_dump) = firmware::judge(study, firmware, logs);
                let judgement = Judgement {
                    visits: Default::default(),
                    measurement,
                    ran_stale_code: false,
                };
                (judgement, has_dump)
            }
        }
    }
}

pub fn run(options: &Cover) -> Result<Answer> {
    match &options.logs {
        Some(folder) => read_logs(options, folder),
        None => measure(options),
    }
}

fn measure(options: &Cover) -> Result<Answer> {
    // A schedule can name the access of a plain field.
    let accesses = match options.steering.replays() {
        true => Accesses::Plain,
        false => Accesses::Synchronising,
    };
    let study = Study::with_accesses(&options.probing, &Criterion::MEASURED, accesses)?;
    let layout = study.layout(&options.command, Extent::Repository)?;
    let subject = study.subject(&layout.project);
    options.presentation.check(subject)?;
    let steersman = Steersman::new(&options.steering, &study, &layout.project)?;
    let gates = steersman.as_ref().map(Steersman::gates);

    let mut stage = options.running.stage(&layout)?;
    let probes = match options.place.is_target(&study, &layout, &options.command)? {
        true if steersman.is_some() => {
            bail!("firmware cannot be steered; if the code runs on this machine, add `--on host`")
        }
        true => Probes::Target(study.firmware()?),
        false => Probes::Host(study.plan_with(gates.as_ref(), stage.ledger())),
    };
    let plan = probes.plan();
    if let Some(leftover) = stage.leftover(plan)? {
        salvage(leftover, |logs| probes.judge(&study, logs).0, subject);
    }
    let runtime = match &probes {
        Probes::Target(firmware) => Some(firmware.runtime(study.recipe(&layout)?)),
        Probes::Host(_) => None,
    };
    warn_of_each(&stage.write(plan, runtime.as_ref())?);
    let launch = stage.launch(&options.command)?;

    let words = options.command.iter().map(|it| it.to_string_lossy().into());
    let command: Vec<String> = words.collect();
    let signals = Signals::catch()?;
    stage.begin(Begun {
        name: options.presentation.name.clone(),
        command: command.clone(),
    })?;
    to_stderr("running in", stage.start().display());
    let patience = options.running.patience();
    let written = stage.source_hashes(plan);
    let voyage = match &steersman {
        None => Voyage::unsteered(launch.run(&signals, patience, Output::Shown)?),
        Some(steersman) => steersman.run(Rig {
            stage: &stage,
            plan,
            atlas: &steersman.atlas,
            launch: &launch,
            signals: &signals,
            patience,
            output: Output::Shown,
        })?,
    };
    let outcome = voyage.outcome;

    let logs = stage.logs()?;
    let (mut judgement, has_run) = probes.judge(&study, &logs);
    let left = stage.source_hashes(plan);
    altered::withdraw(plan, [&written, &left], &mut judgement.measurement);
    advice::stragglers(outcome.stragglers);
    if judgement.ran_stale_code {
        advice::stale_code("the next run builds from nothing");
        stage.note_stale_code();
    }
    if advice::did_not_compile(&outcome, plan) {
        advice::blame(&stage, &options.command, &signals, &outcome, plan)?;
    } else if !has_run {
        probes.advise_on_silence(outcome.ending);
    }
    let execution = Execution {
        steered: voyage.steered,
        ..execution(command, outcome.ending)
    };
    let answer = report::conclude(
        &options.presentation,
        subject,
        judgement.measurement,
        execution,
    )?;
    stage.finish()?;
    Ok(match answer {
        Answer::Complete if voyage.has_left_schedule => Answer::GateFailed,
        other => other,
    })
}

/// Nothing that goes wrong here is a reason not to run the command.
pub fn salvage(leftover: Leftover, judge: impl FnOnce(&Logs) -> Judgement, subject: Subject) {
    match leftover {
        Leftover::Usable(begun, logs) => {
            to_stderr(
                "note",
                "the last run was never recorded, and is kept as partial",
            );
            let measurement = judge(&logs).measurement;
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
    if copy.is_for_target() {
        bail!(
            "{} is firmware, which writes no logs; give its dump to `threadchart report`",
            folder.display()
        );
    }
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
        steered: None,
    };
    report::conclude(
        &options.presentation,
        study.subject(&layout.project),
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
        steered: None,
    }
}
