//! What threads do with each object that they share.

use crate::{
    Action, EventKind, Instances, Object, ObjectId, ObjectKind, Origin, Pcfg, Selection, Standing,
    ThreadId, ThreadSetId,
};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_ir::{IndexVec, InstructionRef, Location};

/// One object, with its counterparts in the other programs that run its creation site.
#[derive(Clone, Debug)]
pub struct SharedObject {
    /// Sorted, and never empty. All have one name, kind and creation site.
    pub objects: Vec<ObjectId>,
    /// Sorted.
    pub threads: Vec<ThreadId>,
    /// Sorted by usage.
    pub operations: Vec<Operations>,
    /// For a channel that no unseen code can reach.
    pub lacks: Option<MissingEnd>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub fn operations(&self, usage: Usage) -> Option<&Operations> {
        self.operations.iter().find(|it| it.usage == usage)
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
        let shown = selection.listed_threads(self);
        let uses = self.uses_by_object(selection, &self.sets_with(|thread| shown[thread.index()]));
        let rows = self.counterparts(selection, &uses, &shown);
        rows.into_par_iter()
            .map(|objects| self.shared_object(objects, &uses, &shown))
            .collect()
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

    /// The objects to list, in rows. Two objects of one program never share a row.
    fn counterparts(
        &self,
        selection: &Selection,
        uses: &IndexVec<ObjectId, Uses>,
        shown: &FixedBitSet,
    ) -> Vec<Vec<ObjectId>> {
        let ids = (0..self.objects.len()).into_par_iter().map(ObjectId::new);
        let listed: Vec<_> = ids
            .filter(|&id| selection.has_object(id) && self.is_listed(id, &uses[id], shown))
            .collect();
        let mut made = FxHashMap::default();
        let keyed = listed.into_iter().map(|id| {
            let object = &self.objects[id];
            let site = (object.kind, object.created, object.name.as_str());
            let threads = uses[id]
                .shown
                .first()
                .map(|it| &self.thread_sets[it.threads]);
            let thread = threads.and_then(|set| set.iter().find(|&it| shown[it.index()]));
            let program = thread.and_then(|it| self.threads[it].programs.first());
            let ordinal = made.entry((site, program)).or_insert(0);
            *ordinal += 1;
            ((site, *ordinal), id)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable();
        let rows = keyed.chunk_by(|a, b| a.0 == b.0);
        rows.map(|row| row.iter().map(|it| it.1).collect())
            .collect()
    }

    fn is_listed(&self, id: ObjectId, uses: &Uses, shown: &FixedBitSet) -> bool {
        let object = &self.objects[id];
        let in_scope = |at: Location| self.workspace.files[at.file].in_scope;
        if uses.shown.is_empty() {
            return object.kind == ObjectKind::Channel
                && !uses.others
                && is_enclosed(object)
                && self
                    .function_at(object.created)
                    .is_some_and(|it| self.standing(it) == Standing::Required);
        }
        if !in_scope(object.created) && !uses.shown.iter().any(|it| in_scope(it.location)) {
            return false;
        }
        if object.kind.synchronises() {
            return true;
        }
        let sets = uses.shown.iter().map(|it| &self.thread_sets[it.threads]);
        let mut threads = sets
            .flat_map(|set| set.iter())
            .filter(|&it| shown[it.index()]);
        uses.shown.iter().any(|it| it.usage == Usage::Write)
            && threads.next().is_some_and(|first| {
                self.threads[first].instances != Instances::One
                    && !object.private_to.contains(&first)
                    || threads.any(|other| other != first)
            })
    }

    fn shared_object(
        &self,
        objects: Vec<ObjectId>,
        uses: &IndexVec<ObjectId, Uses>,
        shown: &FixedBitSet,
    ) -> SharedObject {
        let mut all: Vec<Use> = objects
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
            let mut threads = self.threads_in(uses.iter().map(|it| it.threads));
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
        let has = |usage| operations.iter().any(|it| it.usage == usage);
        let lacks = match (has(Usage::Send), has(Usage::Receive)) {
            (true, true) => None,
            (false, true) => Some(MissingEnd::Sender),
            (true, false) => Some(MissingEnd::Receiver),
            (false, false) => Some(MissingEnd::Both),
        };
        let mut members = objects.iter().map(|&it| &self.objects[it]);
        let lacks =
            lacks.filter(|_| members.all(|it| it.kind == ObjectKind::Channel && is_enclosed(it)));
        SharedObject {
            objects,
            threads,
            operations,
            lacks,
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
