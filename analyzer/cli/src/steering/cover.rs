//! What `--steer` and `--replay` add to `cover`.

use super::files::{Files, Replay};
use super::scene;
use crate::cover::running::duration;
use crate::cover::study::Study;
use crate::output::{counted, printable, to_stderr};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use threadchart_evidence::{Measurement, Steered};
use threadchart_probe::Gates;
use threadchart_runner::steering::{Aim, Campaign, Cut, Failure, Rig, Round, Symptom};
use threadchart_runner::{Ending, Logs, Outcome};
use threadchart_steer::{Atlas, Deadlock, Following, Pursuit, Schedule, Script};

/// The usual budget is this many times the first run, and at least this long.
const USUAL_BUDGET: (u32, Duration) = (5, Duration::from_secs(60));
/// How long a replayed command may stand still, with no cycle to be seen, before it is stopped.
const STANDSTILL: Duration = Duration::from_secs(5);

#[derive(Args)]
#[command(next_help_heading = "Steering")]
pub struct Steering {
    /// Then run COMMAND again and again, holding threads so that open edges happen
    #[arg(long, value_enum, value_name = "AIM", num_args = 0..=1, require_equals = true,
        default_missing_value = "edges", conflicts_with = "logs")]
    steer: Option<SteeringAim>,
    /// How long to steer for [default: five times the first run, and at least 1m]
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "steer")]
    budget: Option<Duration>,
    /// Run COMMAND once, following a schedule, or a case from `generate --format json`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["steer", "logs"])]
    replay: Option<PathBuf>,
    /// Which of the file's cases to follow, from 1
    #[arg(long, value_name = "N", requires = "replay")]
    case: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SteeringAim {
    /// Hold threads for the sake of open edges
    Edges,
    /// Delay threads at random
    Random,
}

pub struct Steersman<'a> {
    options: &'a Steering,
    study: &'a Study<'a>,
    files: Files<'a>,
    pub atlas: Atlas<'a>,
    replay: Option<Replay>,
}

/// What became of a steered `cover`.
pub struct Voyage {
    pub outcome: Outcome,
    pub steered: Option<Steered>,
    pub has_left_schedule: bool,
}

impl Steering {
    pub fn replays(&self) -> bool {
        self.replay.is_some()
    }
}

impl<'a> Steersman<'a> {
    /// `None` if no steering is asked for.
    pub fn new(options: &'a Steering, study: &'a Study, project: &'a Path) -> Result<Option<Self>> {
        if options.steer.is_none() && !options.replays() {
            return Ok(None);
        }
        if !study.watches_threads() {
            bail!("steering needs a criterion between threads, such as all-edges-s");
        }
        let (files, atlas) = (
            Files::new(study.analysis, project),
            Atlas::new(&study.analysis.pcfg),
        );
        let replay = (options.replay.as_ref()).map(|it| files.read(it, options.case, &atlas));
        Ok(Some(Self {
            options,
            study,
            files,
            replay: replay.transpose()?,
            atlas,
        }))
    }

    pub fn gates(&self) -> Gates {
        self.replay.as_ref().map(Replay::gates).unwrap_or_default()
    }

    pub fn run(&self, rig: Rig) -> Result<Voyage> {
        match self.replay.as_ref().zip(self.options.replay.as_deref()) {
            Some((replay, path)) => self.follow(replay, path, rig),
            None => self.steer(rig),
        }
    }

    fn steer(&self, rig: Rig) -> Result<Voyage> {
        let begun = Instant::now();
        let mut outcome = rig.launch.run(rig.signals, rig.patience, rig.output)?;
        let plain_run = begun.elapsed();
        let has_failed = matches!(outcome.ending, Ending::Failed(_) | Ending::Killed(_));
        if has_failed || rig.signals.has_request() {
            to_stderr(
                "note",
                "nothing is steered, since the first run did not pass",
            );
            return Ok(Voyage::unsteered(outcome));
        }
        let judge = |logs: &Logs| self.study.judge(rig.plan, logs);
        let before = judge(&rig.stage.logs()?).measurement;
        let campaign = Campaign {
            aim: match self.options.steer {
                Some(SteeringAim::Random) => Aim::Random,
                _ => Aim::OpenEdges,
            },
            budget: (self.options.budget).unwrap_or(USUAL_BUDGET.1.max(plain_run * USUAL_BUDGET.0)),
            plain_run,
            seed: SystemTime::UNIX_EPOCH
                .elapsed()
                .map_or(0, |it| it.as_micros() as u64),
            judge: &judge,
        };
        let budget = humantime::format_duration(Duration::from_secs(campaign.budget.as_secs()));
        to_stderr("steering", format_args!("for at most {budget}"));
        let (mut steered, mut failed) = (Steered::default(), None);
        rig.pursue(&campaign, |round| {
            report_round(&round);
            steered.runs = round.number;
            steered.holds += round.holds;
            if let Some(failure) = round.failure {
                let file = self.report_failure(failure);
                steered.schedule = steered.schedule.take().or(file);
                failed.get_or_insert(as_failure(round.ending));
            }
        })?;
        outcome.ending = failed.unwrap_or(outcome.ending);
        let after = judge(&rig.stage.logs()?).measurement;
        let ids = after.covered.keys().copied();
        steered.gained = ids.filter(|it| !before.covered.contains_key(it)).collect();
        let edges = (rig.plan.requirements.iter()).filter(|it| Pursuit::can_pursue(it));
        let edges = edges.filter(|it| steered.gained.binary_search(&it.id).is_ok());
        let (edges, runs) = (counted(edges.count(), "edge"), counted(steered.runs, "run"));
        to_stderr("steering", format_args!("gained {edges} in {runs}"));
        Ok(Voyage {
            steered: Some(steered).filter(|it| it.runs > 0),
            ..Voyage::unsteered(outcome)
        })
    }

