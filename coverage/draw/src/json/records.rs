//! The records for programs, threads, objects and synchronisation edges.

use super::function::{FunctionKey, Threads};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{
    Instances, NodeId, ObjectId, Origin, Pcfg, ProgramId, Selection, ShownLocation, Site, SyncEdge,
    ThreadId,
};

/// What the document lists: the selection, and the far ends of its edges.
pub struct Part<'a> {
    pcfg: &'a Pcfg,
    pub threads: Vec<ThreadId>,
    pub objects: Vec<ObjectId>,
    pub functions: Vec<FunctionRef>,
    pub edges: Vec<&'a SyncEdge>,
    nodes: FxHashMap<Site, Option<NodeId>>,
}

#[derive(Serialize)]
pub struct Program<'a> {
    id: usize,
    name: &'a str,
    kind: &'static str,
}

#[derive(Serialize)]
pub struct Thread<'a> {
    id: usize,
    name: &'a str,
    kind: &'static str,
    programs: Vec<usize>,
    many: bool,
    instances: Option<u32>,
    start: Option<ShownLocation<'a>>,
    entries: Vec<FunctionKey>,
    executor: Option<usize>,
    can_end: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<threadchart_pcfg::Priority>,
}

#[derive(Serialize)]
pub struct Object<'a> {
    id: usize,
    name: &'a str,
    kind: &'static str,
    #[serde(rename = "type")]
    type_name: &'a str,
    created: ShownLocation<'a>,
    origin: &'static str,
    size: Option<u32>,
    escapes: bool,
}

#[derive(Serialize)]
pub struct Edge<'a> {
    kind: &'static str,
    from: End<'a>,
    to: End<'a>,
    objects: Vec<usize>,
    infeasible: Option<&'static str>,
}

#[derive(Serialize)]
struct End<'a> {
    #[serde(flatten)]
    location: ShownLocation<'a>,
    function: FunctionKey,
    node: Option<usize>,
    #[serde(flatten)]
    threads: Threads,
}

impl<'a> Part<'a> {
    pub fn new(pcfg: &'a Pcfg, selection: &Selection) -> Self {
        let edges: Vec<_> = pcfg
            .sync_edges()
            .iter()
            .filter(|edge| selection.has_edge(edge))
            .collect();
        let sites: FxHashSet<_> = edges.iter().flat_map(|edge| [edge.from, edge.to]).collect();
        let mut sites: Vec<_> = sites.into_iter().collect();
        sites.sort_unstable_by_key(|site| site.function);
        let nodes = sites
            .par_chunk_by(|a, b| a.function == b.function)
            .flat_map_iter(|sites| {
                let graph = pcfg.flow_graph(sites[0].function);
                sites
                    .iter()
                    .map(move |&site| (site, graph.node_at(site.point)))
            });
        let nodes = nodes.collect();

        let reached = pcfg.sets_with(|_| true);
        let is_listed = |&at: &FunctionRef| {
            let is_reached = || {
                pcfg.frames_of(at)
                    .iter()
                    .any(|&it| reached[pcfg.frames[it].threads])
            };
            let has_body = !pcfg.workspace.function(at).body.blocks.is_empty();
            let selected = selection.has_function(at)
                && (pcfg.workspace.files[at.file].in_scope || is_reached());
            has_body && selected
                || sites
                    .binary_search_by_key(&at, |site| site.function)
                    .is_ok()
        };
        let functions = pcfg
            .workspace
            .files
            .indices()
            .flat_map(|file| pcfg.functions_in(file));

        let (mut far_threads, mut far_objects) = (FxHashSet::default(), FxHashSet::default());
        for edge in edges.iter().filter(|_| !selection.is_all()) {
            far_threads.extend(edge.from_threads.iter().chain(&*edge.to_threads).copied());
            far_objects.extend(edge.objects.iter().copied());
        }
        let (threads, objects) = (pcfg.threads.indices(), pcfg.objects.indices());
        Self {
            pcfg,
            threads: threads
                .filter(|it| selection.has_thread(*it) || far_threads.contains(it))
                .collect(),
            objects: objects
                .filter(|it| selection.has_object(*it) || far_objects.contains(it))
                .collect(),
            functions: functions.filter(is_listed).collect(),
            edges,
            nodes,
        }
    }

    pub fn program(&self, id: ProgramId) -> Program<'a> {
        let program = &self.pcfg.programs[id];
        Program {
            id: id.index(),
            name: &program.name,
            kind: program.kind.name(),
        }
    }

    pub fn thread(&self, id: ThreadId) -> Thread<'a> {
        let (pcfg, thread) = (self.pcfg, &self.pcfg.threads[id]);
        let mut entries: Vec<_> = thread
            .entries
            .iter()
            .map(|&it| FunctionKey(pcfg.frames[it].function))
            .collect();
        entries.dedup();
        Thread {
            id: id.index(),
            name: &thread.name,
            kind: thread.kind.name(),
            programs: thread.programs.iter().map(|it| it.index()).collect(),
            many: thread.instances != Instances::One,
            instances: thread.instances.bound(),
            start: thread
                .start
                .map(|at| pcfg.show(pcfg.workspace.location(at))),
            entries,
            executor: thread.executor.map(ObjectId::index),
            can_end: thread.can_end,
            priority: thread.schedule.placement.map(|it| it.priority),
        }
    }

    pub fn object(&self, id: ObjectId) -> Object<'a> {
        let object = &self.pcfg.objects[id];
        Object {
            id: id.index(),
            name: &object.name,
            kind: object.kind.name(),
            type_name: &object.type_name,
            created: self.pcfg.show(object.created),
            origin: match object.origin {
                Origin::Once => "once",
                Origin::Repeated => "repeated",
                Origin::StandIn => "stand-in",
                Origin::Declared => "declared",
            },
            size: object.size,
            escapes: object.escapes,
        }
    }

    pub fn edge(&self, edge: &SyncEdge) -> Edge<'a> {
        let end = |site: Site, threads| End {
            location: self.pcfg.show(site.location),
            function: FunctionKey(site.function),
            node: self.nodes[&site].map(NodeId::index),
            threads: Threads::new(threads),
        };
        Edge {
            kind: edge.kind.name(),
            from: end(edge.from, &edge.from_threads),
            to: end(edge.to, &edge.to_threads),
            objects: edge.objects.iter().map(|it| it.index()).collect(),
            infeasible: edge.infeasible,
        }
    }
}
