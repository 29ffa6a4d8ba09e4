//! Answers the gates of one run, and keeps every hold within its limits.

use crate::atlas::Role;
use crate::census::{Stand, SystemThread, Vigil};
use crate::scene::Held;
use crate::{Atlas, Deadlock, Decision, Made, Meeting, Policy, Scene};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use threadchart_ir::{FunctionRef, Location};
use threadchart_probe::messages::{Arrival, Line, Manner, Message, Process, Who};

/// Threads are held for no longer than this and the time in which none is.
const ALLOWANCE: Duration = Duration::from_secs(15);
/// A held task has its worker for this long, and then lets other tasks run.
const POLL: Duration = Duration::from_millis(1);
/// A gate that has asked n times in a test asks at every (n / this)th visit from then on.
const THINNING: u64 = 128;

pub struct Conductor<'a> {
    scene: Scene<'a>,
    policy: &'a mut dyn Policy,
    vigils: BTreeMap<Process, Vigil>,
    visits_of_gates: FxHashMap<(Process, Option<FunctionRef>, Location), u64>,
    visits: FxHashMap<(Process, Option<FunctionRef>, Who, Location), u32>,
    replies: Vec<(Line, Reply)>,
    time_held: Duration,
    time_free: Duration,
    performance: Performance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// With how many more visits of the gate need not ask.
    Go(u32),
    Foreign,
    PollAgain,
    TakeCensus,
}

/// What came of steering one run.
#[derive(Clone, Debug, Default)]
pub struct Performance {
    pub holds: Vec<Made>,
    pub meetings: Vec<Meeting>,
    /// The gates that a thread came to.
    pub reached: BTreeSet<Location>,
    /// As the last census of its process showed it.
    pub deadlock: Option<Deadlock>,
    /// The threads of the last census of each process that was still running.
    pub last_stands: Vec<Stand>,
}

impl<'a> Conductor<'a> {
    pub fn new(atlas: &'a Atlas<'a>, policy: &'a mut dyn Policy, now: Instant) -> Self {
        Self {
            scene: Scene::new(atlas, now),
            policy,
            vigils: BTreeMap::new(),
            visits_of_gates: FxHashMap::default(),
            visits: FxHashMap::default(),
            replies: Vec::new(),
            time_held: Duration::ZERO,
            time_free: Duration::ZERO,
            performance: Performance::default(),
        }
    }

    /// `system` lists a process's threads as the operating system sees them.
    pub fn hear(
        &mut self,
        (process, message): (Process, Message),
        system: impl FnOnce(Process) -> Vec<SystemThread>,
    ) {
        self.policy.observe(process, &message, &mut self.scene);
        match message {
            Message::Arrives(arrival) => self.receive(arrival),
            Message::ArrivesElsewhere(line) => self.replies.push((line, Reply::Foreign)),
            Message::Took(who, at, lock) => self.scene.took((process, who), at, lock),
            Message::Starts { who, at, test, .. } => self.scene.started((process, who), at, test),
            Message::Edge(_) => {}
            Message::Watches { line, thread } => {
                (self.vigils).insert(process, Vigil::new(line, thread, self.scene.now));
            }
            Message::Listed(entry) => {
                if let Some(vigil) = self.vigils.get_mut(&process) {
                    vigil.list(entry);
                }
            }
            Message::Counted(harness) => self.counted(process, harness, system),
        }
    }

