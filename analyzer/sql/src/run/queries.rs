//! Selection, joins, grouping, sets and order, over rows of terms.

use super::{Binding, Machine, Mode, Ran, Row, Tuple};
use crate::program::{Body, Expr, From, Query, Select};
use crate::solve::{TermId, Terms};
use crate::syntax::{Join, SetOp};
use crate::values::Op;

impl Machine<'_> {
    /// Its rows are sorted only if that can be seen.
    pub(super) fn query(&mut self, query: &Query, is_order_seen: bool) -> Ran<Vec<Row>> {
        let mut rows = match &query.body {
            Body::Select(select) => self.select(select)?,
            Body::Values(rows) => rows
                .iter()
                .map(|it| self.values(it).map(Row::from))
                .collect::<Ran<_>>()?,
            Body::Unmodelled(table, _) => self.scan(*table)?.to_vec(),
            Body::Set(op, left, right) => {
                let (left, right) = (self.query(left, false)?, self.query(right, false)?);
                self.combine(*op, left, right)?
            }
        };
        if is_order_seen || query.top.is_some() {
            self.sort(&mut rows, &query.order)?;
        }
        let kept = self.kept(query.top.as_ref(), rows.len())?;
        let width = if query.order.is_empty() {
            usize::MAX
        } else {
            query.outputs.len()
        };
        Ok(rows
            .into_iter()
            .take(kept)
            .map(|it| {
                if it.len() > width {
                    it[..width].into()
                } else {
                    it
                }
            })
            .collect())
    }

    pub(super) fn has_rows(&mut self, query: &Query) -> Ran<bool> {
        Ok(match query.select() {
            Some(select) if select.groups.is_none() && query.top.is_none() => {
                !self.tuples(select)?.is_empty()
            }
            _ => !self.query(query, false)?.is_empty(),
        })
    }

    /// How many of so many rows a TOP keeps.
    pub(super) fn kept(&mut self, top: Option<&Expr>, count: usize) -> Ran<usize> {
        let Some(top) = top.map(|it| self.value(it)).transpose()? else {
            return Ok(count);
        };
        for kept in 0..count {
            let number = self.terms.integer(kept);
            if !self.holds(Op::Greater, &[top, number])? {
                return Ok(kept);
            }
        }
        Ok(count)
    }

    fn select(&mut self, select: &Select) -> Ran<Vec<Row>> {
        let (tuples, mut rows) = (self.tuples(select)?, Vec::new());
        let groups = match &select.groups {
            None => tuples.into_iter().map(|it| vec![it]).collect(),
            Some(keys) if keys.is_empty() => vec![tuples],
            Some(keys) => self.grouped(tuples, keys)?,
        };
        for group in groups {
            let first = group.first().cloned().unwrap_or_default();
            // An aggregate within a plain subquery belongs to the query around it.
            let outer = select
                .groups
                .is_some()
                .then(|| std::mem::replace(&mut self.group, group));
            let row = self.with(&first, |it| {
                match select
                    .having
                    .as_ref()
                    .map_or(Ok(true), |having| it.test(having))?
                {
                    true => it.values(&select.values).map(Some),
                    false => Ok(None),
                }
            });
            outer.into_iter().for_each(|it| self.group = it);
            rows.extend(row?.map(Row::from));
        }
        if select.is_distinct {
            self.distinct(rows)
        } else {
            Ok(rows)
        }
    }

    /// The combinations of rows that pass the filter.
    pub(super) fn tuples(&mut self, select: &Select) -> Ran<Vec<Tuple>> {
        // A fresh row that fails a condition is as good as no row, which is tried anyway.
        let prunes = matches!(self.model.mode, Mode::Loose)
            && select.from.as_ref().is_some_and(is_plain)
            && !self.model.plan.sees_rejected();
        let mut kept = Vec::new();
        for tuple in select
            .from
            .as_ref()
            .map_or(Ok(vec![Vec::new()]), |it| self.from(it, prunes))?
        {
            let passes = self.with(&tuple, |it| {
                let passes = it.passes(select.filter.as_ref(), prunes)?;
                it.observe(select.block, passes).map(|()| passes)
            })?;
            kept.extend(passes.then_some(tuple));
        }
        Ok(kept)
    }

    fn passes(&mut self, condition: Option<&Expr>, prunes: bool) -> Ran<bool> {
        let condition = condition.map_or(Ok(Terms::TRUE), |it| self.value(it))?;
        if prunes {
            self.assume(condition).map(|()| true)
        } else {
            self.decide(condition)
        }
    }

    fn from(&mut self, from: &From, prunes: bool) -> Ran<Vec<Tuple>> {
        let (source, rows) = match from {
            From::Table(source, table, _) => (*source, self.scan(*table)?.to_vec()),
            From::Derived(source, query) => (*source, self.query(query, false)?),
            From::Join(kind, left, right, on) => {
                return self.join(*kind, left, right, on.as_ref(), prunes);
            }
        };
        Ok(rows
            .into_iter()
            .enumerate()
            .map(|(index, row)| vec![Binding { source, row, index }])
            .collect())
    }

    fn join(
        &mut self,
        kind: Join,
        left: &From,
        right: &From,
        on: Option<&Expr>,
        prunes: bool,
    ) -> Ran<Vec<Tuple>> {
        let (lefts, mut joined) = (self.from(left, prunes)?, Vec::new());
        // Otherwise the right side is read for each left row, whose columns APPLY lets it use.
        let rights = matches!(kind, Join::Right | Join::Full)
            .then(|| self.from(right, prunes))
            .transpose()?;
        let mut unmatched = Vec::from_iter(rights.iter().flatten().map(Some));
        for left in lefts {
            let before = joined.len();
            let partners = rights
                .clone()
                .map_or_else(|| self.with(&left, |it| it.from(right, prunes)), Ok)?;
            for (index, partner) in partners.into_iter().enumerate() {
                let both = [left.clone(), partner].concat();
                if self.with(&both, |it| it.passes(on, prunes))? {
                    unmatched.get_mut(index).map(Option::take);
                    joined.push(both);
                }
            }
            if joined.len() == before && matches!(kind, Join::Left | Join::Full) {
                joined.push(left);
            }
        }
        joined.extend(unmatched.into_iter().flatten().cloned());
        Ok(joined)
    }

    fn grouped(&mut self, tuples: Vec<Tuple>, keys: &[Expr]) -> Ran<Vec<Vec<Tuple>>> {
        let (mut known, mut groups) = (Vec::new(), Vec::<Vec<Tuple>>::new());
        for tuple in tuples {
            let key = self.with(&tuple, |it| it.values(keys))?;
            match self.find(&known, &key)? {
                Some(index) => groups[index].push(tuple),
                None => {
                    known.push(key.into());
                    groups.push(vec![tuple]);
                }
            }
        }
        Ok(groups)
    }

    /// Here NULL equals NULL.
    fn find(&mut self, rows: &[Row], wanted: &[TermId]) -> Ran<Option<usize>> {
        for (index, row) in rows.iter().enumerate() {
            let pairs = Vec::from_iter(
                row.iter()
                    .zip(wanted)
                    .map(|(&left, &right)| self.terms.apply(Op::Same, &[left, right])),
            );
            if self.holds(Op::And, &pairs)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn distinct(&mut self, rows: Vec<Row>) -> Ran<Vec<Row>> {
        let mut kept = Vec::new();
        for row in rows {
            if self.find(&kept, &row)?.is_none() {
                kept.push(row);
            }
        }
        Ok(kept)
    }

    fn combine(&mut self, op: SetOp, left: Vec<Row>, right: Vec<Row>) -> Ran<Vec<Row>> {
        match op {
            SetOp::UnionAll => Ok([left, right].concat()),
            SetOp::Union => self.distinct([left, right].concat()),
            SetOp::Except | SetOp::Intersect => {
                let mut kept = Vec::new();
                for row in self.distinct(left)? {
                    if self.find(&right, &row)?.is_some() == (op == SetOp::Intersect) {
                        kept.push(row);
                    }
                }
                Ok(kept)
            }
        }
    }

    fn sort(&mut self, rows: &mut [Row], order: &[(usize, bool)]) -> Ran<()> {
        for mut at in 1..rows.len() {
            while at > 0 && self.precedes(&rows[at], &rows[at - 1], order)? {
                rows.swap(at, at - 1);
                at -= 1;
            }
        }
        Ok(())
    }

    /// NULL is less than any value.
    fn precedes(&mut self, left: &Row, right: &Row, order: &[(usize, bool)]) -> Ran<bool> {
        for &(column, is_descending) in order {
            let mut pair = [left, right].map(|it| it.get(column).copied().unwrap_or(Terms::NULL));
            pair.rotate_left(is_descending.into());
            if !self.holds(Op::Same, &pair)? {
                let ways = [
                    self.apply(Op::IsNull, &pair[..1])?,
                    self.apply(Op::Less, &pair)?,
                ];
                return self.holds(Op::Or, &ways);
            }
        }
        Ok(false)
    }
}

fn is_plain(from: &From) -> bool {
    match from {
        From::Table(..) => true,
        From::Derived(..) => false,
        From::Join(_, left, right, _) => is_plain(left) && is_plain(right),
    }
}
