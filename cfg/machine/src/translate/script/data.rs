//! The tests and assignments on the edges of a flow graph.

use super::Writer;
use crate::translate::data::{Assignment, Hook, Test};
use crate::translate::step::Act;
use threadchart_ir::Op;
use threadchart_pcfg::{FlowEdge, FlowEdgeKind, NodeId};

impl<'a> Writer<'a> {
    pub(super) fn add_data(&self, edge: &FlowEdge, act: &mut Act) {
        let data = self.scope.data;
        let frame = self.frame.filter(|&it| data.involves(it));
        let Some((frame, block)) = frame.zip(self.graph.nodes[edge.from].ends_with) else {
            return;
        };
        act.test = match edge.kind {
            FlowEdgeKind::Branch { outcome, .. } => {
                let holds = data.test(frame, Test::Branch(block)).cloned();
                holds.map(|it| if outcome { it } else { !it })
            }
            FlowEdgeKind::Arm { index, .. } => data.test(frame, Test::Arm(block, index)).cloned(),
            _ => None,
        };
        for &at in self.graph.instructions(edge.to) {
            let is_inside = || {
                self.loops()
                    .around(at)
                    .is_some_and(|it| self.loops().contains(it, block))
            };
            if matches!(self.body.instructions[at].op, Op::Next { .. }) && !is_inside() {
                act.assignments
                    .extend_from_slice(data.assignments(frame, Hook::Loop(at)));
            }
        }
    }

    pub(super) fn on_return(&self, node: NodeId) -> &'a [Assignment] {
        let ending = self.frame.zip(self.graph.nodes[node].ends_with);
        ending.map_or(&[], |(frame, block)| {
            self.scope.data.assignments(frame, Hook::Return(block))
        })
    }
}
