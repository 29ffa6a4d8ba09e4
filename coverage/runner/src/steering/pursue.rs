//! Runs the command again and again, so that open edges happen.

use super::{Cut, Rig, Trial};
use crate::error::Result;
use crate::{Ending, Logs};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use threadchart_criteria::{Requirement, Status};
use threadchart_ir::FunctionRef;
use threadchart_probe::Judgement;
use threadchart_steer::{Deadlock, Following, Hold, Jitter, Made, Policy, Pursuit, Stand};

/// So many runs in a row that gain nothing end it.
const MOST_BARREN: usize = 24;
/// One in which nobody was worth holding counts as this many.
const IDLE_RUN: usize = 5;
/// A run hangs if it takes this many times the unsteered one, and this much more.
const OVERRUN: (u32, Duration) = (4, Duration::from_secs(60));
/// The same for a standstill, which another process may yet end.
const STANDSTILL: (u32, Duration) = (2, Duration::from_secs(5));

pub struct Campaign<'a> {
    pub aim: Aim,
    pub budget: Duration,
    /// How long the unsteered run took. Its logs are still in the stage.
    pub plain_run: Duration,
    pub seed: u64,
    pub judge: &'a dyn Fn(&Logs) -> Judgement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    OpenEdges,
    /// Short delays anywhere, until the budget is spent.
    Random,
}

/// What is told after each run.
pub struct Round<'a> {
    pub number: usize,
    pub holds: usize,
    pub gained: usize,
    pub open: usize,
    pub ending: Ending,
    pub failure: Option<&'a Failure>,
}

/// A run that failed, where the unsteered one had not.
pub struct Failure {
    pub symptom: Symptom,
    /// Those that the command's output calls failed, and in which a thread was held.
    pub tests: Vec<FunctionRef>,
    pub holds: Vec<Hold>,
    /// Whether it failed again under these holds; `None` if there was no time to try.
    pub recurs: Option<bool>,
}

pub enum Symptom {
    Ending(Ending),
    Deadlock(Deadlock),
    /// It took far too long. With the threads that were in the source by then.
    Hang(Vec<Stand>),
}

struct Chase<'a> {
    rig: &'a Rig<'a>,
    campaign: &'a Campaign<'a>,
    end: Option<Instant>,
}

impl Rig<'_> {
    /// The logs of all runs gather in the stage.
    pub fn pursue(&self, campaign: &Campaign, mut report: impl FnMut(Round)) -> Result<()> {
        let chase = Chase {
            rig: self,
            campaign,
            end: Instant::now().checked_add(campaign.budget),
        };
        let unsteered = chase.judge()?;
        let (mut open, mut barren) = (chase.open_edges(&unsteered), 0);
        let mut pursuit = Pursuit::new(campaign.seed, unsteered.visits);
        let mut jitter = Jitter::new(campaign.seed);
        for number in 1.. {
            let is_spent = barren >= MOST_BARREN && campaign.aim == Aim::OpenEdges;
            if open.is_empty() || is_spent || !chase.may_go_on() {
                break;
            }
            pursuit.aim(self.atlas, &open, barren);
            let trial = chase.run(match campaign.aim {
                Aim::OpenEdges => &mut pursuit,
                Aim::Random => &mut jitter,
            })?;
            let failure = chase.failure(&trial)?;
            let before = std::mem::replace(&mut open, chase.open_edges(&chase.judge()?)).len();
            let gained = before.saturating_sub(open.len());
            barren = match (gained, trial.performance.holds.len()) {
                (0, 0) => barren + IDLE_RUN,
                (0, _) => barren + 1,
                _ => 0,
            };
            report(Round {
                number,
                holds: trial.performance.holds.len(),
                gained,
                open: open.len(),
                ending: trial.outcome.ending,
                failure: failure.as_ref(),
            });
            // What cannot be put down to some tests would spoil every further run.
            match failure.map(|it| it.tests) {
                Some(tests) if tests.is_empty() => break,
                Some(tests) => tests.into_iter().for_each(|it| pursuit.spare(it)),
                None => {}
            }
        }
        Ok(())
    }
}

impl<'a> Chase<'a> {
    fn time_left(&self) -> Duration {
        (self.end).map_or(Duration::MAX, |it| {
            it.saturating_duration_since(Instant::now())
        })
    }

