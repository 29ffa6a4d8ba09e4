//! Chooses the functions to draw, and gives each its shapes in the lanes of its threads.

use super::{Arrow, Form, Group, Label, Lane, Line, Picture, Shape, ShapeId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use threadchart_ir::{Flags, FunctionRef, InstructionId, Span};
use threadchart_pcfg::{
    Action, EventKind, Exit, FlowEdge, FlowEdgeKind, FlowGraph, FrameId, Instances, NodeId, Pcfg,
    Point, Role, Selection, Standing, ThreadId, series,
};

/// A program with no more functions than this has them all drawn.
const TINY_PROGRAM: usize = 12;
/// Above this many shapes, a picture gives up its copies for each thread, and then its nodes.
const SHAPES: usize = 400;

pub struct Layout {
    /// The threads of each lane, sorted.
    pub lanes: Vec<Vec<ThreadId>>,
    pub functions: BTreeMap<FunctionRef, Drawn>,
}

#[derive(Default)]
pub struct Drawn {
    /// Those that the shown threads run.
    pub frames: Vec<FrameId>,
    threads: Vec<ThreadId>,
    /// `None` where it is drawn as one shape.
    graph: Option<FlowGraph>,
    pub copies: Vec<Placed>,
}

/// A function in one lane.
#[derive(Clone, Copy)]
pub struct Placed {
    pub lane: usize,
    first: ShapeId,
}

impl Drawn {
    pub fn shape(&self, copy: Placed, point: Point) -> ShapeId {
        let node = self.graph.as_ref().and_then(|graph| graph.node_at(point));
        copy.first + node.map_or(0, NodeId::index)
    }

    fn size(&self) -> usize {
        self.graph.as_ref().map_or(1, |graph| graph.nodes.len())
    }
}

impl Layout {
    pub fn new(pcfg: &Pcfg, selection: &Selection, picture: &mut Picture) -> Self {
        let mut functions = choose_functions(pcfg, selection);
        add_graphs(pcfg, &mut functions);
        let copies = functions.values().map(|it| it.size() * it.threads.len());
        let for_each_thread = copies.sum::<usize>() <= SHAPES;
        let mut members: BTreeMap<(usize, Vec<ThreadId>), Vec<FunctionRef>> = BTreeMap::new();
        for (&function, drawn) in &functions {
            let lanes = match for_each_thread && !drawn.threads.is_empty() {
                true => drawn.threads.iter().map(|&thread| vec![thread]).collect(),
                false => vec![drawn.threads.clone()],
            };
            for threads in lanes {
                members
                    .entry((threads.len(), threads))
                    .or_default()
                    .push(function);
            }
        }
        let mut lanes = Vec::new();
        for ((_, threads), inside) in members {
            let mut groups = Vec::new();
            for function in inside {
                let drawn = functions.entry(function).or_default();
                drawn.copies.push(Placed {
                    lane: lanes.len(),
                    first: picture.shapes.next_idx(),
                });
                groups.push(draw_function(pcfg, function, drawn.graph.as_ref(), picture));
            }
            picture.lanes.push(Lane {
                title: lane_title(pcfg, &threads),
                groups,
            });
            lanes.push(threads);
        }
        Self { lanes, functions }
    }
}

fn choose_functions(pcfg: &Pcfg, selection: &Selection) -> BTreeMap<FunctionRef, Drawn> {
    let threads = selection.shown_threads(pcfg);
    let is_shown = |thread: ThreadId| threads.binary_search(&thread).is_ok();
    let runs = pcfg.sets_with(is_shown);
    let is_written = |at: FunctionRef| {
        let function = pcfg.workspace.function(at);
        !function.body.blocks.is_empty() && !function.flags.contains(Flags::SYNTHETIC)
    };
    let reached: Vec<_> = pcfg
        .frames
        .indices()
        .filter(|&it| runs[pcfg.frames[it].threads])
        .collect();
    let function_of = |&frame: &FrameId| pcfg.frames[frame].function;
    let distinct: FxHashSet<_> = reached
        .iter()
        .map(function_of)
        .filter(|&it| is_written(it))
        .collect();
    let sequential = !reached.iter().any(|&it| pcfg.frames[it].synchronises);
    let entries = threads
        .iter()
        .flat_map(|&it| pcfg.threads[it].entries.iter().take(1));
    let mut frames: Vec<_> = if selection.names_objects() {
        let users = reached
            .iter()
            .filter(|it| selection.has_function(function_of(it)));
        with_callers(pcfg, &reached, users.copied().collect())
    } else {
        let everything = sequential || distinct.len() <= TINY_PROGRAM;
        let is_drawn = |frame: &FrameId| {
            pcfg.frames[*frame].synchronises || everything && is_written(function_of(frame))
        };
        reached
            .iter()
            .copied()
            .filter(is_drawn)
            .chain(entries.copied())
            .collect()
    };
    frames.sort_unstable();
    frames.dedup();
    let mut functions: BTreeMap<_, Drawn> = BTreeMap::new();
    for frame in frames {
        functions
            .entry(function_of(&frame))
            .or_default()
            .frames
            .push(frame);
    }
    for drawn in functions.values_mut() {
        drawn.threads = pcfg.threads_in(drawn.frames.iter().map(|&it| pcfg.frames[it].threads));
        drawn.threads.retain(|&thread| is_shown(thread));
    }
    if threads.is_empty() && selection.is_all() {
        let all = pcfg
            .workspace
            .files
            .indices()
            .flat_map(|file| pcfg.functions_in(file));
        let required = all.filter(|&it| is_written(it) && pcfg.standing(it) == Standing::Required);
        functions.extend(required.map(|function| (function, Drawn::default())));
    }
    functions
}

/// The frames, and those of `reached` that lead to them by calls.
fn with_callers(pcfg: &Pcfg, reached: &[FrameId], mut pending: Vec<FrameId>) -> Vec<FrameId> {
    let mut callers: FxHashMap<FrameId, Vec<FrameId>> = FxHashMap::default();
    for &caller in reached {
        for event in &pcfg.frames[caller].events {
            if let EventKind::Call { targets, .. } = &event.kind {
                targets
                    .iter()
                    .for_each(|&it| callers.entry(it).or_default().push(caller));
            }
        }
    }
    let mut found = Vec::new();
    while let Some(frame) = pending.pop() {
        found.push(frame);
        pending.extend(callers.remove(&frame).unwrap_or_default());
    }
    found
}

/// Gives the functions their flow graphs, if the picture has room for them all or for just one.
fn add_graphs(pcfg: &Pcfg, functions: &mut BTreeMap<FunctionRef, Drawn>) {
    let mut graphs = Vec::new();
    let mut size = 0;
    for &function in functions.keys() {
        let graph = pcfg.flow_graph(function);
        size += graph.nodes.len();
        if size > SHAPES && functions.len() > 1 {
            return;
        }
        graphs.push(graph);
    }
    for (drawn, graph) in functions.values_mut().zip(graphs) {
        drawn.graph = (!graph.nodes.is_empty()).then_some(graph);
    }
}

fn lane_title(pcfg: &Pcfg, threads: &[ThreadId]) -> Label {
    match threads {
        [] => Label::new(["no thread"]),
        [only] => {
            let thread = &pcfg.threads[*only];
            let instances = match thread.instances {
                Instances::One => String::new(),
                Instances::Many(Some(count)) => format!("{count} instances"),
                Instances::Many(None) => "many instances".to_owned(),
            };
            Label::new([&thread.name, &instances])
        }
        _ => Label::new([
            format!("shared by {} threads", threads.len()),
            thread_names(pcfg, threads),
        ]),
    }
}

pub fn thread_names(pcfg: &Pcfg, threads: &[ThreadId]) -> String {
    series(
        threads.iter().map(|&it| pcfg.threads[it].name.clone()),
        "and",
    )
}

fn draw_function(
    pcfg: &Pcfg,
    function: FunctionRef,
    graph: Option<&FlowGraph>,
    picture: &mut Picture,
) -> Group {
    let entry = pcfg.show(pcfg.workspace.entry(function));
    let file = entry.file.rsplit('/').next().unwrap_or_default();
    let title = Label::new([
        pcfg.workspace.function_name(function),
        format!("{file}:{}", entry.line),
    ]);
    let Some(graph) = graph else {
        let shape = picture.shapes.push(Shape {
            label: title,
            form: Form::Code,
        });
        return Group {
            title: None,
            shapes: vec![shape],
        };
    };
    let shapes = graph
        .nodes
        .indices()
        .map(|node| picture.shapes.push(node_shape(pcfg, function, graph, node)));
    let shapes: Vec<_> = shapes.collect();
    for edge in &graph.edges {
        let line = match edge.kind {
            FlowEdgeKind::Exception | FlowEdgeKind::Catch { .. } => Line::Exception,
            _ => Line::Flow,
        };
        let (from, to) = (shapes[edge.from.index()], shapes[edge.to.index()]);
        picture.arrows.push(Arrow {
            from,
            to,
            label: Label::new([edge_words(pcfg, function, edge)]),
            line,
        });
    }
    Group {
        title: Some(title),
        shapes,
    }
}

/// Empty for a straight line and for an exception.
pub fn edge_words(pcfg: &Pcfg, function: FunctionRef, edge: &FlowEdge) -> String {
    match edge.kind {
        FlowEdgeKind::Next | FlowEdgeKind::Exception => String::new(),
        FlowEdgeKind::Branch { outcome, .. } => outcome.to_string(),
        FlowEdgeKind::Arm { label, .. } if label.is_empty() => "otherwise".to_owned(),
        FlowEdgeKind::Arm { label, .. } => pcfg.quote(function.file, label),
        FlowEdgeKind::Catch { parameter } => pcfg.quote(function.file, parameter),
    }
}

fn is_release(pcfg: &Pcfg, function: FunctionRef, at: InstructionId) -> bool {
    let frames = pcfg.frames_of(function).iter();
    let mut events = frames.flat_map(|&it| pcfg.frames[it].events_at(at));
    events.any(|event| {
        matches!(
            event.kind,
            EventKind::Operation {
                action: Action::Release(_) | Action::Leave,
                ..
            }
        )
    })
}

pub fn node_shape(pcfg: &Pcfg, function: FunctionRef, graph: &FlowGraph, id: NodeId) -> Shape {
    let node = &graph.nodes[id];
    let plain = |text, form| Shape {
        label: Label::new([text]),
        form,
    };
    if node.role == Role::Implied {
        return match node.exit {
            Some(Exit::Returns) => plain("exit", Form::Terminal),
            Some(Exit::Throws) => plain("exit by exception", Form::Terminal),
            None if node.operation.is_some() => plain("release", Form::Terminal),
            None => plain("", Form::Junction),
        };
    }
    if node.head == pcfg.workspace.function(function).name_span && node.operation.is_none() {
        return plain("entry", Form::Terminal);
    }
    let file = &pcfg.workspace.files[function.file];
    let numbered = |span: Span| {
        format!(
            "{}: {}",
            file.position(span.start).line,
            pcfg.quote(function.file, span)
        )
    };
    let tests = graph.edges_from(id).first().filter(|edge| {
        matches!(
            edge.kind,
            FlowEdgeKind::Branch { .. } | FlowEdgeKind::Arm { .. }
        )
    });
    let body = &pcfg.workspace.function(function).body;
    let condition = tests
        .and(node.ends_with)
        .map(|block| body.blocks[block].terminator_span);
    let condition = condition.filter(|span| !span.is_empty() && !node.head.contains(*span));
    let releases = node
        .operation
        .is_some_and(|at| is_release(pcfg, function, at));
    let form = match (node.operation.filter(|_| !releases), tests) {
        (Some(_), _) => Form::Operation,
        (None, Some(_)) => Form::Test,
        (None, None) => Form::Code,
    };
    let lines = [node.head].into_iter().chain(condition).map(numbered);
    Shape {
        label: Label::new(lines.chain(releases.then(|| "(releases a lock)".to_owned()))),
        form,
    }
}
