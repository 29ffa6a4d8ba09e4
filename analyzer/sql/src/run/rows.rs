//! The rows of tables: where they come from, and what their constraints ask of them.

use super::{Binding, Content, Machine, Mode, Ran, Reliance, Row, Stop};
use crate::program::{GapId, Reference, Table, TableId};
use crate::solve::{Holder, Origin, TermId, Terms};
use crate::values::{Op, Value};
use std::sync::Arc;

/// The keys of copied rows count on from here.
const FIRST_COPY: i64 = 101;

impl Machine<'_> {
    pub(super) fn scan(&mut self, id: TableId) -> Ran<Arc<[Row]>> {
        let table = &self.model.program.tables[id];
        let rows = match (self.state.tables[id.index()].clone(), self.model.mode) {
            _ if table.foreign.is_some() => return self.any_row(id, table.foreign),
            (Content::Any(gap), _) => return self.any_row(id, Some(gap)),
            (Content::Rows(rows), _) => return Ok(rows),
            (_, Mode::Loose) if !table.is_cursor() => return self.any_row(id, None),
            _ if table.is_local => Arc::default(),
            (_, Mode::Replay(setup)) => {
                let rows = setup.rows.iter().filter(|it| it.0 == id);
                let rows = Vec::from_iter(rows.map(|it| {
                    it.1.iter()
                        .map(|it| self.terms.constant(it.clone()))
                        .collect()
                }));
                rows.into_iter()
                    .map(|it| self.computed(table, it))
                    .collect::<Ran<_>>()?
            }
            (_, Mode::Exact { rows, copies }) => return self.first_rows(id, rows, copies),
            (_, Mode::Loose) => Arc::default(),
        };
        self.state.tables[id.index()] = Content::Rows(rows.clone());
        Ok(rows)
    }

    fn any_row(&mut self, id: TableId, gap: Option<GapId>) -> Ran<Arc<[Row]>> {
        gap.map_or(Ok(()), |it| self.rely(Reliance::Gap(it)))?;
        self.is_loose = true;
        if self.choose(2)? == 1 {
            return Ok(Arc::default());
        }
        let table = &self.model.program.tables[id];
        let columns = table.columns.iter().enumerate();
        let cells = columns
            .map(|(index, it)| self.fresh(Holder::Column(id, index), !it.is_required, gap))
            .collect();
        Ok([self.valid(table, cells)?].into())
    }

    fn first_rows(&mut self, id: TableId, most: usize, copies: usize) -> Ran<Arc<[Row]>> {
        let (table, domains) = (&self.model.program.tables[id], self.model.domains);
        let count = match self.choose((most + 1 + if copies > 0 { 2 } else { 0 }) as u8)? {
            few if few <= most => few,
            many => copies + many - most - 1,
        };
        let mut rows: Vec<Row> = Vec::new();
        for number in 0..count {
            let cell = |(index, column): (usize, &crate::program::Column)| {
                let mut keys = table
                    .keys
                    .iter()
                    .chain(table.filtered_keys.iter().map(|it| &it.0));
                let is_key = keys.any(|it| it.last() == Some(&index));
                match column
                    .kind
                    .convert(&Value::Integer(FIRST_COPY + number as i64))
                    .filter(|_| is_key && number >= most)
                {
                    Some(key) => self.terms.constant(key),
                    None => self
                        .terms
                        .input(Origin::Cell(id, number.min(most - 1), index), || {
                            domains.values(Holder::Column(id, index), !column.is_required)
                        }),
                }
            };
            let cells = table.columns.iter().enumerate().map(cell).collect();
            let row = self.valid(table, cells)?;
            for earlier in &rows {
                for differs in self.differences(table, earlier, &row)? {
                    self.assume(differs)?;
                }
            }
            // As a scan of the table's first key finds them.
            if let (Some(before), Some(key)) = (rows.last(), table.keys.first()) {
                let is_after = self.apply(Op::AtMost, &[before[key[0]], row[key[0]]])?;
                let is_after = self.is_not_false(is_after)?;
                self.assume(is_after)?;
            }
            rows.push(row);
        }
        let rows = Arc::<[Row]>::from(rows);
        self.state.tables[id.index()] = Content::Rows(rows.clone());
        self.effects.opened.push((id, rows.clone()));
        for reference in table.references.iter().filter(|_| !rows.is_empty()) {
            // A parent that the run never reads gets its rows when a counter-example is made.
            if self.is_in_use(reference.parent) {
                let parents = self.scan(reference.parent)?;
                for row in &*rows {
                    let has_parent = self.has_parent(reference, row, &parents)?;
                    self.assume(has_parent)?;
                }
            }
        }
        Ok(rows)
    }

    pub(super) fn is_in_use(&self, table: TableId) -> bool {
        !matches!(self.state.tables[table.index()], Content::Any(_))
            && self.model.plan.needs_table(self.state.node, table)
    }

    fn valid(&mut self, table: &Table, cells: Vec<TermId>) -> Ran<Row> {
        let checked = self
            .computed(table, cells)
            .and_then(|row| Ok((self.satisfies(table, &row)?, row)));
        let (is_valid, row) = checked.map_err(|it| {
            if matches!(it, Stop::Error(_)) {
                Stop::Impossible
            } else {
                it
            }
        })?;
        self.assume(is_valid).map(|()| row)
    }

    fn over<T>(
        &mut self,
        table: &Table,
        row: &[TermId],
        run: impl FnOnce(&mut Self) -> Ran<T>,
    ) -> Ran<T> {
        let binding = table.source.map(|source| Binding {
            source,
            row: row.into(),
            index: 0,
        });
        self.with(binding.as_slice(), run)
    }

    pub(super) fn computed(&mut self, table: &Table, mut cells: Vec<TermId>) -> Ran<Row> {
        for (index, formula) in table
            .columns
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.formula.as_ref()?)))
        {
            cells[index] = self.over(table, &cells, |it| it.value(formula))?;
        }
        Ok(cells.into())
    }

    /// No CHECK is false.
    pub(super) fn satisfies(&mut self, table: &Table, row: &[TermId]) -> Ran<TermId> {
        if table.checks.is_empty() {
            return Ok(Terms::TRUE);
        }
        let checks = self.over(table, row, |it| it.values(&table.checks))?;
        let passed: Ran<Vec<_>> = checks.into_iter().map(|it| self.is_not_false(it)).collect();
        self.apply(Op::And, &passed?)
    }

    pub(super) fn clash(&mut self, key: &[usize], left: &Row, right: &Row) -> Ran<TermId> {
        let pairs = Vec::from_iter(
            key.iter()
                .map(|&it| self.terms.apply(Op::Same, &[left[it], right[it]])),
        );
        self.apply(Op::And, &pairs)
    }

    /// Both are in a filtered unique index, with the same key.
    pub(super) fn filtered_clash(&mut self, table: &Table, left: &Row, right: &Row) -> Ran<TermId> {
        let mut ways = vec![Terms::FALSE];
        for (key, filter) in &table.filtered_keys {
            let all = [
                self.over(table, left, |it| it.value(filter))?,
                self.over(table, right, |it| it.value(filter))?,
                self.clash(key, left, right)?,
            ];
            ways.push(self.apply(Op::And, &all)?);
        }
        self.apply(Op::Or, &ways)
    }

    /// What the keys ask of two rows of one table.
    fn differences(&mut self, table: &Table, left: &Row, right: &Row) -> Ran<Vec<TermId>> {
        let clashes = table.keys.iter().map(|it| self.clash(it, left, right));
        let mut clashes = clashes.collect::<Ran<Vec<_>>>()?;
        if !table.filtered_keys.is_empty() {
            clashes.push(self.filtered_clash(table, left, right)?);
        }
        clashes
            .into_iter()
            .map(|it| self.apply(Op::NotTrue, &[it]))
            .collect()
    }

    pub(super) fn has_parent(
        &mut self,
        reference: &Reference,
        row: &Row,
        parents: &[Row],
    ) -> Ran<TermId> {
        let mut ways = Vec::from_iter(
            reference
                .columns
                .iter()
                .map(|it| self.terms.apply(Op::IsNull, &[row[it.0]])),
        );
        for parent in parents {
            let pairs = Vec::from_iter(
                reference
                    .columns
                    .iter()
                    .map(|it| self.terms.apply(Op::Equal, &[row[it.0], parent[it.1]])),
            );
            ways.push(self.apply(Op::And, &pairs)?);
        }
        self.apply(Op::Or, &ways)
    }

    /// Keeps what a rollback needs.
    pub(super) fn store(&mut self, id: TableId, content: Content) {
        let table = &self.model.program.tables[id];
        if matches!(self.model.mode, Mode::Loose) && !table.is_cursor() {
            return;
        }
        let old = std::mem::replace(&mut self.state.tables[id.index()], content);
        if let Some((_, saved)) = self
            .state
            .undo
            .last_mut()
            .filter(|it| !table.is_variable && !it.1.iter().any(|it| it.0 == id))
        {
            saved.push((id, old));
        }
    }
}

