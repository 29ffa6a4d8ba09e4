//! `confirm`: drives the command into the deadlocks and races that `check` predicts.

use super::files::{Files, Replay};
use super::{json, scene, text};
use crate::arguments::SummaryFormat;
use crate::commands::Answer;
use crate::cover::advice;
use crate::cover::running::{Running, duration};
use crate::cover::study::{Probing, Study};
use crate::findings::Findings;
use crate::output::{counted, to_stderr, to_stdout, warn_of_each};
use anyhow::{Result, bail};
use clap::{Arg, Args};
use serde::Serialize;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use threadchart_pcfg::Pcfg;
use threadchart_probe::Gates;
use threadchart_rules::triage::Judged;
use threadchart_runner::steering::{Confirmation, Hearing, Rig, Verdict};
use threadchart_runner::{Extent, Layout, Output, Signals};
use threadchart_steer::{Atlas, Hold, Schedule, Suspect};

#[derive(Args)]
#[command(mut_args = hide_criteria)]
pub struct Confirm {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    /// How long all runs together may take
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "10m")]
    budget: Duration,
    /// Run COMMAND once, following this schedule
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    probing: Probing,
    /// What runs the program or its tests: cargo test, mvn test, a script
    #[arg(last = true, value_name = "COMMAND", required = true)]
    command: Vec<OsString>,
}

/// A finding, with what the runs showed of it.
pub struct Tried<'a> {
    pub judged: &'a Judged,
    pub outcome: Fate,
    /// What was seen, or why nothing was.
    pub reason: String,
    pub run: Option<usize>,
    pub threads: Vec<scene::Position<'a>>,
    pub schedule: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Confirmed,
    NotReproduced,
    NotReached,
}

fn hide_criteria(flag: Arg) -> Arg {
    let is_of_criteria =
        ["criteria", "per_object", "conflicts_only"].contains(&flag.get_id().as_str());
    if is_of_criteria {
        flag.hide(true)
    } else {
        flag
    }
}

pub fn run(options: &Confirm) -> Result<Answer> {
    let study = Study::of_threads(&options.probing)?;
    let (analysis, pcfg) = (study.analysis, &study.analysis.pcfg);
    let layout = study.layout(&options.command, Extent::Repository)?;
    let (files, atlas) = (Files::new(analysis, &layout.project), Atlas::new(pcfg));
    let replay = (options.replay.as_ref()).map(|it| files.read(it, None, &atlas));
    let replay = replay.transpose()?;
    let verdict = analysis.check(None);
    let findings = Findings::new(analysis, &verdict, study.selection());
    let suspect = |&judged: &&Judged| Suspect::new(&judged.finding, &atlas);
    let suspects = findings.judged().filter_map(|it| Some((it, suspect(&it)?)));
    let mut suspects: Vec<_> = suspects.collect();
    match &replay {
        Some(Replay::Case(_)) => bail!("a case from `generate` is replayed by `cover --replay`"),
        Some(Replay::Schedule(Schedule {
            finding: Some(sought),
            ..
        })) => {
            suspects.retain(|it| it.0.fingerprint.to_string() == *sought);
            if let Some(path) = options.replay.as_ref().filter(|_| suspects.is_empty()) {
                bail!(
                    "{}: its finding is not among those of `check`",
                    path.display()
                );
            }
        }
        _ => {}
    }
    let (judged, suspects): (Vec<_>, Vec<_>) = suspects.into_iter().unzip();
    let confirmation = match suspects.is_empty() && replay.is_none() {
        true => Confirmation::default(),
        false => hear(options, &study, &layout, &atlas, &suspects, replay.as_ref())?,
    };
    let verdicts = judged.into_iter().zip(&confirmation.verdicts);
    let tried: Vec<_> = (verdicts.map(|it| Tried::new(it.0, it.1, pcfg, files))).collect();
    to_stdout(|out| match options.format {
        SummaryFormat::Text => text::write(&tried, confirmation.runs, pcfg, out),
        SummaryFormat::Json => json::write(&tried, confirmation.runs, &findings, out),
    })?;
    if let Some(surprise) = &confirmation.surprise {
        let about = "the command deadlocked in a way that no finding describes";
        scene::complain(about, &surprise.seen.stands, pcfg);
        let file = save(files, "deadlock", about.to_owned(), None, &surprise.holds);
        file.inspect(|it| to_stderr("schedule", it));
    }
    let has_failed = tried.iter().any(|it| it.outcome == Fate::Confirmed)
        || confirmation.surprise.is_some()
        || confirmation.failure.is_some()
        || confirmation.departure.is_some();
    if confirmation.is_incomplete {
        to_stderr(
            "note",
            "stopped before every finding had its runs; --budget allows more time",
        );
    }
    let answer = match (has_failed, confirmation.is_incomplete) {
        (true, _) => Answer::GateFailed,
        (false, true) => Answer::LimitReached,
        (false, false) => Answer::Complete,
    };
    Ok(answer.unless_limited(analysis))
}

