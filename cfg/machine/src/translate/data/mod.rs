//! The flags and small counters that decide a program's branches.
//!
//! From each test in code that synchronises, [`values`] goes back to the [`slot`]s that it reads,
//! and [`definitions`] to all that writes those. What is not understood makes a value unknown, and
//! a test of an unknown value is a free choice.

mod constants;
mod contents;
mod definitions;
mod index;
mod liveness;
mod locals;
mod makings;
mod methods;
mod slot;
mod term;
mod values;

pub(super) use liveness::settle;
pub(super) use slot::{Aspect, Hook, Slot, Test};
pub(super) use term::{Assignment, Sum, Term, append};

use definitions::Definition;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{Callee, Flags, FunctionKind, LocalId, Name, Op, Operand, Place};
use threadchart_pcfg::{Basis, DatumKind, Event, FrameId, Moment, ObjectId, Pcfg, Runs};
use values::{Values, runs};

/// A test against a greater number is a free choice.
pub(super) const GREATEST_CONSTANT: i64 = 100;
/// A graph with more frames that synchronise, or whose tests lead to more slots, is charted
/// without data. None of its charts would hold all writes.
const MOST_FRAMES: usize = 6000;
const MOST_SLOTS: usize = 40_000;

#[derive(Default)]
pub(super) struct Data {
    assignments: FxHashMap<(FrameId, Hook), Vec<Assignment>>,
    tests: FxHashMap<(FrameId, Test), Term>,
    /// The frames that have either, or that lead to the write of a shared slot.
    frames: FxHashSet<FrameId>,
    shared: FxHashMap<Slot, Shared>,
}

pub(super) struct Shared {
    /// `None` if it is unknown.
    pub initial: Option<i64>,
    pub writers: Vec<FrameId>,
    pub protection: Protection,
    /// Those that are held at each access of a datum.
    pub locks: BTreeSet<ObjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protection {
    /// No other thread can come between two accesses.
    Lock,
    /// Each access is one step, and sees the last write.
    Atomic,
    /// It is a race, so a read may even see an older value.
    None,
}

/// What some tests lead to.
#[derive(Default)]
struct Slice {
    tests: Vec<((FrameId, Test), Term)>,
    definitions: BTreeMap<Slot, Vec<Definition>>,
    frames: BTreeSet<FrameId>,
}

impl Data {
    pub fn new(pcfg: &Pcfg) -> Self {
        let reached = pcfg
            .frames
            .indices()
            .filter(|&it| pcfg.threads_of(it).next().is_some());
        let reached: Vec<_> = reached.collect();
        let seeds: Vec<_> = reached
            .iter()
            .copied()
            .filter(|&it| pcfg.frames[it].synchronises)
            .collect();
        if seeds.is_empty() || seeds.len() > MOST_FRAMES {
            return Self::default();
        }
        let values = Values::new(pcfg, &reached);
        let Some(all) = Slice::new(&values, &seeds, |_| true) else {
            return Self::default();
        };
        let knowable = all.knowable();
        let slice = Slice::new(&values, &seeds, |it| knowable.contains(it));
        slice.map_or_else(Self::default, |it| Self::of_slice(&values, it))
    }

