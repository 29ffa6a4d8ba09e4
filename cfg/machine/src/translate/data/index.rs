//! Who reads and writes each field, atomic, collection and channel.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use threadchart_ir::{FileId, Flags, Name, Op};
use threadchart_pcfg::{
    Action, Datum, DatumKind, EventKind, FrameId, Moment, ObjectId, Origin, Pcfg,
};
use threadchart_resolve::{FieldId, Flow, Member, Statement};

/// How many callers up a lock is looked for.
const LOCK_REACH: usize = 3;

#[derive(Default)]
pub struct Index {
    /// The shared data that an instruction is sure to touch.
    pub data: FxHashMap<Moment, SmallVec<[usize; 1]>>,
    pub stores: FxHashMap<FieldId, Vec<Moment>>,
    /// Fields that are assigned in a value of unknown type, or borrowed for change.
    pub loose_fields: FxHashSet<Name>,
    pub literals: FxHashMap<Name, Vec<(FileId, i32)>>,
    /// The static final fields that hold an instance of their own type, as an enum's do.
    pub constants: FxHashSet<Name>,
    pub defines_default: bool,
    /// Each send and receive, and whether it can be on no other channel.
    pub traffic: FxHashMap<ObjectId, Vec<(Moment, Action, bool)>>,
}

impl Index {
    pub fn new(pcfg: &Pcfg, frames: &[FrameId]) -> Self {
        let mut index = Self::default();
        for (place, datum) in pcfg.sharing.data.iter().enumerate() {
            if datum.object.origin == Origin::Once && !datum.object.escapes {
                let exact = datum.accesses.iter().filter(|it| it.is_exact);
                exact.for_each(|it| index.data.entry(it.at).or_default().push(place));
            }
        }
        for field in &pcfg.declarations.fields {
            if let Some(literal) = field.literal {
                index
                    .literals
                    .entry(field.name)
                    .or_default()
                    .push((field.location.file, literal));
            }
            let is_own_instance = field.declared.ty.head() == field.owner;
            if is_own_instance && field.flags.contains(Flags::STATIC | Flags::FINAL) {
                index.constants.insert(field.name);
            }
        }
        index.defines_default = pcfg
            .declarations
            .functions
            .iter()
            .any(|it| it.name == "default");
        frames.iter().for_each(|&it| index.add_frame(pcfg, it));
        index
    }

    fn add_frame(&mut self, pcfg: &Pcfg, frame: FrameId) {
        for statement in &pcfg.declarations.summaries[pcfg.frames[frame].key].statements {
            match statement.flow {
                Flow::Store {
                    member: Member::Field(field),
                    ..
                }
                | Flow::StoreStatic { field, .. } => {
                    self.stores
                        .entry(field)
                        .or_default()
                        .push((frame, statement.at));
                }
                Flow::Store {
                    member: Member::Named(name),
                    ..
                } => drop(self.loose_fields.insert(name)),
                _ => {}
            }
        }
        for instruction in &pcfg.body(frame).instructions {
            if let Op::Borrow {
                place,
                mutable: true,
                ..
            } = instruction.op
            {
                self.loose_fields.extend(super::name_of(place));
            }
        }
        for event in &pcfg.frames[frame].events {
            if let EventKind::Operation { action, objects } = &event.kind
                && matches!(
                    action,
                    Action::Send(_) | Action::Receive(_) | Action::Drain(_)
                )
            {
                let passage = ((frame, event.at), *action, objects.len() == 1);
                objects
                    .iter()
                    .for_each(|&it| self.traffic.entry(it).or_default().push(passage));
            }
        }
    }
}

pub fn statements_at(pcfg: &Pcfg, (frame, at): Moment) -> impl Iterator<Item = &Statement> {
    let all = &pcfg.declarations.summaries[pcfg.frames[frame].key].statements;
    let first = all.partition_point(|it| it.at < at);
    all[first..].iter().take_while(move |it| it.at == at)
}

/// The locks that are held at each of these accesses.
pub fn common_locks(pcfg: &Pcfg, accesses: impl Iterator<Item = Moment>) -> BTreeSet<ObjectId> {
    let held = accesses.map(|it| locks_at(pcfg, it, LOCK_REACH));
    held.reduce(|a, b| &a & &b).unwrap_or_default()
}

fn locks_at(pcfg: &Pcfg, at: Moment, reach: usize) -> BTreeSet<ObjectId> {
    let holds = pcfg.holds(at.0, pcfg.held_at(at).unwrap_or_default().surely);
    let exclusive = holds.filter(|it| {
        it.hold.mode() == threadchart_pcfg::LockMode::Exclusive && it.hold.objects.len() == 1
    });
    let mut locks: BTreeSet<_> = exclusive.map(|it| it.hold.objects[0]).collect();
    locks.retain(|&it| pcfg.objects[it].origin == Origin::Once);
    if locks.is_empty() && reach > 0 && pcfg.threads_entering(at.0).next().is_none() {
        let callers = pcfg.callers_of(at.0).iter().take(8);
        let held = callers.map(|&it| locks_at(pcfg, pcfg.moment(it), reach - 1));
        locks = held
            .reduce(|a, b| &a & &b)
            .filter(|_| pcfg.callers_of(at.0).len() <= 8)
            .unwrap_or_default();
    }
    locks
}

/// What a datum holds, as far as a chart can follow it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Value,
    Atomic,
    Sequence,
    Other,
}

pub fn holds(pcfg: &Pcfg, datum: &Datum) -> Holds {
    let name = datum
        .object
        .ty
        .map_or("", |it| pcfg.declarations.types[it].name.as_str());
    let has = |words: &[&str]| words.iter().any(|it| name.contains(it));
    match datum.kind {
        DatumKind::Field | DatumKind::Volatile => Holds::Value,
        DatumKind::Atomic if has(&["Atomic"]) && !has(&["Array", "Reference", "Ptr", "Cell"]) => {
            Holds::Atomic
        }
        DatumKind::Collection if has(&["List", "Deque", "Queue", "Stack"]) => Holds::Sequence,
        _ => Holds::Other,
    }
}