fn hear(
    options: &Confirm,
    study: &Study,
    layout: &Layout,
    atlas: &Atlas,
    suspects: &[Suspect],
    replay: Option<&Replay>,
) -> Result<Confirmation> {
    let mut gates: Gates = replay.map(Replay::gates).unwrap_or_default();
    (gates.accesses).extend(suspects.iter().flat_map(Suspect::accesses));
    let mut stage = options.running.stage(layout)?;
    let plan = study.plan_with(Some(&gates), stage.ledger());
    if let Some(leftover) = stage.leftover(&plan)? {
        crate::cover::salvage(
            leftover,
            |logs| study.judge(&plan, logs),
            study.subject(&layout.project),
        );
    }
    if let Some((replay, path)) = replay.zip(options.replay.as_deref()) {
        replay.check(path, &plan)?;
    }
    warn_of_each(&stage.write(&plan, None)?);
    let (launch, signals) = (stage.launch(&options.command)?, Signals::catch()?);
    to_stderr("running in", stage.start().display());
    let rig = Rig {
        stage: &stage,
        plan: &plan,
        atlas,
        launch: &launch,
        signals: &signals,
        patience: options.running.patience(),
        output: Output::Shown,
    };
    let hearing = Hearing {
        suspects,
        budget: options.budget,
        replay: match replay {
            Some(Replay::Schedule(schedule)) => Some(&schedule.holds),
            _ => None,
        },
    };
    let confirmation = rig.confirm(&hearing, |number, count| {
        let findings = counted(count, "finding");
        to_stderr("steering", format_args!("run {number}, for {findings}"));
    })?;
    if let Some((replay, departure)) = replay.zip(confirmation.departure.as_ref()) {
        to_stderr("replay", replay.departure(departure, &plan));
    }
    match &confirmation.failure {
        Some(outcome) if advice::did_not_compile(outcome, &plan) => {
            advice::blame(&stage, &options.command, &signals, outcome, &plan)?;
        }
        Some(_) => to_stderr("error", "the command failed"),
        None if confirmation.runs > 0 && stage.logs()?.is_empty() => advice::no_probe_ran(),
        None => {}
    }
    Ok(confirmation)
}

impl<'a> Tried<'a> {
    fn new(judged: &'a Judged, verdict: &Verdict, pcfg: &'a Pcfg, files: Files) -> Self {
        let unconfirmed = |outcome, reason| Self {
            judged,
            outcome,
            reason,
            run: None,
            threads: Vec::new(),
            schedule: None,
        };
        let (seen, run, holds, threads) = match verdict {
            Verdict::NotReproduced(reason) => {
                return unconfirmed(Fate::NotReproduced, reason.clone());
            }
            Verdict::NotReached(places) => {
                let mut places: Vec<_> =
                    places.iter().map(|&it| pcfg.show(it).to_string()).collect();
                places.dedup();
                return unconfirmed(
                    Fate::NotReached,
                    format!("no thread came to {}", places.join(" or ")),
                );
            }
            Verdict::Deadlock(it) => {
                let seen = "stuck, with no hold in force";
                (
                    seen,
                    it.run,
                    &it.holds,
                    scene::of_stands(&it.seen.stands, pcfg),
                )
            }
            Verdict::Race(it) => {
                let seen = "at one object at the same time";
                (seen, it.run, &it.holds, scene::of_meeting(&it.seen, pcfg))
            }
        };
        let (rule, fingerprint) = (judged.finding.rule, judged.fingerprint.to_string());
        let about = format!("{rule}: {}", judged.finding.message);
        Self {
            run: Some(run),
            threads,
            schedule: save(files, rule, about, Some(fingerprint), holds),
            ..unconfirmed(Fate::Confirmed, format!("in run {run}, these were {seen}"))
        }
    }
}

fn save(
    files: Files,
    stem: &str,
    about: String,
    finding: Option<String>,
    holds: &[Hold],
) -> Option<String> {
    let schedule = Schedule {
        about,
        finding,
        holds: holds.to_vec(),
    };
    files.keep(stem, &schedule)
}