    fn of_slice(values: &Values, slice: Slice) -> Self {
        let pcfg = values.pcfg;
        let mut data = Self {
            tests: slice.tests.into_iter().collect(),
            frames: slice.frames.into_iter().collect(),
            ..Self::default()
        };
        let mut leading = Vec::new();
        for (slot, definitions) in slice.definitions {
            if !slot.is_private() {
                let (protection, locks) = protection(values, &slot);
                let shared = Shared {
                    initial: definitions
                        .iter()
                        .find(|it| it.at.is_none())
                        .and_then(|it| it.value.constant()),
                    writers: definitions.iter().filter_map(|it| Some(it.at?.0)).collect(),
                    protection,
                    locks,
                };
                leading.extend(&shared.writers);
                data.shared.insert(slot.clone(), shared);
            }
            // A call that is stepped over has no result.
            let calls = match slot {
                Slot::Result(callee, _) => {
                    Vec::from_iter(pcfg.callers_of(callee).iter().map(|&call| {
                        (
                            (call.frame, Hook::Call(pcfg.event(call).at, callee)),
                            Term::Unknown,
                        )
                    }))
                }
                _ => Vec::new(),
            };
            for (at, value) in definitions
                .into_iter()
                .filter_map(|it| Some((it.at?, it.value)))
                .chain(calls)
            {
                let slot = slot.clone();
                data.assignments
                    .entry(at)
                    .or_default()
                    .push(Assignment { slot, value });
            }
        }
        let mut seen = FxHashSet::default();
        while let Some(frame) = leading.pop() {
            if seen.insert(frame) {
                leading.extend(pcfg.callers_of(frame).iter().map(|it| it.frame));
            }
        }
        data.frames.extend(seen);
        data
    }

    pub fn involves(&self, frame: FrameId) -> bool {
        self.frames.contains(&frame)
    }

    pub fn assignments(&self, frame: FrameId, hook: Hook) -> &[Assignment] {
        self.assignments.get(&(frame, hook)).map_or(&[], |it| it)
    }

    pub fn test(&self, frame: FrameId, test: Test) -> Option<&Term> {
        self.tests.get(&(frame, test))
    }

    /// `None` for a slot that each thread has to itself.
    pub fn shared(&self, slot: &Slot) -> Option<&Shared> {
        self.shared.get(slot)
    }

    /// In no particular order.
    pub fn shared_slots(&self) -> impl Iterator<Item = &Slot> {
        self.shared.keys()
    }

    /// Whether another thread could tell if these were made in one step with others of the kind.
    pub fn is_exposed(&self, assignments: &[Assignment]) -> bool {
        let mut slots = assignments
            .iter()
            .flat_map(|it| it.value.slots().chain([&it.slot]));
        slots.any(|it| {
            self.shared(it)
                .is_some_and(|it| it.protection != Protection::Lock)
        })
    }
}

impl Slice {
    /// Slots that `keeps` refuses are unknown. `None` if it grows too large.
    fn new(values: &Values, seeds: &[FrameId], keeps: impl Fn(&Slot) -> bool) -> Option<Self> {
        let narrow = |term: &Term| {
            let term = term.substitute(&|it| (!keeps(it)).then_some(Term::Unknown));
            let is_small = |sum: &&Sum| {
                sum.constant.abs() <= GREATEST_CONSTANT
                    && sum.parts.iter().all(|it| it.1.abs() == 1)
            };
            if term.sums().iter().all(is_small) {
                term
            } else {
                Term::Unknown
            }
        };
        let mut slice = Self::default();
        let (mut frames, mut slots) = (seeds.to_vec(), Vec::new());
        while slice.definitions.len() <= MOST_SLOTS {
            if let Some(frame) = frames.pop() {
                if slice.frames.insert(frame) {
                    let tests = values
                        .tests(frame)
                        .into_iter()
                        .map(|(test, term)| ((frame, test), narrow(&term)));
                    for test in tests.filter(|it| it.1 != Term::Unknown) {
                        slots.extend(test.1.slots().cloned());
                        slice.tests.push(test);
                    }
                }
                continue;
            }
            let Some(slot) = slots.pop() else {
                slice
                    .frames
                    .retain(|it| !values.pcfg.frames[*it].synchronises);
                slice.frames.extend(slice.tests.iter().map(|it| it.0.0));
                slice.frames.extend(
                    slice
                        .definitions
                        .values()
                        .flatten()
                        .filter_map(|it| Some(it.at?.0)),
                );
                return Some(slice);
            };
            if let std::collections::btree_map::Entry::Vacant(vacant) =
                slice.definitions.entry(slot)
            {
                let mut definitions = values.definitions(vacant.key());
                for definition in &mut definitions {
                    definition.value = narrow(&definition.value);
                    slots.extend(definition.value.slots().cloned());
                    frames.extend(definition.at.map(|it| it.0));
                }
                vacant.insert(definitions);
            }
        }
        None
    }

