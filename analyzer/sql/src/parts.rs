//! Walks over all that a step is made of, outside in.

use crate::program::{Action, Body, Expr, Form, From, Query, Select, VarId};
use crate::values::{Op, Type, Value};

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Expr(&'a Expr),
    Query(&'a Query),
    Select(&'a Select),
    From(&'a From),
}

impl<'a> Part<'a> {
    pub fn children(self) -> Vec<Self> {
        let (expr, query, from) = (Self::Expr, Self::Query, Self::From);
        match self {
            Self::Expr(it) => match &it.form {
                Form::Apply(_, operands) | Form::Unmodelled { operands, .. } => {
                    operands.iter().map(expr).collect()
                }
                Form::Aggregate(_, _, operand) | Form::Store(_, operand) => vec![expr(operand)],
                Form::Scalar(inner) | Form::Exists(inner) => vec![query(inner)],
                Form::Quantified(_, _, operand, inner) => vec![expr(operand), query(inner)],
                Form::Constant(_) | Form::Variable(_) | Form::Column(..) | Form::Clock => {
                    Vec::new()
                }
            },
            Self::Query(it) => {
                let mut parts = match &it.body {
                    Body::Select(select) => vec![Self::Select(select)],
                    Body::Set(_, left, right) => vec![query(left), query(right)],
                    Body::Values(rows) => rows.iter().flatten().map(expr).collect(),
                    Body::Unmodelled(_, inner) => vec![query(inner)],
                };
                parts.extend(it.top.iter().map(expr));
                parts
            }
            Self::Select(it) => {
                let clauses = it
                    .filter
                    .iter()
                    .chain(it.groups.iter().flatten())
                    .chain(&it.having);
                it.from
                    .iter()
                    .map(from)
                    .chain(clauses.chain(&it.values).map(expr))
                    .collect()
            }
            Self::From(From::Table(_, _, arguments)) => arguments.iter().map(expr).collect(),
            Self::From(From::Derived(_, inner)) => vec![query(inner)],
            Self::From(From::Join(_, left, right, on)) => [from(left), from(right)]
                .into_iter()
                .chain(on.iter().map(expr))
                .collect(),
        }
    }

    /// Itself, and all within it.
    pub fn all(self) -> impl Iterator<Item = Self> {
        within(vec![self])
    }

    pub fn form(self) -> Option<&'a Form> {
        match self {
            Self::Expr(it) => Some(&it.form),
            _ => None,
        }
    }

    pub fn variable(self) -> Option<VarId> {
        match self.form()? {
            Form::Variable(it) => Some(*it),
            _ => None,
        }
    }
}

fn within(mut open: Vec<Part<'_>>) -> impl Iterator<Item = Part<'_>> {
    open.reverse();
    std::iter::from_fn(move || {
        let part = open.pop()?;
        open.extend(part.children().into_iter().rev());
        Some(part)
    })
}

impl Action {
    pub fn roots(&self) -> Vec<Part<'_>> {
        match self {
            Self::Inert(values) | Self::Unmodelled { reads: values, .. } => {
                values.iter().map(Part::Expr).collect()
            }
            Self::Assign(pairs, _) => pairs.iter().map(|it| Part::Expr(&it.1)).collect(),
            Self::Branch {
                condition: value, ..
            }
            | Self::Throw(value) => vec![Part::Expr(value)],
            Self::Raise(severity, others) => [severity]
                .into_iter()
                .chain(others)
                .map(Part::Expr)
                .collect(),
            Self::Query { query, .. } | Self::Open(_, query) => vec![Part::Query(query)],
            Self::Write(write) => write.both().map(|it| Part::Query(&it.query)).collect(),
            Self::Pass | Self::Clear(_) | Self::Fetch(..) | Self::Transaction(..) => Vec::new(),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        within(self.roots())
    }

    /// The variables that it may assign, and whether it surely does unless it fails.
    pub fn assigned(&self) -> (Vec<VarId>, bool) {
        match self {
            Self::Assign(pairs, _) => (pairs.iter().map(|it| it.0).collect(), true),
            Self::Query { query, into, .. } => (into.clone(), query.has_one_row()),
            Self::Fetch(_, variables) | Self::Unmodelled { variables, .. } => {
                (variables.clone(), false)
            }
            _ => (Vec::new(), false),
        }
    }
}

impl Query {
    pub fn select(&self) -> Option<&Select> {
        match &self.body {
            Body::Select(select) => Some(select),
            _ => None,
        }
    }

    pub fn has_one_row(&self) -> bool {
        self.top.is_none()
            && self.select().is_some_and(|it| {
                let is_total = it.groups.as_ref().is_some_and(Vec::is_empty);
                it.having.is_none() && (is_total || it.from.is_none() && it.filter.is_none())
            })
    }

    /// The expressions that give one of its columns.
    pub fn column(&self, index: usize) -> Vec<&Expr> {
        match &self.body {
            Body::Select(select) => Vec::from_iter(select.values.get(index)),
            Body::Set(_, left, right) => [left.column(index), right.column(index)].concat(),
            Body::Values(rows) => rows.iter().filter_map(|it| it.get(index)).collect(),
            Body::Unmodelled(_, inner) => inner.column(index),
        }
    }
}

impl Expr {
    /// How many characters it has at most, as far as types tell; 0 if it is no text.
    pub fn longest(&self) -> u32 {
        /// Of a number or a date, as a text.
        const WRITTEN_OUT: u32 = 40;
        let Type::Text(declared) = self.kind else {
            return 0;
        };
        let own = match &self.form {
            Form::Constant(value) => value.plain().chars().count() as u32,
            Form::Apply(op, operands) => {
                let lengths = operands.iter().map(Self::longest);
                match (op, &operands[..]) {
                    (Op::Append, _) => lengths.fold(0, u32::saturating_add),
                    (Op::Cast(_), [only])
                        if !matches!(only.kind, Type::Text(_) | Type::Unknown) =>
                    {
                        WRITTEN_OUT
                    }
                    (Op::Left | Op::Right | Op::Substring, [text, .., count])
                        if let Form::Constant(Value::Integer(count)) = count.form =>
                    {
                        text.longest().min(count.try_into().unwrap_or(0))
                    }
                    (Op::Character, _) => 1,
                    (Op::Replace, _) => declared,
                    _ => lengths.max().unwrap_or(0),
                }
            }
            _ => declared,
        };
        own.min(declared)
    }

    /// A value of it may lose characters or digits in this type.
    pub fn may_shrink_in(&self, target: Type) -> bool {
        match (target, self.kind.scale().zip(target.scale())) {
            (Type::Text(room), _) => self.longest() > room,
            (_, Some((own, room))) => own > room && !matches!(self.form, Form::Constant(_)),
            _ => false,
        }
    }
}
