//! Tables: their columns and constraints, and what later statements do to these.

use super::parser::{Parsed, Parser};
use super::{Alteration, Column, Constraint, Definition, Kind, Layout, NamedConstraint, TypeName};
use crate::values::Type;

impl Parser<'_> {
    /// `None`, with nothing taken, for any other statement.
    pub fn definition(&mut self) -> Parsed<Option<Kind>> {
        let first = self.at;
        let definition = if self.take("CREATE TABLE") {
            let (name, layout) = (self.name()?, self.layout()?);
            if name.is_temporary() {
                self.skip_to_statement();
                return Ok(Some(Kind::Create(name, layout)));
            }
            Definition::Table(name, layout)
        } else if self.take("CREATE TYPE")
            && let (name, true) = (self.name()?, self.take("FROM"))
        {
            Definition::Alias(name, self.type_name()?)
        } else if self.take("CREATE UNIQUE") {
            while !self.is_at_end() && !self.take("ON") {
                self.advance();
            }
            let index = self.tokens[self.at - 2].content();
            let (name, columns) = (self.name()?, self.column_list()?);
            if self.take("INCLUDE") {
                self.skip();
            }
            let rule = match self.take("WHERE") {
                true => Constraint::FilteredKey(columns, self.expression()?),
                false => Constraint::Key {
                    columns,
                    is_primary: false,
                },
            };
            let constraints = vec![NamedConstraint {
                name: Some(index),
                rule,
                is_enforced: true,
            }];
            let layout = Layout {
                columns: Vec::new(),
                constraints,
            };
            Definition::Alteration(name, Alteration::Add(layout), self.since(first))
        } else if self.take("ALTER TABLE")
            && let (name, true) = (
                self.name()?,
                self.take("ADD") || self.take("WITH CHECK ADD") || self.take("WITH NOCHECK ADD"),
            )
        {
            let mut layout = Layout::default();
            self.list(|it| it.element(&mut layout))?;
            Definition::Alteration(name, Alteration::Add(layout), self.since(first))
        } else {
            self.at = first;
            self.note_alterations();
            self.at = first;
            return Ok(None);
        };
        self.skip_to_statement();
        self.script.definitions.push(definition);
        Ok(Some(Kind::Inert(Vec::new())))
    }

    /// Of a statement that changes or removes something, and whose extent is read elsewhere.
    fn note_alterations(&mut self) -> Option<()> {
        let first = self.at;
        let (table, changes) = if self.take("ALTER TABLE") {
            let table = self.name().ok()?;
            let changes = self.alterations().ok().filter(|_| self.sees_statement());
            (table, changes.unwrap_or_else(|| vec![Alteration::Unknown]))
        } else if self.take("DROP INDEX") {
            self.take("IF EXISTS");
            let mut name = self.name().ok()?;
            let index = name.0.pop()?;
            let table = if self.take("ON") {
                self.name().ok()?
            } else {
                name
            };
            (table, vec![Alteration::DropIndex(index)])
        } else if self.take("ALTER INDEX") {
            self.advance();
            self.expect("ON").ok()?;
            let table = self.name().ok()?;
            (
                table,
                Vec::from_iter(self.take("DISABLE").then_some(Alteration::Unknown)),
            )
        } else {
            return None;
        };
        let span = self.since(first);
        let changes = changes
            .into_iter()
            .map(|it| Definition::Alteration(table.clone(), it, span));
        self.script.definitions.extend(changes);
        Some(())
    }

    fn alterations(&mut self) -> Parsed<Vec<Alteration>> {
        let _ = self.take("WITH CHECK") || self.take("WITH NOCHECK");
        if self.take("ALTER COLUMN") {
            let is_option = self.ahead(1).is_any("ADD DROP");
            let mut layout = Layout::default();
            self.element(&mut layout)?;
            let column = layout.columns.pop().filter(|_| !is_option);
            return Ok(vec![column.map_or(Alteration::Unknown, Alteration::Column)]);
        }
        if self.take("DROP") {
            let mut is_column = false;
            return self.list(|it| {
                is_column = !it.take("CONSTRAINT") && (it.take("COLUMN") || is_column);
                it.take("IF EXISTS");
                let name = it.word()?;
                if it.take("WITH") {
                    it.skip();
                }
                Ok(if is_column {
                    Alteration::DropColumn(name)
                } else {
                    Alteration::DropConstraint(name)
                })
            });
        }
        if self.peek().is_any("CHECK NOCHECK") {
            let is_on = self.advance().is("CHECK");
            self.expect("CONSTRAINT")?;
            return self.list(|it| {
                let name = (!it.take("ALL")).then(|| it.word()).transpose()?;
                Ok(Alteration::Enforce(name, is_on))
            });
        }
        // These leave its columns and constraints as they are.
        if !self.take_any("SET REBUILD ENABLE DISABLE SWITCH") {
            return Err(self.expected("a change of a table"));
        }
        self.skip_to_statement();
        Ok(Vec::new())
    }

    pub fn layout(&mut self) -> Parsed<Layout> {
        let mut layout = Layout::default();
        self.bracketed(|it| it.list(|it| it.element(&mut layout)))?;
        Ok(layout)
    }

    /// A column with its constraints, or a constraint of the table.
    fn element(&mut self, layout: &mut Layout) -> Parsed<()> {
        let mut column = (self.sees_name() && !self.sees("PERIOD FOR"))
            .then(|| self.column())
            .transpose()?;
        let mut name = None;
        while !self.peek().is_any(", )") && !self.sees_statement() {
            let own = Vec::from_iter(column.iter().map(|it| it.name.clone()));
            if let Some(rule) = self.constraint(own)? {
                layout.constraints.push(NamedConstraint {
                    name: name.take(),
                    rule,
                    is_enforced: true,
                });
            } else if self.take("CONSTRAINT") {
                name = Some(self.advance().content());
            } else if self.take("COLLATE") {
                let collation = self.advance().content().to_uppercase();
                let heeds_case = collation
                    .split('_')
                    .any(|it| matches!(it, "CS" | "BIN" | "BIN2"));
                column.iter_mut().for_each(|it| it.heeds_case = heeds_case);
            } else if self.take("NOT NULL") {
                column.iter_mut().for_each(|it| it.is_nullable = false);
            } else if self.take("IDENTITY") {
                column
                    .iter_mut()
                    .for_each(|it| (it.is_identity, it.is_nullable) = (true, false));
            } else {
                self.skip();
            }
        }
        layout.columns.extend(column);
        Ok(())
    }

    fn column(&mut self) -> Parsed<Column> {
        let name = self.word()?;
        let formula = self.take("AS").then(|| self.value()).transpose()?;
        let type_name = if formula.is_some() {
            TypeName::Known(Type::Unknown)
        } else {
            self.type_name()?
        };
        Ok(Column {
            name,
            type_name,
            is_nullable: true,
            is_identity: false,
            heeds_case: false,
            formula,
        })
    }

    /// `own` is the column that it stands beside, if any.
    fn constraint(&mut self, own: Vec<String>) -> Parsed<Option<Constraint>> {
        let or_own = |columns: Vec<String>| {
            if columns.is_empty() {
                own.clone()
            } else {
                columns
            }
        };
        let is_primary = self.take("PRIMARY KEY");
        Ok(Some(if is_primary || self.take("UNIQUE") {
            while self.take_any("CLUSTERED NONCLUSTERED HASH") {}
            Constraint::Key {
                columns: or_own(self.column_list()?),
                is_primary,
            }
        } else if self.take("CHECK") {
            self.take("NOT FOR REPLICATION");
            Constraint::Check(self.bracketed(Self::expression)?)
        } else if self.take("DEFAULT") {
            let value = self.value()?;
            let named = self.take("FOR").then(|| self.word()).transpose()?;
            Constraint::Default(or_own(Vec::from_iter(named)).concat(), value)
        } else if self.take("FOREIGN KEY") || self.sees("REFERENCES") {
            let columns = or_own(self.column_list()?);
            self.expect("REFERENCES")?;
            let (parent, keys, mut cascades) = (self.name()?, self.column_list()?, false);
            while self.take("ON DELETE") || self.take("ON UPDATE") {
                cascades |= !self.take("NO ACTION");
                let _ = self.take("CASCADE") || self.take("SET NULL") || self.take("SET DEFAULT");
            }
            Constraint::Reference {
                columns,
                parent,
                keys,
                cascades,
            }
        } else {
            return Ok(None);
        }))
    }
}