    /// The slots that can have a known value at some time.
    fn knowable(&self) -> FxHashSet<&Slot> {
        let mut readers: FxHashMap<&Slot, Vec<&Slot>> = FxHashMap::default();
        for (slot, definitions) in &self.definitions {
            let read = definitions.iter().flat_map(|it| it.value.slots());
            read.for_each(|it| readers.entry(it).or_default().push(slot));
        }
        let mut knowable = FxHashSet::default();
        let mut pending: Vec<_> = self.definitions.keys().collect();
        while let Some(slot) = pending.pop() {
            let is_known = |it: &Definition| {
                it.value != Term::Unknown && it.value.slots().all(|it| knowable.contains(it))
            };
            if !knowable.contains(slot) && self.definitions[slot].iter().any(is_known) {
                knowable.insert(slot);
                pending.extend(readers.get(slot).into_iter().flatten());
            }
        }
        knowable
    }
}

fn protection(values: &Values, slot: &Slot) -> (Protection, BTreeSet<ObjectId>) {
    let &Slot::Datum(place, _) = slot else {
        return (Protection::Lock, BTreeSet::new());
    };
    let datum = &values.pcfg.sharing.data[place];
    let accesses = datum
        .accesses
        .iter()
        .map(|it| it.at)
        .filter(|&it| !values.initialises(it));
    let locks = index::common_locks(values.pcfg, accesses);
    let protection = match datum.kind {
        _ if !locks.is_empty() => Protection::Lock,
        DatumKind::Volatile | DatumKind::Atomic => Protection::Atomic,
        _ => Protection::None,
    };
    (protection, locks)
}

/// Each frame that the instruction can call, with the event.
fn calls_at(pcfg: &Pcfg, (frame, at): Moment) -> impl Iterator<Item = (&Event, FrameId)> {
    let events = pcfg.frames[frame].events_at(at).iter();
    events.flat_map(|event| event.targets().iter().map(move |&it| (event, it)))
}

/// Whether the instruction calls the frame itself, with its own arguments, and not by way of a library.
fn is_direct(pcfg: &Pcfg, op: &Op, event: &Event, callee: FrameId) -> bool {
    let function = pcfg.workspace.function(pcfg.frames[callee].function);
    let is_named = match *op {
        Op::Call {
            callee: Callee::SuperConstructor | Callee::OwnConstructor,
            ..
        }
        | Op::New { .. } => function.kind == FunctionKind::Constructor,
        _ => op.called_name() == Some(function.name),
    };
    is_named
        && event.basis == Basis::Known
        && runs(event) == Some(Runs::Once)
        && !function.flags.intersects(Flags::VARIADIC | Flags::ASYNC)
}

/// The callee's receiver and parameters, with what the instruction gives for each.
fn parameters_given(
    pcfg: &Pcfg,
    op: &Op,
    event: &Event,
    callee: FrameId,
) -> Vec<(LocalId, Operand)> {
    let body = pcfg.body(callee);
    let (Op::Call { arguments, .. } | Op::New { arguments, .. }) = op else {
        return Vec::new();
    };
    if !is_direct(pcfg, op, event, callee) || arguments.len() != body.parameters.len() {
        return Vec::new();
    }
    let receiver = body
        .receiver
        .zip(op.method().map(|it| Operand::Local(it.0)));
    receiver
        .into_iter()
        .chain(
            body.parameters
                .iter()
                .copied()
                .zip(arguments.iter().copied()),
        )
        .collect()
}

fn name_of(place: Place) -> Option<Name> {
    match place {
        Place::Field { name, .. } | Place::Variant { name, .. } => Some(name),
        Place::Named(path) => Some(path.name),
        _ => None,
    }
}
