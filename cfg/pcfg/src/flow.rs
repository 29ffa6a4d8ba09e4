//! The control-flow nodes of one function, and the edges between them.

mod nodes;
mod outline;

use crate::{Pcfg, Point};
use smallvec::SmallVec;
use std::ops::Range;
use threadchart_ir::{BlockId, FunctionRef, IndexVec, InstructionId, Span, ids};

ids!(pub NodeId);

/// The reachable blocks of a function, with straight lines merged and empty blocks removed.
///
/// Each synchronisation operation, spawn and join has a node to itself and the rest of its
/// expression. A release ends its node. An exception that no `catch` of the function can take is
/// left out, unless it is the only way into a `finally`.
#[derive(Clone, Debug, Default)]
pub struct FlowGraph {
    /// In depth-first order from [`Self::ENTRY`]. Empty for a function with no body.
    pub nodes: IndexVec<NodeId, FlowNode>,
    /// Sorted by `from`.
    pub edges: Vec<FlowEdge>,
    instructions: Vec<InstructionId>,
}

#[derive(Clone, Debug)]
pub struct FlowNode {
    pub role: Role,
    /// All that is written in it.
    pub span: Span,
    /// Its first statement or condition. For an entry with neither, the function's name.
    pub head: Span,
    /// Its one instruction that synchronises, spawns, joins or releases.
    pub operation: Option<InstructionId>,
    /// The block whose terminator ends it; `None` where a straight line was split.
    pub ends_with: Option<BlockId>,
    pub exit: Option<Exit>,
    instructions: Range<u32>,
}

/// Whether a node or an edge is something that a tester can aim at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Written,
    /// It repeats written code that comes earlier in the graph, as the copies of a `finally` do.
    Repeated,
    /// Nobody wrote it: it drops, leaves a monitor, returns, or dispatches or passes on an exception.
    Implied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Returns,
    Throws,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowEdge {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: FlowEdgeKind,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlowEdgeKind {
    /// The node's one way on: a straight line, a jump, or a `throw` on its way to a handler.
    Next,
    /// `decision` is the whole test, of which `condition` is one part.
    Branch {
        outcome: bool,
        condition: Span,
        decision: Span,
    },
    /// An arm of a `switch`, `match` or `select!`. `label` is empty for a default that nobody wrote.
    Arm { index: u32, label: Span },
    /// A call in the node throws, so the node does not finish. It leads, through any cleanup and
    /// `finally`, to the node that chooses the `catch`.
    Exception,
    /// The exception goes into this `catch`.
    Catch { parameter: Span },
}

impl FlowGraph {
    pub const ENTRY: NodeId = NodeId::from_raw_unchecked(0);

    /// In the order in which they run, without the drops that do nothing that threads can see.
    pub fn instructions(&self, node: NodeId) -> &[InstructionId] {
        let range = &self.nodes[node].instructions;
        &self.instructions[range.start as usize..range.end as usize]
    }

    pub fn edges_from(&self, node: NodeId) -> &[FlowEdge] {
        let start = self.edges.partition_point(|edge| edge.from < node);
        let count = self.edges[start..].partition_point(|edge| edge.from == node);
        &self.edges[start..start + count]
    }

    /// The edges into each node.
    pub fn incoming(&self) -> IndexVec<NodeId, SmallVec<[&FlowEdge; 2]>> {
        let mut incoming: IndexVec<_, SmallVec<_>> =
            self.nodes.iter().map(|_| SmallVec::new()).collect();
        for edge in &self.edges {
            incoming[edge.to].push(edge);
        }
        incoming
    }

    /// The node that holds one end of a synchronisation edge. Of several exits, the last that returns.
    pub fn node_at(&self, point: Point) -> Option<NodeId> {
        let mut nodes = self.nodes.indices();
        match point {
            Point::Entry => nodes.next(),
            Point::Instruction(id) => nodes.find(|&node| self.instructions(node).contains(&id)),
            Point::Exit => nodes
                .filter(|&node| self.nodes[node].exit.is_some())
                .max_by_key(|&node| {
                    (
                        self.nodes[node].exit == Some(Exit::Returns),
                        self.nodes[node].span.end,
                    )
                }),
        }
    }

    /// The written node that control reaches from `node` with no choice on the way.
    pub fn next_written(&self, mut node: NodeId) -> Option<NodeId> {
        // The bound keeps a long chain of cleanup, entered at every link, from costing its square.
        for _ in 0..32 {
            if self.nodes[node].role == Role::Written {
                return Some(node);
            }
            let edge = self.edges_from(node).first()?;
            node = (edge.kind == FlowEdgeKind::Next).then_some(edge.to)?;
        }
        None
    }
}

impl FlowEdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Branch { outcome: true, .. } => "true",
            Self::Branch { outcome: false, .. } => "false",
            Self::Arm { .. } => "arm",
            Self::Exception => "exception",
            Self::Catch { .. } => "catch",
        }
    }
}

impl Pcfg {
    /// One graph serves all the frames of the function. It is built anew on each call.
    pub fn flow_graph(&self, function: FunctionRef) -> FlowGraph {
        if self.workspace.function(function).body.blocks.is_empty() {
            return FlowGraph::default();
        }
        nodes::build(&outline::Outline::new(self, function))
    }

    /// The source that an edge stands for: its condition, label or catch parameter; for an unwritten
    /// default, the subject; otherwise the head of the node that it leaves.
    pub fn edge_span(&self, function: FunctionRef, graph: &FlowGraph, edge: &FlowEdge) -> Span {
        let node = &graph.nodes[edge.from];
        match (edge.kind, node.ends_with) {
            (FlowEdgeKind::Arm { label, .. }, Some(block)) if label.is_empty() => {
                self.workspace.function(function).body.blocks[block].terminator_span
            }
            (FlowEdgeKind::Arm { label, .. }, _) => label,
            (FlowEdgeKind::Branch { condition, .. }, _) => condition,
            (FlowEdgeKind::Catch { parameter }, _) => parameter,
            (FlowEdgeKind::Next | FlowEdgeKind::Exception, _) => node.head,
        }
    }
}
