//! Code that a chart must have although it need not synchronise, because a property names it.

use super::stages::Stages;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{FunctionRef, InstructionId, Workspace};
use threadchart_pcfg::{FlowGraph, FrameId, Pcfg};

#[derive(Clone, Debug, Default)]
pub struct Shown {
    frames: BTreeSet<FrameId>,
    lines: BTreeSet<(FunctionRef, u32)>,
}

impl Shown {
    /// Each call of the function is inlined, and so is each call that leads to one.
    pub fn add_function(&mut self, pcfg: &Pcfg, function: FunctionRef) {
        let mut pending = pcfg.frames_of(function).to_vec();
        while let Some(frame) = pending.pop() {
            if self.frames.insert(frame) {
                pending.extend(pcfg.callers_of(frame).iter().map(|it| it.frame));
            }
        }
    }

    /// Running the line is a step, whose site lies on it.
    pub fn add_line(&mut self, pcfg: &Pcfg, function: FunctionRef, line: u32) {
        self.add_function(pcfg, function);
        self.lines.insert((function, line));
    }

    pub(super) fn has_frame(&self, frame: FrameId) -> bool {
        self.frames.contains(&frame)
    }

    /// Where a node has such a line but no step on it, the line's first instruction.
    pub(super) fn stops(
        &self,
        workspace: &Workspace,
        function: FunctionRef,
        graph: &FlowGraph,
        staged: &BTreeMap<InstructionId, Stages>,
    ) -> Vec<InstructionId> {
        let (file, body) = (
            &workspace.files[function.file],
            &workspace.function(function).body,
        );
        let mut stops = Vec::new();
        for &(_, line) in self.lines.range((function, 0)..=(function, u32::MAX)) {
            for node in graph.nodes.indices() {
                let all = graph.instructions(node).iter().copied();
                let mut own =
                    all.filter(|&it| file.position(body.instructions[it].at).line == line);
                if !own.clone().any(|it| staged.contains_key(&it)) {
                    stops.extend(own.next());
                }
            }
        }
        stops
    }
}
