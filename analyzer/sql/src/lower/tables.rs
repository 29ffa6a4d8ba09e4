//! Tables, with their constraints and the tables that these tie them to.

use super::Builder;
use crate::program::{Action, Column, Form, Gap, Place, Reference, Source, Table, TableId};
use crate::syntax::{Constraint, Layout, Name, Span};
use crate::values::{Opaque, Type, Value};

/// Schemas and databases whose rows the server keeps.
const SYSTEM_PLACES: [&str; 5] = ["sys", "information_schema", "msdb", "master", "tempdb"];
const SYSTEM_TABLES: [&str; 8] = [
    "sysobjects",
    "syscolumns",
    "sysindexes",
    "sysdatabases",
    "sysprocesses",
    "systypes",
    "inserted",
    "deleted",
];

impl Builder<'_> {
    pub(super) fn table(&mut self, name: &Name, span: Span) -> TableId {
        let key = name.key();
        if let Some(&known) = self.frame.tables.get(&key).or(self.tables.get(&key)) {
            return known;
        }
        let workspace = self.workspace;
        let definition = workspace.tables.get(&key);
        let id = self.new_table(definition.map_or(name, |it| &it.name));
        if let Some(definition) = definition {
            let file = std::mem::replace(&mut self.file, definition.file);
            self.define(id, &definition.layout, false);
            self.file = file;
            return id;
        }
        let qualifiers = &name.0[..name.0.len() - 1];
        let is_system = qualifiers
            .iter()
            .any(|it| SYSTEM_PLACES.contains(&&*it.to_lowercase()))
            || SYSTEM_TABLES.contains(&&*key);
        let foreign = (is_system || key.starts_with('@'))
            .then(|| self.gap(span, format!("the rows of {}", name.shown())));
        let seen = self.seen.get(&key).into_iter().flatten();
        let table = &mut self.program.tables[id];
        table.columns = seen
            .map(|it| Column {
                name: it.clone(),
                ..Column::default()
            })
            .collect();
        (table.is_open, table.foreign) = (true, foreign);
        id
    }

    pub(super) fn new_table(&mut self, name: &Name) -> TableId {
        let quoted = name.0.iter().map(|it| {
            if it.is_empty() {
                String::new()
            } else {
                crate::bracketed(it)
            }
        });
        let (key, is_variable) = (name.key(), name.last().starts_with('@'));
        let id = self.program.tables.push(Table {
            name: name.shown(),
            quoted: Vec::from_iter(quoted).join("."),
            is_variable,
            has_trigger: self.workspace.triggered.contains(&key),
            ..Table::default()
        });
        if is_variable {
            &mut self.frame.tables
        } else {
            &mut self.tables
        }
        .insert(key, id);
        id
    }

    /// One with any rows and any columns.
    pub(super) fn foreign(&mut self, span: Span, what: impl Into<String>) -> TableId {
        let foreign = Some(self.gap(span, what));
        self.program.tables.push(Table {
            is_open: true,
            foreign,
            ..Table::default()
        })
    }

    pub(super) fn create(&mut self, name: &Name, layout: &Layout) {
        let id = self.new_table(name);
        self.define(id, layout, true);
        // A table variable keeps its rows when a loop comes to its declaration again.
        let is_kept = self.program.tables[id].is_variable && !self.frame.loops.is_empty();
        self.emit(if is_kept {
            Action::Pass
        } else {
            Action::Clear(id)
        });
    }

    fn define(&mut self, id: TableId, layout: &Layout, is_local: bool) {
        let columns = layout.columns.iter().map(|it| Column {
            name: it.name.clone(),
            kind: self.kind_of(&it.type_name).or_length(1),
            is_required: !it.is_nullable && it.formula.is_none(),
            is_identity: it.is_identity,
            heeds_case: it.heeds_case,
            ..Column::default()
        });
        let columns = columns.collect();
        let source = self.program.sources.push(Source {
            table: Some(id),
            ..Source::default()
        });
        let table = &mut self.program.tables[id];
        (table.columns, table.is_local, table.source) = (columns, is_local, Some(source));
        let outer = (
            std::mem::replace(&mut self.scopes, vec![vec![source]]),
            self.proposing.take(),
            std::mem::take(&mut self.frame.equates_nulls),
        );
        for (index, formula) in layout
            .columns
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.formula.as_ref()?)))
        {
            let formula = self.expr(formula);
            let column = &mut self.program.tables[id].columns[index];
            (column.kind, column.formula) = (formula.kind, Some(formula));
        }
        let (references, others): (Vec<_>, Vec<_>) = layout
            .constraints
            .iter()
            .filter(|it| it.is_enforced)
            .map(|it| &it.rule)
            .partition(|it| matches!(it, Constraint::Reference { .. }));
        // Keys come first, since a reference may lead back here.
        for constraint in others.into_iter().chain(references) {
            self.constrain(id, constraint);
        }
        (self.scopes, self.proposing, self.frame.equates_nulls) = outer;
        for index in 0..layout.columns.len() {
            if self.program.tables[id].columns[index].kind == Type::Other(Opaque::RowVersion) {
                self.program.tables[id].columns[index].default =
                    Some(self.constant(Value::text("")));
            }
        }
        if let Some(&place) = self
            .workspace
            .unsettled
            .get(&self.program.tables[id].name.to_lowercase())
        {
            self.unsettle(id, place);
        }
    }

    /// It may have any rows and any defaults, and refuse any write.
    fn unsettle(&mut self, id: TableId, place: Place) {
        let what = format!(
            "the constraints of {} after this change",
            self.program.tables[id].name
        );
        let gap = self.program.gaps.push(Gap { place, what });
        let form = Form::Unmodelled {
            gap,
            may_be_null: true,
            operands: Vec::new(),
        };
        let default = self.made(form, Type::Unknown);
        let table = &mut self.program.tables[id];
        table.foreign = Some(gap);
        (table.keys, table.filtered_keys, table.checks) = Default::default();
        for column in &mut table.columns {
            (column.is_required, column.default) = (false, Some(default.clone()));
        }
    }

    fn positions(&self, table: TableId, names: &[String]) -> Option<Vec<usize>> {
        names
            .iter()
            .map(|it| self.program.tables[table].column(it))
            .collect()
    }

    fn constrain(&mut self, id: TableId, constraint: &Constraint) -> Option<()> {
        match constraint {
            Constraint::Key {
                columns,
                is_primary,
            } => {
                let key = self.positions(id, columns).filter(|it| !it.is_empty())?;
                let table = &mut self.program.tables[id];
                key.iter()
                    .for_each(|&it| table.columns[it].is_required |= is_primary);
                table
                    .keys
                    .insert(if *is_primary { 0 } else { table.keys.len() }, key);
            }
            Constraint::FilteredKey(columns, filter) => {
                let key = (self.positions(id, columns)?, self.expr(filter));
                self.program.tables[id].filtered_keys.push(key);
            }
            Constraint::Check(condition) => {
                let condition = self.expr(condition);
                self.program.tables[id].checks.push(condition);
            }
            Constraint::Default(name, value) => {
                let (index, value) = (self.program.tables[id].column(name)?, self.expr(value));
                let value = self.cast(value, self.program.tables[id].columns[index].kind);
                self.program.tables[id].columns[index].default = Some(value);
            }
            Constraint::Reference {
                columns,
                parent,
                keys,
                cascades,
            } => {
                self.workspace.tables.get(&parent.key())?;
                let parent = self.table(parent, self.span);
                let keys = if keys.is_empty() {
                    self.program.tables[parent].keys.first()?.clone()
                } else {
                    self.positions(parent, keys)?
                };
                let columns = self.positions(id, columns)?.into_iter().zip(keys).collect();
                let cascades = cascades.then(|| {
                    self.gap(
                        self.span,
                        format!("a cascade to {}", self.program.tables[id].name),
                    )
                });
                self.program.tables[id].references.push(Reference {
                    parent,
                    columns,
                    cascades,
                });
            }
        }
        Some(())
    }

    /// Brings in the tables that refer to this one, whose rows may forbid a change.
    pub(super) fn add_children(&mut self, parent: &Name) {
        let refers = |it: &Constraint| matches!(it, Constraint::Reference { parent: own, .. } if own.key() == parent.key());
        let children = self
            .workspace
            .tables
            .values()
            .filter(|it| it.layout.constraints.iter().any(|it| refers(&it.rule)));
        let mut names = Vec::from_iter(children.map(|it| &it.name));
        names.sort_by_key(|it| it.key());
        for name in names {
            self.table(name, self.span);
        }
    }
}