    /// Gives the file of its schedule.
    fn report_failure(&self, failure: &Failure) -> Option<String> {
        let pcfg = &self.study.analysis.pcfg;
        let names = failure
            .tests
            .iter()
            .map(|&it| format!("`{}`", pcfg.workspace.function_name(it)));
        let who = Some(names.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
        let (verb, stands) = match &failure.symptom {
            Symptom::Ending(_) => ("failed", &[][..]),
            Symptom::Deadlock(deadlock) => ("deadlocked", &deadlock.stands[..]),
            Symptom::Hang(stands) => ("hung", &stands[..]),
        };
        let about = format!(
            "{} {verb} under steering",
            who.as_deref().unwrap_or("the command")
        );
        scene::complain(&about, stands, pcfg);
        let schedule = Schedule {
            about,
            finding: None,
            holds: failure.holds.clone(),
        };
        let file = self.files.keep("failure", &schedule)?;
        let again = match failure.recurs {
            Some(true) => "it failed again under them",
            Some(false) => "it passed in one replay, so they are not the whole cause",
            None => "there was no time to try them again",
        };
        let holds = counted(schedule.holds.len(), "hold");
        to_stderr(
            "schedule",
            printable(&format!("{file} has {holds}, for --replay; {again}")),
        );
        Some(file)
    }

    fn follow(&self, replay: &Replay, path: &Path, rig: Rig) -> Result<Voyage> {
        let (plan, pcfg) = (rig.plan, rig.plan.pcfg);
        replay.check(path, plan)?;
        let is_final = |it: &Deadlock| it.has_cycle && it.is_standstill || it.lasted >= STANDSTILL;
        let (mut trial, departure) = match replay {
            Replay::Schedule(schedule) => {
                let mut policy = Following::new(&schedule.holds);
                (
                    rig.run(&mut policy, None, &is_final)?,
                    policy.departure(pcfg),
                )
            }
            Replay::Case(case) => {
                let mut policy = Script::new(case, |it| plan.watches(it));
                (
                    rig.run(&mut policy, None, &is_final)?,
                    policy.departure(pcfg),
                )
            }
        };
        match &departure {
            Some(departure) => to_stderr("replay", replay.departure(departure, plan)),
            None => to_stderr(
                "replay",
                format_args!("the program followed {} to its end", path.display()),
            ),
        }
        if let Replay::Case(case) = replay {
            report_case(
                &case.covers,
                &self.study.judge(plan, &rig.stage.logs()?).measurement,
            );
        }
        if let Some(deadlock) = trial
            .performance
            .deadlock
            .filter(|_| trial.cut == Some(Cut::Deadlock))
        {
            scene::complain("the command deadlocked", &deadlock.stands, pcfg);
            trial.outcome.ending = as_failure(trial.outcome.ending);
        }
        Ok(Voyage {
            outcome: trial.outcome,
            steered: Some(Steered {
                runs: 1,
                holds: trial.performance.holds.len(),
                gained: Vec::new(),
                schedule: Some(self.study.analysis.project.show(path)),
            }),
            has_left_schedule: departure.is_some(),
        })
    }
}

impl Voyage {
    pub fn unsteered(outcome: Outcome) -> Self {
        Self {
            outcome,
            steered: None,
            has_left_schedule: false,
        }
    }
}

/// A command that had to be stopped did not end well.
fn as_failure(ending: Ending) -> Ending {
    match ending {
        Ending::Stopped(signal) => Ending::Killed(signal),
        other => other,
    }
}

fn report_round(round: &Round) {
    let (number, gained, open) = (round.number, round.gained, round.open);
    let holds = counted(round.holds, "hold");
    to_stderr(
        "steering",
        format_args!("run {number}: {holds}, {gained} gained, {open} open"),
    );
}

fn report_case(ids: &[String], measurement: &Measurement) {
    let is_covered = |id: &&String| measurement.covered.keys().any(|it| it.to_string() == **id);
    let (covered, all) = (
        ids.iter().filter(is_covered).count(),
        counted(ids.len(), "requirement"),
    );
    to_stderr(
        "replay",
        format_args!("{covered} of the case's {all} covered"),
    );
}
