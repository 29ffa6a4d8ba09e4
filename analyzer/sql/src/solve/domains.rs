//! Which variables, columns and expressions meet, and so share their literals.

use super::literals::{Class, number, root};
use crate::parts::Part;
use crate::program::{
    Action, Body, Expr, Form, From, Program, Query, ROW_COUNT, SiteId, SourceId, TableId, VarId,
};
use crate::values::{Aggregate, Op, Type, Value};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Variable(VarId),
    Column(TableId, usize),
    Output(SourceId, usize),
    Site(SiteId),
    Clock,
}

pub(crate) struct Domains<'a> {
    program: &'a Program,
    /// Each with its number and its own type.
    holders: FxHashMap<Holder, (usize, Type)>,
    links: UnionFind<usize>,
    classes: Vec<Class>,
    /// Irregular functions, with their results and operands.
    functions: Vec<(Op, usize, Vec<usize>)>,
    lists: RefCell<FxHashMap<ListKey, Arc<[Value]>>>,
}

/// A class, a type, whether it is the clock's, and whether it has NULL.
type ListKey = (Option<usize>, Type, bool, bool);

impl<'a> Domains<'a> {
    pub fn new<'b>(
        program: &'a Program,
        actions: impl Iterator<Item = &'b Action>,
        others: impl Iterator<Item = &'b Expr>,
    ) -> Self {
        let mut domains = Self {
            program,
            holders: FxHashMap::default(),
            links: UnionFind::new(0),
            classes: Vec::new(),
            functions: Vec::new(),
            lists: RefCell::default(),
        };
        let counted = domains.holder(Holder::Variable(ROW_COUNT));
        domains.classes[counted].counts_rows = true;
        for action in actions {
            action.parts().for_each(|it| domains.part(it));
            domains.action(action);
        }
        others
            .flat_map(|it| Part::Expr(it).all())
            .for_each(|it| domains.part(it));
        program.tables.indices().for_each(|it| domains.table(it));
        for member in 0..domains.classes.len() {
            let (root, own) = (
                domains.links.find_mut(member),
                std::mem::take(&mut domains.classes[member]),
            );
            domains.classes[root].absorb(own);
        }
        for (op, result, operands) in std::mem::take(&mut domains.functions) {
            let numbers = [result]
                .into_iter()
                .chain(operands.iter().copied())
                .flat_map(|it| &domains.classes[domains.links.find(it)].literals);
            let numbers = Vec::from_iter(numbers.filter_map(|it| {
                if let Value::Integer(it) = it {
                    Some(*it)
                } else {
                    None
                }
            }));
            operands
                .into_iter()
                .for_each(|it| domains.classes[domains.links.find(it)].prepare_for(op, &numbers));
        }
        domains
    }

    pub fn values(&self, holder: Holder, may_be_null: bool) -> Arc<[Value]> {
        let (lone, known) = (Class::default(), self.holders.get(&holder));
        let class = known.map_or(&lone, |it| &self.classes[self.links.find(it.0)]);
        let (kind, is_clock) = (
            known.map_or_else(|| self.own_type(holder), |it| it.1),
            holder == Holder::Clock,
        );
        let values = || {
            class
                .values(kind, is_clock)
                .into_iter()
                .chain(may_be_null.then_some(Value::Null))
                .collect()
        };
        let key = (
            known.map(|it| self.links.find(it.0)),
            kind,
            is_clock,
            may_be_null,
        );
        self.lists
            .borrow_mut()
            .entry(key)
            .or_insert_with(values)
            .clone()
    }

    pub fn kind(&self, holder: Holder) -> Type {
        match (self.own_type(holder), self.holders.get(&holder)) {
            (Type::Unknown, Some(known)) => self.classes[self.links.find(known.0)].kind,
            (own, _) => own,
        }
    }

    /// The greatest number that a count of rows meets.
    pub fn greatest_count(&self) -> usize {
        let literals = self
            .classes
            .iter()
            .filter(|it| it.counts_rows)
            .flat_map(|it| &it.literals);
        literals
            .filter_map(|it| {
                if let Value::Integer(it) = it {
                    usize::try_from(*it).ok()
                } else {
                    None
                }
            })
            .max()
            .unwrap_or(0)
    }

    fn own_type(&self, holder: Holder) -> Type {
        match holder {
            Holder::Variable(it) => self.program.variables[it].kind,
            Holder::Column(table, index) => self.program.tables[table]
                .columns
                .get(index)
                .map_or(Type::Unknown, |it| it.kind),
            Holder::Clock => Type::Moment,
            Holder::Output(..) | Holder::Site(_) => Type::Unknown,
        }
    }

    fn holder(&mut self, holder: Holder) -> usize {
        self.typed(holder, self.own_type(holder))
    }

    fn typed(&mut self, holder: Holder, kind: Type) -> usize {
        let entry = self.holders.entry(holder).or_insert_with(|| {
            self.classes.push(Class {
                kind,
                ..Class::default()
            });
            (self.links.new_set(), kind)
        });
        entry.0
    }

    fn site(&mut self, expr: &Expr) -> usize {
        self.typed(Holder::Site(expr.site), expr.kind)
    }

    fn link(&mut self, holder: Holder, expr: &Expr) {
        let (left, right) = (self.holder(holder), self.site(expr));
        self.links.union(left, right);
    }

    fn link_column(&mut self, holder: Holder, query: &Query, index: usize) {
        query
            .column(index)
            .into_iter()
            .for_each(|it| self.link(holder, it));
        if let Body::Unmodelled(table, _) = query.body {
            self.join(holder, Holder::Column(table, index));
        }
    }

    fn join(&mut self, left: Holder, right: Holder) {
        let (left, right) = (self.holder(left), self.holder(right));
        self.links.union(left, right);
    }

    fn narrow(&mut self, value: &Expr, target: Type) {
        let site = self.site(value);
        self.classes[site]
            .narrowings
            .extend(value.may_shrink_in(target).then_some(target));
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Assign(pairs, _) => pairs
                .iter()
                .for_each(|it| self.link(Holder::Variable(it.0), &it.1)),
            Action::Query {
                query,
                into,
                result,
            } => {
                into.iter()
                    .enumerate()
                    .for_each(|(index, &it)| self.link_column(Holder::Variable(it), query, index));
                for &source in result
                    .iter()
                    .flat_map(|&it| self.program.blocks[it].scopes.iter().flatten())
                {
                    (0..query.outputs.len())
                        .for_each(|it| self.link_column(Holder::Output(source, it), query, it));
                }
            }
            Action::Write(write) => {
                let columns = write.both().flat_map(|it| {
                    it.columns
                        .iter()
                        .enumerate()
                        .map(move |column| (it, column))
                });
                for (write, (index, &column)) in columns {
                    self.link_column(Holder::Column(write.table, column), &write.query, index);
                    let holder = Holder::Column(write.table, column);
                    for value in write.query.column(index) {
                        self.narrow(value, self.own_type(holder));
                    }
                }
            }
            Action::Open(rows, query) => (0..query.outputs.len())
                .for_each(|it| self.link_column(Holder::Column(*rows, it), query, it)),
            Action::Fetch(rows, into) => into.iter().enumerate().for_each(|(index, &it)| {
                self.join(Holder::Variable(it), Holder::Column(*rows, index));
                let own = self.holder(Holder::Variable(it));
                self.classes[own]
                    .narrowings
                    .push(self.program.variables[it].kind);
            }),
            _ => {}
        }
    }

    fn table(&mut self, id: TableId) {
        let table = &self.program.tables[id];
        for (index, column) in table.columns.iter().enumerate() {
            for value in column.default.iter().chain(&column.formula) {
                Part::Expr(value).all().for_each(|it| self.part(it));
                self.link(Holder::Column(id, index), value);
            }
            if column.is_identity {
                self.join(
                    Holder::Column(id, index),
                    Holder::Variable(crate::program::IDENTITY),
                );
            }
        }
        table
            .checks
            .iter()
            .chain(table.filtered_keys.iter().map(|it| &it.1))
            .flat_map(|it| Part::Expr(it).all())
            .for_each(|it| self.part(it));
        for reference in &table.references {
            reference.columns.iter().for_each(|it| {
                self.join(
                    Holder::Column(id, it.0),
                    Holder::Column(reference.parent, it.1),
                )
            });
        }
    }

    fn part(&mut self, part: Part) {
        let expr = match part {
            Part::Expr(it) => it,
            Part::From(From::Derived(source, query)) => {
                return (0..query.outputs.len())
                    .for_each(|it| self.link_column(Holder::Output(*source, it), query, it));
            }
            Part::Query(
                query @ Query {
                    body: Body::Set(..),
                    ..
                },
            ) => {
                return (0..query.outputs.len()).for_each(|it| {
                    query
                        .column(it)
                        .first()
                        .into_iter()
                        .for_each(|first| self.link_column(Holder::Site(first.site), query, it))
                });
            }
            _ => return,
        };
        let (own, holder) = (self.site(expr), Holder::Site(expr.site));
        match &expr.form {
            Form::Constant(value) => self.classes[own].literals.push(value.clone()),
            Form::Variable(it) => self.link(Holder::Variable(*it), expr),
            Form::Clock => self.link(Holder::Clock, expr),
            Form::Column(source, index) => {
                let table = self.program.sources[*source].table;
                self.link(
                    table.map_or(Holder::Output(*source, *index), |it| {
                        Holder::Column(it, *index)
                    }),
                    expr,
                );
            }
            Form::Aggregate(Aggregate::Count, ..) => self.classes[own].counts_rows = true,
            Form::Aggregate(_, _, operand) | Form::Store(_, operand) => self.link(holder, operand),
            Form::Scalar(query) => self.link_column(holder, query, 0),
            Form::Quantified(_, _, operand, query) => {
                self.site(operand);
                self.link_column(Holder::Site(operand.site), query, 0);
            }
            Form::Apply(op, operands) => self.operator(*op, own, operands),
            Form::Exists(_) | Form::Unmodelled { .. } => {}
        }
    }

    fn operator(&mut self, op: Op, own: usize, operands: &[Expr]) {
        let sites = Vec::from_iter(operands.iter().map(|it| self.site(it)));
        if let ([one, other], Some(_)) = (operands, op.orders()) {
            let roots =
                [(one, other), (other, one)].map(|(side, limit)| root(side, number(limit)?));
            self.classes[sites[0]]
                .literals
                .extend(roots.into_iter().flatten().map(Value::Decimal));
        }
        if let Op::Cast(target) = op {
            self.narrow(&operands[0], target);
        }
        let linked = match op {
            Op::Like => {
                for &site in &sites {
                    self.classes[site].kind = self.classes[site].kind.with(Type::TEXT);
                }
                self.classes[sites[0]].has_patterns = true;
                vec![sites[0], sites[1]]
            }
            _ if op == Op::Same || op.orders().is_some() => sites.clone(),
            _ if op.is_condition() => Vec::new(),
            Op::Case => sites
                .chunks(2)
                .map(|it| it[it.len() - 1])
                .chain([own])
                .collect(),
            Op::Length | Op::DatePart(_) | Op::Character => Vec::new(),
            Op::DateDiff(_) | Op::Find => sites[..2].to_vec(),
            Op::DateAdd(_) => vec![own, sites[1]],
            Op::Left | Op::Right | Op::Substring | Op::Round => vec![own, sites[0]],
            _ => sites.iter().copied().chain([own]).collect(),
        };
        linked
            .windows(2)
            .for_each(|it| _ = self.links.union(it[0], it[1]));
        self.classes[own].has_sums |= matches!(
            op,
            Op::Add | Op::Subtract | Op::Negate | Op::Abs | Op::Remainder
        );
        self.classes[own].has_products |= matches!(op, Op::Multiply | Op::Divide);
        let implied = match op {
            Op::Length | Op::Find => Type::TEXT,
            Op::DatePart(_) | Op::DateDiff(_) => Type::Date,
            _ => Type::Unknown,
        };
        self.classes[sites[0]].kind = self.classes[sites[0]].kind.with(implied);
        if op.is_irregular() {
            self.functions.push((op, own, sites));
        }
    }
}
