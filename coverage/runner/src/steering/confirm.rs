//! Drives the command into the findings of `check`.

use super::{Cut, Rig, Trial};
use crate::error::Result;
use crate::{Ending, Outcome};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use threadchart_ir::Location;
use threadchart_steer::{ATTEMPTS, Deadlock, Departure, Following, Hold, Meeting, Suspect};

/// After this long in a deadlock that is none of those sought, the command is stopped: if nothing
/// at all moves, and if the rest goes on.
const IN_STANDSTILL: Duration = Duration::from_secs(5);
const IN_PART: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Confirmation {
    /// One for each suspect.
    pub verdicts: Vec<Verdict>,
    pub runs: usize,
    /// The first run in which the command failed by itself.
    pub failure: Option<Outcome>,
    /// The first deadlock that no finding describes.
    pub surprise: Option<Evidence<Deadlock>>,
    /// The budget or a signal left some suspect with fewer attempts than it would have had.
    pub is_incomplete: bool,
    /// Of a replay.
    pub departure: Option<Departure>,
}

pub enum Verdict {
    Deadlock(Evidence<Deadlock>),
    Race(Evidence<Meeting>),
    /// No thread came to these places.
    NotReached(Vec<Location>),
    /// With the reason.
    NotReproduced(String),
}

pub struct Evidence<T> {
    pub seen: T,
    /// From 1.
    pub run: usize,
    /// Those of its run.
    pub holds: Vec<Hold>,
}

/// What is to be confirmed, and how.
pub struct Hearing<'a> {
    pub suspects: &'a [Suspect<'a>],
    pub budget: Duration,
    /// In place of the suspects' own holds, for one run.
    pub replay: Option<&'a [Hold]>,
}

struct Docket<'a> {
    suspect: &'a Suspect<'a>,
    attempts: usize,
    unreached: Vec<Location>,
    /// What was last seen that speaks for it, short of confirming it.
    hint: Option<String>,
    verdict: Option<Verdict>,
}

impl Rig<'_> {
    /// `announce` is told of each run before it begins: its number, and how many suspects it is for.
    pub fn confirm(
        &self,
        hearing: &Hearing,
        mut announce: impl FnMut(usize, usize),
    ) -> Result<Confirmation> {
        let mut dockets: Vec<_> = hearing.suspects.iter().map(|it| self.docket(it)).collect();
        let mut confirmation = Confirmation::default();
        let (begun, attempts) = (Instant::now(), hearing.replay.map_or(ATTEMPTS, |_| 1));
        loop {
            let (chosen, own_holds) = choose(&dockets, attempts);
            let left = hearing.budget.saturating_sub(begun.elapsed());
            if chosen.is_empty() && (hearing.replay.is_none() || confirmation.runs > 0) {
                break;
            }
            if left.is_zero() || self.signals.has_request() {
                confirmation.is_incomplete = true;
                break;
            }
            confirmation.runs += 1;
            announce(confirmation.runs, chosen.len());
            let holds = hearing.replay.unwrap_or(&own_holds);
            let mut policy = Following::new(holds);
            let is_final = |it: &Deadlock| {
                hearing
                    .suspects
                    .iter()
                    .any(|suspect| suspect.is_shown_by(it))
                    || it.lasted
                        >= if it.is_standstill {
                            IN_STANDSTILL
                        } else {
                            IN_PART
                        }
            };
            let trial = self.run(&mut policy, Some(left), &is_final)?;
            let news = dockets
                .iter_mut()
                .map(|it| it.hear(&trial, confirmation.runs, holds));
            let is_news = news.filter(|&it| it).count() > 0;
            let is_cut_short = matches!(trial.cut, Some(Cut::Limit | Cut::Signal));
            // A deadlock that has just been confirmed may have kept the others from their turn.
            if !(is_cut_short || is_news && trial.cut == Some(Cut::Deadlock)) {
                chosen.iter().for_each(|&it| dockets[it].attempts += 1);
            }
            let is_known = |it: &Deadlock| hearing.suspects.iter().any(|own| own.is_shown_by(it));
            let deadlock = trial.performance.deadlock;
            let surprise = deadlock.filter(|it| trial.cut == Some(Cut::Deadlock) && !is_known(it));
            let surprise = surprise.map(|it| Evidence::new(it, confirmation.runs, holds));
            confirmation.surprise = confirmation.surprise.or(surprise);
            let does_not_compile =
                trial.outcome.compiler_errors.any && trial.performance.reached.is_empty();
            let has_failed = matches!(trial.outcome.ending, Ending::Failed(_) | Ending::Killed(_));
            let failure = Some(trial.outcome).filter(|_| has_failed && trial.cut.is_none());
            confirmation.failure = confirmation.failure.or(failure);
            if hearing.replay.is_some() {
                confirmation.departure = policy.departure(self.plan.pcfg).filter(|_| !is_news);
                confirmation.is_incomplete = is_cut_short && !is_news;
            }
            if hearing.replay.is_some() || has_failed && does_not_compile {
                break;
            }
        }
        confirmation.verdicts = dockets.into_iter().map(Docket::close).collect();
        Ok(confirmation)
    }

    fn docket<'s>(&self, suspect: &'s Suspect<'s>) -> Docket<'s> {
        let obstacle = suspect.obstacle(|it| self.plan.watches(it));
        Docket {
            suspect,
            attempts: 0,
            unreached: suspect.goals(),
            hint: None,
            verdict: obstacle.map(Verdict::NotReproduced),
        }
    }
}

