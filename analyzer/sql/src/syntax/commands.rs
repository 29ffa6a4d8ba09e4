//! Calls, and the statements of which only the extent is read.

use super::lexer::Class;
use super::parser::{Parsed, Parser, STARTERS};
use super::{Argument, Call, Form, Kind};
use crate::values::Value;

/// Statements that begin with a word that is not reserved.
const UNRESERVED: &str = "ENABLE DISABLE SEND RECEIVE MOVE GET ADD";
/// They change no variable and no row.
const INERT: [&str; 17] = [
    "CLOSE",
    "DEALLOCATE",
    "WAITFOR DELAY",
    "WAITFOR TIME",
    "GRANT",
    "DENY",
    "REVOKE",
    "CHECKPOINT",
    "REVERT",
    "OPEN",
    "UPDATE STATISTICS",
    "CREATE INDEX",
    "CREATE CLUSTERED",
    "CREATE NONCLUSTERED",
    "CREATE STATISTICS",
    "ALTER INDEX",
    "DROP INDEX",
];

impl Parser<'_> {
    pub fn command(&mut self) -> Parsed<Kind> {
        let (first, word) = (self.at, self.peek());
        if word.is_any("EXEC EXECUTE") {
            return self.execute();
        }
        if self.take("TRUNCATE TABLE") {
            return self.name().map(Kind::Truncate);
        }
        if let Some(kind) = self.definition()? {
            return Ok(kind);
        }
        let is_known = word.is_any(STARTERS) || word.is_any(UNRESERVED);
        if !is_known || word.is_any("ELSE END") && !self.sees("END CONVERSATION") {
            // The first statement of a batch may be a call without EXECUTE.
            let is_first = first == 0 || self.tokens[first - 1].class == Class::End;
            let is_system = word.text.to_lowercase().starts_with("sp_");
            return if is_first && is_system {
                self.call(first)
            } else {
                Err(self.expected("a statement"))
            };
        }
        let is_inert = INERT.iter().any(|it| self.sees(it));
        let drops_temporary = self.sees("DROP TABLE")
            && [2, 4]
                .iter()
                .any(|&it| self.ahead(it).content().starts_with('#'));
        self.skip_command();
        let count = if word.is_any("CREATE ALTER DROP BULK") {
            2
        } else {
            1
        };
        let words = self.tokens[first..self.at]
            .iter()
            .take(count)
            .map(|it| it.text.to_uppercase());
        Ok(match is_inert || drops_temporary {
            true => Kind::Inert(Vec::new()),
            false => {
                let assigns = word.is_any("RECEIVE GET BEGIN WAITFOR");
                let variables = if assigns {
                    self.variables_since(first)
                } else {
                    Vec::new()
                };
                Kind::Unmodelled(Vec::from_iter(words).join(" "), variables, None)
            }
        })
    }

    /// Some have words within them that elsewhere begin a statement.
    fn skip_command(&mut self) {
        let word = self.advance();
        if word.is_any("GRANT DENY REVOKE") {
            while !self.is_at_end() && !self.take_any("TO FROM") {
                self.skip();
            }
        }
        let mut may_go_on = word.is("ALTER");
        loop {
            self.skip_to_statement();
            let before = self.tokens[self.at - 1];
            let is_within = self.sees("IF EXISTS") && !self.ahead(2).is("(")
                || before.is_any("WITH ON BULK FOR")
                    && !self.is_at_end()
                    && self.peek().is_any("GRANT ROLLBACK INSERT EXECUTE")
                || may_go_on
                    && self.peek().is_any("SET ALTER DROP")
                    && self.ahead(1).class != Class::Variable
                    && !self.ahead(1).is_any("TABLE DATABASE PROCEDURE");
            if !is_within {
                return;
            }
            may_go_on = false;
            self.advance();
        }
    }

    pub fn execute(&mut self) -> Parsed<Kind> {
        let first = self.at;
        self.advance();
        if self.take("AS") {
            self.skip_to_statement();
            return Ok(Kind::Inert(Vec::new()));
        }
        if self.sees("(") {
            self.skip();
            self.skip_to_statement();
            return Ok(Kind::Unmodelled("dynamic SQL".into(), Vec::new(), None));
        }
        self.call(first)
    }

    fn call(&mut self, first: usize) -> Parsed<Kind> {
        let status = self.ahead(1).is("=").then(|| self.variable()).transpose()?;
        self.take("=");
        let procedure = self.name()?;
        let has_arguments =
            self.at > first && !self.sees_statement() && !self.peek().is_any("WITH (");
        let arguments = has_arguments
            .then(|| self.list(Self::argument))
            .transpose()?;
        if self.take("WITH RECOMPILE") || self.take("WITH RESULT SETS") {
            self.skip_to_statement();
        }
        Ok(Kind::Call(Call {
            procedure,
            status,
            arguments: arguments.unwrap_or_default(),
        }))
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let name = self.ahead(1).is("=").then(|| self.variable()).transpose()?;
        self.take("=");
        let mut value = self.value()?;
        if let Form::Column(word) = &value.form {
            value.form = Form::Literal(Value::text(word.last()));
        }
        Ok(Argument {
            name,
            value,
            is_output: self.take_any("OUT OUTPUT"),
        })
    }

    /// It must end with a semicolon.
    pub fn merge(&mut self, first: usize, is_direct: bool) -> Parsed<Kind> {
        self.advance();
        self.take("INTO");
        let mut only = self.name().ok().filter(|_| is_direct);
        while !self.is_at_end() && !self.sees(";") {
            if self.sees("INTO") {
                only = None;
            }
            self.skip();
        }
        let tables = self
            .variables_since(first)
            .into_iter()
            .filter(|_| only.is_none());
        Ok(Kind::Unmodelled("MERGE".into(), tables.collect(), only))
    }
}
