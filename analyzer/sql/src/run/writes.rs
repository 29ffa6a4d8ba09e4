//! INSERT, UPDATE and DELETE, which change all their rows or, if a constraint forbids one, none.

use super::{Binding, Content, Machine, Mode, Ran, Reliance, Row, Stop, Tuple};
use crate::program::{DOOMED, ERROR, IDENTITY, OutputInto, Table, Write};
use crate::solve::{Holder, TermId, Terms};
use crate::syntax::Verb;
use crate::values::{Aggregate, Op, Type};

const MOST_ROWS: usize = 200;
const NULL_FORBIDDEN: usize = 515;
const CONFLICT: usize = 547;
const DUPLICATE: usize = 2627;
const DUPLICATE_IN_INDEX: usize = 2601;
const TOO_LONG: usize = 8152;
const UNCOMMITTABLE: usize = 3930;
/// As the trigger of a counter-example's script throws it.
const OUTSIDE_FAILURE: usize = 50_000;

struct Change {
    /// The rows of the statement's tables that led to it.
    tuple: Tuple,
    old: Option<Binding>,
    new: Option<Row>,
}

impl Machine<'_> {
    pub(super) fn error<T>(&mut self, number: usize) -> Ran<T> {
        Err(Stop::Error(self.terms.integer(number)))
    }

    pub(super) fn require_committable(&mut self) -> Ran<()> {
        if self.state.variables[DOOMED.index()] == Terms::TRUE {
            self.error(UNCOMMITTABLE)
        } else {
            Ok(())
        }
    }

    /// Returns how many rows it has changed.
    pub(super) fn write(&mut self, write: &Write) -> Ran<usize> {
        let (program, node) = (self.model.program, self.state.node);
        let table = &program.tables[write.table];
        if !table.is_variable {
            self.require_committable()?;
            let is_expected =
                program.nodes[node].handler.is_some() || self.model.plan.reads_after(node, ERROR);
            if is_expected && (self.visit.fails || self.happens(Reliance::Failure)?) {
                return self.error(OUTSIDE_FAILURE);
            }
        }
        let vague = match self.state.tables[write.table.index()] {
            Content::Any(gap) => Some(Reliance::Gap(gap)),
            _ => table
                .foreign
                .map(Reliance::Gap)
                .or(matches!(self.model.mode, Mode::Loose).then_some(Reliance::None)),
        };
        let before = if vague.is_none() {
            self.scan(write.table)?
        } else {
            Default::default()
        };
        let changes = match write.verb {
            Verb::Insert => self.insertions(write, vague.is_none().then_some(&before))?,
            _ => self.alterations(write)?,
        };
        for row in changes.iter().filter_map(|it| it.new.as_ref()) {
            self.check_row(table, row)?;
        }
        let unchanged = write
            .output
            .as_ref()
            .map(|_| (self.state.tables.clone(), self.state.undo.clone()));
        match vague {
            _ if changes.is_empty() => {}
            Some(reliance) if self.may_conflict(write) && self.happens(reliance)? => {
                let number = self.fresh(Holder::Variable(ERROR), false, None);
                let is_error = self.apply(Op::Greater, &[number, Terms::FALSE])?;
                return self.assume(is_error).and(Err(Stop::Error(number)));
            }
            Some(_) => {}
            None => self.carry_out(write, &before, &changes)?,
        }
        if let (Some(output), Some(unchanged)) = (&write.output, unchanged) {
            self.output_into(output, &changes)
                .inspect_err(|_| (self.state.tables, self.state.undo) = unchanged)?;
        }
        let new_source = program.blocks[write.block].new;
        for Change { tuple, new, .. } in &changes {
            let new = new_source.zip(new.clone()).map(|(source, row)| Binding {
                source,
                row,
                index: 0,
            });
            self.with(&[tuple, new.as_slice()].concat(), |it| {
                it.observe(write.block, true)
            })?;
        }
        if let (Verb::Insert, Some(row)) =
            (write.verb, changes.last().and_then(|it| it.new.as_ref()))
        {
            self.state.variables[IDENTITY.index()] =
                match table.columns.iter().position(|it| it.is_identity) {
                    Some(column) => row[column],
                    None if table.is_open && !self.is_replay() => {
                        self.at_least(Holder::Variable(IDENTITY), Terms::TRUE)?
                    }
                    None if table.is_open => self.terms.constant(crate::Value::Something),
                    None => Terms::NULL,
                };
        }
        Ok(changes.len())
    }

    fn output_into(&mut self, output: &OutputInto, changes: &[Change]) -> Ran<()> {
        let identity = self.get(IDENTITY);
        for Change { tuple, old, new } in changes {
            let versions = [
                (output.inserted, new.clone()),
                (output.deleted, old.as_ref().map(|it| it.row.clone())),
            ];
            let versions = versions.into_iter().filter_map(|(source, row)| {
                Some(Binding {
                    source,
                    row: row?,
                    index: 0,
                })
            });
            let bound = Vec::from_iter(tuple.iter().cloned().chain(versions));
            self.with(&bound, |it| it.write(&output.write))?;
        }
        self.put(IDENTITY, identity);
        Ok(())
    }

    fn may_conflict(&self, write: &Write) -> bool {
        let (program, table) = (self.model.program, &self.model.program.tables[write.table]);
        let is_set = |column: usize| {
            write.columns.contains(&column)
                || write.verb == Verb::Insert && !table.columns[column].is_identity
        };
        let clashes = |key: &Vec<usize>| key.iter().any(|&it| is_set(it));
        let orphans = |it: (_, &crate::program::Reference)| {
            write.verb == Verb::Delete
                || write.verb == Verb::Update && it.1.columns.iter().any(|it| is_set(it.1))
        };
        table.keys.iter().any(clashes)
            || table.foreign.is_some() && !table.is_open
            || write.verb != Verb::Delete && !table.filtered_keys.is_empty()
            || table
                .references
                .iter()
                .flat_map(|it| &it.columns)
                .any(|it| is_set(it.0))
            || program.children(write.table).any(orphans)
    }

    fn set(&mut self, write: &Write, mut cells: Vec<TermId>, values: &[TermId]) -> Ran<Row> {
        let table = &self.model.program.tables[write.table];
        for (index, (&column, &value)) in write.columns.iter().zip(values).enumerate() {
            let kind = table.columns[column].kind;
            cells[column] = self.apply(Op::Cast(kind), &[value])?;
            // A variable cuts a text short, but a column refuses it.
            let may_be_long = matches!(kind, Type::Text(_))
                && cells[column] != value
                && self.terms.gap_in(value).is_none()
                && write
                    .query
                    .column(index)
                    .iter()
                    .any(|it| it.may_shrink_in(kind));
            if may_be_long && self.holds(Op::NotEqual, &[cells[column], value])? {
                return self.error(TOO_LONG);
            }
        }
        self.computed(table, cells)
    }

    fn insertions(
        &mut self,
        write: &Write,
        before: Option<&std::sync::Arc<[Row]>>,
    ) -> Ran<Vec<Change>> {
        let (table, mut changes) = (
            &self.model.program.tables[write.table],
            Vec::<Change>::new(),
        );
        for values in self.query(&write.query, true)? {
            let mut cells = Vec::new();
            for (index, column) in table.columns.iter().enumerate() {
                cells.push(match (&column.default, before) {
                    _ if write.columns.contains(&index) => Terms::NULL,
                    (_, Some(before)) if column.is_identity => {
                        let all = before
                            .iter()
                            .chain(changes.iter().filter_map(|it| it.new.as_ref()));
                        let taken = Vec::from_iter(all.map(|it| it[index]).chain([Terms::FALSE]));
                        let last = self.apply(Op::Aggregate(Aggregate::Greatest, false), &taken)?;
                        self.apply(Op::Add, &[last, Terms::TRUE])?
                    }
                    _ if column.is_identity => {
                        self.fresh(Holder::Column(write.table, index), false, None)
                    }
                    (Some(default), _) => self.value(default)?,
                    _ => Terms::NULL,
                });
            }
            changes.push(Change {
                tuple: Vec::new(),
                old: None,
                new: Some(self.set(write, cells, &values)?),
            });
        }
        Ok(changes)
    }

    /// A row that several combinations find is changed by the first.
    fn alterations(&mut self, write: &Write) -> Ran<Vec<Change>> {
        let (Some(select), mut changes) = (write.query.select(), Vec::<Change>::new()) else {
            return Ok(Vec::new());
        };
        for tuple in self.tuples(select)? {
            let old = tuple
                .iter()
                .find(|it| Some(it.source) == write.target)
                .cloned();
            if let Some(own) = old.as_ref().filter(|own| {
                !changes
                    .iter()
                    .flat_map(|it| &it.old)
                    .any(|it| it.index == own.index)
            }) {
                let values = self.with(&tuple, |it| it.values(&select.values))?;
                let new = (write.verb == Verb::Update)
                    .then(|| self.set(write, own.row.to_vec(), &values))
                    .transpose()?;
                changes.push(Change { tuple, old, new });
            }
        }
        changes.truncate(self.kept(write.query.top.as_ref(), changes.len())?);
        Ok(changes)
    }

    fn check_row(&mut self, table: &Table, row: &Row) -> Ran<()> {
        let required = table
            .columns
            .iter()
            .zip(&**row)
            .filter(|it| it.0.is_required);
        let nulls = Vec::from_iter(required.map(|it| self.terms.apply(Op::IsNull, &[*it.1])));
        if self.holds(Op::Or, &nulls)? {
            return self.error(NULL_FORBIDDEN);
        }
        let is_valid = self.satisfies(table, row)?;
        if self.decide(is_valid)? {
            Ok(())
        } else {
            self.error(CONFLICT)
        }
    }

    fn carry_out(&mut self, write: &Write, before: &[Row], changes: &[Change]) -> Ran<()> {
        let (program, table) = (self.model.program, &self.model.program.tables[write.table]);
        let mut after = Vec::from_iter(before.iter().map(|it| Some((it.clone(), false))));
        for Change { old, new, .. } in changes {
            let new = new.clone().map(|it| (it, true));
            match old {
                Some(old) => after[old.index] = new,
                None => after.push(new),
            }
        }
        let (after, is_new): (Vec<Row>, Vec<bool>) = after.into_iter().flatten().unzip();
        if after.len() > MOST_ROWS {
            return Err(Stop::Spent);
        }
        let is_set = |column: &usize| {
            write.columns.contains(column)
                || write.verb == Verb::Insert && !table.columns[*column].is_identity
        };
        for key in table.keys.iter().filter(|it| {
            it.iter().any(is_set) && (write.verb == Verb::Update || it.iter().all(is_set))
        }) {
            let pairs =
                (0..after.len()).flat_map(|right| (0..right).map(move |left| (left, right)));
            let clashes: Ran<Vec<_>> = pairs
                .filter(|it| is_new[it.0] || is_new[it.1])
                .map(|it| self.clash(key, &after[it.0], &after[it.1]))
                .collect();
            if self.holds(Op::Or, &clashes?)? {
                return self.error(DUPLICATE);
            }
        }
        for right in (0..after.len()).filter(|_| !table.filtered_keys.is_empty()) {
            for left in (0..right).filter(|&it| is_new[it] || is_new[right]) {
                let clash = self.filtered_clash(table, &after[left], &after[right])?;
                if self.decide(clash)? {
                    return self.error(DUPLICATE_IN_INDEX);
                }
            }
        }
        for reference in table
            .references
            .iter()
            .filter(|it| it.columns.iter().any(|it| is_set(&it.0)))
        {
            let parents = if reference.parent == write.table {
                after.clone().into()
            } else {
                self.scan(reference.parent)?
            };
            let new = changes.iter().filter_map(|it| it.new.as_ref());
            let found: Ran<Vec<_>> = new
                .map(|it| self.has_parent(reference, it, &parents))
                .collect();
            if !self.holds(Op::And, &found?)? {
                return self.error(CONFLICT);
            }
        }
        let mut cascades = Vec::new();
        for (child, reference) in program.children(write.table) {
            let may_orphan = write.verb == Verb::Delete
                || write.verb == Verb::Update && reference.columns.iter().any(|it| is_set(&it.1));
            // Its first rows must be chosen while the parent still has its own.
            let rows = if may_orphan || self.is_in_use(child) {
                self.scan(child)?
            } else {
                Default::default()
            };
            let rows = if child == write.table {
                &after[..]
            } else {
                &rows[..]
            };
            let found: Ran<Vec<_>> = rows
                .iter()
                .filter(|_| may_orphan)
                .map(|it| self.has_parent(reference, it, &after))
                .collect();
            match (self.holds(Op::And, &found?)?, reference.cascades) {
                (true, _) => {}
                (false, Some(gap)) => cascades.push((child, gap)),
                (false, None) => return self.error(CONFLICT),
            }
        }
        self.store(write.table, Content::Rows(after.into()));
        cascades
            .into_iter()
            .for_each(|(child, gap)| self.store(child, Content::Any(gap)));
        Ok(())
    }
}
