//! Gives a surviving mutant to `confirm` and `cover --steer`, which analyse the mutated source.

use super::crew::{Job, Remains};
use super::examiner::Examiner;
use super::{Failure, Steering};
use crate::error::At;
use crate::process::warden::{Close, Limits};
use crate::{CompilerErrors, Ending};
use serde::Deserialize;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use threadchart_faults::MutantId;
use threadchart_trials::{End, Observer, Sighting, Verdict};

/// Two threads that meet at such a finding have not yet made anything fail.
const RACES: [&str; 2] = ["data-race", "non-atomic-update"];
/// `confirm` ends by itself after three runs for each finding, the first of which builds.
const CONFIRM_BUDGET: Duration = Duration::from_secs(600);
const LEEWAY: Duration = Duration::from_secs(300);
/// What the two commands say of the user's.
const COMMAND_FAILED: &str = "error: the command failed";
const HANGS: [&str; 3] = [
    "deadlocked under steering",
    "hung under steering",
    "the command deadlocked",
];

#[derive(Clone, Copy)]
pub enum Way {
    /// Into the deadlocks that the mutant makes `check` predict.
    Findings,
    /// Along the edges that a plain run leaves open.
    Edges,
}

#[derive(Deserialize)]
struct Findings {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    message: String,
    outcome: String,
}

impl Examiner<'_> {
    /// Those in which the program passes with no mutant.
    pub fn ways(&self, job: &mut Job, steering: &Steering) -> Result<Vec<Way>, Failure> {
        self.experiment.workshop.write([])?;
        let mut ways = Vec::new();
        for way in [Way::Findings, Way::Edges] {
            let run = self.steer(job, steering, way)?;
            let has_run = matches!(
                run.account.close,
                Close::Ended(Ending::Passed | Ending::Failed(1 | 3))
            ) && !CompilerErrors::are_in(&run.output);
            ways.extend((has_run && self.sighting(way, &run).is_none()).then_some(way));
        }
        Ok(ways)
    }

    /// `None` if it survives this too.
    pub fn examine_steered(
        &self,
        job: &mut Job,
        mutant: MutantId,
        (steering, ways): (&Steering, &[Way]),
    ) -> Result<Option<Verdict>, Failure> {
        let mutant = &self.experiment.catalog.mutants[mutant];
        let file = &self.experiment.pcfg.workspace.files[mutant.location.file];
        self.experiment
            .workshop
            .write([&(file, mutant.rewriting())])?;
        for &way in ways {
            if let Some(mut with) = self.sighting(way, &self.steer(job, steering, way)?) {
                with.steered = true;
                // What would have followed a failed assertion is not known.
                let without = match with.observer {
                    Observer::Assertion => Sighting::by(Observer::Survived),
                    _ => with.clone(),
                };
                return Ok(Some(Verdict::Judged { with, without }));
            }
        }
        Ok(None)
    }

    fn steer(&self, job: &mut Job, steering: &Steering, way: Way) -> Result<Remains, Failure> {
        let workshop = self.experiment.workshop;
        let words: &[&str] = match way {
            Way::Findings => &["confirm", "--format=json"],
            Way::Edges => &[
                "cover",
                "--steer",
                "--criteria=all-edges-s",
                "--fail-under=0",
            ],
        };
        let mut command = Vec::from_iter(words.iter().map(OsString::from));
        let budget = match way {
            Way::Findings => CONFIRM_BUDGET,
            Way::Edges => steering.budget,
        };
        command.push(format!("--budget={}ms", budget.as_millis()).into());
        command.extend(steering.paths.iter().map(OsString::from));
        command.push("--".into());
        command.extend_from_slice(self.experiment.command);
        let mut task = workshop.plain_task(&command)?;
        let program = std::env::current_exe().at(Path::new("threadchart"))?;
        let work = format!("--work={}", workshop.stage.own.join("steered").display());
        task.command.insert(1, work);
        task.command.insert(0, program.to_string_lossy().into());

        // Its first run has no limit of its own, and builds everything.
        let baseline = self.baseline;
        let usual = baseline.suite.programs[baseline.whole].usual;
        let build = baseline.build.as_ref().map(|it| it.1.took);
        let plain = 10 * (usual.took + build.unwrap_or_default());
        let limits = Limits {
            time: Some(budget.saturating_add(plain + LEEWAY)),
            ..Limits::default()
        };
        job.run(&task, &[], limits)
    }

    fn sighting(&self, way: Way, run: &Remains) -> Option<Sighting> {
        let (judge, output) = (self.judge(), run.output.as_str());
        match run.account.close {
            Close::Ended(Ending::Failed(1)) if !CompilerErrors::are_in(output) => {}
            _ => return None,
        }
        if let Way::Findings = way {
            let mut starts = output.match_indices('{').map(|it| it.0);
            let read = |start: usize| {
                let mut reader = serde_json::Deserializer::from_str(&output[start..]);
                Findings::deserialize(&mut reader).ok()
            };
            let mut confirmed = starts.find_map(read)?.findings;
            confirmed.retain(|it| it.outcome == "confirmed");
            if let Some(deadlock) = confirmed.iter().find(|it| !RACES.contains(&&*it.rule)) {
                return Some(Sighting::detailed(Observer::Timeout, &deadlock.message));
            } else if !confirmed.is_empty() && !output.contains(COMMAND_FAILED) {
                return None;
            }
        }
        let end = match HANGS.iter().any(|it| output.contains(it)) {
            true => End::TimeIsUp,
            false => End::Failed,
        };
        let in_check = judge.assertion_in_output(output);
        Some(in_check.unwrap_or_else(|| judge.sighting_in_output(end, output)))
    }
}
