//! Finds accesses to one datum that two threads can make at once.
//!
//! [`ways`] goes up from an access to the threads that make it. Two ways race unless [`locks`],
//! [`overlap`] or a [`handover`] keeps them apart; [`evidence`] says if they are sure enough to
//! meet on one object.

mod evidence;
mod handover;
pub(crate) mod intent;
pub(crate) mod keys;
pub(crate) mod locks;
mod memo;
mod overlap;
pub(crate) mod paths;
mod roots;
mod steps;
mod surroundings;
pub(crate) mod updates;
pub(crate) mod ways;
mod wording;

use crate::Context;
use crate::nesting::is_reliable;
use fixedbitset::FixedBitSet;
use memo::Memo;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_ir::{Flags, InstructionId, Location};
use threadchart_pcfg::{
    Access, Claim, Datum, DatumKind, EventKind, Finding, FrameId, Moment, ObjectId, Pcfg, ThreadId,
    ThreadKind,
};
use threadchart_resolve::{FunctionKey, Var};
use ways::Way;

/// Objects that are tried for one field; a twelfth as many in large code.
const MAX_DATA: usize = 36;
pub(crate) const MAX_NOTES: usize = 24;

/// Frames from a thread's entry: any, and those with one caller.
const NEAR: usize = 3;
const FAR: usize = 7;

/// What the searches of all data share.
pub(crate) struct Index {
    /// The accesses by which one thread can tell another to go on, each with its datum.
    flags: FxHashMap<FrameId, Vec<(usize, Access)>>,
    /// The frames that start a thread, or call one that does.
    starters: FxHashSet<FrameId>,
    /// The frames that a started thread gets to by a few calls, or by calls that are theirs alone.
    near_starts: FxHashSet<FrameId>,
    /// Where each signal is given.
    signals: FxHashMap<ObjectId, Vec<Moment>>,
    steps: steps::Known,
}

/// The search of one field's data.
pub(crate) struct Search<'s> {
    pub cx: &'s Context<'s>,
    pub pcfg: &'s Pcfg,
    index: &'s Index,
    climbs: Memo<(FrameId, Option<Var>), ways::Climbs<'s>>,
    makings: Memo<(FrameId, Var, u8), Option<InstructionId>>,
    following: Memo<(FunctionKey, InstructionId, Option<InstructionId>), Rc<FixedBitSet>>,
    /// From a read to a place; with whether the way that fails reads again.
    gates: Memo<(FunctionKey, InstructionId, InstructionId), Option<(paths::Gate, bool)>>,
}

impl Index {
    pub fn new(cx: &Context) -> Self {
        let pcfg = cx.pcfg;
        let mut flags: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, datum) in pcfg.sharing.data.iter().enumerate() {
            let is_locked = |it: &Access| pcfg.held_at(it.at).is_some_and(|it| it.surely != 0);
            let is_flag = |it: &&Access| {
                datum.kind.is_atomic() || datum.kind == DatumKind::Field && is_locked(it)
            };
            for access in datum.accesses.iter().filter(is_flag) {
                flags.entry(access.at.0).or_default().push((id, *access));
            }
        }
        let starts = cx.operations.iter();
        let starts = starts.filter(|&&it| matches!(pcfg.event(it).kind, EventKind::Spawn { .. }));
        let mut level: Vec<_> = starts.map(|it| it.frame).collect();
        let mut starters = FxHashSet::default();
        for _ in 0..FAR {
            level.retain(|&it| starters.insert(it));
            let calls = level.iter().flat_map(|&it| pcfg.callers_of(it));
            level = calls.map(|it| it.frame).collect();
        }
        let mut signals: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, action, objects) in cx.actions() {
            for &object in objects.iter().filter(|_| steps::gives(action)) {
                signals.entry(object).or_default().push(pcfg.moment(at));
            }
        }
        Self {
            flags,
            starters,
            near_starts: near_starts(pcfg),
            signals,
            steps: steps::Known::default(),
        }
    }
}

