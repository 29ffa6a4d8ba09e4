//! Whether an acquisition is already past by the time that a wait begins.

use super::lock_need::{Case, MAX_FRAMES};
use super::survey::Side;
use super::walk::Walk;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use threadchart_pcfg::{EventKind, EventRef, Moment, ThreadId, ThreadKind};

/// Whether a thread can go on from one place to another. Each answer costs a walk.
pub(super) type Sequences = RefCell<FxHashMap<[Moment; 2], bool>>;

impl Case<'_, '_> {
    /// Whether the thread can be at an acquisition while the wait is on.
    pub fn is_still_to_come(&self, thread: ThreadId, acquisition: EventRef) -> bool {
        let (survey, pcfg) = (self.survey, self.survey.pcfg);
        let (wait, at) = (
            (self.waiter.thread, pcfg.moment(self.nesting.operation())),
            pcfg.moment(acquisition),
        );
        let locks = survey
            .objects_of(acquisition)
            .iter()
            .filter(|it| self.hold.objects.contains(it));
        let overlaps = locks
            .into_iter()
            .any(|&it| pcfg.can_overlap(wait, (thread, at), &pcfg.objects[it]));
        let is_seen_past = |earlier: EventRef| {
            let signals = survey
                .objects_of(earlier)
                .iter()
                .flat_map(|&it| survey.on(it, Side::Gives));
            let mut own = signals
                .filter(|it| pcfg.threads_of(it.frame).any(|it| it == thread))
                .take(4);
            survey.joined_by(earlier).contains(&thread)
                || own.any(|&signal| !self.goes_on(pcfg.moment(signal), at))
        };
        overlaps
            && pcfg.threads[thread].kind != ThreadKind::Callback
            && !self
                .earlier
                .get_or_init(|| self.earlier_waits())
                .iter()
                .copied()
                .any(is_seen_past)
    }

    fn goes_on(&self, from: Moment, to: Moment) -> bool {
        *self
            .sequences
            .borrow_mut()
            .entry([from, to])
            .or_insert_with(|| Walk::leads(self.survey, from, to))
    }

    /// The joins, receives and waits that the waiting thread can have come through.
    fn earlier_waits(&self) -> Vec<EventRef> {
        let (pcfg, wait) = (self.survey.pcfg, self.nesting.operation());
        let way = self.waiter.calls.iter().chain(&self.nesting.chain);
        let mut level: Vec<_> = way
            .flat_map(|it| (0..it.index as usize).map(|index| EventRef::new(it.frame, index)))
            .collect();
        let mut found = Vec::new();
        for _ in 0..3 {
            found.extend(
                level
                    .iter()
                    .copied()
                    .filter(|&it| match pcfg.event(it).kind {
                        _ if pcfg.moment(it) == pcfg.moment(wait) => false,
                        EventKind::Operation { action, .. } => {
                            Side::of(action) == Some(Side::Takes)
                        }
                        EventKind::Join { .. } => true,
                        _ => false,
                    }),
            );
            let callees = level
                .iter()
                .flat_map(|&it| pcfg.event(it).targets())
                .filter(|&&it| pcfg.frames[it].synchronises);
            level = callees
                .flat_map(|&it| pcfg.events_of(it))
                .map(|it| it.0)
                .take(MAX_FRAMES)
                .collect();
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
