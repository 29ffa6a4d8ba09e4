//! The place in the tokens, names, and the batches of a script.

use super::lexer::{Class, Token, tokens};
use super::{Expr, Fault, Name, Script, Span};

/// Of statements, brackets and chains of operators together.
pub(crate) const MOST_DEPTH: usize = 2_000;

/// Each begins a statement wherever it stands outside brackets.
pub(super) const STARTERS: &str = "SELECT INSERT UPDATE DELETE MERGE SET DECLARE IF ELSE WHILE BEGIN END \
BREAK CONTINUE GOTO RETURN PRINT RAISERROR EXEC EXECUTE COMMIT ROLLBACK SAVE OPEN CLOSE FETCH DEALLOCATE \
CREATE ALTER DROP TRUNCATE GRANT DENY REVOKE USE WAITFOR DBCC BACKUP RESTORE KILL CHECKPOINT RECONFIGURE \
REVERT BULK SHUTDOWN SETUSER READTEXT WRITETEXT UPDATETEXT";
/// With the starters, the words that are no name unless they are quoted.
const RESERVED: &str = "ALL AND ANY AS ASC BETWEEN BY CASE CHECK COLLATE COMPUTE CONSTRAINT CROSS CURRENT DEFAULT \
DESC DISTINCT ESCAPE EXCEPT EXISTS FOR FOREIGN FROM FULL GROUP HAVING HOLDLOCK IN INDEX INNER INTERSECT INTO IS JOIN \
LEFT LIKE NOT NULL ON OPTION OR ORDER OUTER OVER PIVOT PRIMARY REFERENCES RIGHT TABLE TABLESAMPLE THEN TOP \
UNION UNIQUE UNPIVOT VALUES WHEN WHERE WITH";

pub(super) type Parsed<T> = Result<T, Fault>;

pub(super) struct Parser<'a> {
    pub tokens: Vec<Token<'a>>,
    pub at: usize,
    pub depth: usize,
    pub script: Script,
    pub quotes_texts: bool,
    pub equates_nulls: bool,
    /// It reads a proposition, which also has `==` and `IS value`.
    pub is_in_property: bool,
    /// Tokens' worth of operands that `BETWEEN`, `IN` and `CASE` have repeated in this statement.
    pub copied: usize,
    /// The end of the last batch that was given up at a limit.
    pub given_up_at: Option<usize>,
}

pub(crate) fn parse_script(text: &str) -> Script {
    let mut parser = Parser::new(text);
    while parser.at < parser.tokens.len() {
        parser.batch();
        parser.at += 1;
    }
    parser.script
}

