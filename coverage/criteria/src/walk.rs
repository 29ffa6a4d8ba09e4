//! What a run must do in one function's flow graph to meet a requirement.

use smallvec::SmallVec;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{FlowEdge, FlowGraph, NodeId};

#[derive(Clone, Debug)]
pub struct Walk {
    pub function: FunctionRef,
    /// Any one of them will do.
    pub stops: SmallVec<[Stop; 1]>,
    /// The value that it must bring there.
    pub carrying: Option<Box<Carrying>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Node(NodeId),
    /// Its place among the graph's edges.
    Edge(u32),
}

/// One definition of a variable, by the places of edges among the graph's.
#[derive(Clone, Debug)]
pub struct Carrying {
    /// The variable has the value after each of these. With none, it has it on entry.
    pub gained: Vec<u32>,
    /// After each of these it may have another.
    pub lost: Vec<u32>,
}

impl Walk {
    pub(crate) fn to(function: FunctionRef, stop: Stop) -> Self {
        Self {
            function,
            stops: SmallVec::from_buf([stop]),
            carrying: None,
        }
    }
}

impl Stop {
    /// `edge` is one of the graph's own.
    pub(crate) fn at_edge(graph: &FlowGraph, edge: &FlowEdge) -> Self {
        let first = graph.edges.partition_point(|it| it.from < edge.from);
        let before = graph.edges[first..]
            .iter()
            .take_while(|&it| !std::ptr::eq(it, edge));
        Self::Edge((first + before.count()) as u32)
    }
}