    fn may_go_on(&self) -> bool {
        !self.time_left().is_zero() && !self.rig.signals.has_request()
    }

    fn overrun(&self) -> Duration {
        self.campaign.plain_run * OVERRUN.0 + OVERRUN.1
    }

    /// All runs so far.
    fn judge(&self) -> Result<Judgement> {
        Ok((self.campaign.judge)(&self.rig.stage.logs()?))
    }

    fn open_edges(&self, judgement: &Judgement) -> Vec<&'a Requirement> {
        let seen = &judgement.measurement;
        let is_open = |it: &&Requirement| {
            it.status == Status::Open
                && Pursuit::can_pursue(it)
                && !seen.covered.contains_key(&it.id)
                && !seen.unmeasured.contains_key(&it.id)
                && !seen.not_built.contains(&it.id)
        };
        self.rig.plan.requirements.iter().filter(is_open).collect()
    }

    fn run(&self, policy: &mut dyn Policy) -> Result<Trial> {
        let hang = self.campaign.plain_run * STANDSTILL.0 + STANDSTILL.1;
        let is_final = |it: &Deadlock| it.is_standstill && it.has_cycle || it.lasted >= hang;
        (self.rig).run(
            policy,
            Some(self.time_left().min(self.overrun())),
            &is_final,
        )
    }

    fn symptom(&self, trial: &Trial) -> Option<Symptom> {
        let (performance, ending) = (&trial.performance, trial.outcome.ending);
        let deadlock = performance.deadlock.clone();
        match trial.cut {
            Some(Cut::Deadlock) => deadlock.map(Symptom::Deadlock),
            Some(Cut::Limit) if trial.took >= self.overrun() => {
                let stands = performance
                    .last_stands
                    .iter()
                    .filter(|it| it.spot.is_some());
                Some(Symptom::Hang(stands.cloned().collect()))
            }
            Some(_) => deadlock.filter(|it| it.has_cycle).map(Symptom::Deadlock),
            None => matches!(ending, Ending::Failed(_) | Ending::Killed(_))
                .then_some(Symptom::Ending(ending)),
        }
    }

    /// With as few of the holds as are found to make it fail again.
    fn failure(&self, trial: &Trial) -> Result<Option<Failure>> {
        let Some(symptom) = self.symptom(trial) else {
            return Ok(None);
        };
        let (made, tests) = (&trial.performance.holds, self.failed_tests(trial));
        let is_of_them =
            |it: &&Made| tests.is_empty() || it.test.is_some_and(|it| tests.contains(&it));
        let mut holds: Vec<_> = made
            .iter()
            .filter(is_of_them)
            .map(Made::repetition)
            .collect();
        let fails = |holds: &[Hold]| -> Result<Option<bool>> {
            // It may take a quarter of the time that is left.
            if !self.may_go_on() || self.time_left() / 4 < trial.took {
                return Ok(None);
            }
            let again = self.run(&mut Following::new(holds))?;
            let is_whole = !matches!(again.cut, Some(Cut::Limit | Cut::Signal));
            Ok(Some(self.symptom(&again).is_some()).filter(|&fails| fails || is_whole))
        };
        let recurs = fails(&holds)?;
        'halving: while recurs == Some(true) && holds.len() > 1 {
            for half in holds.clone().chunks(holds.len().div_ceil(2)) {
                if fails(half)? == Some(true) {
                    holds = half.to_vec();
                    continue 'halving;
                }
            }
            break;
        }
        Ok(Some(Failure {
            symptom,
            tests,
            holds,
            recurs,
        }))
    }

    fn failed_tests(&self, trial: &Trial) -> Vec<FunctionRef> {
        let is_of_name = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
        let lines = trial.outcome.complaints.iter();
        let words: BTreeSet<_> = lines
            .flat_map(|it| it.split(|it| !is_of_name(it)))
            .collect();
        let tests: BTreeSet<_> = trial
            .performance
            .holds
            .iter()
            .filter_map(|it| it.test)
            .collect();
        let name = |&it: &FunctionRef| self.rig.plan.pcfg.workspace.function(it).name.as_str();
        tests
            .into_iter()
            .filter(|it| words.contains(name(it)))
            .collect()
    }
}
