//! Whether two threads are sure to meet on one object, and the datum is meant to be shared.
//!
//! In a program whose threads are all in sight, the objects decide. A library's users, and threads
//! whose order is not known, need a sign in the source: a mark, or a lock that is usually held.

use super::Search;
use super::locks::Whose;
use super::paths::{Derived, stored_value};
use super::ways::{Root, Way};
use rustc_hash::FxHashMap;
use threadchart_ir::{Flags, FunctionKind, Location, Operand};
use threadchart_pcfg::{Claim, Datum, Origin, ThreadKind};
use threadchart_resolve::TypeId;

/// A type with no more methods than this is taken to have one policy for all its fields.
const SMALL_TYPE: usize = 10;
/// Fields between a library's instance and the datum.
const MAX_MEMBERS: usize = 2;

/// A datum, with what all its accesses together say of it.
pub(crate) struct Case<'p> {
    pub datum: &'p Datum,
    pub is_guarded: bool,
    /// Places that always hold a lock, and those that do not.
    locked: usize,
    unlocked: usize,
    is_stored_under_lock: bool,
}

impl Case<'_> {
    fn is_mostly_locked(&self) -> bool {
        self.is_stored_under_lock && self.locked >= 2 * self.unlocked
    }
}

impl<'s> Search<'s> {
    pub fn case(&self, datum: &'s Datum, ways: &[Way]) -> Case<'s> {
        let mut places: FxHashMap<Location, bool> = FxHashMap::default();
        for way in ways {
            *places
                .entry(self.pcfg.location(way.access.at))
                .or_insert(true) &= way.is_locked();
        }
        let locked = places.values().filter(|it| **it).count();
        let guarded = &self.pcfg.sharing.claims.guarded_fields;
        let is_own = |way: &Way| {
            way.root == Root::Global || way.grips.iter().any(|it| it.whose == Whose::Own)
        };
        Case {
            datum,
            is_guarded: datum.field.is_some_and(|it| guarded.contains(&it)),
            locked,
            unlocked: places.len() - locked,
            is_stored_under_lock: ways.iter().any(|it| {
                it.access.stores() && places[&self.pcfg.location(it.access.at)] && is_own(it)
            }),
        }
    }

    pub(super) fn surely_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let is_caller = |way: &Way| self.pcfg.threads[way.thread()].kind == ThreadKind::Caller;
        if is_caller(first)
            && is_caller(second)
            && first.root != Root::Made
            && second.root != Root::Made
        {
            return self.users_meet(case, first, second);
        }
        if self.is_in_sight(case.datum, first, second) {
            return self.objects_meet(case, first, second);
        }
        let is_held = |way: &Way| {
            matches!(way.root, Root::Global | Root::Receiver | Root::Captured)
                && way
                    .climb
                    .path
                    .as_ref()
                    .is_none_or(|it| it.members.len() <= MAX_MEMBERS + 1)
        };
        let owner = self.owner_of(case.datum);
        let is_at_home = |way: &Way| owner.is_some_and(|it| self.is_entered_in(way, it));
        let is_alone = first.thread() == second.thread();
        is_held(first)
            && is_held(second)
            && (!is_alone || self.objects_meet(case, first, second))
            && [first, second]
                .iter()
                .all(|it| is_at_home(it) || !is_caller(it) && it.is_exact())
            && (case.is_guarded
                || case.is_mostly_locked()
                || self.is_stop_flag(first, second)
                || self.is_stop_flag(second, first)
                || is_at_home(first)
                    && is_at_home(second)
                    && owner.is_some_and(|it| self.is_small(it)))
    }

