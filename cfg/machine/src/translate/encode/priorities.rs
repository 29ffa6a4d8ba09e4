//! When a thread of firmware is sure not to have its core.
//!
//! A chart does not show where a task awaits, so a task that can await keeps nobody from running,
//! except by a lock.

use super::Encoder;
use super::variables::Key;
use crate::Guard;
use crate::translate::RegionId;
use crate::translate::cast::Use;
use crate::translate::track::SpotKind;
use threadchart_ir::{Flags, FunctionKind};
use threadchart_pcfg::{LockMode, Priority};

impl Encoder<'_> {
    pub(super) fn has_core(&self, me: RegionId) -> Guard {
        let thread = self.region(me).member.runner.thread;
        let Some(own) = thread.and_then(|it| self.pcfg.priority(it)) else {
            return Guard::TRUE;
        };
        let rivals = self
            .regions()
            .filter_map(|(other, _)| self.is_out_of_the_way(other, me));
        let locks = self
            .users
            .iter()
            .filter(|it| it.0.1 == Use::Lock(LockMode::Exclusive));
        let masks = locks.filter(|it| {
            self.pcfg.objects[it.0.0.object]
                .masking
                .is_some_and(|it| it.may_cover(own))
        });
        let unmasked = masks.flat_map(|(&(lock, _), holders)| {
            let near = holders
                .iter()
                .filter(move |&&it| self.priorities(it, me).is_some());
            near.map(move |it| !self.variable(Key::Holder(lock)).is(it.code()))
        });
        Guard::all(rivals.chain(unmasked))
    }

    /// `None` if the other region never keeps this one from running.
    fn is_out_of_the_way(&self, other: RegionId, me: RegionId) -> Option<Guard> {
        let (region, [theirs, own]) = (self.region(other), self.priorities(other, me)?);
        let track = &region.member.track;
        if theirs == Priority::Setup {
            return Some(Guard::In(region.state(track.end())));
        }
        let goes_first =
            theirs.is_above(own) || theirs == own && matches!(own, Priority::Level(1..));
        let can_await = region.member.runner.entries.iter().any(|it| {
            let function = self.pcfg.workspace.function(it.function);
            function.flags.contains(Flags::ASYNC) || function.kind == FunctionKind::AsyncBlock
        });
        let rests = track
            .spots
            .iter_enumerated()
            .filter(|it| !matches!(it.1.kind, SpotKind::Code(_) | SpotKind::Leaving(_)));
        (goes_first && !can_await)
            .then(|| Guard::any(rests.map(|it| Guard::In(region.state(it.0)))))
    }

    /// Those of two different regions on one core.
    fn priorities(&self, first: RegionId, second: RegionId) -> Option<[Priority; 2]> {
        let thread = |region| self.region(region).member.runner.thread;
        self.pcfg
            .on_one_core(thread(first)?, thread(second)?)
            .filter(|_| first != second)
    }
}
