//! INSERT, UPDATE, DELETE and their kin.

use super::Builder;
use crate::parts::Part;
use crate::program::{
    Action, Block, BlockId, Body, Column, From, OutputInto, Query, Select, Source, SourceId,
    TableId, Write, is_same_name,
};
use crate::syntax::{self, Join, Name, Verb};

impl Builder<'_> {
    pub(super) fn write(&mut self, written: &syntax::Write) {
        self.commons.clone_from(&written.with);
        self.scopes.push(Vec::new());
        let mut write = if written.verb == Verb::Insert {
            self.insert(written)
        } else {
            self.change(written)
        };
        let mut output = written.output_into.as_ref();
        if let (Ok(write), Some(own)) = (&mut write, output) {
            write.output = self.output_into(write.table, own).map(Box::new);
            output = output.filter(|_| write.output.is_none());
        }
        self.scopes.clear();
        self.commons.clear();
        match write {
            Ok(write) => {
                let has_trigger = self.program.tables[write.table].has_trigger;
                self.emit(Action::Write(write.into()));
                if has_trigger {
                    self.aside(format!("a trigger on {}", written.target.shown()), None);
                }
            }
            Err((what, table)) => self.leave_out(what, &[], table),
        }
        if let Some(output) = output {
            let table = self.table(&output.table, self.span);
            self.aside("OUTPUT INTO".to_owned(), Some(table));
        }
    }

    /// `None` unless it goes into a table variable, and fits that.
    fn output_into(&mut self, from: TableId, written: &syntax::OutputInto) -> Option<OutputInto> {
        let table = *self.frame.tables.get(&written.table.key())?;
        let [inserted, deleted] = ["inserted", "deleted"].map(|alias| {
            self.join_scope(Source {
                alias: alias.to_owned(),
                table: Some(from),
                ..Source::default()
            })
        });
        let items = Vec::from_iter(written.items.iter().flat_map(|it| self.item(it)));
        let own = &self.program.tables[table];
        let columns = match &written.columns[..] {
            [] => own.given_columns(),
            names => names
                .iter()
                .map(|it| own.column(it))
                .collect::<Option<_>>()?,
        };
        if own.is_open || columns.len() != items.len() || items.iter().any(|it| it.0 == "*") {
            return None;
        }
        let query = Query {
            body: Body::Values(vec![items.into_iter().map(|it| it.1).collect()]),
            outputs: Vec::new(),
            order: Vec::new(),
            top: None,
        };
        let block = self.insertion_block(&written.table, table);
        let write = Write::insertion(table, columns, query, block);
        Some(OutputInto {
            write,
            inserted,
            deleted,
        })
    }

    fn insertion_block(&mut self, name: &Name, table: TableId) -> BlockId {
        let source = self.program.sources.push(Source {
            alias: name.last().to_owned(),
            table: Some(table),
            outputs: Vec::new(),
            name: Some(name.shown()),
        });
        self.program.blocks.push(Block {
            scopes: vec![vec![source]],
            new: Some(source),
            ..Block::default()
        })
    }

    /// What a statement does beside its own work.
    fn aside(&mut self, what: String, table: Option<TableId>) {
        let gap = self.gap(self.span, what);
        self.step(Action::Unmodelled {
            gap,
            variables: Vec::new(),
            table,
            reads: Vec::new(),
        });
    }

    pub(super) fn truncate(&mut self, name: &Name) {
        self.write(&syntax::Write {
            verb: Verb::Delete,
            with: Vec::new(),
            target: name.clone(),
            top: None,
            columns: Vec::new(),
            values: Vec::new(),
            rows: None,
            from: None,
            filter: None,
            output_into: None,
        });
    }

    pub(super) fn select_into(&mut self, name: &Name, written: &syntax::Query) {
        let (query, table) = (self.query(written), self.new_table(name));
        let columns = query.outputs.iter().map(|it| Column {
            name: it.name.clone(),
            kind: it.kind,
            ..Column::default()
        });
        let own = &mut self.program.tables[table];
        (own.columns, own.is_local) = (columns.collect(), true);
        own.is_open = own.column("*").is_some();
        let (block, columns) = (
            self.insertion_block(name, table),
            (0..query.outputs.len()).collect(),
        );
        self.step(Action::Clear(table));
        self.emit(Action::Write(
            Write::insertion(table, columns, query, block).into(),
        ));
    }

    fn written_columns(&mut self, source: SourceId, names: &[String]) -> Option<Vec<usize>> {
        names
            .iter()
            .map(|it| {
                self.position(source, it)
                    .or_else(|| self.add_column(source, it))
            })
            .collect()
    }

    fn insert(&mut self, written: &syntax::Write) -> Result<Write, Refusal> {
        let mut query = match &written.rows {
            Some(rows) => self.query(rows),
            None => Query {
                body: Body::Values(vec![Vec::new()]),
                outputs: Vec::new(),
                order: Vec::new(),
                top: None,
            },
        };
        if let Some(top) = &written.top {
            query.top = Some(self.expr(top));
        }
        let From::Table(source, table, _) =
            self.named(&written.target, written.target.last(), self.span)
        else {
            return Err(THROUGH_VIEW);
        };
        let own = &self.program.tables[table];
        let columns = match &written.columns[..] {
            [] if written.rows.is_none() => Some(Vec::new()),
            [] if own.is_open => {
                return Err((
                    "an INSERT with no columns, into a table with no definition",
                    Some(table),
                ));
            }
            [] => Some(own.given_columns()),
            names => self.written_columns(source, names),
        };
        let is_vague = matches!(query.body, Body::Unmodelled(..));
        let columns = columns
            .filter(|it| {
                it.len() == query.outputs.len() && !query.outputs.iter().any(|it| it.name == "*")
                    || is_vague
            })
            .ok_or((MISFIT, Some(table)))?;
        if let (Body::Values(rows), Some(syntax::Body::Values(written))) =
            (&mut query.body, written.rows.as_ref().map(|it| &it.body))
        {
            let cells = rows
                .iter_mut()
                .zip(written)
                .flat_map(|(row, written)| row.iter_mut().zip(written).zip(&columns));
            for ((value, _), &column) in
                cells.filter(|it| matches!(it.0.1.form, syntax::Form::Default))
            {
                if !self.program.tables[table].is_open {
                    let default = self.program.tables[table].columns[column].default.clone();
                    *value = default.unwrap_or_else(|| self.constant(crate::Value::Null));
                }
            }
        }
        if let Body::Unmodelled(rows, _) = query.body {
            let wanted = columns.iter().map(|&it| Column {
                kind: self.program.tables[table].columns[it].kind,
                ..Column::default()
            });
            self.program.tables[rows].columns = wanted.collect();
            query.outputs.resize(
                columns.len(),
                crate::program::Output {
                    name: String::new(),
                    kind: Default::default(),
                },
            );
        }
        let block = self.block(true);
        self.program.blocks[block].new = Some(source);
        Ok(Write::insertion(table, columns, query, block))
    }

    fn change(&mut self, written: &syntax::Write) -> Result<Write, Refusal> {
        let (name, mut from) = (
            &written.target,
            written.from.as_ref().map(|it| self.from(it)),
        );
        let (scope, sources) = (
            self.scopes.last().cloned().unwrap_or_default(),
            &self.program.sources,
        );
        let by_alias = scope
            .iter()
            .find(|&&it| is_same_name(&sources[it].alias, name.last()));
        let by_name = || {
            scope.iter().find(|&&it| {
                sources[it]
                    .name
                    .as_ref()
                    .is_some_and(|it| is_same_name(it, &name.shown()))
            })
        };
        let target = by_alias.or_else(by_name).copied().unwrap_or_else(|| {
            let (own, target) = (
                self.named(name, name.last(), self.span),
                self.program.sources.last_idx(),
            );
            from = Some(match from.take() {
                Some(others) => From::Join(Join::Inner, own.into(), others.into(), None),
                None => own,
            });
            target
        });
        let table = from
            .iter()
            .flat_map(|it| Part::From(it).all())
            .find_map(|it| match it {
                Part::From(From::Table(source, table, _)) if *source == target => Some(*table),
                _ => None,
            });
        let table = table.ok_or(THROUGH_VIEW)?;
        self.add_children(&Name(
            self.program.tables[table]
                .name
                .split('.')
                .map(str::to_owned)
                .collect(),
        ));
        let columns = self
            .written_columns(target, &written.columns)
            .ok_or((MISFIT, Some(table)))?;
        let (values, filter) = (
            self.exprs(&written.values),
            written.filter.as_ref().map(|it| self.expr(it)),
        );
        let select = Select {
            block: self.block(true),
            from,
            filter,
            groups: None,
            having: None,
            values,
            is_distinct: false,
        };
        let top = written.top.as_ref().map(|it| self.expr(it));
        let query = Query {
            body: Body::Select(select.into()),
            outputs: Vec::new(),
            order: Vec::new(),
            top,
        };
        let (block, new) = (
            self.block(true),
            self.program
                .sources
                .push(self.program.sources[target].clone()),
        );
        let own = &mut self.program.blocks[block];
        (own.old, own.new) = (Some(target), (written.verb == Verb::Update).then_some(new));
        Ok(Write {
            verb: written.verb,
            table,
            columns,
            query,
            target: Some(target),
            block,
            output: None,
        })
    }
}

/// What is not modelled, and the only table that it writes.
type Refusal = (&'static str, Option<TableId>);

const THROUGH_VIEW: Refusal = ("a write through a view or a derived table", None);
const MISFIT: &str = "a write whose columns do not fit its table";
