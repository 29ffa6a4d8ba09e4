//! What must happen in a function's blocks for a real run to meet a requirement.

use crate::{Logic, Route};
use std::sync::Arc;
use threadchart_ir::{
    Body, DecisionShape, FunctionRef, InstructionId, LocalId, Span, Spot, Terminator,
};
use threadchart_pcfg::{FlowEdge, FlowEdgeKind, FlowGraph, NodeId, Point};

#[derive(Clone, Debug)]
pub enum Aim {
    Pass {
        function: FunctionRef,
        goal: Goal,
    },
    /// One of the uses reads the value that the variable got from this definition.
    Carry {
        function: FunctionRef,
        variable: LocalId,
        /// `None` for its value on entry.
        definition: Option<InstructionId>,
        uses: Vec<Reading>,
    },
    Message(Route),
    /// Two evaluations show that the condition with this index decides alone.
    Independence {
        logic: Arc<Logic>,
        condition: usize,
    },
}

/// Control passes one of the spots.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub spots: Vec<Spot>,
    pub arrival: Arrival,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrival {
    /// All that comes before has completed.
    Exact,
    /// Its statement has begun, and no call or branch stands before it. A division or a null
    /// reference may still stop it.
    Begun,
    /// No branch stands before it. This shows nothing, but is the time to prepare for it.
    Expected,
}

#[derive(Clone, Debug)]
pub struct Reading {
    /// Where the variable is read.
    pub spot: Spot,
    /// What must then happen: the same, or the branch that it decides.
    pub goal: Goal,
    /// No other definition can get there.
    pub is_certain: bool,
}

impl Aim {
    /// The functions that need probes for it.
    pub fn functions(&self) -> Vec<FunctionRef> {
        match self {
            Self::Pass { function, .. } | Self::Carry { function, .. } => vec![*function],
            Self::Independence { logic, .. } => vec![logic.function],
            Self::Message(route) => {
                let landings = route.consumption.iter().flat_map(|it| it.landings());
                let calls = route.passings().map(|it| it.call);
                let all = calls.chain(landings.map(|it| it.at));
                let mut functions: Vec<_> = all.map(|it| it.function).collect();
                functions.sort_unstable();
                functions.dedup();
                functions
            }
        }
    }
}

impl Goal {
    pub(crate) fn exact(spots: impl IntoIterator<Item = Spot>) -> Self {
        Self {
            spots: spots.into_iter().collect(),
            arrival: Arrival::Exact,
        }
    }

    pub(crate) fn begun(spots: impl IntoIterator<Item = Spot>) -> Self {
        Self {
            spots: spots.into_iter().collect(),
            arrival: Arrival::Begun,
        }
    }

    pub(crate) fn of_node(body: &Body, graph: &FlowGraph, node: NodeId) -> Self {
        Self::begun(start_of(body, graph, node))
    }

    pub(crate) fn of_point(body: &Body, point: Point) -> Self {
        match point {
            Point::Entry => Self::exact([Body::START]),
            Point::Instruction(id) => Self::begun(body.spot_before(id)),
            Point::Exit => {
                let blocks = body.blocks.iter_enumerated();
                let exits = blocks.filter(|it| matches!(it.1.terminator, Terminator::Return(_)));
                Self::exact(exits.map(|(id, _)| body.end_of(id)))
            }
        }
    }

    pub(crate) fn of_edge(body: &Body, graph: &FlowGraph, edge: &FlowEdge) -> Self {
        let Some(block) = graph.nodes[edge.from].ends_with else {
            return Self::exact(start_of(body, graph, edge.to));
        };
        let way = |target| Spot::Edge(block, target);
        match (edge.kind, &body.blocks[block].terminator) {
            (
                FlowEdgeKind::Branch { outcome, .. },
                Terminator::Branch {
                    then, otherwise, ..
                },
            ) => Self::exact([way(if outcome { *then } else { *otherwise })]),
            (FlowEdgeKind::Arm { index, label }, Terminator::Switch { arms, .. }) => {
                let direct = way(arms[index as usize].target);
                Self::exact(choices(body, label).chain([direct]))
            }
            (FlowEdgeKind::Catch { parameter }, Terminator::Switch { arms, .. }) => {
                let caught = arms.iter().filter(|arm| arm.span == parameter);
                Self::exact(caught.map(|arm| way(arm.target)))
            }
            _ => Self::exact([body.end_of(block)]),
        }
    }
}

fn start_of(body: &Body, graph: &FlowGraph, node: NodeId) -> Option<Spot> {
    match graph.instructions(node).first() {
        _ if node == FlowGraph::ENTRY => Some(Body::START),
        Some(&first) => body.spot_before(first),
        None => graph.nodes[node].ends_with.map(|block| body.end_of(block)),
    }
}

/// An arm is also taken by a value that has first failed the arms before it.
fn choices(body: &Body, label: Span) -> impl Iterator<Item = Spot> {
    let decisions = body.anatomy.iter().flat_map(|it| &it.decisions);
    let choices = decisions.flat_map(|decision| match &decision.shape {
        DecisionShape::Arms(choices) => &choices[..],
        DecisionShape::Conditions(_) => &[],
    });
    choices
        .filter(move |it| it.label == label && !label.is_empty())
        .map(|it| it.spot)
}
