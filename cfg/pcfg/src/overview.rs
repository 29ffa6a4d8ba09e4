//! What threads do with each object that they share.

use crate::thread_groups::FEW_CONTEXTS;
use crate::{
    Action, EventKind, Instances, Object, ObjectId, ObjectKind, Origin, Pcfg, Selection, Standing,
    ThreadId, ThreadSetId,
};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cmp::Reverse;
use threadchart_ir::{IndexVec, InstructionRef, Location};

/// Up to this many objects are told apart by their contexts.
const FEW_OBJECTS: usize = 40;

/// One object, with its counterparts in the other programs that run its creation site. In an
/// [`Overview`] of many, all that the site makes.
#[derive(Clone, Debug)]
pub struct SharedObject {
    /// Sorted, and never empty. All have one kind and creation site.
    pub objects: Vec<ObjectId>,
    /// How many objects it stands for, where counterparts count as one.
    pub contexts: usize,
    /// Sorted.
    pub threads: Vec<ThreadId>,
    /// Sorted by usage.
    pub operations: Vec<Operations>,
    /// For a channel that no unseen code can reach.
    pub lacks: Option<MissingEnd>,
}

/// The objects as a person wants them listed.
#[derive(Clone, Debug)]
pub struct Overview {
    pub shared: Vec<SharedObject>,
    /// Locks and signals that no other thread than their maker can get.
    pub unshared: Vec<SharedObject>,
}

/// The places that use an object in one way.
#[derive(Clone, Debug)]
pub struct Operations {
    pub usage: Usage,
    /// Sorted by location.
    pub sites: Vec<OperationSite>,
    /// Sorted.
    pub threads: Vec<ThreadId>,
}

#[derive(Clone, Debug)]
pub struct OperationSite {
    pub location: Location,
    pub at: InstructionRef,
    /// For [`Pcfg::threads_in`].
    pub thread_sets: SmallVec<[ThreadSetId; 2]>,
}

/// An [`Action`] as an overview counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Usage {
    Acquire,
    Send,
    Receive,
    Signal,
    Wait,
    Write,
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MissingEnd {
    Sender,
    Receiver,
    Both,
}

impl Usage {
    /// `None` for what only ends or continues a critical section.
    pub fn of(action: Action) -> Option<Self> {
        match action {
            Action::Acquire(..) => Some(Self::Acquire),
            Action::Send(_) => Some(Self::Send),
            Action::Receive(_) | Action::Drain(_) => Some(Self::Receive),
            Action::Signal(_) => Some(Self::Signal),
            Action::Wait(_) => Some(Self::Wait),
            Action::Write => Some(Self::Write),
            Action::Read => Some(Self::Read),
            Action::Reenter
            | Action::Release(_)
            | Action::Leave
            | Action::Suspend
            | Action::Resume => None,
        }
    }

    /// It goes between a thread and an object.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Acquire => "locks",
            Self::Send => "sends on",
            Self::Receive => "receives from",
            Self::Signal => "signals",
            Self::Wait => "waits on",
            Self::Write => "writes",
            Self::Read => "reads",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Acquire => "acquire",
            Self::Send => "send",
            Self::Receive => "receive",
            Self::Signal => "signal",
            Self::Wait => "wait",
            Self::Write => "write",
            Self::Read => "read",
        }
    }

    /// As in "sent by main".
    pub fn participle(self) -> &'static str {
        match self {
            Self::Acquire => "taken",
            Self::Send => "sent",
            Self::Receive => "received",
            Self::Signal => "signalled",
            Self::Wait => "awaited",
            Self::Write => "written",
            Self::Read => "read",
        }
    }
}

impl MissingEnd {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Sender => "no sender",
            Self::Receiver => "no receiver",
            Self::Both => "no sender and no receiver",
        }
    }
}

impl SharedObject {
    /// The first of [`Self::objects`], which stands for them all.
    pub fn object<'a>(&self, pcfg: &'a Pcfg) -> &'a Object {
        &pcfg.objects[self.objects[0]]
    }

    /// Each once, the commonest first.
    pub fn names<'a>(&self, pcfg: &'a Pcfg) -> Vec<&'a str> {
        let mut names: Vec<_> = self
            .objects
            .iter()
            .map(|&it| pcfg.objects[it].name.as_str())
            .collect();
        names.sort_unstable();
        let mut alike: Vec<_> = names.chunk_by(|a, b| a == b).collect();
        alike.sort_by_key(|same| (Reverse(same.len()), same[0].len()));
        alike.into_iter().map(|same| same[0]).collect()
    }

    /// The size that all of [`Self::objects`] have.
    pub fn size(&self, pcfg: &Pcfg) -> Option<u32> {
        let size = self.object(pcfg).size;
        size.filter(|_| self.objects.iter().all(|&it| pcfg.objects[it].size == size))
    }
}

/// One operation in one frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    usage: Usage,
    location: Location,
    at: InstructionRef,
    threads: ThreadSetId,
}

