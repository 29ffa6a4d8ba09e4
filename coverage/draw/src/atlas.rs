//! The indexes that all drawings of one program share, so that each costs only what it shows.

mod naming;
mod ties;

pub(crate) use naming::{edge_kind, object_lines};
pub(crate) use ties::{Tie, Ties};

use crate::canvas::Canvas;
use crate::flow::Flow;
use crate::status::Blend;
use crate::{Drawing, Status, Statuses};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock};
use threadchart_ir::{FileId, FunctionRef, IndexVec, ids};
use threadchart_pcfg::{
    EdgeKind, Instances, ObjectId, Pcfg, Selection, SharedObject, ThreadGroups, ThreadId,
    ThreadSetId, Usage,
};

ids!(
    /// A place in the list of shared objects.
    pub SharedId
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// All that the selection holds.
    Program,
    /// Any thread of a group stands for the group.
    Thread(ThreadId),
    /// Any object of a `SharedObject` stands for it.
    Object(ObjectId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only what synchronises. Its size is bounded.
    Folded,
    /// All control flow. Past a limit there is no drawing.
    Unfolded,
}

/// Build it once, and share it between threads.
///
/// Within this crate, a thread is the leader of its group.
pub struct Atlas<'a> {
    pub(crate) pcfg: &'a Pcfg,
    pub(crate) selection: &'a Selection,
    pub(crate) statuses: &'a Statuses,
    pub(crate) groups: ThreadGroups,
    /// The selected threads, in the order of the groups.
    pub(crate) threads: Vec<ThreadId>,
    pub(crate) shared: IndexVec<SharedId, Shared<'a>>,
    pub(crate) ties: Ties<'a>,
    shared_ids: FxHashMap<ObjectId, SharedId>,
    /// What each thread does with objects that synchronise.
    uses: FxHashMap<ThreadId, Vec<Use>>,
    /// The leader of each thread that is worth naming.
    leaders: IndexVec<ThreadId, Option<ThreadId>>,
    runners: IndexVec<ThreadSetId, OnceLock<Vec<ThreadId>>>,
    flows: Mutex<FxHashMap<FunctionRef, Arc<Flow>>>,
    /// Sorted by the path that output shows.
    files: OnceLock<Vec<FileId>>,
    shows_paths: bool,
}

pub(crate) struct Shared<'a> {
    pub row: &'a SharedObject,
    pub name: &'a str,
    /// Sorted by thread.
    pub uses: Vec<Use>,
}

/// All that one thread does with one object.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub thread: ThreadId,
    pub object: SharedId,
    /// How it acts on the object: it takes, sends, signals or writes.
    pub gives: Option<Usage>,
    /// It receives, waits or reads.
    pub gets: Option<Usage>,
}

impl<'a> Atlas<'a> {
    /// `shared` is `pcfg.overview(selection).shared`.
    pub fn new(
        pcfg: &'a Pcfg,
        selection: &'a Selection,
        shared: &'a [SharedObject],
        statuses: &'a Statuses,
    ) -> Self {
        let groups = ThreadGroups::new(pcfg);
        let listed = selection.listed_threads(pcfg);
        let leaders = (pcfg.threads.indices())
            .map(|it| listed[it.index()].then(|| groups.of(it).leader()))
            .collect();
        let shared: IndexVec<SharedId, _> = (shared.iter().enumerate())
            .map(|(index, row)| Shared::new(pcfg, &groups, SharedId::new(index), row))
            .collect();
        let (mut shared_ids, mut uses) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (id, object) in shared.iter_enumerated() {
            shared_ids.extend(object.row.objects.iter().map(|&it| (it, id)));
            if object.row.object(pcfg).kind.synchronises() {
                (object.uses.iter()).for_each(|it| uses.entry(it.thread).or_default().push(*it));
            }
        }
        Self {
            pcfg,
            selection,
            statuses,
            threads: groups.leaders(selection.shown_threads(pcfg)),
            ties: Ties::new(pcfg, selection, statuses, &leaders, &shared_ids),
            groups,
            shared,
            shared_ids,
            uses,
            leaders,
            runners: pcfg.thread_sets.iter().map(|_| OnceLock::new()).collect(),
            flows: Mutex::default(),
            files: OnceLock::new(),
            shows_paths: false,
        }
    }

    /// Tooltips then give a file's path, and not only its name.
    pub fn with_paths(self) -> Self {
        Self {
            shows_paths: true,
            ..self
        }
    }

