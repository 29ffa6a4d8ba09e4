//! Runs the requested criteria over the part of the graph that is in scope.

use crate::callers::Callers;
use crate::criteria;
use crate::identity::{Anchor, Anchors, Ordinals};
use crate::sink::{Details, Heading, Sink};
use crate::{Aim, Criterion, Goal, Kind, Request, Status, Walk};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};
use threadchart_ir::{Body, FileId, Flags, FunctionRef, IndexVec, Location, Span};
use threadchart_pcfg::{
    FlowGraph, ObjectId, Objects, Pcfg, Selection, Site, Standing, ThreadGroups, ThreadId,
    ThreadSetId,
};

/// Up to this many objects of one requirement are told apart by their contexts.
const FEW_OBJECTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Counts,
    Requirements,
}

pub struct Survey<'a> {
    pub pcfg: &'a Pcfg,
    pub request: &'a Request,
    pub detail: Detail,
    /// Whether each thread set has a member.
    reached: IndexVec<ThreadSetId, bool>,
    /// The threads that a requirement names if it has any.
    listed: FixedBitSet,
    groups: OnceLock<ThreadGroups>,
    anchors: OnceLock<Anchors>,
    callers: OnceLock<Callers>,
    rows: OnceLock<FxHashMap<ObjectId, (ObjectId, Anchor)>>,
}

/// A function that is in scope, for the criteria that look at one function at a time.
pub struct Subject<'a> {
    pub survey: &'a Survey<'a>,
    pub at: FunctionRef,
    pub graph: FlowGraph,
    status: Status,
    unreached: bool,
    /// Its threads, and the words that name it and them.
    setting: OnceCell<(Arc<[ThreadId]>, String)>,
}

impl<'a> Survey<'a> {
    pub fn new(pcfg: &'a Pcfg, request: &'a Request, detail: Detail) -> Self {
        Self {
            pcfg,
            request,
            detail,
            reached: pcfg.sets_with(|_| true),
            listed: request.selection.listed_threads(pcfg),
            groups: OnceLock::new(),
            anchors: OnceLock::new(),
            callers: OnceLock::new(),
            rows: OnceLock::new(),
        }
    }

    pub fn run(&self) -> Sink {
        // What is built in parallel is built here first: a worker that waited for it inside a
        // `OnceLock` could steal a job that needs it too.
        let between_threads = self.request.criteria.iter().any(|it| !it.is_local());
        if between_threads {
            self.pcfg.edge_bundles();
            if self.detail == Detail::Requirements || self.request.per_object {
                self.rows();
            }
        }
        let files: Vec<_> = self.pcfg.workspace.files.indices().collect();
        let (within, between) = rayon::join(
            || self.gather(&files, |&file, sink| self.survey_file(file, sink)),
            || criteria::between_threads(self),
        );
        within.merge(between)
    }

    /// Visits the items in parallel, and keeps what they add in their order.
    pub fn gather<T: Sync>(&self, items: &[T], visit: impl Fn(&T, &mut Sink) + Sync) -> Sink {
        let empty = || Sink::new(self.detail);
        let sinks = items.par_iter().fold(empty, |mut sink, item| {
            visit(item, &mut sink);
            sink
        });
        let sinks: Vec<_> = sinks.collect();
        sinks.into_iter().fold(empty(), Sink::merge)
    }

    pub fn wants(&self, criterion: Criterion) -> bool {
        self.request.criteria.contains(&criterion)
    }

    pub fn anchors(&self) -> &Anchors {
        self.anchors
            .get_or_init(|| Anchors::new(&self.pcfg.workspace))
    }

    pub fn callers(&self) -> &Callers {
        self.callers.get_or_init(|| Callers::new(self.pcfg))
    }

    /// `None` if nothing is required of the function.
    pub fn status_of(&self, function: FunctionRef) -> Option<Status> {
        match self.pcfg.standing(function) {
            Standing::Required => Some(Status::Open),
            Standing::NotBuilt => Some(Status::NotBuilt),
            Standing::Exempt => None,
        }
    }

    /// `None` unless one end is in scope and neither is test code.
    pub fn status_between(
        &self,
        ends: [Site; 2],
        infeasible: Option<&'static str>,
    ) -> Option<Status> {
        let functions = ends.map(|site| site.function);
        let statuses = functions.map(|function| self.status_of(function));
        if statuses == [None, None] || functions.iter().any(|&it| self.pcfg.is_test_code(it)) {
            None
        } else if statuses.contains(&Some(Status::NotBuilt)) {
            Some(Status::NotBuilt)
        } else {
            Some(infeasible.map_or(Status::Open, Status::Infeasible))
        }
    }

    /// The leaders of their groups, without those of tests unless they were asked for or there are
    /// no others.
    pub fn listed_threads(&self, threads: impl IntoIterator<Item = ThreadId>) -> Vec<ThreadId> {
        let groups = self.groups.get_or_init(|| ThreadGroups::new(self.pcfg));
        let mut leaders = groups.leaders(threads);
        let is_listed = |&leader: &ThreadId| {
            let members = &groups.of(leader).threads;
            members.iter().any(|it| self.listed[it.index()])
        };
        if leaders.iter().any(is_listed) {
            leaders.retain(is_listed);
        }
        leaders
    }

