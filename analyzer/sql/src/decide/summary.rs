//! What one step reads and writes, with the numbers that a slice gives variables and tables.

use super::plan::{Extent, Plan};
use crate::parts::Part;
use crate::program::{
    Action, Body, DOOMED, ERROR, Expr, FAILED, FETCH_STATUS, Form, From, IDENTITY, NodeId, Program,
    ROW_COUNT, TRAN_COUNT, TableId, VarId, XACT_ABORT,
};
use crate::syntax::{Transaction, Verb};
use crate::values::Op;

#[derive(Default)]
pub(super) struct Summary {
    pub reads: Vec<usize>,
    /// For each assignment of an [`Action::Assign`]: its variable, what it reads, and whether it may fail.
    pub pairs: Vec<(usize, Vec<usize>, bool)>,
    pub watched: Vec<usize>,
    pub writes: Vec<usize>,
    pub kills: Vec<usize>,
    pub may_fail: bool,
    /// It is run whether or not its results are read.
    pub is_needed: bool,
}

pub(super) struct Summariser<'a> {
    pub program: &'a Program,
    pub extent: Extent,
    pub aborts: bool,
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

    pub(super) fn summary(&self, id: NodeId, plan: &Plan) -> Summary {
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
