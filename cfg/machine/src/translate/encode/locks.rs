//! A lock admits one holder or many readers.

use super::variables::Key;
use super::{Alternative, Deed, Encoder, RegionId, Resource};
use crate::translate::cast::Use;
use crate::translate::holding::Holding;
use crate::translate::step::Outcome;
use crate::translate::track::SpotId;
use crate::{Action, EffectKind, Expression, Guard};
use threadchart_pcfg::{LockMode, Origin};

impl Encoder<'_> {
    pub(super) fn acquire(
        &self,
        me: RegionId,
        lock: Resource,
        mode: LockMode,
        outcome: Outcome,
    ) -> Alternative {
        let holder = self.variable(Key::Holder(lock));
        let free = match mode {
            LockMode::Exclusive => self.is_free(lock),
            LockMode::Shared => holder.is(0),
        };
        let reenters = self.reenters(me, lock);
        let admitted = Guard::any(
            [free]
                .into_iter()
                .chain(reenters.then(|| holder.is(me.code()))),
        );

        if outcome != Outcome::Done {
            let refusal = self.act(EffectKind::Refused, "fails to lock", &[lock]);
            return refusal.when(self.fails(!admitted));
        }
        let holds = |holds: Guard| Deed::Locks {
            lock,
            reenters: Guard::all([Guard::Constant(self.nests(me, lock)), holds]),
        };
        if mode == LockMode::Shared {
            let counts = [Key::Reading(me, lock), Key::Readers(lock)].map(|it| self.variable(it));
            let reads = self.act(EffectKind::AcquireShared, "read-locks", &[lock]);
            let reads = reads.doing(holds(Guard::any([
                holder.is(me.code()),
                counts[0].above(0),
            ])));
            let once = self.region(me).member.is_environment();
            let admitted = Guard::all([admitted].into_iter().chain(once.then(|| counts[0].is(0))));
            return reads.when(admitted).then(counts.map(|it| it.increment()));
        }
        let mut take = holder.set(me.code());
        if reenters {
            take = Action::If {
                guard: holder.is(me.code()),
                then: vec![self.variable(Key::Depth(me, lock)).increment()],
                otherwise: vec![take],
            };
        }
        let locks = self.act(EffectKind::Acquire, "locks", &[lock]);
        let locks = locks.doing(holds(holder.is(me.code())));
        locks.when(admitted).then([take])
    }

    /// Frees one of the locks that the thread holds, or does nothing.
    pub(super) fn release(
        &self,
        me: RegionId,
        at: SpotId,
        locks: &[Resource],
        mode: LockMode,
    ) -> Vec<Alternative> {
        let may_hold = |&lock: &Resource| {
            let holding = self.holding(me, lock);
            holding.is_some_and(|it| it.at(at) && it.modes.contains(&mode))
        };
        let kind = match mode {
            LockMode::Exclusive => EffectKind::Release,
            LockMode::Shared => EffectKind::ReleaseShared,
        };
        let locks: Vec<_> = locks.iter().copied().filter(may_hold).collect();
        let holds = |lock| match mode {
            LockMode::Exclusive => self.variable(Key::Holder(lock)).is(me.code()),
            LockMode::Shared => self.variable(Key::Reading(me, lock)).above(0),
        };
        let is_environment = self.region(me).member.is_environment();
        if let (&[lock], false) = (locks.as_slice(), is_environment) {
            let frees = Action::when(holds(lock), self.unlock(me, lock, mode));
            return vec![self.act(kind, "unlocks", &[lock]).then([frees])];
        }
        let each = locks.iter().map(|&lock| {
            let unlocks = self.act(kind, "unlocks", &[lock]).when(holds(lock));
            unlocks.then(self.unlock(me, lock, mode))
        });
        let none = Guard::all(locks.iter().map(|&lock| !holds(lock)));
        let idle = Alternative::new("has no lock to free".to_owned()).when(none);
        each.chain((!is_environment).then_some(idle)).collect()
    }

    fn unlock(&self, me: RegionId, lock: Resource, mode: LockMode) -> Vec<Action> {
        if mode == LockMode::Shared {
            let counts = [Key::Reading(me, lock), Key::Readers(lock)];
            return counts.map(|it| self.variable(it).decrement()).into();
        }
        let free = vec![self.variable(Key::Holder(lock)).set(0)];
        if !self.reenters(me, lock) {
            return free;
        }
        let depth = self.variable(Key::Depth(me, lock));
        vec![Action::If {
            guard: depth.above(0),
            then: vec![depth.decrement()],
            otherwise: free,
        }]
    }

    /// Frees the first of the locks that the thread holds, however often it has re-entered.
    pub(super) fn suspend(&self, me: RegionId, locks: &[Resource]) -> Alternative {
        if locks.is_empty() {
            return Alternative::new(String::new());
        }
        let resumes = self.variable(Key::Resumes(me));
        let actions = locks.iter().enumerate().map(|(index, &lock)| {
            let holder = self.variable(Key::Holder(lock));
            let is_first = (index > 0).then(|| resumes.is(0));
            let holds = Guard::all([holder.is(me.code())].into_iter().chain(is_first));
            Action::when(holds, vec![holder.set(0), resumes.set(self.code(lock))])
        });
        self.act(EffectKind::Suspend, "frees", locks).then(actions)
    }

    pub(super) fn resume(&self, me: RegionId, locks: &[Resource]) -> Alternative {
        let resumes = self.variable(Key::Resumes(me));
        let mut retakes = self.act(EffectKind::Resume, "retakes", locks);
        for &lock in locks {
            let is_owed = resumes.is(self.code(lock));
            let take = self.variable(Key::Holder(lock)).set(me.code());
            retakes = retakes
                .when(Guard::any([!is_owed.clone(), self.is_free(lock)]))
                .then([Action::when(is_owed, vec![take])]);
        }
        let retakes = retakes.doing(Deed::Retakes(locks.to_vec()));
        retakes.then([resumes.set(0)])
    }

    /// Frees all that the thread may still hold at its end.
    pub(super) fn free_all(&self, me: RegionId) -> Vec<Action> {
        let member = self.region(me).member;
        let mut actions = Vec::new();
        let held = member.holdings.iter();
        for (&object, holding) in held.filter(|(_, it)| it.at(member.track.end())) {
            for lock in self.resources(me, &[object]) {
                if holding.modes.contains(&LockMode::Exclusive) {
                    let holder = self.variable(Key::Holder(lock));
                    let depth = self.reenters(me, lock).then_some(Key::Depth(me, lock));
                    actions.push(Action::when(holder.is(me.code()), vec![holder.set(0)]));
                    actions.extend(depth.map(|it| self.variable(it).set(0)));
                }
                if holding.modes.contains(&LockMode::Shared) {
                    let reading = self.variable(Key::Reading(me, lock));
                    let readers = self.variable(Key::Readers(lock));
                    actions.push(readers.reduce_by(Expression::Variable(reading)));
                    actions.push(reading.set(0));
                }
            }
        }
        actions
    }

    /// Whether the thread may ask for the lock while it holds it.
    pub(super) fn nests(&self, me: RegionId, lock: Resource) -> bool {
        !self.region(me).member.is_environment()
            && self.holding(me, lock).is_some_and(|it| it.nests)
    }

    /// Whether it then gets the lock. A site that runs many times may have made another lock for
    /// each request.
    fn reenters(&self, me: RegionId, lock: Resource) -> bool {
        let object = &self.pcfg.objects[lock.object];
        self.nests(me, lock) && (object.reentrant || object.origin != Origin::Once)
    }

    pub(super) fn readers_of(&self, lock: Resource) -> &[RegionId] {
        self.users(lock, Use::Lock(LockMode::Shared))
    }

    fn is_free(&self, lock: Resource) -> Guard {
        let readers = (!self.readers_of(lock).is_empty()).then_some(Key::Readers(lock));
        let counts = [Key::Holder(lock)].into_iter().chain(readers);
        Guard::all(counts.map(|it| self.variable(it).is(0)))
    }

    fn holding(&self, me: RegionId, lock: Resource) -> Option<&Holding> {
        self.region(me).member.holdings.get(&lock.object)
    }
}
