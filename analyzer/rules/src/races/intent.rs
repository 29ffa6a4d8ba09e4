//! Signs in the source that a datum is meant to be shared, or that it is not.

use super::Search;
use super::locks::Whose;
use super::paths::{Derived, Gate, block_leads, leads, stored_value};
use super::ways::Way;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{Flags, FunctionKind, Operand};
use threadchart_pcfg::{Access, Claim, Datum, DatumKind, FrameId};
use threadchart_resolve::{Flow, FunctionInfo, FunctionKey, Member, TypeId};

/// A type with no more methods than this is taken to have one policy for all its fields.
const SMALL_TYPE: usize = 10;
/// A function that stores so many fields sets its object up.
const SET_UP_FIELDS: usize = 3;
const INITIALISERS: [&str; 3] = ["init", "initialise", "initialize"];

/// A datum, with what all its accesses together say of it.
pub(crate) struct Case<'p> {
    pub datum: &'p Datum,
    pub is_guarded: bool,
    pub(super) owner: Option<TypeId>,
    /// The functions that always touch it under a lock of its owner's, and the others.
    pub(super) locked: usize,
    pub(super) unlocked: usize,
    pub(super) is_stored_under_lock: bool,
    /// Some write depends on its old value.
    pub(super) is_counted: bool,
    pub(super) is_set_up_once: bool,
    pub(super) is_read: bool,
    /// Functions that other types call under a lock, as their users may be meant to.
    pub(super) called_locked: Vec<FunctionKey>,
}

/// How many of a type's methods lock, and how many its users can call.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Policy {
    locking: usize,
    open: usize,
}

impl Case<'_> {
    /// One locked function is no habit, unless it counts: it may just set the datum up.
    pub(super) fn is_mostly_locked(&self) -> bool {
        self.is_stored_under_lock
            && (self.locked >= 2 || self.is_counted)
            && self.locked >= (2 * self.unlocked).saturating_sub(self.is_counted.into())
    }
}

impl Policy {
    pub fn locks_often(self) -> bool {
        self.locking > 0 && 3 * self.locking >= self.open
    }

    pub fn locks_mostly(self) -> bool {
        self.locking >= 2 && 2 * self.locking >= self.open
    }
}