impl Pcfg {
    /// Sorted by kind and creation site. Locks, channels and signals are listed if a thread uses
    /// them in scope, and channels also if none does. Data is listed if two threads touch it and one
    /// writes. What only tests do is left out, as in [`Selection::shown_threads`].
    pub fn shared_objects(&self, selection: &Selection) -> Vec<SharedObject> {
        let census = Census::new(self, selection, selection.listed_threads(self));
        census.describe(census.rows(selection))
    }

    /// As [`Self::shared_objects`]; but where they are many, one for each creation site and kind.
    pub fn overview(&self, selection: &Selection) -> Overview {
        let census = Census::new(self, selection, selection.listed_threads(self));
        let is_unshared = |&id: &ObjectId| {
            let object = &self.objects[id];
            object.stays_in_thread
                && object.kind.synchronises()
                && object.kind != ObjectKind::Channel
        };
        let rows = census.rows(selection).into_iter();
        let (unshared, shared): (Vec<_>, Vec<_>) =
            rows.partition(|row| !selection.names_objects() && row.objects.iter().all(is_unshared));
        Overview {
            shared: census.describe(self.folded(shared)),
            unshared: census.describe(self.folded(unshared)),
        }
    }

    /// What only tests touch, at the creation sites that the overview lacks.
    pub fn objects_of_tests(
        &self,
        selection: &Selection,
        overview: &Overview,
    ) -> Vec<SharedObject> {
        let mut tests = selection.listed_threads(self);
        tests.toggle_range(..);
        let census = Census::new(self, selection, tests);
        let listed = overview.shared.iter().chain(&overview.unshared);
        let listed: FxHashSet<_> = listed.map(|it| self.creation(&it.objects)).collect();
        let mut rows = census.rows(selection);
        rows.retain(|row| !listed.contains(&self.creation(&row.objects)));
        census.describe(self.folded(rows))
    }

    fn creation(&self, objects: &[ObjectId]) -> (ObjectKind, Location) {
        let object = &self.objects[objects[0]];
        (object.kind, object.created)
    }

    /// Data, of which there is far more, does not fold the rest. Nor does a channel that has both
    /// ends hide one that does not.
    fn folded(&self, mut rows: Vec<Row>) -> Vec<Row> {
        let synchronises = |row: &Row| self.creation(&row.objects).0.synchronises();
        let few = rows.len() <= FEW_OBJECTS;
        let few_synchronise = rows.iter().filter(|row| synchronises(row)).count() <= FEW_OBJECTS;
        let key = |row: &Row| (self.creation(&row.objects), row.lacks);
        rows.sort_by_key(key);
        // Lines of one place and one name tell the reader nothing new.
        let mut namesakes = FxHashMap::<_, usize>::default();
        for row in &rows {
            let name = &self.objects[row.objects[0]].name;
            *namesakes
                .entry((self.creation(&row.objects), name))
                .or_default() += 1;
        }
        namesakes.retain(|_, count| *count > FEW_CONTEXTS);
        let crowded: FxHashSet<_> = namesakes.into_keys().map(|(site, _)| site).collect();
        rows.dedup_by(|row, kept| {
            let has_room = few || few_synchronise && synchronises(row);
            let stays = has_room && !crowded.contains(&key(row).0) || key(row) != key(kept);
            if !stays {
                kept.objects.append(&mut row.objects);
                kept.contexts += row.contexts;
            }
            !stays
        });
        rows
    }

    fn uses_by_object(
        &self,
        selection: &Selection,
        shown: &IndexVec<ThreadSetId, bool>,
    ) -> IndexVec<ObjectId, Uses> {
        let mut uses: IndexVec<ObjectId, Uses> =
            self.objects.iter().map(|_| Uses::default()).collect();
        for frame in &self.frames {
            for event in &frame.events {
                let EventKind::Operation { action, objects } = &event.kind else {
                    continue;
                };
                let Some(usage) = Usage::of(*action) else {
                    continue;
                };
                let at = InstructionRef {
                    function: frame.function,
                    instruction: event.at,
                };
                for &object in objects.iter().filter(|&&it| selection.has_object(it)) {
                    if shown[frame.threads] {
                        let (location, threads) = (self.workspace.location(at), frame.threads);
                        uses[object].shown.push(Use {
                            usage,
                            location,
                            at,
                            threads,
                        });
                    } else {
                        uses[object].others = true;
                    }
                }
            }
        }
        uses
    }
}

/// What some of the threads do with each object.
struct Census<'a> {
    pcfg: &'a Pcfg,
    shown: FixedBitSet,
    uses: IndexVec<ObjectId, Uses>,
}

/// A [`SharedObject`], before its uses are gathered.
struct Row {
    objects: Vec<ObjectId>,
    contexts: usize,
    lacks: Option<MissingEnd>,
}

impl<'a> Census<'a> {
    fn new(pcfg: &'a Pcfg, selection: &Selection, shown: FixedBitSet) -> Self {
        let uses = pcfg.uses_by_object(selection, &pcfg.sets_with(|it| shown[it.index()]));
        Self { pcfg, shown, uses }
    }

