//! INSERT, UPDATE and DELETE.

use super::parser::{Parsed, Parser};
use super::{Common, Expr, Form, Kind, OutputInto, Verb, Write};

impl Parser<'_> {
    pub fn write(&mut self, with: Vec<Common>) -> Parsed<Kind> {
        let (first, word) = (self.at, self.advance());
        let verb = [("INSERT", Verb::Insert), ("UPDATE", Verb::Update)]
            .iter()
            .find(|it| word.is(it.0))
            .map_or(Verb::Delete, |it| it.1);
        let top = self.top()?;
        let mut unmodelled = self.take("PERCENT").then_some("TOP with PERCENT");
        self.take_any("INTO FROM");
        let target = self.name()?;
        self.table_hints();
        let (mut columns, mut values, mut rows) = (Vec::new(), Vec::new(), None);
        if verb == Verb::Update {
            self.expect("SET")?;
            self.list(|it| it.setting(&mut columns, &mut values, &mut unmodelled))?;
        } else if verb == Verb::Insert && !self.sees("( SELECT") {
            columns = self.column_list()?;
        }
        let output_into = self.output()?;
        if verb == Verb::Insert && self.peek().is_any("EXEC EXECUTE") {
            self.execute()?;
            return Ok(Kind::Unmodelled(
                "INSERT … EXECUTE".into(),
                self.variables_since(first),
                None,
            ));
        }
        if verb == Verb::Insert && !self.take("DEFAULT VALUES") {
            rows = Some(self.query()?);
        }
        let from = self.from()?;
        if self.take("WHERE CURRENT OF") {
            self.take("GLOBAL");
            self.advance();
            unmodelled = Some("WHERE CURRENT OF");
        }
        let filter = self.clause("WHERE")?;
        self.hints();
        Ok(match unmodelled {
            Some(what) => {
                let only =
                    (from.is_none() && output_into.is_none() && with.is_empty()).then_some(target);
                Kind::Unmodelled(what.into(), self.variables_since(first), only)
            }
            None => Kind::Write(Box::new(Write {
                verb,
                with,
                target,
                top,
                columns,
                values,
                rows,
                from,
                filter,
                output_into,
            })),
        })
    }

    fn setting(
        &mut self,
        columns: &mut Vec<String>,
        values: &mut Vec<Expr>,
        unmodelled: &mut Option<&str>,
    ) -> Parsed<()> {
        let name = self.name()?;
        if self.sees("(") || name.last().starts_with('@') {
            *unmodelled = Some("an UPDATE that sets a variable or calls a method");
            self.skip_brackets();
            return self
                .take_assignment()
                .map_or(Ok(()), |_| self.predicate().map(drop));
        }
        let op = self.take_assignment().ok_or_else(|| self.expected("`=`"))?;
        columns.push(name.last().to_owned());
        values.push(self.assigned(Form::Column(name), op)?);
        Ok(())
    }

    fn output(&mut self) -> Parsed<Option<OutputInto>> {
        let mut output = None;
        while self.take("OUTPUT") {
            let items = self.list(Self::item)?;
            if self.take("INTO") {
                let (table, columns) = (self.name()?, self.column_list()?);
                output = Some(OutputInto {
                    items,
                    table,
                    columns,
                });
            }
        }
        Ok(output)
    }
}
