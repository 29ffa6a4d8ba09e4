//! The record for one function, with its nodes and edges.

use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{FunctionRef, InstructionId, InstructionRef, Location};
use threadchart_pcfg::{
    Action, EventKind, Exit, FlowEdgeKind, FlowGraph, NodeId, Pcfg, Role, ShownLocation, Standing,
    ThreadId, first_threads,
};

/// Written as `f`, the file's number, a dot and the function's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionKey(pub FunctionRef);

impl Serialize for FunctionKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!(
            "f{}.{}",
            self.0.file.index(),
            self.0.function.index()
        ))
    }
}

#[derive(Serialize)]
pub struct Threads {
    threads: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_threads: Option<usize>,
}

impl Threads {
    pub fn new(all: &[ThreadId]) -> Self {
        let (first, more_threads) = first_threads(all);
        Self {
            threads: first.iter().map(|it| it.index()).collect(),
            more_threads,
        }
    }
}

#[derive(Serialize)]
pub struct Function<'a> {
    id: FunctionKey,
    name: String,
    #[serde(flatten)]
    location: ShownLocation<'a>,
    standing: &'static str,
    #[serde(flatten)]
    threads: Threads,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    #[serde(flatten)]
    location: ShownLocation<'a>,
    role: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<&'static str>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    calls: BTreeSet<FunctionKey>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operations: Vec<Operation<'a>>,
}

#[derive(Serialize)]
struct Operation<'a> {
    action: &'static str,
    #[serde(flatten)]
    location: ShownLocation<'a>,
    #[serde(flatten)]
    on: Targets,
}

#[derive(Default, Serialize)]
struct Targets {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    objects: BTreeSet<usize>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    threads: BTreeSet<usize>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    kind: &'static str,
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

/// What one instruction does, in any frame.
#[derive(Default)]
struct Effects {
    calls: BTreeSet<FunctionKey>,
    operations: Vec<(&'static str, Targets)>,
}

pub fn record(pcfg: &Pcfg, at: FunctionRef) -> Function<'_> {
    let graph = pcfg.flow_graph(at);
    let mut effects = effects(pcfg, at);
    let edges = graph.edges.iter().map(|edge| Edge {
        from: edge.from.index(),
        to: edge.to.index(),
        kind: edge.kind.name(),
        role: role_name(edge.role),
        text: match edge.kind {
            FlowEdgeKind::Next | FlowEdgeKind::Exception => None,
            FlowEdgeKind::Branch {
                condition: span, ..
            }
            | FlowEdgeKind::Arm { label: span, .. }
            | FlowEdgeKind::Catch { parameter: span } => Some(pcfg.quote(at.file, span)),
        },
    });
    Function {
        id: FunctionKey(at),
        name: pcfg.workspace.function_name(at),
        location: pcfg.show(pcfg.workspace.entry(at)),
        standing: match pcfg.standing(at) {
            Standing::Required => "required",
            Standing::NotBuilt => "not-built",
            Standing::Exempt => "exempt",
        },
        threads: Threads::new(&pcfg.threads_running(at)),
        nodes: graph
            .nodes
            .indices()
            .map(|id| node(pcfg, at, &graph, id, &mut effects))
            .collect(),
        edges: edges.collect(),
    }
}

fn node<'a>(
    pcfg: &'a Pcfg,
    function: FunctionRef,
    graph: &FlowGraph,
    id: NodeId,
    effects: &mut BTreeMap<InstructionId, Effects>,
) -> Node<'a> {
    let contents = &graph.nodes[id];
    let mut node = Node {
        id: id.index(),
        location: pcfg.show(Location {
            file: function.file,
            offset: contents.head.start,
        }),
        role: role_name(contents.role),
        text: pcfg.quote(function.file, contents.head),
        exit: contents.exit.map(|exit| match exit {
            Exit::Returns => "returns",
            Exit::Throws => "throws",
        }),
        calls: BTreeSet::new(),
        operations: Vec::new(),
    };
    for &instruction in graph.instructions(id) {
        let Some(effects) = effects.remove(&instruction) else {
            continue;
        };
        node.calls.extend(effects.calls);
        let location = || {
            pcfg.show(pcfg.workspace.location(InstructionRef {
                function,
                instruction,
            }))
        };
        let operations = effects.operations.into_iter();
        node.operations
            .extend(operations.map(|(action, on)| Operation {
                action,
                location: location(),
                on,
            }));
    }
    node
}

fn effects(pcfg: &Pcfg, function: FunctionRef) -> BTreeMap<InstructionId, Effects> {
    let mut all: BTreeMap<_, Effects> = BTreeMap::new();
    for event in pcfg
        .frames_of(function)
        .iter()
        .flat_map(|&it| &pcfg.frames[it].events)
    {
        let effects = all.entry(event.at).or_default();
        let (action, objects, threads): (_, &[_], &[_]) = match &event.kind {
            EventKind::Call { targets, .. } => {
                effects.calls.extend(
                    targets
                        .iter()
                        .map(|&it| FunctionKey(pcfg.frames[it].function)),
                );
                continue;
            }
            EventKind::Operation { action, objects } => (action_name(*action), objects, &[]),
            EventKind::Spawn { threads } => ("spawn", &[], threads),
            EventKind::Join { threads, .. } => ("join", &[], threads),
        };
        let known = effects.operations.iter().position(|it| it.0 == action);
        let index = known.unwrap_or_else(|| {
            effects.operations.push((action, Targets::default()));
            effects.operations.len() - 1
        });
        let on = &mut effects.operations[index].1;
        on.objects.extend(objects.iter().map(|it| it.index()));
        on.threads.extend(threads.iter().map(|it| it.index()));
    }
    all
}

fn action_name(action: Action) -> &'static str {
    match action {
        Action::Acquire(..) => "acquire",
        Action::Reenter => "reenter",
        Action::Release(_) => "release",
        Action::Leave => "leave",
        Action::Send(_) => "send",
        Action::Receive(_) => "receive",
        Action::Drain(_) => "drain",
        Action::Signal(_) => "signal",
        Action::Wait(_) => "wait",
        Action::Suspend => "suspend",
        Action::Resume => "resume",
        Action::Read => "read",
        Action::Write => "write",
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Written => "written",
        Role::Repeated => "repeated",
        Role::Implied => "implied",
    }
}
