//! The handles that threads take of themselves, as in `runner = Thread.currentThread()`.

use super::{Assembly, Item};
use crate::solve::{Act, Place, ThingId};
use smallvec::SmallVec;
use threadchart_effects::Modifiers;
use threadchart_pcfg::{EventKind, FrameId, ThreadId, ThreadKind, Waits};

impl Assembly<'_, '_> {
    /// Where the running thread was asked for, if the object is the answer.
    pub(super) fn own_handle(&self, thing: ThingId) -> Option<Place> {
        let (catalog, thing) = (&self.world.code.catalog, &self.world.things[thing]);
        let is_thread = |ty| {
            catalog
                .library_id(ty)
                .is_some_and(|it| catalog.library.is_thread(it))
        };
        let made = thing.made.filter(|_| thing.ty.is_some_and(is_thread))?;
        let name = self.body(made.frame).instructions[made.at]
            .op
            .called_name()?;
        catalog.library.own_thread.contains(&name).then_some(made)
    }

    /// A thread that has not yet told its handle is not waited for, so this join gives no order.
    pub(super) fn add_join_of_own_handles(&mut self, join: &Act, things: &[ThingId], place: Place) {
        let behind = |&it: &ThingId| self.threads_behind(it, place.frame);
        let mut threads: SmallVec<_> = things.iter().flat_map(behind).collect();
        threads.sort_unstable();
        threads.dedup();
        if threads.is_empty() {
            return;
        }
        let kind = EventKind::Join {
            threads,
            all: false,
            waits: Waits::Timed,
        };
        self.items[place.frame].push(Item {
            modifiers: Modifiers::MAYBE,
            operand: self.world.sites[join.call].call.and_then(|it| it.receiver),
            ..Item::new(place.at, join.from.step, kind)
        });
    }

    /// The started threads that such a handle can stand for, where it is used in another frame.
    pub(super) fn threads_behind(
        &self,
        thing: ThingId,
        user: FrameId,
    ) -> impl Iterator<Item = ThreadId> {
        let asked = self.own_handle(thing).filter(|it| it.frame != user);
        let threads = asked
            .into_iter()
            .flat_map(|it| self.reach.threads(it.frame));
        threads.filter(|&it| self.threads[it].kind == ThreadKind::Spawned)
    }
}
