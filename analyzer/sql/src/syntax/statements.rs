//! Control flow, variables and transactions.

use super::lexer::Class;
use super::parser::{Parsed, Parser};
use super::{Expr, Form, Kind, Name, Statement, Transaction, Variable};

impl Parser<'_> {
    /// Up to an `END`, or the end of the batch.
    pub fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            while self.take(";") {}
            if self.is_at_end() || self.sees("END") && !self.sees("END CONVERSATION") {
                return statements;
            }
            statements.push(self.statement());
        }
    }

    fn statement(&mut self) -> Statement {
        while self.take(";") {}
        let (first, mut head) = (self.at, None);
        self.copied = 0;
        let kind = self
            .deeper(|it| it.kind(&mut head))
            .unwrap_or_else(|fault| {
                // What is too deep cannot be skipped statement by statement.
                while fault.is_limit && !self.is_at_end() {
                    self.advance();
                }
                if fault.is_limit {
                    self.given_up_at = Some(self.at);
                }
                if self.at == first {
                    self.advance();
                }
                self.skip_to_statement();
                self.script.faults.push(fault);
                Kind::Unread(self.variables_since(first))
            });
        let span = head.unwrap_or_else(|| self.since(first));
        Statement { kind, span }
    }

    fn kind(&mut self, head: &mut Option<super::Span>) -> Parsed<Kind> {
        let first = self.at;
        if self.sees_label() {
            let label = self.advance().content();
            self.advance();
            return Ok(Kind::Label(label));
        }
        if self
            .peek()
            .is_any("WITH SELECT ( INSERT UPDATE DELETE MERGE")
            && !self.sees("UPDATE STATISTICS")
        {
            let with = self.commons()?;
            return match self.peek() {
                word if word.is("MERGE") => self.merge(first, with.is_empty()),
                word if word.is_any("INSERT UPDATE DELETE") => self.write(with),
                _ => self.query_with(with).map(Kind::Query),
            };
        }
        let word = self.advance();
        let word = if word.class == Class::Word {
            word.text.to_uppercase()
        } else {
            String::new()
        };
        Ok(match word.as_str() {
            "IF" | "WHILE" => {
                let condition = self.condition();
                *head = Some(self.since(first));
                let body = Box::new(self.statement());
                while self.take(";") {}
                match word.as_str() {
                    "IF" => Kind::If(
                        condition,
                        body,
                        self.take("ELSE").then(|| self.statement().into()),
                    ),
                    _ => Kind::While(condition, body),
                }
            }
            "BEGIN" if !self.peek().is_any("DIALOG CONVERSATION") => self.begin()?,
            "COMMIT" => self.transaction(Transaction::Commit),
            "ROLLBACK" => self.transaction(Transaction::Rollback),
            "SAVE" => self.transaction(Transaction::Save),
            "BREAK" => Kind::Break,
            "CONTINUE" => Kind::Continue,
            "GOTO" => Kind::Goto(self.word()?),
            "RETURN" if self.sees("WITH") => Kind::Query(self.query()?),
            "RETURN" => Kind::Return(self.optional_value()?),
            "THROW" if self.sees_statement() => Kind::Throw(None),
            "THROW" => Kind::Throw(Some(self.list(Self::value)?.remove(0))),
            "RAISERROR" => self.raise()?,
            "PRINT" => Kind::Inert(vec![self.value()?]),
            "DECLARE" => self.declare()?,
            "SET" => self.set()?,
            "OPEN" if !self.peek().is_any("SYMMETRIC MASTER") => Kind::Open(self.cursor_name()?),
            "FETCH" => self.fetch()?,
            _ => {
                self.at = first;
                self.command()?
            }
        })
    }

    /// One that cannot be read may be true or false, so that its branches are still read.
    fn condition(&mut self) -> Expr {
        let (first, depth) = (self.at, self.depth);
        self.expression().unwrap_or_else(|fault| {
            self.script.faults.push(fault);
            (self.at, self.depth) = (first, depth);
            self.skip_to_statement();
            let form = Form::Unmodelled("a condition that cannot be read".into(), Vec::new());
            Expr {
                form,
                span: self.since(first),
            }
        })
    }

    fn optional_value(&mut self) -> Parsed<Option<Expr>> {
        (!self.sees_statement()).then(|| self.value()).transpose()
    }

    fn begin(&mut self) -> Parsed<Kind> {
        if self.take("DISTRIBUTED") || self.peek().is_any("TRAN TRANSACTION") {
            return Ok(self.transaction(Transaction::Begin));
        }
        if self.take("TRY") {
            let body = self.closed_by("END TRY");
            while self.take(";") {}
            self.expect("BEGIN CATCH")?;
            return Ok(Kind::Try(body, self.closed_by("END CATCH")));
        }
        if self.take("ATOMIC WITH") {
            self.skip();
        }
        Ok(Kind::Block(self.closed_by("END")))
    }

    fn closed_by(&mut self, words: &str) -> Vec<Statement> {
        let statements = self.statements();
        // Each block around what was too deep lacks its end, which is no further fault.
        if let Err(fault) = self.expect(words)
            && self.given_up_at != Some(self.at)
        {
            self.script.faults.push(fault);
        }
        statements
    }

    fn transaction(&mut self, what: Transaction) -> Kind {
        // THROW is not reserved, so with no semicolon before it the server takes it for a name.
        let has_name =
            self.take_any("TRAN TRANSACTION") && (!self.sees_statement() || self.sees_bare_throw());
        let name = has_name.then(|| self.word_or_variable().ok()).flatten();
        self.take("WORK");
        if self.take("WITH MARK") && self.peek().class == Class::Text
            || self.sees("WITH (") && self.take("WITH")
        {
            self.skip();
        }
        Kind::Transaction(what, name)
    }

    fn sees_bare_throw(&mut self) -> bool {
        let first = self.at;
        let is_bare = self.take("THROW") && self.sees_statement();
        self.at = first;
        is_bare
    }

    fn raise(&mut self) -> Parsed<Kind> {
        // Before 2012 it could be `RAISERROR 50001 'text'`, whose severity is 16.
        if !self.sees("(") {
            let operands = vec![self.value()?, self.value()?];
            let severity = Expr {
                form: Form::Literal(crate::Value::Integer(16)),
                span: operands[0].span,
            };
            return Ok(Kind::Raise { severity, operands });
        }
        let mut operands = self.bracketed(|it| it.list(Self::value))?;
        if operands.len() < 3 {
            return Err(self.expected("a message, a severity and a state"));
        }
        if self.ahead(1).is_any("NOWAIT LOG SETERROR") && self.take("WITH") {
            self.list(Self::word)?;
        }
        Ok(Kind::Raise {
            severity: operands.remove(1),
            operands,
        })
    }

    fn declare(&mut self) -> Parsed<Kind> {
        if self.peek().class != Class::Variable {
            let name = self.word()?;
            return self.cursor(name);
        }
        if self.ahead(1).is("TABLE") || self.ahead(1).is("AS") && self.ahead(2).is("TABLE") {
            let name = Name::of(&self.variable()?);
            while self.take_any("AS TABLE") {}
            return Ok(Kind::Create(name, self.layout()?));
        }
        self.list(Self::declared).map(Kind::Declare)
    }

    /// A variable or a parameter.
    pub fn declared(&mut self) -> Parsed<Variable> {
        let name = self.variable()?;
        self.take("AS");
        let type_name = self.type_name()?;
        while self.take_any("VARYING NULL") || self.take("NOT NULL") {}
        let initial = self.take("=").then(|| self.value()).transpose()?;
        let (is_output, is_table) = (self.take_any("OUT OUTPUT"), self.take("READONLY"));
        Ok(Variable {
            name,
            type_name,
            initial,
            is_output,
            is_table,
        })
    }

    fn cursor(&mut self, name: String) -> Parsed<Kind> {
        while self.sees_name() {
            self.advance();
        }
        self.expect("FOR")?;
        let query = self.query()?;
        if self.take("FOR UPDATE") && self.take("OF") {
            self.list(Self::name)?;
        }
        self.take("FOR READ ONLY");
        Ok(Kind::Cursor(name, query))
    }

    fn cursor_name(&mut self) -> Parsed<String> {
        self.take("GLOBAL");
        self.word_or_variable()
    }

    fn fetch(&mut self) -> Parsed<Kind> {
        let is_next = !self.peek().is_any("PRIOR FIRST LAST ABSOLUTE RELATIVE");
        if self.take_any("ABSOLUTE RELATIVE") {
            self.value()?;
        }
        while self.take_any("NEXT PRIOR FIRST LAST FROM") {}
        let cursor = self.cursor_name()?;
        let into = self
            .take("INTO")
            .then(|| self.list(Self::variable))
            .transpose()?;
        Ok(Kind::Fetch {
            cursor,
            is_next,
            into: into.unwrap_or_default(),
        })
    }

    fn set(&mut self) -> Parsed<Kind> {
        let first = self.at;
        if let Ok(name) = self.variable() {
            return match self.take_assignment() {
                Some(_) if self.sees("CURSOR") => self.cursor(name),
                Some(op) => Ok(Kind::Set(
                    name.clone(),
                    self.assigned(Form::Variable(name), op)?,
                )),
                None if self.sees(".") => {
                    let what = Form::Unmodelled("a method".into(), Vec::new());
                    self.skip_to_statement();
                    Ok(Kind::Set(
                        name,
                        Expr {
                            form: what,
                            span: self.since(first),
                        },
                    ))
                }
                None => Err(self.expected("`=`")),
            };
        }
        if self.take("TRANSACTION ISOLATION LEVEL") {
            while self.take_any("READ COMMITTED UNCOMMITTED REPEATABLE SNAPSHOT SERIALIZABLE") {}
            return Ok(Kind::Options(Vec::new(), true));
        }
        let options = self.list(|it| Ok(it.word()?.to_uppercase()))?;
        if matches!(&*options[0], "IDENTITY_INSERT" | "STATISTICS") {
            self.list(Self::name)?;
        }
        self.take("-");
        let setting = self.advance();
        Ok(Kind::Options(
            options,
            !setting.is("OFF") && setting.text != "0",
        ))
    }
}