fn near_starts(pcfg: &Pcfg) -> FxHashSet<FrameId> {
    let is_started = |it: ThreadId| {
        matches!(
            pcfg.threads[it].kind,
            ThreadKind::Spawned | ThreadKind::Task | ThreadKind::Handler
        )
    };
    let entries = pcfg.entrances.iter().filter(|it| is_started(it.1));
    let mut level: Vec<_> = entries.map(|it| it.0).collect();
    let mut near = FxHashSet::default();
    for depth in 0..FAR {
        level.retain(|&it| (depth < NEAR || pcfg.callers_of(it).len() == 1) && near.insert(it));
        let calls = level.iter().flat_map(|&it| &pcfg.frames[it].events);
        let reliable = calls.filter(|it| is_reliable(it));
        level = reliable.flat_map(|it| it.targets()).copied().collect();
    }
    near
}

/// Gives `examine` the data of each field in turn, and keeps the first finding with the notes of all.
pub(crate) fn find_by_field(
    cx: &Context,
    is_wanted: impl Fn(&Datum) -> bool,
    examine: impl for<'s> Fn(&Search<'s>, &'s Datum) -> Option<Finding> + Sync,
) -> Vec<Finding> {
    let (pcfg, index) = (cx.pcfg, cx.races.get_or_init(|| Index::new(cx)));
    let is_open_to_races = |datum: &&Datum| {
        let owner = datum
            .field
            .and_then(|it| pcfg.declarations.fields[it].owner);
        owner.is_none_or(|it| pcfg.sharing.claims.of_types[it] != Claim::Trusted)
            && !pcfg.file_flags[datum.object.created.file].contains(Flags::TEST_CODE)
    };
    let data = pcfg.sharing.data.iter().filter(|it| is_wanted(it));
    let mut data: Vec<_> = data.filter(is_open_to_races).collect();
    let declared = |datum: &Datum| -> Location { datum.object.created };
    data.sort_by_key(|it| (declared(it), it.kind, std::cmp::Reverse(it.accesses.len())));
    let of_field = |data: &[&Datum]| {
        let search = Search {
            cx,
            pcfg,
            index,
            climbs: Memo::default(),
            makings: Memo::default(),
            following: Memo::default(),
            gates: Memo::default(),
        };
        let limit = if search.is_small_program() {
            MAX_DATA
        } else {
            MAX_DATA / 12
        };
        let kinds = data.chunk_by(|a, b| a.kind == b.kind);
        let mut tried =
            kinds.flat_map(|it| it.iter().filter(|it| search.is_promising(it)).take(limit));
        let mut finding = tried.find_map(|datum| examine(&search, datum))?;
        let notes = &mut finding.witness.notes;
        for note in tried
            .filter_map(|it| examine(&search, it))
            .flat_map(|it| it.witness.notes)
        {
            if notes.iter().all(|it| it.message != note.message) {
                notes.push(note);
            }
        }
        notes.retain(|it| it.location != finding.location);
        notes.truncate(MAX_NOTES);
        Some(finding)
    };
    let fields = data.par_chunk_by(|a, b| declared(a) == declared(b));
    fields.filter_map(of_field).collect()
}

impl<'s> Search<'s> {
    /// Whether nothing keeps the two apart, and they are on one object. On one core, it is the
    /// second that must be able to interrupt the first.
    pub fn can_race(&self, case: &intent::Case<'s>, first: &Way<'s>, second: &Way<'s>) -> bool {
        self.can_cut_in(first, second) && self.can_meet(case, first, second)
    }

    /// The same, whatever their priorities.
    pub fn can_meet(&self, case: &intent::Case<'s>, first: &Way<'s>, second: &Way<'s>) -> bool {
        !self.share_a_lock(case.datum, first, second)
            && self.can_run_at_once(case.datum, first, second)
            && self.surely_meet(case, first, second)
            && !self.are_ordered(case.datum, first, second)
            && [first, second]
                .iter()
                .all(|it| it.is_locked() || !self.is_detached(case.datum, it.access, &it.climb))
    }

    /// As [`paths::leads`]. The many contexts of a function ask the same questions.
    fn leads(&self, (frame, from): Moment, to: InstructionId, stop: Option<InstructionId>) -> bool {
        let find = || Rc::new(paths::following(self.pcfg.body(frame), from, stop));
        let key = (self.pcfg.frames[frame].key, from, stop);
        self.following.get_or(key, find).contains(to.index())
    }
}
