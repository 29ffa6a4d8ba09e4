//! Batches, and what they define: routines, views and types.

use super::lexer::Class;
use super::parser::{Parsed, Parser};
use super::{
    Alteration, Definition, Kind, Name, Routine, RoutineKind, Span, Statement, TypeName, Variable,
};
use crate::values::Type;

const ROUTINES: [(&str, RoutineKind); 4] = [
    ("PROC PROCEDURE", RoutineKind::Procedure),
    ("FUNCTION", RoutineKind::Function),
    ("TRIGGER", RoutineKind::Trigger),
    ("VIEW", RoutineKind::View),
];

impl Parser<'_> {
    /// A routine should have a batch of its own, but one that follows another without `GO` is read too.
    pub fn batch(&mut self) {
        while !self.is_at_end() {
            let first = self.at;
            let boundary = (first + 1..)
                .find(|&it| self.tokens[it].class == Class::End || self.routine_at(it).is_some());
            let boundary = boundary.unwrap_or(first);
            let class = std::mem::replace(&mut self.tokens[boundary].class, Class::End);
            match self.routine() {
                Ok(routine) => self.script.routines.push(routine),
                Err(fault) => self.script.faults.push(fault),
            }
            (self.tokens[boundary].class, self.at) = (class, boundary);
        }
    }

    /// Its kind, and the position of its name.
    fn routine_at(&self, first: usize) -> Option<(RoutineKind, usize)> {
        let is_permission = first > 0 && self.tokens[first - 1].is_any("GRANT DENY REVOKE ,");
        if !self.tokens[first].is_any("CREATE ALTER")
            || is_permission
            || first > 0 && self.tokens[first - 1].is("OR")
        {
            return None;
        }
        let word = if self.tokens[first + 1].is("OR") {
            first + 3
        } else {
            first + 1
        };
        let token = self.tokens.get(word)?;
        ROUTINES
            .iter()
            .find(|it| token.is_any(it.0))
            .map(|it| (it.1, word + 1))
    }

    fn routine(&mut self) -> Parsed<Routine> {
        let first = self.at;
        let (mut kind, mut name, mut parameters) =
            (RoutineKind::Batch, Name::default(), Vec::new());
        let (mut body, mut columns) = (Vec::new(), Vec::new());
        if let Some(found) = self.routine_at(first) {
            (kind, self.at) = found;
            name = self.name()?;
            match kind {
                RoutineKind::View => columns = self.column_list()?,
                RoutineKind::Trigger => {
                    self.expect("ON")?;
                    let table = self.name().unwrap_or_default();
                    self.script.definitions.push(Definition::Trigger(table));
                }
                _ => parameters = self.parameters()?,
            }
            body.extend(self.returns()?);
            self.skip_to_body(kind)?;
        }
        if kind == RoutineKind::View {
            let query = self.query()?;
            self.script
                .definitions
                .push(Definition::View(name.clone(), columns, query.clone()));
            body.push(Statement {
                span: query.span,
                kind: Kind::Query(query),
            });
            self.take("WITH CHECK OPTION");
        }
        if self.sees("EXTERNAL NAME") {
            self.skip_to_statement();
            body.push(Statement {
                kind: Kind::Unmodelled("external code".into(), Vec::new(), None),
                span: self.since(first),
            });
        }
        let (equates_nulls, defined) = (self.equates_nulls, self.script.definitions.len());
        loop {
            body.append(&mut self.statements());
            if self.is_at_end() {
                break;
            }
            self.script.faults.push(self.expected("a statement"));
            self.advance();
        }
        if kind == RoutineKind::Batch {
            body.iter().for_each(|it| self.keep_options(it));
        }
        // Whether a routine has run, and so what it has taken from a table, is not known.
        for definition in &mut self.script.definitions[defined..] {
            if let Definition::Alteration(name, change, _) = definition
                && (kind != RoutineKind::Batch || name.is_temporary())
                && !matches!(
                    change,
                    Alteration::Add(_) | Alteration::DropIndex(_) | Alteration::Enforce(_, true)
                )
            {
                *change = Alteration::Unknown;
            }
        }
        // It reaches to the end of the batch, where a missing END is noticed.
        let span = Span {
            end: self.peek().span.start,
            ..self.tokens[first].span
        };
        Ok(Routine {
            kind,
            name,
            span,
            parameters,
            body,
            equates_nulls,
        })
    }

    fn keep_options(&mut self, statement: &Statement) {
        if let Kind::Options(options, is_on) = &statement.kind {
            for option in options {
                match option.as_str() {
                    "ANSI_NULLS" => self.equates_nulls = !is_on,
                    "QUOTED_IDENTIFIER" => self.quotes_texts = !is_on,
                    _ => {}
                }
            }
        }
    }

    fn parameters(&mut self) -> Parsed<Vec<Variable>> {
        if self.take(";") {
            self.advance();
        }
        let is_bracketed = self.take("(");
        let has_any = self.peek().class == Class::Variable;
        let parameters = has_any.then(|| self.list(Self::declared)).transpose()?;
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(parameters.unwrap_or_default())
    }

    /// The table that a function fills.
    fn returns(&mut self) -> Parsed<Option<Statement>> {
        let first = self.at;
        if !self.take("RETURNS") || self.peek().class != Class::Variable {
            return Ok(None);
        }
        let name = self.name()?;
        self.expect("TABLE")?;
        let kind = Kind::Create(name, self.layout()?);
        Ok(Some(Statement {
            kind,
            span: self.since(first),
        }))
    }

    fn skip_to_body(&mut self, kind: RoutineKind) -> Parsed<()> {
        if kind == RoutineKind::Procedure && !self.peek().is_any("AS WITH FOR") {
            return Err(self.expected("`AS`"));
        }
        while !(self.take("AS")
            || kind == RoutineKind::Function && self.peek().is_any("BEGIN RETURN"))
        {
            if self.is_at_end() {
                return Err(self.expected("`AS`"));
            }
            if !self.take("EXECUTE AS") && !self.take("EXEC AS") {
                self.skip();
            }
        }
        Ok(())
    }

    pub fn type_name(&mut self) -> Parsed<TypeName> {
        self.take("NATIONAL");
        let name = self.name()?;
        let is_varying = self.take_any("VARYING PRECISION");
        let mut sizes = Vec::new();
        if self.sees("(") && !self.ahead(1).is("SELECT") {
            sizes = self.bracketed(|it| {
                it.list(|it| {
                    let size = it.peek().text.parse().unwrap_or(u32::MAX);
                    while !it.peek().is_any(", )") && !it.is_at_end() {
                        it.advance();
                    }
                    Ok(size)
                })
            })?;
        }
        let word = name.last().to_lowercase();
        let word = if is_varying && word.starts_with("char") {
            "varchar"
        } else {
            &word
        };
        Ok(Type::named(word, &sizes).map_or(TypeName::Alias(name), TypeName::Known))
    }
}