    /// Whether the order between the two threads is known.
    fn is_in_sight(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let pcfg = self.pcfg;
        let is_closed = |thread| {
            let thread: &threadchart_pcfg::Thread = &pcfg.threads[thread];
            thread.order.is_some() && (thread.kind == ThreadKind::Main || datum.object.confined)
        };
        let is_short = |way: &Way| way.climb.calls.len() <= 6;
        is_short(first)
            && is_short(second)
            && self
                .common_forebear(first, second)
                .is_some_and(|(common, _)| {
                    (first.thread() == second.thread()
                        || pcfg.threads[common.thread].order.is_some())
                        && self.forebears(first).iter().any(|it| is_closed(it.thread))
                })
    }

    fn objects_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let (datum, ways) = (case.datum, [first, second]);
        let is_single = datum.object.origin == Origin::Once;
        let is_picked = |way: &Way| matches!(way.root, Root::Loose | Root::Found);
        // A lock that one side takes on the object says that it is shared.
        let is_locked_as_shared = ways
            .iter()
            .any(|way| way.grips.iter().any(|it| it.whose == Whose::Own))
            && ways.iter().all(|it| it.root != Root::Made || is_single)
            && case.locked >= case.unlocked;
        if is_locked_as_shared
            && (first.access.at != second.access.at || first.climb.calls != second.climb.calls)
            && self.is_lock_of_object(first, second)
        {
            return true;
        }
        if ways.iter().all(|it| it.root == Root::Global)
            || ways.iter().all(|it| it.root == Root::Found)
        {
            return is_single || !datum.object.confined || first.root == Root::Found;
        }
        if !ways
            .iter()
            .all(|it| it.is_exact() || it.root == Root::Global)
        {
            return false;
        }
        if is_single {
            // Of the threads that take messages, only one gets this object.
            return first.thread() != second.thread()
                || !ways.iter().all(|it| is_picked(it) && self.is_received(it));
        }
        if ways.iter().any(|it| is_picked(it)) {
            return false;
        }
        match first.thread() == second.thread() {
            true => {
                datum.common_to.contains(&first.thread())
                    && first.root != Root::Made
                    && second.root != Root::Made
                    || datum.object.origin == Origin::StandIn && self.is_made_by_users(first)
            }
            false => {
                let [one, other] =
                    ways.map(|it| self.pcfg.threads[it.thread()].parent.map(|it| it.0));
                let is_given = |own: &Way, parent| own.root != Root::Made && parent;
                is_given(first, one == Some(second.thread()))
                    || is_given(second, other == Some(first.thread()))
                    || one == other && ways.iter().all(|it| it.root != Root::Made)
            }
        }
    }

    /// Where objects are many, only the lock of this very object is a sign.
    fn is_lock_of_object(&self, first: &Way, second: &Way) -> bool {
        [first, second].iter().any(|way| {
            way.grips.iter().any(|it| {
                it.whose == Whose::Own
                    && self.pcfg.frames[it.held.frame].key == self.pcfg.frames[way.access.at.0].key
            })
        })
    }

    fn is_received(&self, way: &Way) -> bool {
        let Some(threadchart_pcfg::PathRoot::Variable(frame, var)) =
            way.climb.path.as_ref().map(|it| it.root)
        else {
            return true;
        };
        self.pcfg
            .summary(frame)
            .call_that_sets(var)
            .is_some_and(|(at, _)| {
                self.takes_at((frame, at)) || !self.pcfg.frames[frame].events_at(at).is_empty()
            })
    }

    /// A job that a library's instance hands to a pool works on that instance.
    fn is_made_by_users(&self, way: &Way) -> bool {
        way.root != Root::Made && self.pcfg.threads[way.thread()].start.is_some()
    }

    /// Two calls into a library, on the one instance that its users share.
    fn users_meet(&self, case: &Case, first: &Way, second: &Way) -> bool {
        let (pcfg, ways) = (self.pcfg, [first, second]);
        let members = |way: &Way| way.climb.path.as_ref().map(|it| it.members.clone());
        let [Some(one), Some(other)] = ways.map(|it| self.entered_type(it)) else {
            return first.root == Root::Global
                && second.root == Root::Global
                && case.is_stored_under_lock;
        };
        let is_kin =
            |a: TypeId, b: TypeId| a == b || pcfg.declarations.types[a].ancestors.contains(&b);
        if first.root != second.root
            || !matches!(first.root, Root::Global | Root::Receiver)
            || members(first) != members(second)
            || members(first).is_some_and(|it| it.len() > MAX_MEMBERS)
            || !(is_kin(one, other) || is_kin(other, one))
            || ways
                .iter()
                .any(|it| self.claim_of_entry(it) == Claim::NotThreadSafe)
        {
            return false;
        }
        let is_marked = ways
            .iter()
            .any(|it| self.claim_of_entry(it) == Claim::ThreadSafe);
        if case.is_guarded || is_marked {
            return true;
        }
        if case.datum.kind == threadchart_pcfg::DatumKind::UnknownCollection {
            return false;
        }
        let is_at_home = self
            .owner_of(case.datum)
            .is_some_and(|it| ways.iter().all(|way| self.is_entered_in(way, it)));
        let is_small = self.is_small(one) && self.is_small(other);
        let share = self.locking_share(one).max(self.locking_share(other));
        match ways.iter().any(|it| it.is_locked()) {
            true if is_small => case.locked > 0 && share >= 0.25,
            true => is_at_home && case.is_mostly_locked(),
            false => is_small && is_at_home && (share >= 0.5 || case.datum.kind.is_atomic()),
        }
    }

    /// A thread loops until another stores a constant.
    fn is_stop_flag(&self, reader: &Way, writer: &Way) -> bool {
        let (pcfg, (frame, at)) = (self.pcfg, reader.access.at);
        let stored = stored_value(pcfg.body(writer.access.at.0), writer.access.at.1);
        let (body, is_started) = (
            pcfg.body(frame),
            pcfg.threads[reader.thread()].start.is_some(),
        );
        is_started
            && reader.climb.calls.len() <= 1
            && !reader.access.stores()
            && matches!(stored, Some(Operand::Boolean(_)))
            && super::paths::leads(body, at, at, |_| false)
            && Derived::from(body, at, None).tests(body).any(|block| {
                let returns =
                    |next| super::paths::block_leads(body, next, |it| it == at, |_| false);
                !body.blocks[block].successors().all(returns)
            })
    }

    fn owner_of(&self, datum: &Datum) -> Option<TypeId> {
        self.pcfg.declarations.fields[datum.field?].owner
    }

    fn entered_type(&self, way: &Way) -> Option<TypeId> {
        self.pcfg.declarations.functions[self.pcfg.frames[way.climb.entry].key].owner
    }

    /// The thread begins in the type, in a subtype, or in a type inside either.
    fn is_entered_in(&self, way: &Way, owner: TypeId) -> bool {
        let types = &self.pcfg.declarations.types;
        let around = std::iter::successors(self.entered_type(way), |&it| types[it].outer);
        around
            .take(4)
            .any(|it| it == owner || types[it].ancestors.contains(&owner))
    }

    fn methods(
        &self,
        ty: TypeId,
    ) -> impl Iterator<Item = threadchart_resolve::FunctionKey> + Clone {
        let declarations = &self.pcfg.declarations;
        let members = declarations.types[ty].members.iter().copied();
        members.filter(|&it| declarations.functions[it].kind == FunctionKind::Named)
    }

    fn is_small(&self, ty: TypeId) -> bool {
        self.methods(ty).count() <= SMALL_TYPE
    }

    /// How many of its methods lock, for each that users can call.
    fn locking_share(&self, ty: TypeId) -> f32 {
        let (declarations, methods) = (&self.pcfg.declarations, self.methods(ty));
        let open = methods
            .clone()
            .filter(|&it| !declarations.functions[it].flags.contains(Flags::PRIVATE));
        let locking = methods.filter(|&it| declarations.summaries[it].locks);
        locking.count() as f32 / open.count().max(1) as f32
    }
}
