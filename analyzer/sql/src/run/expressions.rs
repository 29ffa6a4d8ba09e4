//! From expressions to terms.

use super::{Binding, Machine, Mode, Ran, Row, Stop};
use crate::program::{Expr, Form, Query};
use crate::solve::{Holder, Origin, TermId, Terms};
use crate::values::{Aggregate, Op, Value};

const DIVISION_BY_ZERO: usize = 8134;
const SEVERAL_ROWS: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Guard {
    True,
    NotTrue,
    NotFalse,
    Null,
}

impl Machine<'_> {
    pub(super) fn values(&mut self, all: &[Expr]) -> Ran<Vec<TermId>> {
        all.iter().map(|it| self.value(it)).collect()
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Ran<bool> {
        let condition = self.value(condition)?;
        self.decide(condition)
    }

    /// One that fails, as by a division by zero, is not true.
    pub(super) fn proposition(&mut self, condition: &Expr) -> Ran<bool> {
        let outer = (std::mem::take(&mut self.guards), self.is_loose);
        let result = self.test(condition);
        (self.guards, self.is_loose) = outer;
        if matches!(result, Err(Stop::Error(_))) {
            Ok(false)
        } else {
            result
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Ran<TermId> {
        Ok(match &expr.form {
            Form::Constant(value) => self.terms.constant(value.clone()),
            Form::Variable(it) => Some(self.state.variables[it.index()])
                .filter(|&it| it != Terms::UNSET)
                .unwrap_or(Terms::NULL),
            // The missing side of an outer join is not bound.
            Form::Column(source, index) => {
                let binding = self.bound.iter().rfind(|it| it.source == *source);
                binding
                    .and_then(|it| it.row.get(*index).copied())
                    .unwrap_or(Terms::NULL)
            }
            Form::Apply(op, operands) => {
                let depth = self.guards.len();
                let operands = self.operands(*op, operands);
                self.guards.truncate(depth);
                self.operate(*op, &operands?, expr)?
            }
            Form::Aggregate(function, is_distinct, operand) => {
                self.aggregate(*function, *is_distinct, operand, expr)?
            }
            Form::Scalar(query) => self.scalar(query)?,
            Form::Exists(query) => {
                if self.has_rows(query)? {
                    Terms::TRUE
                } else {
                    Terms::FALSE
                }
            }
            Form::Quantified(op, is_all, operand, query) => {
                let (left, rows) = (self.value(operand)?, self.query(query, false)?);
                let tests: Ran<Vec<_>> = rows
                    .iter()
                    .map(|it| self.apply(*op, &[left, it.first().copied().unwrap_or(Terms::NULL)]))
                    .collect();
                self.apply(if *is_all { Op::And } else { Op::Or }, &tests?)?
            }
            Form::Store(variable, value) => {
                let is_any = self.is_loose && !self.is_replay();
                let value = if is_any {
                    self.fresh(Holder::Variable(*variable), true, None)
                } else {
                    self.value(value)?
                };
                self.state.variables[variable.index()] = value;
                value
            }
            Form::Clock => match self.model.mode {
                Mode::Replay(setup) => {
                    self.terms.constant(setup.clock.clone().unwrap_or_else(|| {
                        self.model.domains.values(Holder::Clock, false)[0].clone()
                    }))
                }
                _ => self.terms.input(Origin::Clock, || {
                    self.model.domains.values(Holder::Clock, false)
                }),
            },
            Form::Unmodelled {
                gap, may_be_null, ..
            } => self.fresh(Holder::Site(expr.site), *may_be_null, Some(*gap)),
        })
    }

    /// A later operand cannot fail where an earlier one has decided.
    fn operands(&mut self, op: Op, operands: &[Expr]) -> Ran<Vec<TermId>> {
        let mut terms = Vec::with_capacity(operands.len());
        for (index, operand) in operands.iter().enumerate() {
            let term = self.value(operand)?;
            terms.push(term);
            match op {
                Op::And => self.guards.push((Guard::NotFalse, term)),
                Op::Or => self.guards.push((Guard::NotTrue, term)),
                Op::Coalesce => self.guards.push((Guard::Null, term)),
                Op::Case if index % 2 == 0 => self.guards.push((Guard::True, term)),
                Op::Case => self
                    .guards
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.0 = Guard::NotTrue),
                _ => {}
            }
        }
        Ok(terms)
    }

    fn fail_if(&mut self, condition: TermId, number: usize) -> Ran<()> {
        let mut all = vec![condition];
        for (guard, term) in self
            .guards
            .clone()
            .into_iter()
            .filter(|_| condition != Terms::FALSE)
        {
            all.push(match guard {
                Guard::True => term,
                Guard::NotTrue => self.apply(Op::NotTrue, &[term])?,
                Guard::NotFalse => self.is_not_false(term)?,
                Guard::Null => self.apply(Op::IsNull, &[term])?,
            });
        }
        if self.holds(Op::And, &all)? {
            Err(Stop::Error(self.terms.integer(number)))
        } else {
            Ok(())
        }
    }

    pub(super) fn is_not_false(&mut self, condition: TermId) -> Ran<TermId> {
        let negated = self.apply(Op::Not, &[condition])?;
        self.apply(Op::NotTrue, &[negated])
    }

    fn operate(&mut self, op: Op, operands: &[TermId], expr: &Expr) -> Ran<TermId> {
        if let (Op::Divide | Op::Remainder, &[dividend, divisor]) = (op, operands) {
            let parts = [
                self.apply(Op::Equal, &[divisor, Terms::FALSE])?,
                self.apply(Op::Equal, &[dividend, dividend])?,
            ];
            let fails = self.apply(Op::And, &parts)?;
            self.fail_if(fails, DIVISION_BY_ZERO)?;
        }
        let exact = self.apply(op, operands)?;
        if !op.is_irregular()
            || self.terms.value(exact).is_some()
            || !matches!(self.model.mode, Mode::Loose)
        {
            return Ok(exact);
        }
        let values = || {
            if op.is_condition() {
                [Value::TRUE, Value::FALSE].into()
            } else {
                self.model.domains.values(Holder::Site(expr.site), false)
            }
        };
        let any = self
            .terms
            .input(Origin::Function(op, operands.into()), values);
        let nulls = Vec::from_iter(
            operands
                .iter()
                .map(|&it| self.terms.apply(Op::IsNull, &[it])),
        );
        let is_null = self.apply(Op::Or, &nulls)?;
        self.apply(Op::Case, &[is_null, Terms::NULL, any])
    }

    fn aggregate(
        &mut self,
        function: Aggregate,
        is_distinct: bool,
        operand: &Expr,
        whole: &Expr,
    ) -> Ran<TermId> {
        let group = self.group.clone();
        // The group's first tuple is in scope, and must not fill in what an outer join left out of another.
        let blank = |it: &Binding| Binding {
            row: Row::default(),
            ..*it
        };
        let blanks = Vec::from_iter(group.iter().take(1).flatten().map(blank));
        let values: Ran<Vec<_>> = group
            .iter()
            .map(|tuple| self.with(&[&blanks[..], tuple].concat(), |it| it.value(operand)))
            .collect();
        let exact = self.apply(Op::Aggregate(function, is_distinct), &values?)?;
        if !self.is_loose || group.is_empty() {
            return Ok(exact);
        }
        let holder = Holder::Site(whole.site);
        if function == Aggregate::Count {
            return self.at_least(holder, exact);
        }
        let may_be_null = self.holds(Op::IsNull, &[exact])?;
        Ok(self.fresh(holder, may_be_null, None))
    }

    fn scalar(&mut self, query: &Query) -> Ran<TermId> {
        let rows = self.query(query, false)?;
        let may_have_more =
            self.is_loose && rows.len() == 1 && query.top.is_none() && !query.has_one_row();
        if rows.len() > 1 || may_have_more && self.happens(super::Reliance::None)? {
            self.fail_if(Terms::TRUE, SEVERAL_ROWS)?;
        }
        Ok(rows
            .first()
            .and_then(|it| it.first().copied())
            .unwrap_or(Terms::NULL))
    }
}