impl super::Model<'_> {
    /// A row for a table that no run reads, with some cells given; and the condition that it is valid beside the others.
    pub fn spare_row(
        &self,
        terms: &mut Terms,
        id: TableId,
        given: &[(usize, Value)],
        others: &[&[Value]],
    ) -> Option<(Row, Vec<TermId>)> {
        let (state, mut open) = (self.start(terms), Vec::new());
        let mut machine = Machine::new(
            self,
            terms,
            state,
            Vec::new(),
            &mut open,
            super::Visit::default(),
        );
        let table = &self.program.tables[id];
        let cell = |(index, column): (usize, &crate::program::Column)| match given
            .iter()
            .find(|it| it.0 == index)
        {
            Some((_, value)) => machine.terms.constant(value.clone()),
            None if !column.is_required && !table.keys.iter().flatten().any(|&it| it == index) => {
                Terms::NULL
            }
            None => machine
                .terms
                .input(Origin::Cell(id, usize::MAX, index), || {
                    self.domains.values(Holder::Column(id, index), false)
                }),
        };
        let cells = table.columns.iter().enumerate().map(cell).collect();
        let row = machine.valid(table, cells).ok()?;
        for other in others {
            let other = other
                .iter()
                .map(|it| machine.terms.constant(it.clone()))
                .collect();
            let differences = machine.differences(table, &other, &row).ok()?;
            machine.effects.assumed.extend(differences);
        }
        Some((row, machine.effects.assumed))
    }
}