/// The comparison or other predicate that the text starts with.
pub(crate) fn parse_condition(text: &str) -> Result<Expr, Fault> {
    let mut parser = Parser::new(text);
    parser.is_in_property = true;
    parser.predicate()
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            tokens: tokens(text),
            at: 0,
            depth: 0,
            script: Script::default(),
            quotes_texts: false,
            equates_nulls: false,
            is_in_property: false,
            copied: 0,
            given_up_at: None,
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn is_at_end(&self) -> bool {
        self.peek().class == Class::End
    }

    /// It stays at the end of a batch.
    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.class != Class::End);
        token
    }

    /// These words, one after the other.
    pub fn sees(&self, words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(index, word)| self.ahead(index).is(word))
    }

    pub fn take(&mut self, words: &str) -> bool {
        let fits = self.sees(words);
        self.at += if fits { words.split(' ').count() } else { 0 };
        fits
    }

    /// One of these words.
    pub fn take_any(&mut self, list: &str) -> bool {
        let fits = self.peek().is_any(list);
        self.at += usize::from(fits);
        fits
    }

    pub fn expect(&mut self, words: &str) -> Parsed<()> {
        match self.take(words) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{words}`"))),
        }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let token = self.peek();
        let cause = match token.class {
            Class::Unclosed => format!(
                "this `{}` is never closed",
                String::from_iter(token.text.chars().take(2)).trim()
            ),
            Class::End => format!("expected {what}, and the text ends"),
            _ => format!(
                "expected {what}, and found `{}`",
                String::from_iter(token.text.chars().take(40))
            ),
        };
        Fault {
            span: token.span,
            cause,
            is_limit: false,
        }
    }

    pub fn past_limit(&self, cause: String) -> Fault {
        Fault {
            span: self.peek().span,
            cause,
            is_limit: true,
        }
    }

    /// From a token to the last that was taken.
    pub fn since(&self, first: usize) -> Span {
        let (span, last) = (self.tokens[first].span, self.at.max(first + 1) - 1);
        Span {
            end: self.tokens[last].span.end,
            ..span
        }
    }

    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        match self.depth > MOST_DEPTH {
            true => Err(self.past_limit(format!("nested deeper than the limit of {MOST_DEPTH}"))),
            false => Ok(()),
        }
    }

    pub fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| read(self));
        self.depth = depth;
        result
    }

    pub fn sees_name(&self) -> bool {
        let token = self.peek();
        match token.class {
            Class::Word => !token.is_any(RESERVED) && !token.is_any(STARTERS),
            class => matches!(class, Class::Bracketed | Class::Quoted),
        }
    }

    pub fn word(&mut self) -> Parsed<String> {
        match self.sees_name() {
            true => Ok(self.advance().content()),
            false => Err(self.expected("a name")),
        }
    }

    pub fn variable(&mut self) -> Parsed<String> {
        match self.peek().class {
            Class::Variable => Ok(self.advance().content()),
            _ => Err(self.expected("a variable")),
        }
    }

    pub fn word_or_variable(&mut self) -> Parsed<String> {
        self.variable().or_else(|_| self.word())
    }

    /// It stops before `.*`.
    pub fn name(&mut self) -> Parsed<Name> {
        let mut parts = vec![self.word_or_variable()?];
        while !self.sees(". *") && self.take(".") {
            parts.push(match self.peek().class {
                Class::Word => self.advance().content(),
                _ if self.sees(".") => String::new(),
                _ => self.word()?,
            });
        }
        Ok(Name(parts))
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inner = self.deeper(read)?;
        self.expect(")")?;
        Ok(inner)
    }

    /// None, unless a bracket comes next.
    pub fn column_list(&mut self) -> Parsed<Vec<String>> {
        if !self.sees("(") {
            return Ok(Vec::new());
        }
        self.bracketed(|it| {
            it.list(|it| {
                let name = it.name()?;
                it.take_any("ASC DESC");
                Ok(name.last().to_owned())
            })
        })
    }

    /// One token, or all of a bracket or a `CASE`.
    pub fn skip(&mut self) {
        let (mut brackets, mut cases) = (0, 0);
        loop {
            let token = self.advance();
            brackets += i32::from(token.is("(")) - i32::from(token.is(")"));
            cases += i32::from(token.is("CASE")) - i32::from(token.is("END"));
            let is_broken = self.peek().is_any("; BEGIN DECLARE RETURN");
            if brackets <= 0 && cases <= 0 || is_broken || self.is_at_end() {
                return;
            }
        }
    }

    pub fn skip_brackets(&mut self) {
        if self.sees("(") {
            self.skip();
        }
    }

    pub fn sees_label(&self) -> bool {
        self.peek().class == Class::Word && self.ahead(1).is(":")
    }

    pub fn sees_statement(&self) -> bool {
        self.is_at_end()
            || self.peek().is_any(STARTERS)
            || self.peek().is_any("; THROW")
            || self.sees_label()
    }

    pub fn skip_to_statement(&mut self) {
        while !self.sees_statement() {
            self.skip();
        }
    }

    pub fn variables_since(&self, first: usize) -> Vec<String> {
        let named = self.tokens[first..self.at]
            .iter()
            .filter(|it| it.class == Class::Variable);
        named.map(Token::content).collect()
    }
}
