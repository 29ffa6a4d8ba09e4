//! The order that starting and joining threads puts on their steps.

use crate::{FrameId, Object, Pcfg, ThreadId, ThreadKind};
use rustc_hash::FxHashMap;
use threadchart_ir::InstructionId;

/// An instruction in a frame.
pub type Moment = (FrameId, InstructionId);

/// A set of the threads in [`Order::family`], one bit for each.
pub type Family = u128;

#[derive(Clone, Debug, Default)]
pub struct Order {
    pub family: Vec<ThreadId>,
    /// The thread runs once. If not, what is said here holds only within each of its runs.
    pub runs_once: bool,
    /// These members stand only for the instance that the current round of a loop starts. They
    /// count for the objects that it has to itself.
    pub per_round: Family,
    pub timings: FxHashMap<Moment, Timing>,
    pub ended_at_exit: Family,
}

/// What holds each time that a thread is at one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Timing {
    /// These start later, if at all.
    pub unstarted: Family,
    /// These are not running, and will not start again.
    pub ended: Family,
    /// These are not running, though they may have run and may run again.
    pub idle: Family,
}

/// Bounds the walks up and down the tree of threads.
const MAX_GENERATIONS: usize = 16;

impl Pcfg {
    /// Whether each time that one thread is at `earlier`, the other has yet to get to `later`.
    pub fn precedes(
        &self,
        (first, earlier): (ThreadId, Moment),
        later: (ThreadId, Moment),
        object: &Object,
    ) -> bool {
        if self.sets_up_for(first, later.0) {
            return true;
        }
        let mut lineage = std::iter::successors(Some((later, None)), |&((thread, _), _)| {
            Some((self.threads[thread].parent?, Some(thread)))
        });
        lineage
            .by_ref()
            .take(MAX_GENERATIONS)
            .any(|((thread, moment), child)| {
                let Some(order) = self.order_on(thread, object) else {
                    return false;
                };
                let timing = |moment| order.timings.get(&moment).copied().unwrap_or_default();
                let starts_later = |child| {
                    order
                        .members(timing(earlier).unstarted, object)
                        .any(|it| it == child)
                };
                thread == first && child.is_some_and(starts_later)
                    || self.has_ended(
                        order,
                        timing(moment).ended,
                        (first, object),
                        MAX_GENERATIONS,
                    )
            })
    }

    pub(crate) fn may_be_ordered(&self, thread: ThreadId) -> bool {
        let own = &self.threads[thread];
        own.order.is_some() || own.parent.is_some() || own.schedule.placement.is_some()
    }

    fn order_on(&self, id: ThreadId, object: &Object) -> Option<&Order> {
        let thread = &self.threads[id];
        let within_one_run =
            object.private_to.contains(&id) || object.confined && thread.kind == ThreadKind::Caller;
        thread
            .order
            .as_deref()
            .filter(|order| order.runs_once || within_one_run)
    }

    fn has_ended(
        &self,
        order: &Order,
        ended: Family,
        (thread, object): (ThreadId, &Object),
        generations: usize,
    ) -> bool {
        order.members(ended, object).any(|member| {
            let own = self.threads[member]
                .order
                .as_deref()
                .filter(|_| generations > 0);
            // Of what a member joined, only its own children are sure to have had no other start.
            member == thread
                || own.is_some_and(|own| {
                    let children = own.family.iter().enumerate().filter(|(_, it)| {
                        self.threads[**it]
                            .parent
                            .is_some_and(|(parent, _)| parent == member)
                    });
                    let children = children.fold(0, |all, (bit, _)| all | 1 << bit);
                    self.has_ended(
                        own,
                        own.ended_at_exit & children,
                        (thread, object),
                        generations - 1,
                    )
                })
        })
    }
}

impl Order {
    fn members(&self, mut set: Family, object: &Object) -> impl Iterator<Item = ThreadId> {
        let bits = std::iter::from_fn(move || {
            let bit = (set != 0).then(|| set.trailing_zeros() as usize)?;
            set &= set - 1;
            Some((bit, *self.family.get(bit)?))
        });
        bits.filter(|(bit, thread)| {
            self.per_round >> bit & 1 == 0 || object.private_to.contains(thread)
        })
        .map(|(_, thread)| thread)
    }
}
