//! The two things that a chart knows of priorities: set-up comes first, and ceilings hold.

use super::Encoder;
use super::variables::Key;
use crate::Guard;
use crate::translate::cast::Use;
use crate::translate::{RegionId, Resource};
use threadchart_pcfg::{LockMode, Priority};

impl Encoder<'_> {
    /// Whether the set-up code of the region's core has ended.
    pub(super) fn is_set_up(&self, me: RegionId) -> Guard {
        let setups = self.regions().filter(|&(other, _)| {
            other != me && matches!(self.priorities(other, me), Some([Priority::Setup, _]))
        });
        Guard::all(setups.map(|(_, it)| Guard::In(it.state(it.member.track.end()))))
    }

    /// A thread that another's lock keeps from running cannot take a lock of that kind, and so
    /// such locks are in no cycle.
    pub(super) fn is_unmasked(&self, me: RegionId, wanted: Resource) -> Guard {
        let masking = |lock: Resource| self.pcfg.objects[lock.object].masking;
        if masking(wanted).is_none() {
            return Guard::TRUE;
        }
        let others = self.users.iter().filter(|&(&(lock, usage), holders)| {
            let keeps_out = |&holder: &RegionId| {
                let priorities = self.priorities(holder, me).filter(|_| holder != me);
                masking(lock)
                    .zip(priorities)
                    .is_some_and(|(it, [_, own])| it.may_cover(own))
            };
            lock != wanted
                && usage == Use::Lock(LockMode::Exclusive)
                && holders.iter().any(keeps_out)
        });
        Guard::all(others.map(|(&(lock, _), _)| {
            let holder = self.variable(Key::Holder(lock));
            Guard::any([holder.is(0), holder.is(me.code())])
        }))
    }

    fn priorities(&self, first: RegionId, second: RegionId) -> Option<[Priority; 2]> {
        let thread = |region| self.region(region).member.runner.thread;
        self.pcfg.on_one_core(thread(first)?, thread(second)?)
    }
}