    /// Call it before and after each [`Self::hear`], and at the time that it gives.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        let elapsed = now.saturating_duration_since(self.scene.now);
        match self.scene.held.is_empty() {
            true => self.time_free += elapsed,
            false => self.time_held += elapsed,
        }
        self.scene.now = now;
        let review = self.policy.review(&mut self.scene);
        while let Some(index) = self.scene.held.iter().position(Held::is_due_at(now)) {
            let held = self.scene.held.remove(index);
            self.release(held);
        }
        let mut times = Vec::from_iter(review);
        for held in &mut self.scene.held {
            let is_polling = held.arrival.manner == Manner::Polling;
            if let Some((line, _)) = held.line.take_if(|it| is_polling && it.1 + POLL <= now) {
                self.replies.push((line, Reply::PollAgain));
            }
            times.push(held.deadline.max(now + POLL * u32::from(is_polling)));
            times.extend(held.line.filter(|_| is_polling).map(|it| it.1 + POLL));
        }
        for (&process, vigil) in &mut self.vigils {
            let is_urgent = self.policy.is_patient() && self.scene.held_in(process) > 0;
            if let Some(line) = vigil.call(is_urgent, now) {
                self.replies.push((line, Reply::TakeCensus));
            }
            times.extend(vigil.next_call(is_urgent));
        }
        times.into_iter().min()
    }

    pub fn replies(&mut self) -> impl Iterator<Item = (Line, Reply)> {
        self.replies.drain(..)
    }

    /// The process has ended.
    pub fn forget(&mut self, process: Process) {
        self.vigils.remove(&process);
        let (own, others) = std::mem::take(&mut self.scene.held)
            .into_iter()
            .partition(|it| it.arrival.process == process);
        self.scene.held = others;
        Vec::into_iter(own).for_each(|held| self.release(held));
    }

    pub fn deadlocks(&self) -> impl Iterator<Item = &Deadlock> {
        self.vigils.values().filter_map(|it| it.deadlock.as_ref())
    }

    /// Lets every thread go. The last replies come with what was seen.
    pub fn finish(mut self) -> (Performance, Vec<(Line, Reply)>) {
        for held in std::mem::take(&mut self.scene.held) {
            self.release(held);
        }
        let stands = self.vigils.values().flat_map(|it| &it.stands);
        let performance = Performance {
            deadlock: self.deadlocks().max_by_key(|it| it.lasted).cloned(),
            last_stands: stands.cloned().collect(),
            meetings: self.scene.meetings,
            ..self.performance
        };
        (performance, self.replies)
    }

    fn receive(&mut self, arrival: Arrival) {
        let Arrival {
            process, who, at, ..
        } = arrival;
        self.performance.reached.insert(at);
        if !self.policy.cares_for(at) {
            return self.replies.push((arrival.line, Reply::Go(u32::MAX)));
        }
        // An async lock asks once more, when it knows its object.
        if arrival.object.is_none() && self.scene.atlas.has(at, Role::Lock) {
            return self.replies.push((arrival.line, Reply::Go(0)));
        }
        let is_back = |it: &&mut Held| {
            let before = it.arrival;
            it.line.is_none() && (before.process, before.who, before.at) == (process, who, at)
        };
        if let Some(held) = self.scene.held.iter_mut().find(is_back) {
            held.line = Some((arrival.line, self.scene.now));
            return;
        }
        let visit = self.visits.entry((process, arrival.test, who, at));
        let visit = *visit.and_modify(|it| *it += 1).or_insert(1);
        self.scene.arrived(&arrival);
        let time_left = (ALLOWANCE + self.time_free).saturating_sub(self.time_held);
        match self.policy.decide(&arrival, visit, &mut self.scene) {
            Decision::Hold(hold, limit) if !time_left.is_zero() => {
                self.scene.hold(arrival, visit, hold, limit.min(time_left));
            }
            decision => {
                let gate = (process, arrival.test, at);
                let visits = self.visits_of_gates.entry(gate).or_default();
                let may_skip = matches!(decision, Decision::Go) && self.scene.held.is_empty();
                let skipped = if may_skip { *visits / THINNING } else { 0 };
                *visits += 1 + skipped;
                let skipped = skipped.try_into().unwrap_or(u32::MAX);
                self.replies.push((arrival.line, Reply::Go(skipped)));
                self.scene.went(&arrival);
            }
        }
    }

    fn release(&mut self, held: Held) {
        let Held { arrival, .. } = held;
        (self.replies).extend(held.line.map(|it| (it.0, Reply::Go(0))));
        self.scene.went(&arrival);
        let made = Made {
            hold: held.hold,
            test: arrival.test,
            thread: self.scene.whose(arrival.process, arrival.who),
            visit: held.visit,
            lasted: self.scene.now - held.since,
            is_met: held.is_met,
        };
        self.policy.released(&made);
        self.performance.holds.push(made);
    }

    fn counted(
        &mut self,
        process: Process,
        harness: Option<u32>,
        system: impl FnOnce(Process) -> Vec<SystemThread>,
    ) {
        let Some(vigil) = self.vigils.get_mut(&process) else {
            return;
        };
        let scene = &mut self.scene;
        vigil.conclude(process, scene, harness, system);
        for stand in vigil.stands.iter().filter(|it| it.waits()) {
            let atlas = scene.atlas;
            if let Some(who) = stand.who {
                scene.blocked((process, who), |place| stand.is_at(place, atlas));
            }
        }
        // Where only the held can move, what they wait for cannot come.
        let (moving, now) = (vigil.moving(), scene.now);
        let own = (scene.held.iter_mut()).filter(|it| it.arrival.process == process);
        let own: Vec<_> = own.collect();
        let is_settled = |it: &&mut Held| !it.is_met && vigil.has_been_still_since(it.since);
        let is_futile = moving <= own.len() && own.iter().all(is_settled);
        if let Some(oldest) = own.into_iter().next().filter(|_| is_futile) {
            oldest.deadline = now;
        }
    }
}

impl Held {
    /// A task that is between two polls gets its answer at the next, if there is one.
    fn is_due_at(now: Instant) -> impl Fn(&Self) -> bool {
        const CANCELLED_AFTER: Duration = Duration::from_secs(1);
        move |held| match held.line {
            Some(_) => held.deadline <= now,
            None => held.deadline + CANCELLED_AFTER <= now,
        }
    }
}