/// As many open dockets as can share a run, the least tried first, with their holds.
fn choose(dockets: &[Docket], attempts: usize) -> (Vec<usize>, Vec<Hold>) {
    let mut open: Vec<_> = (0..dockets.len())
        .filter(|&it| dockets[it].is_open(attempts))
        .collect();
    open.sort_by_key(|&it| dockets[it].attempts);
    let (mut holds, mut taken) = (Vec::new(), BTreeSet::new());
    open.retain(|&index| {
        let own = dockets[index].suspect.holds(dockets[index].attempts);
        let fits = own.iter().all(|it| !taken.contains(&it.at));
        if fits {
            taken.extend(own.iter().map(|it| it.at));
            holds.extend(own);
        }
        fits
    });
    (open, holds)
}

impl Docket<'_> {
    /// Holds cannot bring a thread to code of which the command runs no part.
    fn is_open(&self, attempts: usize) -> bool {
        let is_out_of_reach = self.attempts > 0 && self.unreached == self.suspect.goals();
        self.verdict.is_none() && self.attempts < attempts && !is_out_of_reach
    }

    /// Whether this run has confirmed it.
    fn hear(&mut self, trial: &Trial, run: usize, holds: &[Hold]) -> bool {
        if self.verdict.is_some() {
            return false;
        }
        let (suspect, performance) = (self.suspect, &trial.performance);
        let unreached = suspect.unreached(performance);
        self.unreached.retain(|it| unreached.contains(it));
        self.hint = suspect.near_miss(performance).or(self.hint.take());
        // A hold that nobody came to had no part in it.
        let is_made = |hold: &&Hold| performance.holds.iter().any(|it| it.hold == **hold);
        let own: Vec<_> = (0..ATTEMPTS).flat_map(|it| suspect.holds(it)).collect();
        let holds = holds.iter().filter(|it| is_made(it) || own.contains(it));
        let holds: Vec<_> = holds.cloned().collect();
        let deadlock = performance
            .deadlock
            .iter()
            .find(|it| suspect.is_shown_by(it));
        let meeting = performance
            .meetings
            .iter()
            .find(|it| suspect.is_shown_at(it));
        let deadlock = deadlock.map(|it| Verdict::Deadlock(Evidence::new(it.clone(), run, &holds)));
        let race = meeting.map(|it| Verdict::Race(Evidence::new(it.clone(), run, &holds)));
        self.verdict = deadlock.or(race);
        self.verdict.is_some()
    }

    fn close(self) -> Verdict {
        let usual = match self.suspect.is_race() {
            true => "no two threads stood at its accesses of one object at once",
            false => "its threads came to their places, and did not block each other there",
        };
        self.verdict.unwrap_or(match self.unreached.is_empty() {
            true => Verdict::NotReproduced(self.hint.unwrap_or(usual.to_owned())),
            false => Verdict::NotReached(self.unreached),
        })
    }
}

impl<T> Evidence<T> {
    fn new(seen: T, run: usize, holds: &[Hold]) -> Self {
        let holds = holds.to_vec();
        Self { seen, run, holds }
    }
}
