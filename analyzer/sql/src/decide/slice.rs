//! The steps that a claim depends on, and what each step must still know.
//!
//! Sets have a bit for each variable, then one for each table.

use super::plan::{Extent, Plan, blocks};
use super::summary::{Summariser, Summary};
use crate::program::{Action, Form, NodeId, Program, XACT_ABORT};
use fixedbitset::FixedBitSet;
use threadchart_ir::IndexVec;

#[derive(Default)]
pub(super) struct Slice {
    /// What is live.
    pub before: IndexVec<NodeId, FixedBitSet>,
    pub after: IndexVec<NodeId, FixedBitSet>,
    pub bypasses: IndexVec<NodeId, Option<NodeId>>,
    /// Which assignments of a step are needed.
    pub pairs: IndexVec<NodeId, FixedBitSet>,
    pub loops: FixedBitSet,
    /// Of blocks: it is over tables; it is a select; nothing in its statement can undo its rows.
    pub has_rows: FixedBitSet,
    pub has_filter: FixedBitSet,
    pub is_final: FixedBitSet,
}

impl Slice {
    pub fn new(program: &Program, plan: &Plan, extent: Extent) -> Self {
        let is_whole = extent == Extent::Whole || plan.claim.counts_steps;
        let sets_abort = |action: &Action| matches!(action, Action::Assign(pairs, _) if pairs.iter().any(|it| it.0 == XACT_ABORT && matches!(it.1.form, Form::Constant(_))));
        let summariser = Summariser {
            program,
            extent,
            aborts: program.nodes.iter().any(|it| sets_abort(&it.action)),
        };
        let summaries: IndexVec<NodeId, _> = program
            .nodes
            .indices()
            .map(|it| summariser.summary(it, plan))
            .collect();
        let mut slice = Self::empty(program);
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for (id, summary) in summaries.iter_enumerated().rev() {
                let was = (slice.before[id].count_ones(..), slice.bypasses[id]);
                slice.update(program, plan, id, summary, is_whole);
                is_changed |= was != (slice.before[id].count_ones(..), slice.bypasses[id]);
            }
        }
        slice
    }

    fn empty(program: &Program) -> Self {
        let (nodes, nothing) = (
            &program.nodes,
            FixedBitSet::with_capacity(program.variables.len() + program.tables.len()),
        );
        let bypasses = nodes.iter().map(|it| {
            Some(if let Action::Branch { end, .. } = it.action {
                end
            } else {
                it.next
            })
        });
        let none = FixedBitSet::with_capacity(program.blocks.len());
        let mut slice = Self {
            before: nodes.iter().map(|_| nothing.clone()).collect(),
            after: nodes.iter().map(|_| nothing.clone()).collect(),
            bypasses: bypasses.collect(),
            pairs: nodes.iter().map(|_| FixedBitSet::new()).collect(),
            loops: FixedBitSet::with_capacity(nodes.len()),
            has_rows: none.clone(),
            has_filter: none.clone(),
            is_final: none,
        };
        for (id, node) in nodes.iter_enumerated() {
            if node.next <= id {
                slice.loops.insert_range(node.next.index()..id.index() + 1);
            }
            for block in blocks(&node.action) {
                let own = &program.blocks[block];
                slice.has_rows.insert(block.index());
                slice.has_filter.set(
                    block.index(),
                    !own.is_result && own.new.is_none() && own.old.is_none(),
                );
                slice.is_final.set(
                    block.index(),
                    !matches!(&node.action, Action::Write(write) if write.block != block),
                );
            }
        }
        slice
    }

    fn update(
        &mut self,
        program: &Program,
        plan: &Plan,
        id: NodeId,
        summary: &Summary,
        is_whole: bool,
    ) {
        let node = &program.nodes[id];
        let is_throw = matches!(node.action, Action::Throw(_));
        let mut after = std::mem::take(&mut self.after[id]);
        let mut targets = Vec::from_iter((id != program.exit() && !is_throw).then_some(node.next));
        if let Action::Branch { otherwise, end, .. } = node.action {
            targets.extend([otherwise, end]);
        }
        targets.extend(
            summary
                .may_fail
                .then(|| node.handler.unwrap_or(program.exit())),
        );
        targets
            .into_iter()
            .for_each(|it| after.union_with(&self.before[it]));
        let is_needed = is_whole
            || summary.is_needed
            || summary.writes.iter().any(|&it| after[it])
            || !self.can_pass(program, plan, id);
        let mut live = after.clone();
        if is_needed || id == program.exit() {
            self.bypasses[id] = None;
            let pairs = &mut self.pairs[id];
            pairs.grow(summary.pairs.len());
            summary.kills.iter().for_each(|&it| live.remove(it));
            for (index, (variable, reads, may_fail)) in summary.pairs.iter().enumerate().rev() {
                if live[*variable] || *may_fail || is_whole {
                    pairs.insert(index);
                    live.set(*variable, summary.may_fail && live[*variable]);
                    live.extend(reads.iter().copied());
                }
            }
            live.extend(summary.reads.iter().copied());
        }
        live.extend(summary.watched.iter().copied());
        self.before[id].union_with(&live);
        self.after[id] = after;
    }

    /// Of an IF or a WHILE: all ways through it come to its end, with nothing needed or seen.
    fn can_pass(&self, program: &Program, plan: &Plan, id: NodeId) -> bool {
        let Action::Branch { end, .. } = program.nodes[id].action else {
            return true;
        };
        (id.index() + 1..end.index()).map(NodeId::new).all(|inner| {
            let stays =
                |next: NodeId| (id..=end).contains(&next) && (next > inner || !plan.claim.awaits);
            self.bypasses[inner].is_some()
                && stays(program.nodes[inner].next)
                && plan.watches[inner] == plan.watches[id]
        })
    }
}
