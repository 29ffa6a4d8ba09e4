//! Finds the requirements that lie in each node and edge of a flow graph.

use crate::atlas::Atlas;
use crate::status::{Blend, Key};
use rustc_hash::FxHashMap;
use threadchart_criteria::Stop;
use threadchart_ir::{Body, FunctionRef, IndexVec, InstructionRef, Location, Span};
use threadchart_pcfg::{FlowEdgeKind, FlowGraph, NodeId, Role};

pub fn blends(
    atlas: &Atlas,
    function: FunctionRef,
    graph: &FlowGraph,
) -> (IndexVec<NodeId, Blend>, Vec<Blend>) {
    let (pcfg, file) = (atlas.pcfg, function.file);
    let get = |key| atlas.statuses.get(key);
    let start = |span: Span| Location {
        file,
        offset: span.start,
    };
    let nodes = graph.nodes.iter_enumerated().map(|(id, node)| {
        let site = node.operation.map(|instruction| {
            let at = InstructionRef {
                function,
                instruction,
            };
            get(Key::Site(pcfg.workspace.location(at)))
        });
        get(Key::Flow(function, Stop::Node(id))) | site.unwrap_or_default()
    });
    let mut nodes: IndexVec<NodeId, _> = nodes.collect();
    for (statement, node) in statements(&pcfg.workspace.function(function).body, graph) {
        nodes[node] |= get(Key::Statement(start(statement)));
    }
    // Only where a decision has one condition are the edges of that its outcomes.
    let mut tests = FxHashMap::<Span, usize>::default();
    for edge in graph.edges.iter().filter(|it| it.role == Role::Written) {
        if let FlowEdgeKind::Branch { decision, .. } = edge.kind {
            *tests.entry(decision).or_default() += 1;
        }
    }
    let text = &pcfg.workspace.files[file].text;
    let edges = (0..).zip(&graph.edges).map(|(index, edge)| {
        let own = start(pcfg.edge_span(function, graph, edge));
        let (of_test, of_edge) = match edge.kind {
            FlowEdgeKind::Branch {
                outcome,
                condition,
                decision,
            } => {
                let negation = is_negated(Span::new(decision.start, condition.start).text(text));
                // A short circuit may have skipped any condition but the first.
                let whole = negation.map(|_| get(Key::Test(start(decision))));
                (
                    get(Key::Test(own)) | whole.unwrap_or_default(),
                    negation
                        .filter(|_| tests.get(&decision) == Some(&2))
                        .map(|negated| get(Key::Outcome(start(decision), outcome != negated))),
                )
            }
            FlowEdgeKind::Arm { .. } => (get(Key::Arm(own)), Some(get(Key::Arm(own)))),
            _ => (Blend::default(), None),
        };
        nodes[edge.from] |= of_test;
        get(Key::Flow(function, Stop::Edge(index))) | of_edge.unwrap_or_default()
    });
    let mut edges: Vec<_> = edges.collect();
    // A further copy of a `finally` is no requirement, and the first copy's say nothing of it.
    for (blend, node) in nodes.iter_mut().zip(&graph.nodes) {
        if node.role != Role::Written {
            *blend = Blend::default();
        }
    }
    for (blend, edge) in edges.iter_mut().zip(&graph.edges) {
        if edge.role != Role::Written {
            *blend = Blend::default();
        }
    }
    (nodes, edges)
}

/// By what stands before a decision's condition. `None` if that is more than signs.
fn is_negated(opening: &str) -> Option<bool> {
    let signs = opening.trim_end().trim_end_matches("let");
    let is_plain = signs
        .chars()
        .all(|it| matches!(it, '!' | '(') || it.is_whitespace());
    is_plain.then(|| signs.matches('!').count() % 2 == 1)
}

/// Each statement, with the node in which it begins.
fn statements(body: &Body, graph: &FlowGraph) -> Vec<(Span, NodeId)> {
    let Some(anatomy) = &body.anatomy else {
        return Vec::new();
    };
    let mut parts = Vec::new();
    for (id, node) in graph.nodes.iter_enumerated() {
        if node.role == Role::Written {
            let spans = (graph.instructions(id).iter()).map(|&it| body.instructions[it].span);
            let last = node.ends_with.map(|it| body.blocks[it].terminator_span);
            parts.extend(
                spans
                    .chain(last)
                    .filter(|it| !it.is_empty())
                    .map(|it| (it, id)),
            );
        }
    }
    parts.sort_unstable();
    let begun = anatomy.statements.iter().filter_map(|statement| {
        let span = statement.span;
        let later = parts[parts.partition_point(|it| it.0.start < span.start)..].iter();
        let within = later.take_while(|it| it.0.start < span.end);
        let nodes = within.filter(|it| span.contains(it.0)).map(|it| it.1);
        Some((span, nodes.min()?))
    });
    begun.collect()
}
