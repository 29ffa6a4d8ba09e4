//! The channels, signals, starts and joins of the graph, indexed.

use super::code::op_at;
use super::counts::Period;
use super::numbers::Numbers;
use crate::Context;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use threadchart_ir::{FileId, Flags, IndexVec, Location};
use threadchart_pcfg::{
    Action, EventKind, EventRef, FrameId, GapKind, Loops, Object, ObjectId, ObjectKind, Origin,
    Pcfg, ProgramKind, ThreadId,
};
use threadchart_resolve::{FunctionKey, TypeId};

pub(super) struct Survey<'p> {
    pub cx: &'p Context<'p>,
    pub pcfg: &'p Pcfg,
    pub numbers: Numbers<'p>,
    pub operations: BTreeMap<(ObjectId, Side), Vec<EventRef>>,
    pub joins: Vec<EventRef>,
    pub starts: IndexVec<ThreadId, Vec<EventRef>>,
    pub entries: IndexVec<ThreadId, Vec<FrameId>>,
    /// Files in which something was not understood.
    obscure: FxHashSet<FileId>,
    /// Where the objects that get a signal or a message are made.
    signalled_sites: FxHashSet<Location>,
    /// The same for those that unseen code made, as one is that comes back through a raw pointer.
    signalled_fields: FxHashSet<(ObjectKind, &'p str)>,
    pub loops: RefCell<FxHashMap<FunctionKey, Rc<Loops>>>,
    pub runs: RefCell<FxHashMap<(FrameId, Period), u32>>,
}

/// An operation waits for those of the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    /// Receives and waits.
    Takes,
    /// Sends and signals.
    Gives,
}

impl Side {
    pub(super) fn of(action: Action) -> Option<Self> {
        match action {
            Action::Receive(_) | Action::Drain(_) | Action::Wait(_) => Some(Self::Takes),
            Action::Send(_) | Action::Signal(_) => Some(Self::Gives),
            _ => None,
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Takes => Self::Gives,
            Self::Gives => Self::Takes,
        }
    }
}

impl<'p> Survey<'p> {
    pub fn new(cx: &'p Context<'p>) -> Self {
        let pcfg = cx.pcfg;
        let gaps = pcfg.gaps.iter().filter(|it| it.kind != GapKind::Callback);
        let mut survey = Self {
            cx,
            pcfg,
            numbers: Numbers::new(pcfg),
            operations: BTreeMap::new(),
            joins: Vec::new(),
            starts: pcfg.threads.iter().map(|_| Vec::new()).collect(),
            entries: pcfg.threads.iter().map(|_| Vec::new()).collect(),
            obscure: gaps.map(|it| it.location.file).collect(),
            signalled_sites: FxHashSet::default(),
            signalled_fields: FxHashSet::default(),
            loops: RefCell::default(),
            runs: RefCell::default(),
        };
        for &(frame, thread) in &pcfg.entrances {
            survey.entries[thread].push(frame);
        }
        for &at in &cx.operations {
            match &pcfg.event(at).kind {
                EventKind::Operation { action, .. }
                    if Side::of(*action) == Some(Side::Gives) && is_switched_off(pcfg, at) => {}
                EventKind::Operation { action, objects } => {
                    for key in objects
                        .iter()
                        .filter_map(|&it| Some((it, Side::of(*action)?)))
                    {
                        if key.1 == Side::Gives {
                            survey.note_signalled(&pcfg.objects[key.0]);
                        }
                        survey.operations.entry(key).or_default().push(at);
                    }
                }
                EventKind::Spawn { threads } => {
                    threads.iter().for_each(|&it| survey.starts[it].push(at))
                }
                EventKind::Join { .. } => survey.joins.push(at),
                EventKind::Call { .. } => {}
            }
        }
        survey
    }

    fn note_signalled(&mut self, object: &'p Object) {
        self.signalled_sites.insert(object.created);
        if object.origin == Origin::StandIn {
            self.signalled_fields.insert(field_of(object));
        }
    }

    pub fn on(&self, object: ObjectId, side: Side) -> &[EventRef] {
        self.operations
            .get(&(object, side))
            .map_or(&[], Vec::as_slice)
    }