    /// The selected ones, with one for all its counterparts in other programs. Objects that only
    /// tests use are left out, unless there are no others. Of many, one stands for its site.
    pub fn listed_objects(&self, objects: impl IntoIterator<Item = ObjectId>) -> Objects {
        let selected = objects
            .into_iter()
            .filter(|&it| self.request.selection.has_object(it));
        let (mut listed, mut others) = (Vec::new(), Vec::new());
        for object in selected {
            match self.rows().get(&object) {
                Some(&(first, _)) => listed.push(first),
                None => others.push(object),
            }
        }
        if listed.is_empty() {
            let site =
                |&id: &ObjectId| (self.pcfg.objects[id].created, &self.pcfg.objects[id].name);
            others.sort_by_key(site);
            others.dedup_by_key(|id| site(id));
            listed = others;
        }
        listed.sort_unstable();
        listed.dedup();
        if listed.len() > FEW_OBJECTS && !self.request.per_object {
            let mut sites = FxHashSet::default();
            listed.retain(|&id| sites.insert(self.pcfg.objects[id].created));
        }
        listed.into()
    }

    pub fn object_anchor(&self, id: ObjectId) -> Anchor {
        let row = self.rows().get(&id);
        row.map_or_else(|| self.named_in_file(id), |&(_, anchor)| anchor)
    }

    fn named_in_file(&self, id: ObjectId) -> Anchor {
        let object = &self.pcfg.objects[id];
        self.anchors().file(object.created.file).with(&object.name)
    }

    /// For each shared object, the first of its counterparts and their common anchor.
    fn rows(&self) -> &FxHashMap<ObjectId, (ObjectId, Anchor)> {
        self.rows.get_or_init(|| {
            let mut ordinals = Ordinals::default();
            let mut rows = FxHashMap::default();
            for row in self.pcfg.shared_objects(&Selection::all()) {
                let first = row.objects[0];
                let anchor = ordinals.next(self.named_in_file(first));
                rows.extend(row.objects.iter().map(|&id| (id, (first, anchor))));
            }
            rows
        })
    }

    fn survey_file(&self, file: FileId, sink: &mut Sink) {
        if !self.request.criteria.iter().any(|it| it.is_local()) {
            return;
        }
        for at in self.pcfg.functions_in(file) {
            let synthetic = self
                .pcfg
                .workspace
                .function(at)
                .flags
                .contains(Flags::SYNTHETIC);
            let wanted = !synthetic && self.request.selection.has_function(at);
            if let Some(status) = self.status_of(at).filter(|_| wanted) {
                let mut frames = self.pcfg.frames_of(at).iter();
                let subject = Subject {
                    survey: self,
                    at,
                    graph: self.pcfg.flow_graph(at),
                    status,
                    unreached: !frames.any(|&it| self.reached[self.pcfg.frames[it].threads]),
                    setting: OnceCell::new(),
                };
                criteria::within_function(&subject, sink);
            }
        }
        criteria::within_file(self, file, sink);
    }
}

impl Subject<'_> {
    pub fn heading(&self, criterion: Criterion, kind: Kind) -> Heading {
        Heading {
            criterion,
            kind,
            status: self.status,
            unreached: self.unreached,
        }
    }

    pub fn body(&self) -> &Body {
        &self.survey.pcfg.workspace.function(self.at).body
    }

    pub fn pass(&self, goal: Goal) -> Aim {
        Aim::Pass {
            function: self.at,
            goal,
        }
    }

    pub fn anchor(&self, span: Span) -> Anchor {
        self.survey.anchors().construct(self.at, span)
    }

    pub fn quote(&self, span: Span) -> String {
        self.survey.pcfg.quote(self.at.file, span)
    }

    /// `task` goes on from "In `f`, on thread `t`, ".
    pub fn details(
        &self,
        walk: Option<Walk>,
        aim: impl FnOnce() -> Aim,
        from: u32,
        to: Option<u32>,
        anchors: &[Anchor],
        task: &str,
    ) -> Details {
        let (threads, setting) = self.setting.get_or_init(|| {
            let pcfg = self.survey.pcfg;
            let threads = self.survey.listed_threads(pcfg.threads_running(self.at));
            let mut setting = format!("In `{}`", pcfg.workspace.function_name(self.at));
            if !threads.is_empty() {
                setting += &format!(", on {}", crate::wording::threads(pcfg, &threads));
            }
            (threads.into(), setting)
        });
        let location = |offset| Location {
            file: self.at.file,
            offset,
        };
        Details {
            from: location(from),
            to: to.map(location),
            via: None,
            walk,
            aim: self.body().anatomy.is_some().then(aim),
            anchors: SmallVec::from_slice(anchors),
            conflict: false,
            description: format!("{setting}, {task}.").into(),
            objects: Objects::new(),
            threads: Arc::clone(threads),
        }
    }
}
