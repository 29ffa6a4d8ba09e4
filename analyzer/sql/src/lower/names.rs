//! What the names of variables and columns mean, in code and in a property.

use super::{Builder, RETURN_VALUE};
use crate::program::{
    Action, BlockId, Column, Expr, Form, NodeId, Role, SYSTEM, SourceId, VarId, is_same_name,
};
use crate::syntax::{self, Name, Span};
use crate::values::{Opaque, Type, Value};
use crate::workspace::is_meant;

/// A proposition is being lowered.
#[derive(Clone, Default)]
pub(crate) struct Proposing {
    block: Option<BlockId>,
    /// So many scopes are the statement's, and not those of a query in the proposition.
    scopes: usize,
    /// It names a column of the block's own rows.
    pub is_about_block: bool,
    /// The first name that means nothing, with its offset.
    pub missing: Option<(String, usize)>,
    pub ambiguous: Option<String>,
}

impl Builder<'_> {
    /// Over the entry's variables, and the rows of a block.
    pub fn propose(
        &mut self,
        condition: &syntax::Expr,
        block: Option<BlockId>,
    ) -> (Expr, Proposing) {
        self.scopes = block
            .map(|it| self.program.blocks[it].scopes.clone())
            .unwrap_or_default();
        self.proposing = Some(Proposing {
            block,
            scopes: self.scopes.len(),
            ..Proposing::default()
        });
        self.frame.equates_nulls = false;
        let condition = self.expr(condition);
        (condition, self.proposing.take().unwrap_or_default())
    }

    /// `old(…)`: a value as it is when the run begins.
    pub(super) fn initially(&mut self, value: &syntax::Expr) -> Expr {
        let scopes = std::mem::take(&mut self.scopes);
        let value = self.expr(value);
        self.scopes = scopes;
        let kept = self.hidden("old", value.kind);
        if let Action::Assign(pairs, _) = &mut self.program.nodes[NodeId::new(0)].action {
            pairs.push((kept, value));
        }
        self.read(kept)
    }

    pub(super) fn declare(&mut self, name: &str, kind: Type) -> VarId {
        let id = self.hidden(name, kind);
        if self.frame.stack.len() == 1 {
            let declared = self.here();
            let variable = &mut self.program.variables[id];
            (variable.role, variable.declared) = (Role::Local, declared);
        }
        self.frame.variables.insert(name.to_lowercase(), id);
        id
    }

    pub(super) fn variable(&mut self, name: &str) -> VarId {
        if let Some(&known) = self.frame.variables.get(&name.to_lowercase()) {
            return known;
        }
        let id = self.declare(name, Type::Unknown);
        match self.frame.is_batch {
            true => self.program.variables[id].role = Role::Parameter { is_output: false },
            false => self.spoil(self.span, format!("{name}, which is not declared")),
        }
        id
    }

    pub(super) fn variable_value(&mut self, name: &str, span: Span) -> Expr {
        if let Some(index) = SYSTEM.iter().position(|it| it.eq_ignore_ascii_case(name)) {
            return self.read(index.into());
        }
        if name.starts_with("@@") {
            return self.unmodelled(span, name.to_uppercase(), Vec::new());
        }
        if self.proposing.is_some() && !self.frame.variables.contains_key(&name.to_lowercase()) {
            return self.missing(name.to_owned(), span);
        }
        let mut variable = self.variable(name);
        if let Some(mut copies) = self.captured.take() {
            copies.push((
                variable,
                self.hidden(name, self.program.variables[variable].kind),
            ));
            variable = copies[copies.len() - 1].1;
            self.captured = Some(copies);
        }
        self.read(variable)
    }

    fn missing(&mut self, name: String, span: Span) -> Expr {
        let Some(proposing) = &mut self.proposing else {
            return self.unmodelled(
                span,
                format!("{name}, whose table is not known"),
                Vec::new(),
            );
        };
        proposing.missing.get_or_insert((name, span.start));
        self.constant(Value::Null)
    }

    pub(super) fn column(&mut self, name: &Name, span: Span) -> Expr {
        if self.proposing.is_some() && name.key() == RETURN_VALUE {
            return self.read(self.frame.variables[RETURN_VALUE]);
        }
        let Some((source, level)) = self.version(name).or_else(|| self.owner(name)) else {
            return self.missing(name.0.join("."), span);
        };
        let Some(index) = self
            .position(source, name.last())
            .or_else(|| self.add_column(source, name.last()))
        else {
            return self.missing(name.0.join("."), span);
        };
        if let Some(proposing) = &mut self.proposing {
            proposing.is_about_block |= level + 1 == proposing.scopes;
        }
        self.column_at(source, index, span)
    }

    pub(super) fn column_at(&mut self, source: SourceId, index: usize, span: Span) -> Expr {
        let own = &self.program.sources[source];
        let column = own.table.map(|it| &self.program.tables[it].columns[index]);
        let kind = column.map_or_else(|| own.outputs[index].kind, |it| it.kind);
        let what = column.and_then(|it| match kind {
            Type::Other(Opaque::RowVersion) => Some(format!("the row version {}", it.name)),
            _ => it
                .heeds_case
                .then(|| format!("the collation of {}", it.name)),
        });
        let value = self.made(Form::Column(source, index), kind);
        match what {
            Some(what) => Expr {
                kind,
                ..self.unmodelled(span, what, vec![value])
            },
            None => value,
        }
    }

    /// `new.balance`, or `old.account.balance`.
    fn version(&self, name: &Name) -> Option<(SourceId, usize)> {
        let proposing = self.proposing.as_ref()?;
        let (block, [version, table @ .., _]) =
            (&self.program.blocks[proposing.block?], &name.0[..])
        else {
            return None;
        };
        let source = match &*version.to_lowercase() {
            "new" | "inserted" => block.new?,
            "old" | "deleted" => block.old?,
            _ => return None,
        };
        let own = self.program.sources[source].name.as_ref()?;
        (table.is_empty() || is_meant(&table.join("."), own))
            .then_some((source, proposing.scopes - 1))
    }

    /// With the level of its scope.
    fn owner(&mut self, name: &Name) -> Option<(SourceId, usize)> {
        let (column, qualifier) = name.0.split_last()?;
        let fixed = self.proposing.as_ref().map_or(0, |it| it.scopes);
        for (level, scope) in self.scopes.iter().enumerate().rev() {
            let those = |fits: &dyn Fn(SourceId) -> bool| {
                Vec::from_iter(scope.iter().copied().filter(|&it| fits(it)))
            };
            let sources = &self.program.sources;
            let (first, second) = match qualifier.last() {
                Some(alias) => (
                    those(&|it| is_same_name(&sources[it].alias, alias)),
                    those(&|it| {
                        level < fixed
                            && sources[it]
                                .name
                                .as_ref()
                                .is_some_and(|it| is_meant(&qualifier.join("."), it))
                    }),
                ),
                None => (
                    those(&|it| {
                        self.position(it, column).is_some()
                            && !(level < fixed && sources[it].alias == "result")
                    }),
                    those(&|it| {
                        level >= fixed
                            && sources[it]
                                .table
                                .is_some_and(|it| self.program.tables[it].is_open)
                    }),
                ),
            };
            match (&first[..], &second[..]) {
                ([], []) => continue,
                ([only], _) | ([], [only]) => return Some((*only, level)),
                _ => self.was_ambiguous = true,
            }
            if let Some(proposing) = &mut self.proposing {
                proposing.ambiguous = Some(name.0.join("."));
            }
            return None;
        }
        None
    }

    pub(super) fn position(&self, source: SourceId, name: &str) -> Option<usize> {
        let source = &self.program.sources[source];
        match source.table {
            Some(table) => self.program.tables[table].column(name),
            None => source
                .outputs
                .iter()
                .position(|it| is_same_name(&it.name, name)),
        }
    }

    pub(super) fn add_column(&mut self, source: SourceId, name: &str) -> Option<usize> {
        let table = &mut self.program.tables[self.program.sources[source].table?];
        table.is_open.then(|| {
            table.columns.push(Column {
                name: name.to_owned(),
                ..Column::default()
            });
            table.columns.len() - 1
        })
    }
}
