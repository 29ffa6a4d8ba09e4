//! Runs the command while a [`Policy`] holds its threads.
//!
//! A [`Rig`] makes one steered run at a time. [`Rig::pursue`] and [`Rig::confirm`] make as many as
//! their aims need.

mod confirm;
mod pipes;
mod pursue;
mod system;

pub use confirm::{Confirmation, Evidence, Hearing, Verdict};
pub use pursue::{Aim, Campaign, Failure, Round, Symptom};

use crate::error::{At, Result};
use crate::process::Stopper;
use crate::{Launch, Outcome, Output, Patience, Signals, Stage};
use pipes::{Heard, Pipes};
use std::time::{Duration, Instant};
use threadchart_probe::Plan;
use threadchart_probe::messages::{Interpreter, STEERING_VARIABLE};
use threadchart_steer::{Atlas, Conductor, Deadlock, Performance, Policy};

/// Between two looks for processes that have ended.
const SWEEP: Duration = Duration::from_millis(250);

/// A copy that was written from a plan with gates, and its command.
#[derive(Clone, Copy)]
pub struct Rig<'a> {
    pub stage: &'a Stage<'a>,
    pub plan: &'a Plan<'a>,
    pub atlas: &'a Atlas<'a>,
    pub launch: &'a Launch,
    pub signals: &'a Signals,
    /// Its `stop_after` is for each run.
    pub patience: Patience,
    pub output: Output,
}

/// One steered run.
pub struct Trial {
    pub outcome: Outcome,
    pub performance: Performance,
    /// `None` if the command ended by itself.
    pub cut: Option<Cut>,
    pub took: Duration,
}

/// Why the command was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Deadlock,
    /// At the rig's `stop_after`, which is a normal end.
    StopAfter,
    /// At the limit that was given for this run.
    Limit,
    Signal,
}

type Test<'t> = &'t (dyn Fn(&Deadlock) -> bool + Sync);

impl Rig<'_> {
    /// Stops the command at `limit`, or at a deadlock that `is_final`.
    pub fn run(
        &self,
        policy: &mut dyn Policy,
        limit: Option<Duration>,
        is_final: Test,
    ) -> Result<Trial> {
        let folder = self.stage.own.join("steering");
        let pipes = Pipes::open(&folder).at(&folder)?;
        let launch = self.launch.with_variable(STEERING_VARIABLE, &folder);
        let (begun, stopper, bell) = (Instant::now(), self.signals.stopper(), pipes.bell());
        let limits = [
            (self.patience.stop_after, Cut::StopAfter),
            (limit, Cut::Limit),
        ];
        let limits = (limits.into_iter()).filter_map(|it| Some((begun.checked_add(it.0?)?, it.1)));
        let podium = Podium {
            plan: self.plan,
            atlas: self.atlas,
            deadline: limits.min_by_key(|it| it.0),
            is_final,
            stopper,
        };
        let patience = Patience {
            stop_after: None,
            ..self.patience
        };
        let (outcome, conducted) = std::thread::scope(|scope| {
            let conducting = scope.spawn(|| podium.conduct(policy, pipes));
            let outcome = launch.run(self.signals, patience, self.output);
            drop(bell);
            (outcome, conducting.join())
        });
        let (performance, cut) = conducted.unwrap_or_else(|it| std::panic::resume_unwind(it));
        Ok(Trial {
            outcome: outcome?,
            performance,
            cut: self.signals.has_request().then_some(Cut::Signal).or(cut),
            took: begun.elapsed(),
        })
    }
}

/// What the thread that answers the gates works with.
struct Podium<'a> {
    plan: &'a Plan<'a>,
    atlas: &'a Atlas<'a>,
    deadline: Option<(Instant, Cut)>,
    is_final: Test<'a>,
    stopper: Stopper,
}

impl Podium<'_> {
    /// However this ends, the pipes close and every thread goes on.
    fn conduct(self, policy: &mut dyn Policy, mut pipes: Pipes) -> (Performance, Option<Cut>) {
        let mut conductor = Conductor::new(self.atlas, policy, Instant::now());
        let (mut interpreter, mut sweep) = (Interpreter::new(self.plan), Instant::now());
        let cut = loop {
            let now = Instant::now();
            if sweep <= now {
                pipes
                    .sweep()
                    .into_iter()
                    .for_each(|it| conductor.forget(it));
                sweep = now + SWEEP;
            }
            let wake = conductor.advance(now).map_or(sweep, |it| it.min(sweep));
            conductor.replies().for_each(|it| pipes.send(it));
            if conductor.deadlocks().any(self.is_final) {
                break Some(Cut::Deadlock);
            }
            if let Some((_, cut)) = self.deadline.filter(|it| it.0 <= now) {
                break Some(cut);
            }
            match pipes.listen(wake) {
                Heard::Nothing => {}
                Heard::Bell => break None,
                Heard::Line(text) => {
                    if let Some(message) = interpreter.read(&text) {
                        pipes.note(&message);
                        conductor.advance(Instant::now());
                        conductor.hear(message, system::threads);
                    }
                }
            }
        };
        let (performance, replies) = conductor.finish();
        replies.into_iter().for_each(|it| pipes.send(it));
        if cut.is_some() {
            self.stopper.stop();
        }
        (performance, cut)
    }
}
