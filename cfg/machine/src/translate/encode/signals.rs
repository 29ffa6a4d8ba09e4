//! Conditions wake their current waiters; semaphores, latches, barriers and flags count.

use super::variables::Key;
use super::{Alternative, Deed, Encoder, RegionId, Resource};
use crate::translate::cast::Use;
use crate::translate::step::Outcome;
use crate::{Action, EffectKind, Guard};
use threadchart_pcfg::{ObjectKind, Wakes};

const ONE_PERMIT: i64 = 1;
const SET_FOR_GOOD: i64 = 2;

impl Encoder<'_> {
    pub(super) fn signal(
        &self,
        me: RegionId,
        object: Resource,
        wakes: Wakes,
        stays: bool,
    ) -> Vec<Alternative> {
        let (verb, action, deed) = match self.kind(object) {
            ObjectKind::Condition => return self.notify(me, object, wakes),
            ObjectKind::Barrier => {
                let (arrive, is_last) = self.arrive(me, object, stays);
                let barrier = object;
                (
                    "arrives at",
                    Some(arrive),
                    Deed::Arrives { barrier, is_last },
                )
            }
            ObjectKind::Semaphore => {
                let permits = self.size(object).map(|_| Key::Permits(object));
                let release = permits.map(|it| self.count_up(it));
                ("gives a permit to", release, Deed::GivesPermit(object))
            }
            ObjectKind::Latch => {
                let count = self.variable(Key::Remaining(object));
                let count_down = Action::when(count.above(0), vec![count.decrement()]);
                let deed = Deed::CountsDown {
                    latch: object,
                    contributes: count.above(0),
                };
                ("counts down", Some(count_down), deed)
            }
            _ => {
                let flag = self.variable(Key::Flag(object));
                let set = match wakes {
                    Wakes::One => Action::when(flag.is(0), vec![flag.set(ONE_PERMIT)]),
                    Wakes::All => flag.set(SET_FOR_GOOD),
                };
                ("sets", Some(set), Deed::SetsFlag(object))
            }
        };
        let signals = self.act(EffectKind::Signal, verb, &[object]);
        vec![signals.then(action).doing(deed)]
    }

    /// Adds to the suspension of a lock the start of a wait on one of the conditions.
    pub(super) fn enlist(
        &self,
        me: RegionId,
        conditions: &[Resource],
        suspension: Alternative,
    ) -> Vec<Alternative> {
        if conditions.is_empty() {
            return vec![suspension];
        }
        let each = conditions.iter().map(|&condition| {
            let awaits = self.variable(Key::Awaits(me)).set(self.code(condition));
            let mut enlists = suspension.clone().then([awaits]);
            if !enlists.description.is_empty() {
                enlists.description += " and ";
            }
            enlists.description += &format!("waits on {}", self.name(condition));
            enlists.doing(Deed::Enlists(condition))
        });
        each.collect()
    }

    pub(super) fn wait(
        &self,
        me: RegionId,
        objects: &[Resource],
        outcome: Outcome,
    ) -> Vec<Alternative> {
        let has_waiters =
            |&it: &Resource| matches!(self.kind(it), ObjectKind::Condition | ObjectKind::Barrier);
        let (joined, counted): (Vec<_>, Vec<_>) = objects.iter().copied().partition(has_waiters);
        let conclude = |objects: &[Resource], passes: Guard| match outcome {
            Outcome::Done => self
                .act(EffectKind::Wait, "passes", objects)
                .when(passes)
                .doing(Deed::Passes(objects.to_vec())),
            _ => self
                .act(EffectKind::Refused, "gives up on", objects)
                .when(self.fails(!passes))
                .doing(Deed::GivesUp),
        };
        let counted = counted.into_iter().flat_map(|object| {
            let has_permits =
                self.kind(object) == ObjectKind::Semaphore && self.size(object).is_some();
            if has_permits && outcome == Outcome::Done {
                return self.count_down(Key::Permits(object), conclude(&[object], Guard::TRUE));
            }
            let (passes, take) = self.count_of(object, outcome);
            vec![conclude(&[object], passes).then(take.filter(|_| outcome == Outcome::Done))]
        });
        // Which of these the thread waits on was chosen when it joined the waiters.
        let joined = (!joined.is_empty()).then(|| {
            let awaits = self.variable(Key::Awaits(me));
            let leave = (outcome != Outcome::Done).then(|| awaits.set(0));
            conclude(&joined, awaits.is(0)).then(leave)
        });
        counted.chain(joined).collect()
    }

    /// When a wait passes, and what it takes.
    fn count_of(&self, object: Resource, outcome: Outcome) -> (Guard, Option<Action>) {
        match self.kind(object) {
            // With no count to go by, a wait may pass and may give up.
            ObjectKind::Semaphore if self.size(object).is_none() => {
                (Guard::Constant(outcome == Outcome::Done), None)
            }
            ObjectKind::Semaphore => (self.variable(Key::Permits(object)).above(0), None),
            ObjectKind::Latch => {
                let is_sure = self.size(object).is_some() || outcome == Outcome::Done;
                let is_open = self.variable(Key::Remaining(object)).is(0);
                (Guard::all([Guard::Constant(is_sure), is_open]), None)
            }
            _ => {
                let flag = self.variable(Key::Flag(object));
                let take = Action::when(flag.is(ONE_PERMIT), vec![flag.set(0)]);
                (flag.above(0), Some(take))
            }
        }
    }

    fn notify(&self, me: RegionId, condition: Resource, wakes: Wakes) -> Vec<Alternative> {
        let waiters = self.waiters(me, condition);
        let notifies = |verb: &str, woken| {
            let notifies = self.act(EffectKind::Signal, verb, &[condition]);
            notifies.doing(Deed::Notifies(condition, woken))
        };
        let mut alternatives = match wakes {
            Wakes::One => {
                let each = waiters.iter().map(|(waiter, waits, wake)| {
                    let verb = format!("wakes {} on", self.region(*waiter).description);
                    notifies(&verb, Some(*waiter))
                        .when(waits.clone())
                        .then([wake.clone()])
                });
                each.collect()
            }
            Wakes::All => {
                let anyone = Guard::any(waiters.iter().map(|it| it.1.clone()));
                vec![
                    notifies("wakes all on", None)
                        .when(anyone)
                        .then(wake_all(&waiters)),
                ]
            }
        };
        if !self.region(me).member.is_environment() {
            let nobody = Guard::all(waiters.into_iter().map(|it| !it.1));
            let lost = self.act(EffectKind::Lost, "finds no waiter on", &[condition]);
            alternatives.push(lost.when(nobody));
        }
        alternatives
    }

    /// With whether it is the last party.
    fn arrive(&self, me: RegionId, barrier: Resource, stays: bool) -> (Action, Guard) {
        let arrived = self.variable(Key::Arrived(barrier));
        let waits = stays.then(|| self.variable(Key::Awaits(me)).set(self.code(barrier)));
        let mut trip = vec![arrived.set(0)];
        trip.extend(wake_all(&self.waiters(me, barrier)));
        let is_early = arrived.below(self.parties(barrier) - 1);
        let arrive = Action::If {
            guard: is_early.clone(),
            then: [arrived.increment()].into_iter().chain(waits).collect(),
            otherwise: trip,
        };
        (arrive, !is_early)
    }

    /// A barrier does not wait for instances that the chart has no regions for.
    pub(super) fn parties(&self, barrier: Resource) -> i64 {
        let arrivers = self.users(barrier, Use::Signal);
        let present = arrivers.len() as i64;
        let is_capped = |&it: &RegionId| self.region(it).member.runner.is_capped;
        let parties = match self.size(barrier) {
            Some(parties) if arrivers.iter().any(is_capped) && !self.scope.is_envelope() => {
                parties.min(present)
            }
            Some(parties) => parties,
            None => present,
        };
        parties.max(1)
    }

    /// How many of the objects that are waited on have a count that the source does not give.
    pub fn unknown_counts(&self) -> usize {
        let unknown = self.users.keys().filter(|&&(object, kind)| {
            let counts = [
                ObjectKind::Semaphore,
                ObjectKind::Latch,
                ObjectKind::Barrier,
            ];
            kind == Use::Wait && counts.contains(&self.kind(object)) && self.size(object).is_none()
        });
        unknown.count()
    }

    /// The other regions that can wait on the object: whether each does, and how it is woken.
    fn waiters(&self, me: RegionId, object: Resource) -> Vec<(RegionId, Guard, Action)> {
        let others = self.users(object, Use::Wait).iter().filter(|&&it| it != me);
        let waiters = others.map(|&waiter| {
            let awaits = self.variable(Key::Awaits(waiter));
            (waiter, awaits.is(self.code(object)), awaits.set(0))
        });
        waiters.collect()
    }

    fn kind(&self, resource: Resource) -> ObjectKind {
        self.pcfg.objects[resource.object].kind
    }
}

fn wake_all(waiters: &[(RegionId, Guard, Action)]) -> impl Iterator<Item = Action> {
    let waiters = waiters.iter().cloned();
    waiters.map(|(_, waits, wake)| Action::when(waits, vec![wake]))
}