    pub fn objects_of(&self, at: EventRef) -> &'p [ObjectId] {
        self.cx.action(at).map_or(&[], |it| it.1)
    }

    pub fn joined_by(&self, at: EventRef) -> &'p [ThreadId] {
        match &self.pcfg.event(at).kind {
            EventKind::Join { threads, .. } => threads,
            _ => &[],
        }
    }

    pub fn only_thread(&self, frame: FrameId) -> Option<ThreadId> {
        let mut threads = self.pcfg.threads_of(frame);
        threads.next().filter(|_| threads.next().is_none())
    }

    /// Whether it starts more of its kind, through others or not. The last of them waits for none.
    pub fn starts_itself(&self, thread: ThreadId) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![thread]);
        while let Some(child) = pending.pop().filter(|_| !seen.contains(&thread)) {
            let parents = self.starts[child]
                .iter()
                .flat_map(|it| self.pcfg.threads_of(it.frame));
            pending.extend(parents.filter(|&it| seen.insert(it)));
        }
        seen.contains(&thread)
    }

    pub fn is_in_library(&self, thread: ThreadId) -> bool {
        self.is_in(thread, ProgramKind::Library)
    }

    pub fn is_in(&self, thread: ThreadId, kind: ProgramKind) -> bool {
        let mut programs = self.pcfg.threads[thread].programs.iter();
        programs.all(|&it| self.pcfg.programs[it].kind == kind)
    }

    /// Whether every operation on it is in the graph.
    pub fn is_fully_seen(&self, id: ObjectId) -> bool {
        let (pcfg, object) = (self.pcfg, &self.pcfg.objects[id]);
        let Some(made) = object
            .made
            .filter(|_| matches!(object.origin, Origin::Once | Origin::Repeated))
        else {
            return false;
        };
        // Only in a library is every method that unseen code can call an entry.
        let is_reached_unseen =
            object.escapes && !pcfg.threads_of(made.0).all(|it| self.is_in_library(it));
        // A thread notifies its own monitor when it ends.
        let is_thread = self.is_thread(id);
        let is_filled_at_first = object.kind == ObjectKind::Channel
            && pcfg
                .calls_at(made)
                .any(|call| call.arguments.iter().any(|it| it.var.is_some()));
        // Its signal may have been linked to another object of the same site.
        let may_be_mislaid = (!self.obscure.is_empty()
            || pcfg.threads_of(made.0).all(|it| self.is_in_library(it)))
            && self.on(id, Side::Gives).is_empty()
            && (self.signalled_sites.contains(&object.created)
                || object.escapes && self.signalled_fields.contains(&field_of(object)));
        let users = self
            .on(id, Side::Takes)
            .iter()
            .chain(self.on(id, Side::Gives));
        // An object that travels between files may pass through a gap in any other.
        let home = pcfg.frames[made.0].function.file;
        let is_doubtful =
            |file| self.obscure.contains(&file) || file != home && !self.obscure.is_empty();
        let mut files = users
            .map(|it| it.frame)
            .chain([made.0])
            .map(|it| pcfg.frames[it].function.file);
        !(object.is_handed_out
            || is_reached_unseen
            || is_thread
            || is_filled_at_first
            || may_be_mislaid
            || files.any(is_doubtful))
    }

    pub fn is_thread(&self, id: ObjectId) -> bool {
        let types = &self.pcfg.declarations.types;
        let is_thread = |ty: TypeId| {
            types[ty]
                .ancestors
                .iter()
                .chain([&ty])
                .any(|&it| types[it].name == "Thread")
        };
        self.pcfg.objects[id].ty.is_some_and(is_thread)
    }

    /// Its capacity, count, permits or parties.
    pub fn size(&self, id: ObjectId) -> Option<u32> {
        let object = &self.pcfg.objects[id];
        object.size.or_else(|| {
            let is_counted = matches!(object.kind, ObjectKind::Latch | ObjectKind::Barrier);
            let made = object.made.filter(|_| is_counted)?;
            let [only] = op_at(self.pcfg, made).arguments() else {
                return None;
            };
            self.numbers.value(made.0, *only).count()
        })
    }

    /// What the operations on one instance of it are counted over.
    pub fn period(&self, id: ObjectId) -> Period {
        if self.pcfg.objects[id].confined {
            Period::Call
        } else {
            Period::Program
        }
    }

    /// Whether all the operations of one thread's run meet one instance of it.
    pub fn is_single(&self, id: ObjectId) -> bool {
        let made = self.pcfg.objects[id].made;
        // A static's initialiser runs once, however often its first user comes by.
        let is_static = |frame: FrameId| {
            let mut fields = self.pcfg.declarations.fields.iter();
            self.pcfg.objects[id].size.is_some()
                && !self.pcfg.objects[id].confined
                && fields.any(|it| {
                    it.initializer == Some(self.pcfg.frames[frame].key)
                        && !it.flags.intersects(Flags::CONSTANT | Flags::THREAD_LOCAL)
                        && it.declared.ty.head() == self.pcfg.objects[id].ty
                })
        };
        made.is_some_and(|it| self.most_runs(it, Period::Call) == 1 || is_static(it.0))
    }
}

/// An object is named by the way to it, of which only the last step is the same for a stand-in.
fn field_of(object: &Object) -> (ObjectKind, &str) {
    let last = object.name.rsplit('.').next();
    (object.kind, last.unwrap_or_default())
}

/// It is under `if (false)`.
fn is_switched_off(pcfg: &Pcfg, at: EventRef) -> bool {
    let body = pcfg.body(at.frame);
    !body.reachable_blocks()[body.block_of(pcfg.event(at).at)]
}