impl<'s> Search<'s> {
    pub fn case(&self, datum: &'s Datum, ways: &[Way]) -> Case<'s> {
        let pcfg = self.pcfg;
        let owner = datum
            .field
            .and_then(|it| pcfg.declarations.fields[it].owner);
        let is_locked = |way: &Way| {
            way.grips.iter().any(|it| {
                it.whose == Whose::Own
                    || it.held.frame == way.access.at.0
                    || owner.is_some_and(|owner| self.is_at_home(it.held.frame, owner))
            })
        };
        let key = |way: &Way| pcfg.frames[way.access.at.0].key;
        let mut functions: FxHashMap<FunctionKey, bool> = FxHashMap::default();
        for way in ways {
            *functions.entry(key(way)).or_insert(true) &= is_locked(way);
        }
        let locked = functions.values().filter(|it| **it).count();
        let guarded = &pcfg.sharing.claims.guarded_fields;
        let stores = || ways.iter().filter(|it| it.access.stores());
        Case {
            datum,
            owner,
            is_guarded: datum.field.is_some_and(|it| guarded.contains(&it)),
            locked,
            unlocked: functions.len() - locked,
            is_set_up_once: self.is_set_up_once(datum, ways),
            is_read: datum.kind != DatumKind::Field || ways.iter().any(|it| !it.access.stores()),
            called_locked: ways
                .iter()
                .flat_map(|it| self.called_under_lock(it))
                .collect(),
            is_stored_under_lock: stores().any(is_locked),
            is_counted: !datum.kind.is_object()
                && ways
                    .chunk_by(|a, b| a.access.at == b.access.at)
                    .any(|it| it[0].access.stores() && self.is_computed_from(datum, it[0].access)),
        }
    }

    /// A cheap test that spares large code the search for most of its data.
    pub(super) fn is_promising(&self, datum: &Datum) -> bool {
        let (pcfg, claims) = (self.pcfg, &self.pcfg.sharing.claims);
        let accesses = || datum.accesses.iter().filter(|it| !self.constructs(it.at.0));
        let is_locked = |at| pcfg.held_at(at).is_some_and(|it| it.possibly != 0);
        let is_called_locked = |it: &Access| {
            let mut calls = pcfg.callers_of(it.at.0).iter().take(4);
            calls.any(|&it| is_locked(pcfg.moment(it)))
        };
        let is_marked = |it: &Access| {
            self.function(it.at.0)
                .owner
                .is_some_and(|it| claims.of_types[it] == Claim::ThreadSafe)
                || claims.safe_functions.contains(&pcfg.frames[it.at.0].key)
        };
        let store = accesses().find(|it| it.stores()).map(|it| it.at.0);
        self.is_small_program()
            || datum
                .field
                .is_some_and(|it| claims.guarded_fields.contains(&it))
            || accesses().any(|it| is_marked(it) || self.index.near_starts.contains(&it.at.0))
            || accesses().any(|it| it.stores() && (is_locked(it.at) || is_called_locked(it)))
            || store.is_some_and(|it| self.is_small(it) && self.policy(it).locks_mostly())
    }

    fn called_under_lock(&self, way: &Way) -> Vec<FunctionKey> {
        let levels = self.levels(way.access.at, &way.climb);
        let holder = levels
            .iter()
            .position(|level| way.grips.iter().any(|it| it.held.frame == level.0));
        let calls = levels[..holder.map_or(0, |it| it + 1)].windows(2);
        let foreign = calls.filter(|it| !self.are_kin(it[0].0, it[1].0));
        foreign.map(|it| self.pcfg.frames[it[0].0].key).collect()
    }

    /// Whether a write stores something that depends on a read of the same datum.
    pub fn is_computed_from(&self, datum: &Datum, write: Access) -> bool {
        let body = self.pcfg.body(write.at.0);
        let Some(Operand::Local(value)) = stored_value(body, write.at.1) else {
            return false;
        };
        reads_before(datum, write)
            .any(|it| Derived::from(body, it.at.1, Some(write.at.1)).has(value))
    }

    /// Whether a write happens only after the datum was found to be null, zero or false.
    pub fn fills_gap(&self, datum: &Datum, write: Access) -> bool {
        self.own_gate(datum, write)
            .is_some_and(|it| it.truth == Some(false))
    }

    /// The nearest test of the datum that decides whether a write to it happens.
    pub(super) fn own_gate(&self, datum: &Datum, write: Access) -> Option<Gate> {
        let (body, at) = (self.pcfg.body(write.at.0), write.at.1);
        let gate =
            |read: &Access| Derived::from(body, read.at.1, Some(at)).gate(body, read.at.1, at);
        reads_before(datum, write).filter_map(gate).last()
    }

    /// One function stores it, among several others: the object is of no use until that has run.
    fn is_set_up_once(&self, datum: &Datum, ways: &[Way]) -> bool {
        let mut stores = ways
            .iter()
            .filter(|it| it.access.stores())
            .map(|it| it.access.at.0);
        let Some(first) = stores.next().filter(|_| datum.kind == DatumKind::Field) else {
            return false;
        };
        let fields = self
            .pcfg
            .summary(first)
            .statements
            .iter()
            .filter_map(|it| match it.flow {
                Flow::Store {
                    member: Member::Field(field),
                    ..
                }
                | Flow::StoreStatic { field, .. } => Some(field),
                _ => None,
            });
        stores.all(|it| self.pcfg.frames[it].key == self.pcfg.frames[first].key)
            && fields.collect::<FxHashSet<_>>().len() >= SET_UP_FIELDS
    }

    /// A thread loops until another stores a constant.
    pub(super) fn is_stop_flag(&self, reader: &Way, writer: &Way) -> bool {
        let (pcfg, (frame, at)) = (self.pcfg, reader.access.at);
        let (body, stored) = (pcfg.body(frame), writer.access.at);
        let returns = |next| block_leads(body, next, |it| it == at, |_| false);
        pcfg.threads[reader.thread()].start.is_some()
            && reader.climb.calls.len() <= 1
            && !reader.access.stores()
            && matches!(
                stored_value(pcfg.body(stored.0), stored.1),
                Some(Operand::Boolean(_))
            )
            && pcfg.frames[writer.climb.entry].key != pcfg.frames[reader.climb.entry].key
            && leads(body, at, at, |_| false)
            && Derived::from(body, at, None)
                .tests(body)
                .any(|block| !body.blocks[block].successors().all(returns))
    }

    /// It only stores its parameter, as is done before an object is put to work.
    pub(super) fn is_setter(&self, way: &Way) -> bool {
        let body = self.pcfg.body(way.access.at.0);
        let stored = stored_value(body, way.access.at.1).and_then(Operand::local);
        way.access.stores() && stored.is_some_and(|it| body.parameters.contains(&it))
    }

    /// A framework calls such a method once, before it lets any thread have the object.
    pub(super) fn is_initialiser(&self, way: &Way) -> bool {
        !way.is_locked() && INITIALISERS.contains(&self.function(way.climb.entry).name.as_str())
    }

    /// It is part of a constructor, or a write on the way to starting a thread.
    pub(super) fn sets_up(&self, datum: &Datum, way: &Way) -> bool {
        let mut levels = self.levels(way.access.at, &way.climb).into_iter();
        levels.any(|it| self.constructs(it.0))
            || way.access.stores() && self.then_starts(datum, way)
    }

    /// Only its own package can call a method that is not public, and knows what to hold.
    pub(super) fn is_open_to_users(&self, way: &Way) -> bool {
        self.pcfg.threads[way.thread()].start.is_some()
            || self.function(way.climb.entry).flags.contains(Flags::PUBLIC)
    }

    /// The frame's function is in the type, in a subtype, or in a type inside or around either.
    pub(super) fn is_at_home(&self, frame: FrameId, owner: TypeId) -> bool {
        let types = &self.pcfg.declarations.types;
        self.types_around(frame).any(|it| {
            it == owner || types[it].ancestors.contains(&owner) || types[owner].outer == Some(it)
        })
    }

    /// The two are in one type, or one is in a subtype; or neither is in any.
    pub(super) fn are_kin(&self, first: FrameId, second: FrameId) -> bool {
        let types = &self.pcfg.declarations.types;
        let descends = |one: TypeId, other| types[one].ancestors.contains(&other);
        match [first, second].map(|it| self.function(it).owner) {
            [Some(one), Some(other)] => {
                one == other || descends(one, other) || descends(other, one)
            }
            [one, other] => one == other,
        }
    }

    pub(super) fn is_small(&self, frame: FrameId) -> bool {
        self.is_small_program()
            || self
                .types_around(frame)
                .all(|it| self.methods(it).count() <= SMALL_TYPE)
    }

    pub(super) fn policy(&self, frame: FrameId) -> Policy {
        let (declarations, mut policy) = (&self.pcfg.declarations, Policy::default());
        let Some(owner) = self.function(frame).owner else {
            return Policy {
                locking: 1,
                open: 1,
            };
        };
        for key in self.methods(owner) {
            policy.locking += usize::from(declarations.summaries[key].locks);
            policy.open += usize::from(!declarations.functions[key].flags.contains(Flags::PRIVATE));
        }
        policy
    }

    fn function(&self, frame: FrameId) -> &FunctionInfo {
        &self.pcfg.declarations.functions[self.pcfg.frames[frame].key]
    }

    fn types_around(&self, frame: FrameId) -> impl Iterator<Item = TypeId> {
        let types = &self.pcfg.declarations.types;
        std::iter::successors(self.function(frame).owner, |&it| types[it].outer).take(4)
    }

    fn methods(&self, ty: TypeId) -> impl Iterator<Item = FunctionKey> {
        let declarations = &self.pcfg.declarations;
        let members = declarations.types[ty].members.iter().copied();
        members.filter(|&it| declarations.functions[it].kind == FunctionKind::Named)
    }
}

fn reads_before(datum: &Datum, write: Access) -> impl Iterator<Item = &Access> {
    let first = datum.accesses.partition_point(|it| it.at.0 < write.at.0);
    let earlier = datum.accesses[first..]
        .iter()
        .take_while(move |it| it.at < write.at);
    earlier.filter(|it| !it.stores())
}