    /// The one thread or the one object that the selection names, or else the program.
    pub fn selected(&self) -> Subject {
        let names = (
            self.selection.names_threads(),
            self.selection.names_objects(),
        );
        match (names, &self.threads[..], &self.shared.raw[..]) {
            ((true, false), &[thread], _) => Subject::Thread(thread),
            ((false, true), _, [object]) => Subject::Object(object.row.objects[0]),
            _ => Subject::Program,
        }
    }

    pub(crate) fn finish(&self, canvas: Canvas, notes: Vec<String>) -> Drawing {
        Drawing::new(canvas, self.statuses.palette(), notes)
    }

    pub(crate) fn status(&self, blend: Blend) -> Option<Status> {
        self.statuses.shown(blend)
    }

    /// A thread that no run started has no share in what others covered at its places.
    pub(crate) fn status_in(&self, thread: ThreadId, blend: Blend) -> Option<Status> {
        let starts = Blend::from_iter(self.ties.starts(thread, 1).map(|it| it.blend));
        match (self.status(starts), self.status(blend)) {
            (Some(Status::Open), Some(Status::Covered | Status::Partly)) => Some(Status::Open),
            (_, status) => status,
        }
    }

    pub(crate) fn leader(&self, thread: ThreadId) -> ThreadId {
        self.groups.of(thread).leader()
    }

    pub(crate) fn shared_id(&self, object: ObjectId) -> Option<SharedId> {
        self.shared_ids.get(&object).copied()
    }

    pub(crate) fn uses_of(&self, thread: ThreadId) -> &[Use] {
        self.uses.get(&thread).map_or(&[], |it| it)
    }

    /// Whether they can be at the source and at the target of one edge. An edge lists the threads
    /// at each end, and not every pair of those is real.
    pub(crate) fn can_meet(&self, kind: EdgeKind, [from, to]: [ThreadId; 2]) -> bool {
        let threads = &self.pcfg.threads;
        let is_single = |thread| self.groups.of(thread).threads.len() == 1;
        match threads[to].parent {
            _ if !is_single(from) || !is_single(to) => true,
            _ if from == to => threads[from].instances != Instances::One,
            Some((parent, _)) if kind == EdgeKind::Spawn => parent == from,
            _ => self.pcfg.run_together(from, to),
        }
    }

    /// Sorted.
    pub(crate) fn runners(&self, set: ThreadSetId) -> &[ThreadId] {
        self.runners[set]
            .get_or_init(|| ties::led(&self.leaders, self.pcfg.thread_sets[set].iter()))
    }

    pub(crate) fn flow(&self, function: FunctionRef) -> Arc<Flow> {
        let flows = || self.flows.lock().unwrap_or_else(|it| it.into_inner());
        if let Some(known) = flows().get(&function) {
            return Arc::clone(known);
        }
        let flow = Arc::new(Flow::new(self, function));
        Arc::clone(flows().entry(function).or_insert(flow))
    }

    pub(crate) fn file_shown_as(&self, path: &str) -> Option<FileId> {
        let shown = |&file: &FileId| self.pcfg.workspace.files[file].shown_path.as_str();
        let files = self.files.get_or_init(|| {
            let mut files: Vec<_> = self.pcfg.workspace.files.indices().collect();
            files.sort_by_key(shown);
            files
        });
        Some(files[files.binary_search_by_key(&path, shown).ok()?])
    }
}

impl<'a> Shared<'a> {
    fn new(pcfg: &'a Pcfg, groups: &ThreadGroups, object: SharedId, row: &'a SharedObject) -> Self {
        let mut all = Vec::new();
        for operations in &row.operations {
            let threads = groups.leaders(operations.threads.iter().copied());
            all.extend(threads.into_iter().map(|it| (it, operations.usage)));
        }
        all.sort_unstable();
        let gets = |usage: &Usage| matches!(usage, Usage::Receive | Usage::Wait | Usage::Read);
        let uses = all.chunk_by(|a, b| a.0 == b.0).map(|own| Use {
            thread: own[0].0,
            object,
            gives: own.iter().map(|it| it.1).find(|it| !gets(it)),
            gets: own.iter().map(|it| it.1).find(gets),
        });
        Self {
            row,
            name: row.names(pcfg)[0],
            uses: uses.collect(),
        }
    }
}
