//! Queries. Views and common table expressions become derived tables.

use super::Builder;
use crate::parts::Part;
use crate::program::{
    Action, Block, BlockId, Body, Column, Expr, Form, From, Output, Query, Select, Source,
    SourceId, VarId, is_same_name,
};
use crate::syntax::{self, Form as Written, Item, Name, Span};
use crate::values::{Type, Value};

/// Views that use each other can double a query with each one.
const MOST_SOURCES: usize = 20_000;

impl Builder<'_> {
    pub(super) fn query_statement(&mut self, written: &syntax::Query) {
        let first = first_select(written);
        if let Some(target) = first.and_then(|it| it.into.as_ref()) {
            return self.select_into(target, written);
        }
        let mut into = Vec::new();
        for item in first.iter().flat_map(|it| &it.items) {
            if let Item::Assign(name, _) = item {
                into.push(self.variable(name));
            }
        }
        let mut query = self.query_of_any_width(written);
        let result = into.is_empty().then(|| {
            let source = Source {
                alias: "result".to_owned(),
                outputs: query.outputs.clone(),
                ..Source::default()
            };
            let source = self.program.sources.push(source);
            self.program.blocks.push(Block {
                scopes: vec![vec![source]],
                is_result: true,
                ..Block::default()
            })
        });
        if !into.is_empty() {
            query = self.assigning(query, &into, written.span);
        }
        self.emit(Action::Query {
            query,
            into,
            result,
        });
    }

    fn assigning(&mut self, mut query: Query, into: &[VarId], span: Span) -> Query {
        let is_plain = query.top.is_none() && query.order.is_empty();
        let Body::Select(select) = &mut query.body else {
            return query;
        };
        let reads_own = |it: &Expr| {
            Part::Expr(it)
                .all()
                .filter_map(Part::variable)
                .any(|it| into.contains(&it))
        };
        let accumulates = select.values.iter().any(reads_own);
        for (value, &variable) in select.values.iter_mut().zip(into) {
            *value = self.stored(variable, value.clone()).1;
            if accumulates {
                *value = self.made(Form::Store(variable, value.clone().into()), value.kind);
            }
        }
        match accumulates && (!is_plain || select.is_distinct) {
            true => self.any_rows(query, span, "a variable that gathers sorted rows"),
            false => query,
        }
    }

    pub(super) fn query(&mut self, written: &syntax::Query) -> Query {
        let query = self.query_of_any_width(written);
        match query.outputs.iter().any(|it| it.name == "*") {
            true => self.any_rows(query, written.span, "`*` of a table with no definition"),
            false => query,
        }
    }

    pub(super) fn any_rows(&mut self, query: Query, span: Span, what: &str) -> Query {
        if matches!(query.body, Body::Unmodelled(..)) {
            return query;
        }
        let table = self.foreign(span, what);
        let column = |it: &Output| Column {
            name: it.name.clone(),
            kind: it.kind,
            ..Column::default()
        };
        self.program.tables[table].columns = query.outputs.iter().map(column).collect();
        Query {
            outputs: query.outputs.clone(),
            order: Vec::new(),
            top: None,
            body: Body::Unmodelled(table, query.into()),
        }
    }

    /// Where `*` stands for columns that are not known, it has an output of that name.
    pub(super) fn query_of_any_width(&mut self, written: &syntax::Query) -> Query {
        let commons = self.commons.len();
        self.commons.extend(written.with.iter().cloned());
        let plain = |body, outputs| Query {
            body,
            outputs,
            order: Vec::new(),
            top: None,
        };
        let mut query = match &written.body {
            syntax::Body::Select(select) => self.select(select, &written.order),
            syntax::Body::Set(op, left, right) => {
                let (left, right) = (self.query(left), self.query(right));
                let mut outputs = left.outputs.clone();
                outputs
                    .iter_mut()
                    .zip(&right.outputs)
                    .for_each(|(it, other)| it.kind = it.kind.with(other.kind));
                let mut query = plain(Body::Set(*op, left.into(), right.into()), outputs);
                let keys = written
                    .order
                    .iter()
                    .filter_map(|it| Some((output_named(&it.0, &query.outputs)?, it.1)));
                query.order = keys.collect();
                query
            }
            syntax::Body::Values(rows) => {
                let rows = Vec::from_iter(rows.iter().map(|it| self.exprs(it)));
                let kind = |index| {
                    rows.iter()
                        .filter_map(|it| it.get(index))
                        .fold(Type::Unknown, |kind, it: &Expr| kind.with(it.kind))
                };
                let outputs = (0..rows[0].len())
                    .map(|it| Output {
                        name: String::new(),
                        kind: kind(it),
                    })
                    .collect();
                plain(Body::Values(rows), outputs)
            }
        };
        self.commons.truncate(commons);
        if let Some(what) = written.unmodelled {
            query = self.any_rows(query, written.span, what);
        }
        query
    }

    fn select(&mut self, written: &syntax::Select, order: &[(syntax::Expr, bool)]) -> Query {
        let outer = std::mem::take(&mut self.aggregates);
        let top = written.top.as_ref().map(|it| self.expr(it));
        self.scopes.push(Vec::new());
        let from = written.from.as_ref().map(|it| self.from(it));
        let filter = written.filter.as_ref().map(|it| self.expr(it));
        let (groups, having) = (
            self.exprs(&written.groups),
            written.having.as_ref().map(|it| self.expr(it)),
        );
        let (mut values, mut outputs) = (Vec::new(), Vec::new());
        for (name, value) in written.items.iter().flat_map(|it| self.item(it)) {
            outputs.push(Output {
                name,
                kind: value.kind,
            });
            values.push(value);
        }
        let order = order.iter().map(|(key, is_descending)| {
            let column = output_named(key, &outputs).unwrap_or_else(|| {
                values.push(self.expr(key));
                values.len() - 1
            });
            (column, *is_descending)
        });
        let order = order.collect();
        let is_grouped = std::mem::replace(&mut self.aggregates, outer)
            || having.is_some()
            || !groups.is_empty();
        let block = self.block(from.is_some());
        self.scopes.pop();
        let select = Select {
            block,
            from,
            filter,
            groups: is_grouped.then_some(groups),
            having,
            values,
            is_distinct: written.is_distinct,
        };
        Query {
            body: Body::Select(select.into()),
            outputs,
            order,
            top,
        }
    }

    pub(super) fn block(&mut self, has_rows: bool) -> BlockId {
        let scopes = if has_rows {
            self.scopes.clone()
        } else {
            Vec::new()
        };
        self.program.blocks.push(Block {
            scopes,
            ..Block::default()
        })
    }

    pub(super) fn item(&mut self, item: &Item) -> Vec<(String, Expr)> {
        let alias = match item {
            Item::Value(
                value @ syntax::Expr {
                    form: Written::Column(name),
                    ..
                },
                None,
            ) => return vec![(name.last().to_owned(), self.expr(value))],
            Item::Value(value, name) => {
                return vec![(name.clone().unwrap_or_default(), self.expr(value))];
            }
            Item::Assign(_, value) => return vec![(String::new(), self.expr(value))],
            Item::All(alias) => alias,
        };
        let mut items = Vec::new();
        for id in self.scopes.last().cloned().unwrap_or_default() {
            let source = &self.program.sources[id];
            let names = match source.table.map(|it| &self.program.tables[it]) {
                _ if alias
                    .as_ref()
                    .is_some_and(|it| !is_same_name(it, &source.alias)) =>
                {
                    Vec::new()
                }
                Some(table) if table.is_open => vec!["*".to_owned()],
                Some(table) => table.columns.iter().map(|it| it.name.clone()).collect(),
                None => Vec::from_iter(source.outputs.iter().map(|it| it.name.clone())),
            };
            for (index, name) in names.into_iter().enumerate() {
                let value = if name == "*" {
                    self.constant(Value::Anything)
                } else {
                    self.column_at(id, index, self.span)
                };
                items.push((name, value));
            }
        }
        items
    }

    pub(super) fn join_scope(&mut self, source: Source) -> SourceId {
        let id = self.program.sources.push(source);
        self.scopes
            .last_mut()
            .into_iter()
            .for_each(|it| it.push(id));
        id
    }

    pub(super) fn from(&mut self, written: &syntax::From) -> From {
        match written {
            syntax::From::Table(name, alias, span) => {
                self.named(name, alias.as_deref().unwrap_or(name.last()), *span)
            }
            syntax::From::Derived(query, alias, columns) => {
                let query = self.query(query);
                self.derived(query, alias, columns, None)
            }
            syntax::From::Unmodelled(what, alias, arguments, span) => {
                let (arguments, table) = (self.exprs(arguments), self.foreign(*span, what));
                let source = Source {
                    alias: alias.clone().unwrap_or_default(),
                    table: Some(table),
                    ..Source::default()
                };
                From::Table(self.join_scope(source), table, arguments)
            }
            syntax::From::Join(kind, left, right, on) => {
                let (left, right) = (self.from(left), self.from(right));
                From::Join(
                    *kind,
                    left.into(),
                    right.into(),
                    on.as_ref().map(|it| self.expr(it)),
                )
            }
        }
    }

    pub(super) fn named(&mut self, name: &Name, alias: &str, span: Span) -> From {
        let (key, workspace) = (name.key(), self.workspace);
        let common = self
            .commons
            .iter()
            .rfind(|it| name.0.len() == 1 && is_same_name(&it.name, &key))
            .cloned();
        let expansion = match &common {
            Some(it) => Some((self.file, &it.columns, &it.query)),
            None => workspace.views.get(&key).map(|it| (it.0, &it.1, &it.2)),
        };
        let is_expandable =
            !self.expanding.contains(&key) && self.program.sources.len() < MOST_SOURCES;
        let table = match expansion {
            Some((file, columns, query)) if is_expandable => {
                let (file, scopes) = (
                    std::mem::replace(&mut self.file, file),
                    std::mem::take(&mut self.scopes),
                );
                self.expanding.push(key);
                let query = self.query(query);
                self.expanding.pop();
                (self.file, self.scopes) = (file, scopes);
                return self.derived(
                    query,
                    alias,
                    columns,
                    common.is_none().then(|| name.shown()),
                );
            }
            Some(_) => self.foreign(
                span,
                format!("{}, which is recursive or too large", name.shown()),
            ),
            None => self.table(name, span),
        };
        let source = Source {
            alias: alias.to_owned(),
            table: Some(table),
            outputs: Vec::new(),
            name: Some(name.shown()),
        };
        From::Table(self.join_scope(source), table, Vec::new())
    }

    fn derived(
        &mut self,
        query: Query,
        alias: &str,
        columns: &[String],
        name: Option<String>,
    ) -> From {
        let mut outputs = query.outputs.clone();
        outputs
            .iter_mut()
            .zip(columns)
            .for_each(|(it, name)| it.name.clone_from(name));
        let table = match query.body {
            Body::Unmodelled(table, _) if columns.is_empty() => Some(table),
            _ => None,
        };
        From::Derived(
            self.join_scope(Source {
                alias: alias.to_owned(),
                table,
                outputs,
                name,
            }),
            query.into(),
        )
    }
}

fn first_select(query: &syntax::Query) -> Option<&syntax::Select> {
    match &query.body {
        syntax::Body::Select(select) => Some(select),
        syntax::Body::Set(_, left, _) => first_select(left),
        syntax::Body::Values(_) => None,
    }
}

/// `ORDER BY 2`, or `ORDER BY total`.
fn output_named(key: &syntax::Expr, outputs: &[Output]) -> Option<usize> {
    match &key.form {
        Written::Literal(Value::Integer(position)) => usize::try_from(position - 1)
            .ok()
            .filter(|&it| it < outputs.len()),
        Written::Column(Name(parts)) if parts.len() == 1 => outputs
            .iter()
            .position(|it| is_same_name(&it.name, &parts[0])),
        _ => None,
    }
}
