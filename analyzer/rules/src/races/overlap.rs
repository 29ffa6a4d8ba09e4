//! Whether starts, joins and executors let two threads be at their accesses at once.

use super::Search;
use super::steps::{Step, Token};
use super::ways::Way;
use threadchart_pcfg::{Claim, Datum, Instances, Moment, ThreadId, ThreadKind};

use threadchart_resolve::FunctionKey;

const MAX_GENERATIONS: usize = 6;

/// Where a thread is, or where it starts the `child` that leads to an access.
#[derive(Clone, Copy)]
pub(super) struct Forebear {
    pub thread: ThreadId,
    pub at: Moment,
    pub child: Option<ThreadId>,
}

impl Search<'_> {
    /// Whether priorities let the second run in the middle of the first's access.
    pub(super) fn can_cut_in(&self, first: &Way, second: &Way) -> bool {
        let (pcfg, ids) = (self.pcfg, [first.thread(), second.thread()]);
        // A handler may belong to either core.
        let has_handler = ids
            .iter()
            .any(|&it| pcfg.threads[it].kind == ThreadKind::Handler);
        if !self.are_placed(first, second)
            || pcfg.on_one_core(ids[0], ids[1]).is_none() && !has_handler
        {
            return true;
        }
        let (levels, holds) = (
            self.levels(first.access.at, &first.climb),
            first.grips.iter().map(|it| it.held),
        );
        // After a fault handler that never returns, nothing goes on.
        let is_fatal =
            pcfg.threads[ids[1]].kind == ThreadKind::Handler && !pcfg.threads[ids[1]].can_end;
        !is_fatal && self.cx.can_interrupt(ids[1], (ids[0], &levels), holds)
    }

    /// Whether both run on bare metal.
    pub(super) fn are_placed(&self, first: &Way, second: &Way) -> bool {
        [first, second]
            .iter()
            .all(|it| self.pcfg.priority(it.thread()).is_some())
    }

    pub(super) fn can_run_at_once(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let (pcfg, ids) = (self.pcfg, [first.thread(), second.thread()]);
        let [one, other] = ids.map(|it| &pcfg.threads[it]);
        if one.kind == ThreadKind::Caller && other.kind == ThreadKind::Caller {
            return pcfg.run_together(ids[0], ids[1])
                && !datum.object.confined
                && (self.has_many_callers(first) || self.has_many_callers(second));
        }
        let is_one_lane = one.schedule.lane.is_some()
            && one.schedule.lane == other.schedule.lane
            && one
                .executor
                .zip(other.executor)
                .is_none_or(|it| it.0 == it.1);
        let place = |way| (Way::thread(way), self.forebears(way)[0].at);
        if is_one_lane || !pcfg.can_overlap(place(first), place(second), &datum.object) {
            return false;
        }
        if ids[0] == ids[1] {
            // Each run of a parent that repeats begins afresh, so there it must be joined in sight.
            let is_waited_for = |(parent, at): (ThreadId, Moment)| {
                let joins = |it: &Step| it.token == Token::End(ids[0]);
                let runs_once = pcfg.threads[parent]
                    .order
                    .as_ref()
                    .is_some_and(|it| it.runs_once);
                self.is_idle(parent, at, ids[0])
                    && (runs_once || self.steps(at.0).iter().any(joins))
            };
            return one.schedule.is_parallel
                || one.schedule.multiplies && !one.parent.is_some_and(is_waited_for);
        }
        let Some((own, others)) = self.common_forebear(first, second) else {
            return true;
        };
        let order = pcfg.threads[own.thread].order.as_ref();
        let is_one_run = order.is_some_and(|it| it.runs_once) || datum.object.confined;
        let is_clear = |here: Forebear, there: Forebear, thread| {
            there
                .child
                .is_none_or(|it| it == thread && self.is_idle(here.thread, here.at, it))
        };
        !(is_one_run
            && own.child != others.child
            && is_clear(own, others, ids[1])
            && is_clear(others, own, ids[0]))
    }

    /// The two as their nearest common ancestor sees them.
    pub(super) fn common_forebear(
        &self,
        first: &Way,
        second: &Way,
    ) -> Option<(Forebear, Forebear)> {
        let others = self.forebears(second);
        self.forebears(first)
            .iter()
            .find_map(|&own| Some((own, *others.iter().find(|it| it.thread == own.thread)?)))
    }

    /// The way's own thread comes first.
    pub(super) fn forebears<'w>(&self, way: &'w Way) -> &'w [Forebear] {
        way.forebears.get_or_init(|| {
            let own = Forebear {
                thread: way.thread(),
                at: self.timed_place(way),
                child: None,
            };
            let all = std::iter::successors(Some(own), |it| {
                let (thread, at) = self.pcfg.threads[it.thread].parent?;
                let child = Some(it.thread);
                Some(Forebear { thread, at, child })
            });
            all.take(MAX_GENERATIONS).collect()
        })
    }

    /// What the function that a library's user calls says of threads.
    pub(super) fn claim_of_entry(&self, way: &Way) -> Claim {
        let (claims, key) = (
            &self.pcfg.sharing.claims,
            self.pcfg.frames[way.climb.entry].key,
        );
        match self.pcfg.declarations.functions[key].owner {
            _ if self.is_marked_safe(key) => Claim::ThreadSafe,
            Some(owner) => claims.of_types[owner],
            None => Claim::None,
        }
    }

    /// The function, or one that it overrides.
    fn is_marked_safe(&self, key: FunctionKey) -> bool {
        let (declarations, safe) = (
            &self.pcfg.declarations,
            &self.pcfg.sharing.claims.safe_functions,
        );
        let function = &declarations.functions[key];
        let ancestors = function
            .owner
            .iter()
            .flat_map(|&it| &declarations.types[it].ancestors);
        let mut inherited = ancestors.flat_map(|&it| &declarations.types[it].members);
        !safe.is_empty()
            && (safe.contains(&key)
                || inherited.any(|it| {
                    declarations.functions[*it].name == function.name && safe.contains(it)
                }))
    }

    fn has_many_callers(&self, way: &Way) -> bool {
        self.pcfg.threads[way.thread()].instances != Instances::One
            && !matches!(
                self.claim_of_entry(way),
                Claim::NotThreadSafe | Claim::Trusted
            )
    }

    /// The access, or the nearest call above it, whose place in its thread's order is known.
    fn timed_place(&self, way: &Way) -> Moment {
        let order = self.pcfg.threads[way.thread()].order.as_ref();
        let timed = order.and_then(|order| {
            let mut levels = self.levels(way.access.at, &way.climb).into_iter();
            levels.find(|it| order.timings.contains_key(it))
        });
        timed.unwrap_or(way.access.at)
    }

    fn is_idle(&self, parent: ThreadId, at: Moment, child: ThreadId) -> bool {
        self.pcfg.threads[parent]
            .order
            .as_ref()
            .is_some_and(|order| {
                let bit = order.family.iter().position(|&it| it == child);
                bit.zip(order.timings.get(&at))
                    .is_some_and(|(bit, it)| it.idle >> bit & 1 == 1)
            })
    }
}