    /// The objects to list. Two objects of one program never share a row.
    fn rows(&self, selection: &Selection) -> Vec<Row> {
        let pcfg = self.pcfg;
        let ids = (0..pcfg.objects.len()).into_par_iter().map(ObjectId::new);
        let listed: Vec<_> = ids
            .filter(|&id| selection.has_object(id) && self.is_listed(id))
            .collect();
        let mut made = FxHashMap::default();
        let keyed = listed.into_iter().map(|id| {
            let object = &pcfg.objects[id];
            let site = (object.kind, object.created, object.name.as_str());
            let thread = self.users(id).next();
            let program = thread.and_then(|it| pcfg.threads[it].programs.first());
            let ordinal = made.entry((site, program)).or_insert(0);
            *ordinal += 1;
            ((site, *ordinal), id)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable();
        let rows = keyed.chunk_by(|a, b| a.0 == b.0).map(|counterparts| {
            let objects: Vec<_> = counterparts.iter().map(|it| it.1).collect();
            Row {
                lacks: self.lacks(&objects),
                contexts: 1,
                objects,
            }
        });
        rows.collect()
    }

    fn is_listed(&self, id: ObjectId) -> bool {
        let (pcfg, uses) = (self.pcfg, &self.uses[id]);
        let object = &pcfg.objects[id];
        let in_scope = |at: Location| pcfg.workspace.files[at.file].in_scope;
        if uses.shown.is_empty() {
            return object.kind == ObjectKind::Channel
                && !uses.others
                && is_enclosed(object)
                && pcfg
                    .function_at(object.created)
                    .is_some_and(|it| pcfg.standing(it) == Standing::Required);
        }
        if !in_scope(object.created) && !uses.shown.iter().any(|it| in_scope(it.location)) {
            return false;
        }
        if object.kind.synchronises() {
            return true;
        }
        let mut threads = self.users(id);
        uses.shown.iter().any(|it| it.usage == Usage::Write)
            && threads.next().is_some_and(|first| {
                pcfg.threads[first].instances != Instances::One
                    && !object.private_to.contains(&first)
                    || threads.any(|other| other != first)
            })
    }

    /// With repeats.
    fn users(&self, id: ObjectId) -> impl Iterator<Item = ThreadId> {
        let uses = self.uses[id].shown.iter();
        let threads = uses.flat_map(|it| self.pcfg.thread_sets[it.threads].iter());
        threads.filter(|it| self.shown[it.index()])
    }

    fn describe(&self, rows: Vec<Row>) -> Vec<SharedObject> {
        rows.into_par_iter()
            .map(|row| self.shared_object(row))
            .collect()
    }

    fn shared_object(&self, mut row: Row) -> SharedObject {
        let Self { pcfg, uses, shown } = self;
        row.objects.sort_unstable();
        let mut all: Vec<Use> = row
            .objects
            .iter()
            .flat_map(|&it| &uses[it].shown)
            .copied()
            .collect();
        all.sort_unstable();
        all.dedup();
        let by_usage = all.chunk_by(|a, b| a.usage == b.usage).map(|uses| {
            let sites = uses
                .chunk_by(|a, b| a.location == b.location)
                .map(|site| OperationSite {
                    location: site[0].location,
                    at: site[0].at,
                    thread_sets: site.iter().map(|it| it.threads).collect(),
                });
            let mut threads = pcfg.threads_in(uses.iter().map(|it| it.threads));
            threads.retain(|&it| shown[it.index()]);
            Operations {
                usage: uses[0].usage,
                sites: sites.collect(),
                threads,
            }
        });
        let operations: Vec<_> = by_usage.collect();
        let mut threads: Vec<_> = operations
            .iter()
            .flat_map(|it| &it.threads)
            .copied()
            .collect();
        threads.sort();
        threads.dedup();
        SharedObject {
            objects: row.objects,
            contexts: row.contexts,
            threads,
            operations,
            lacks: row.lacks,
        }
    }

    fn lacks(&self, objects: &[ObjectId]) -> Option<MissingEnd> {
        let mut members = objects.iter().map(|&it| &self.pcfg.objects[it]);
        if !members.all(|it| it.kind == ObjectKind::Channel && is_enclosed(it)) {
            return None;
        }
        let uses = || objects.iter().flat_map(|&it| &self.uses[it].shown);
        match [Usage::Send, Usage::Receive].map(|usage| uses().any(|it| it.usage == usage)) {
            [true, true] => None,
            [false, true] => Some(MissingEnd::Sender),
            [true, false] => Some(MissingEnd::Receiver),
            [false, false] => Some(MissingEnd::Both),
        }
    }
}

#[derive(Default)]
struct Uses {
    shown: Vec<Use>,
    /// Tests or unreached code use it.
    others: bool,
}

/// Whether all that is done with it is in the source.
fn is_enclosed(object: &Object) -> bool {
    !object.escapes && matches!(object.origin, Origin::Once | Origin::Repeated)
}
