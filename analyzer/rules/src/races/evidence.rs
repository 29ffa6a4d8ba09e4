//! Whether two threads are sure to meet on one object, and the datum is meant to be shared.
//!
//! Where the threads and their order are all in sight, the objects decide. A library's users, and
//! threads in code too large to follow exactly, need a sign of [intent](super::intent).

use super::Search;
use super::intent::Case;
use super::locks::Whose;
use super::ways::{Root, Way};
use threadchart_pcfg::{Claim, Datum, DatumKind, FrameId, Origin, PathRoot, ThreadKind};

/// With no more functions than this, each call has a frame of its own.
const SMALL_PROGRAM: usize = 1000;
/// Fields between the instance that a thread starts from and the datum.
const MAX_MEMBERS: usize = 2;
const MAX_CALLS: usize = 6;

impl Search<'_> {
    pub(super) fn surely_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        if self.are_placed(first, second) {
            return self.objects_meet(case, first, second);
        }
        let meet = if self.is_user(first) && self.is_user(second) {
            self.users_meet(case, first, second)
        } else if self.is_in_sight(case.datum, first, second) {
            self.objects_meet(case, first, second)
        } else {
            self.service_meets(case, first, second)
                && !self.sets_up(case.datum, first)
                && !self.sets_up(case.datum, second)
        };
        meet && (self.is_small_program() || !self.may_follow_a_protocol(case, first, second))
    }

    /// Large code keeps threads apart by conventions that no lock shows.
    fn may_follow_a_protocol(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let pcfg = self.pcfg;
        if [first, second]
            .iter()
            .any(|it| self.is_user(it) && self.is_initialiser(it))
        {
            return true;
        }
        if case.is_guarded || self.is_user(first) && self.claim_of_entry(first) == Claim::ThreadSafe
        {
            return false;
        }
        let follows = |own: &Way, other: &Way| {
            // The same work is done either in the background or at once.
            let is_alternative = pcfg.threads[other.thread()]
                .parent
                .is_some_and(|it| it.0 == own.thread())
                && pcfg.frames[own.access.at.0].key == pcfg.frames[other.access.at.0].key
                && !other.is_locked();
            is_alternative
                || self.is_user(own)
                    && !own.is_locked()
                    && (self.is_setter(own)
                        || case
                            .called_locked
                            .contains(&pcfg.frames[own.climb.entry].key)
                        || self.is_user(other)
                            && other.access.stores()
                            && self.then_announces(case.datum, other))
        };
        case.is_set_up_once && !case.is_counted
            || !case.is_read
            || follows(first, second)
            || follows(second, first)
    }

    pub(super) fn is_small_program(&self) -> bool {
        self.pcfg.declarations.functions.len() <= SMALL_PROGRAM
    }

    fn is_user(&self, way: &Way) -> bool {
        self.pcfg.threads[way.thread()].kind == ThreadKind::Caller
    }

    /// Whether the order between the two threads is known, and no frame mixes up contexts.
    fn is_in_sight(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let pcfg = self.pcfg;
        let is_closed = |thread| {
            let thread: &threadchart_pcfg::Thread = &pcfg.threads[thread];
            thread.order.is_some() && (thread.kind == ThreadKind::Main || datum.object.confined)
        };
        let is_clear = |way: &Way| {
            let starts = self.forebears(way).iter().skip(1).map(|it| it.at.0);
            let mut frames = starts.chain([way.access.at.0]);
            self.is_small_program() || frames.all(|it| self.has_one_context(it))
        };
        // Two contexts of one start may be kept apart by anything at all.
        let [one, other] = [first, second].map(|it| it.thread());
        let are_twins = one != other && pcfg.threads[one].start == pcfg.threads[other].start;
        (!are_twins || self.is_small_program())
            && is_clear(first)
            && is_clear(second)
            && self
                .common_forebear(first, second)
                .is_some_and(|(common, _)| {
                    (first.thread() == second.thread()
                        || pcfg.threads[common.thread].order.is_some())
                        && self.forebears(first).iter().any(|it| is_closed(it.thread))
                })
    }

    /// One short chain of calls leads to the frame, from the entry of one thread.
    fn has_one_context(&self, mut frame: FrameId) -> bool {
        for _ in 0..=MAX_CALLS {
            match self.pcfg.callers_of(frame) {
                [] => return self.pcfg.threads_entering(frame).count() == 1,
                [only] => frame = only.frame,
                _ => break,
            }
        }
        false
    }

    fn objects_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let (datum, ways) = (case.datum, [first, second]);
        let is_single = datum.object.origin == Origin::Once;
        let is_picked = |way: &Way| matches!(way.root, Root::Loose | Root::Found);
        let is_given = |way: &Way| way.root != Root::Made;
        let are_all = |root| ways.iter().all(|it| it.root == root);
        // An object whose own lock is mostly held for the datum is meant to be shared.
        let is_own_lock = |way: &Way| way.grips.iter().any(|it| it.whose == Whose::Own);
        if ways.iter().any(|it| is_own_lock(it))
            && ways.iter().all(|it| is_given(it) || is_single)
            && self.pcfg.location(first.access.at) != self.pcfg.location(second.access.at)
            && (case.is_stored_under_lock || case.is_mostly_locked())
        {
            return true;
        }
        if are_all(Root::Found) {
            return self.is_small_program();
        }
        if are_all(Root::Global) {
            return is_single || !datum.object.confined;
        }
        if !ways
            .iter()
            .all(|it| it.is_exact() || it.root == Root::Global)
        {
            return false;
        }
        let is_one_thread = first.thread() == second.thread();
        if is_single {
            // Of the threads that take messages, only one gets this object.
            return !(is_one_thread && ways.iter().all(|it| is_picked(it) && self.is_received(it)));
        }
        if ways.iter().any(|it| is_picked(it)) {
            // Its maker changes a message after sending it.
            let changes = |way: &Way| way.root == Root::Made && way.access.stores();
            return !is_one_thread
                && ways.iter().any(|it| changes(it))
                && ways.iter().any(|it| is_picked(it) && self.is_received(it));
        }
        if is_one_thread {
            return datum.common_to.contains(&first.thread())
                && is_given(first)
                && is_given(second);
        }
        let [one, other] = ways.map(|it| &self.pcfg.threads[it.thread()]);
        let [above_one, above_other] = [one, other].map(|it| it.parent.map(|it| it.0));
        is_given(first) && above_one == Some(second.thread())
            || is_given(second) && above_other == Some(first.thread())
            || above_one == above_other
                && one.start != other.start
                && is_given(first)
                && is_given(second)
    }

    fn is_received(&self, way: &Way) -> bool {
        let Some(PathRoot::Variable(frame, var)) = way.climb.path.as_ref().map(|it| it.root) else {
            return true;
        };
        let call = self.pcfg.summary(frame).call_that_sets(var);
        call.is_some_and(|(at, _)| {
            self.takes_at((frame, at)) || !self.pcfg.frames[frame].events_at(at).is_empty()
        })
    }

    /// A thread that an object starts, and the object's users or its other threads.
    fn service_meets(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let (pcfg, ways) = (self.pcfg, [first, second]);
        let Some(owner) = case.owner else {
            return false;
        };
        let is_held = |way: &Way| {
            let path = way.climb.path.as_ref();
            matches!(way.root, Root::Global | Root::Receiver | Root::Captured)
                && path.is_none_or(|it| it.members.len() <= MAX_MEMBERS + 1)
                && !self.forks_itself(way)
        };
        let is_at_home = |way: &Way| self.is_at_home(way.climb.entry, owner);
        let [one, other] = ways.map(|it| &pcfg.threads[it.thread()]);
        // Instances of one thread share a static, or the object that hands them out as jobs.
        let is_job = |way: &Way| {
            one.kind == ThreadKind::Task
                && one.schedule.multiplies
                && (way.root != Root::Receiver
                    || way
                        .climb
                        .path
                        .as_ref()
                        .is_some_and(|it| !it.members.is_empty()))
                && case.datum.object.origin != Origin::Repeated
        };
        let is_twin = one.start == other.start
            || pcfg.frames[first.climb.entry].key == pcfg.frames[second.climb.entry].key;
        if !ways.iter().all(|it| is_held(it)) || is_twin && !ways.iter().all(|it| is_job(it)) {
            return false;
        }
        if self.is_stop_flag(first, second) || self.is_stop_flag(second, first) {
            return true;
        }
        let is_near = |way: &Way| is_at_home(way) || !self.is_user(way) && way.is_exact();
        let is_setting = |way: &Way| self.is_user(way) && case.locked == 0 && self.is_setter(way);
        ways.iter().all(|it| is_near(it))
            && (case.is_guarded
                || case.is_mostly_locked()
                    && self.is_open_to_users(first)
                    && self.is_open_to_users(second)
                || self.is_small_program()
                || ways
                    .iter()
                    .all(|it| is_at_home(it) && self.is_small(it.climb.entry) && !is_setting(it)))
    }

    /// Each instance of such a task has an object of its own.
    fn forks_itself(&self, way: &Way) -> bool {
        let start = self.pcfg.threads[way.thread()].start;
        start.is_some_and(|it| it.function == self.pcfg.frames[way.climb.entry].function)
    }

    /// Two calls into a library, on the one instance that its users share.
    fn users_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let ways = [first, second];
        let members = |way: &Way| way.climb.path.as_ref().map(|it| it.members.clone());
        let entries = ways.map(|it| it.climb.entry);
        let is_marked = ways
            .iter()
            .any(|it| self.claim_of_entry(it) == Claim::ThreadSafe);
        if ways
            .iter()
            .any(|it| self.claim_of_entry(it) == Claim::NotThreadSafe)
            || !self.are_kin(entries[0], entries[1])
        {
            return false;
        }
        // A call goes on changing an object that it has put where the other can find it.
        let is_published = |own: &Way, other: &Way| {
            own.root == Root::Made
                && own.access.stores()
                && !own.is_locked()
                && matches!(other.root, Root::Global | Root::Receiver)
                && (other.root == Root::Global || members(other).is_some_and(|it| !it.is_empty()))
        };
        if (is_marked || self.is_small_program() && ways.iter().any(|it| it.is_locked()))
            && (is_published(first, second) || is_published(second, first))
        {
            return true;
        }
        if first.root != second.root
            || !matches!(first.root, Root::Global | Root::Receiver)
            || members(first) != members(second)
        {
            return false;
        }
        let depth = members(first).map_or(0, |it| it.len());
        let depth = depth.saturating_sub(case.datum.kind.is_object().into());
        if depth > MAX_MEMBERS || case.is_guarded || is_marked {
            return depth <= MAX_MEMBERS;
        }
        if case.datum.kind == DatumKind::UnknownCollection {
            return false;
        }
        let is_own = depth == 0
            && case
                .owner
                .is_none_or(|owner| entries.iter().all(|&it| self.is_at_home(it, owner)));
        let is_locked = ways.iter().any(|it| it.is_locked());

        if !entries.iter().all(|&it| self.is_small(it)) {
            return is_own
                && is_locked
                && !ways.iter().all(|it| it.is_protected())
                && !ways.iter().any(|it| !it.is_locked() && self.is_setter(it))
                && case.is_mostly_locked()
                && ways.iter().all(|it| self.is_open_to_users(it));
        }
        let policy = self.policy(entries[0]).max(self.policy(entries[1]));
        let is_compound = case.datum.kind != DatumKind::Field || case.is_counted;
        match is_locked {
            true => {
                (is_own && !ways.iter().all(|it| it.is_protected()) || self.is_small_program())
                    && (case.is_stored_under_lock
                        || case.locked >= case.unlocked
                        || self.is_small_program())
                    && (policy.locks_mostly() || self.is_small_program())
            }
            false => {
                is_own
                    && is_compound
                    && (policy.locks_mostly() || self.is_small_program() && policy.locks_often())
            }
        }
    }
}
