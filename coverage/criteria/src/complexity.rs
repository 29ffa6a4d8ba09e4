//! McCabe's cyclomatic complexity.

use rayon::prelude::*;
use threadchart_ir::{Flags, FunctionKind, FunctionRef, Location};
use threadchart_pcfg::{FlowEdgeKind, FlowGraph, Pcfg, Role, Selection, Standing};

#[derive(Clone, Copy, Debug)]
pub struct Complexity {
    pub function: FunctionRef,
    /// Of its name.
    pub location: Location,
    pub number: usize,
}

/// Of each written function that has a body and is required, by file. A closure has its own.
pub fn complexities(pcfg: &Pcfg, selection: &Selection) -> Vec<Complexity> {
    let is_counted = |&at: &FunctionRef| {
        let function = pcfg.workspace.function(at);
        pcfg.standing(at) == Standing::Required
            && selection.has_function(at)
            && !function.flags.contains(Flags::SYNTHETIC)
            && function.kind != FunctionKind::MethodReference
            && !function.body.blocks.is_empty()
    };
    let files = pcfg.workspace.files.indices();
    let functions: Vec<_> = files
        .flat_map(|file| pcfg.functions_in(file))
        .filter(is_counted)
        .collect();
    let measure = |function: FunctionRef| Complexity {
        function,
        location: Location {
            file: function.file,
            offset: pcfg.workspace.function(function).name_span.start,
        },
        number: complexity(&pcfg.flow_graph(function)),
    };
    functions.into_par_iter().map(measure).collect()
}

/// One, and one more for each further way on from a node. That is edges − nodes + 2 with one exit,
/// if a `catch` is one edge however many calls can throw, and a `finally` is there once.
fn complexity(graph: &FlowGraph) -> usize {
    let further_ways = graph.edges.chunk_by(|a, b| a.from == b.from).map(|edges| {
        let (mut choices, mut catches) = (0_usize, 0);
        for edge in edges.iter().filter(|edge| edge.role == Role::Written) {
            match edge.kind {
                FlowEdgeKind::Branch { .. } | FlowEdgeKind::Arm { .. } => choices += 1,
                FlowEdgeKind::Catch { .. } => catches += 1,
                FlowEdgeKind::Next | FlowEdgeKind::Exception => {}
            }
        }
        choices.saturating_sub(1) + catches
    });
    1 + further_ways.sum::<usize>()
}
