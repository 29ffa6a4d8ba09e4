//! The steps that a claim depends on, and what each step must still know.
//!
//! Sets have a bit for each variable, then one for each table.

use super::plan::{Extent, Plan, blocks};
use crate::parts::Part;
use crate::program::{
    Action, Body, DOOMED, ERROR, Expr, FAILED, FETCH_STATUS, Form, From, IDENTITY, NodeId, Program,
    ROW_COUNT, TRAN_COUNT, TableId, VarId, XACT_ABORT,
};
use crate::syntax::{Transaction, Verb};
use crate::values::Op;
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

#[derive(Default)]
struct Summary {
    reads: Vec<usize>,
    /// For each assignment of an [`Action::Assign`]: its variable, what it reads, and whether it may fail.
    pairs: Vec<(usize, Vec<usize>, bool)>,
    watched: Vec<usize>,
    writes: Vec<usize>,
    kills: Vec<usize>,
    may_fail: bool,
    /// It is run whether or not its results are read.
    is_needed: bool,
}

struct Summariser<'a> {
    program: &'a Program,
    extent: Extent,
    aborts: bool,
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

impl Summariser<'_> {
    fn table(&self, id: TableId) -> Option<usize> {
        let is_kept = self.extent != Extent::LooseSlice || self.program.tables[id].is_cursor();
        is_kept.then(|| self.program.variables.len() + id.index())
    }

    /// With whether it may fail.
    fn reads<'a>(&self, parts: impl Iterator<Item = Part<'a>>) -> (Vec<usize>, bool) {
        let (mut reads, mut may_fail) = (Vec::new(), false);
        for part in parts {
            match (part, part.form()) {
                (_, Some(Form::Variable(it))) => reads.push(it.index()),
                (_, Some(Form::Scalar(query))) => may_fail |= !query.has_one_row(),
                (_, Some(Form::Apply(Op::Divide | Op::Remainder, operands))) => {
                    may_fail |= !matches!(&operands[1].form, Form::Constant(it) if it.number().is_some_and(|it| !it.is_zero()));
                }
                (Part::From(From::Table(_, table, _)), _) => reads.extend(self.table(*table)),
                (Part::Query(query), _) if let Body::Unmodelled(table, _) = query.body => {
                    reads.extend(self.table(table))
                }
                _ => {}
            }
        }
        (reads, may_fail)
    }

    fn summary(&self, id: NodeId, plan: &Plan) -> Summary {
        let (program, node) = (self.program, &self.program.nodes[id]);
        let indices = |variables: &[VarId]| Vec::from_iter(variables.iter().map(|it| it.index()));
        let of_expr = |it: &Expr| self.reads(Part::Expr(it).all());
        let (conditions, variables) = plan.conditions(id, &node.action);
        let watched = conditions
            .into_iter()
            .flat_map(|it| of_expr(it).0)
            .chain(indices(&variables))
            .collect();
        let ((reads, may_fail), (assigned, is_sure)) =
            (self.reads(node.action.parts()), node.action.assigned());
        let mut it = Summary {
            reads,
            may_fail,
            watched,
            writes: indices(&assigned),
            is_needed: plan.watches[id].rows != 0,
            ..Summary::default()
        };
        let mut counts = true;
        match &node.action {
            Action::Pass => counts = false,
            Action::Assign(pairs, own) => {
                it.pairs = pairs
                    .iter()
                    .map(|(variable, value)| (variable.index(), of_expr(value)))
                    .map(|(variable, (reads, may_fail))| (variable, reads, may_fail))
                    .collect();
                (it.reads, counts) = (Vec::new(), *own);
            }
            Action::Query { .. } if is_sure && !may_fail => it.kills = indices(&assigned),
            Action::Write(write) => {
                let parents = program.tables[write.table]
                    .references
                    .iter()
                    .map(|it| it.parent);
                let children = program
                    .children(write.table)
                    .map(|it| it.0)
                    .filter(|_| write.verb != Verb::Insert);
                it.writes.extend(
                    [write.table]
                        .into_iter()
                        .chain(children.clone())
                        .filter_map(|it| self.table(it)),
                );
                it.writes
                    .extend((write.verb == Verb::Insert).then_some(IDENTITY.index()));
                it.reads.extend(
                    [write.table]
                        .into_iter()
                        .chain(parents)
                        .chain(children)
                        .filter_map(|it| self.table(it)),
                );
                let output = write
                    .output
                    .as_ref()
                    .and_then(|it| self.table(it.write.table));
                it.reads.extend(output);
                it.writes.extend(output);
                it.may_fail = true;
            }
            Action::Clear(table) | Action::Open(table, _) => {
                it.writes.extend(self.table(*table));
                it.kills.extend(
                    self.table(*table)
                        .filter(|_| program.tables[*table].is_variable && !may_fail),
                );
            }
            Action::Fetch(cursor, _) => {
                it.reads.extend(self.table(*cursor));
                it.writes.extend(
                    self.table(*cursor)
                        .into_iter()
                        .chain([FETCH_STATUS.index()]),
                );
                it.kills.push(FETCH_STATUS.index());
            }
            Action::Transaction(what, _) => {
                it.reads.push(TRAN_COUNT.index());
                (it.is_needed, it.may_fail) = (true, *what != Transaction::Begin);
            }
            Action::Raise(severity, _) => {
                it.reads = of_expr(severity).0;
                it.may_fail =
                    !matches!(severity.form, Form::Constant(crate::Value::Integer(..=10)));
            }
            Action::Throw(_) | Action::Unmodelled { .. } => {
                (it.is_needed, it.may_fail) = (true, true)
            }
            Action::Inert(_) => (it.reads, it.may_fail) = (Vec::new(), false),
            Action::Branch { .. } | Action::Query { .. } => {}
        }
        if counts {
            it.writes.extend(indices(&[ROW_COUNT, ERROR]));
            it.kills.extend(indices(&[ROW_COUNT, ERROR]));
        }
        if it.may_fail {
            it.reads.extend(indices(&[XACT_ABORT, TRAN_COUNT, DOOMED]));
            it.writes.push(FAILED.index());
            it.is_needed |= node.handler.is_some() || self.aborts || plan.at_error(id) != 0;
        }
        it
    }
}
