//! The tokens of the DOT language.

use crate::ReadError;
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a number or a keyword.
    Word(&'a str),
    /// Without its quotes. Every escape but `\"` is kept.
    Quoted(Cow<'a, str>),
    /// Without its outer angle brackets.
    Html(&'a str),
    Arrow,
    Mark(char),
    End,
}

/// Holds one token that has not been taken.
pub struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    pub next: Token<'a>,
    /// Where that token starts.
    pub offset: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, ReadError> {
        let mut tokens = Self {
            text,
            rest: text.trim_start_matches('\u{feff}'),
            next: Token::End,
            offset: 0,
        };
        tokens.take()?;
        Ok(tokens)
    }

    pub fn take(&mut self) -> Result<Token<'a>, ReadError> {
        self.skip_blanks()?;
        // The end of the file is reported on the last line that holds something.
        if !self.rest.is_empty() {
            self.offset = self.text.len() - self.rest.len();
        }
        let token = self.scan()?;
        Ok(std::mem::replace(&mut self.next, token))
    }

    pub fn take_mark(&mut self, mark: char) -> Result<bool, ReadError> {
        let is_next = self.next == Token::Mark(mark);
        if is_next {
            self.take()?;
        }
        Ok(is_next)
    }

    pub fn take_keyword(&mut self, keyword: &str) -> Result<bool, ReadError> {
        let is_next = self.is_at(keyword);
        if is_next {
            self.take()?;
        }
        Ok(is_next)
    }

    pub fn is_at(&self, keyword: &str) -> bool {
        matches!(self.next, Token::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    pub fn error(&self, cause: impl ToString) -> ReadError {
        ReadError::at(self.text, self.offset, cause)
    }

    pub fn expected(&self, what: &str) -> ReadError {
        let found = match &self.next {
            Token::Word(word) => format!("`{}`", excerpt(word)),
            Token::Quoted(text) => format!("\"{}\"", excerpt(text)),
            Token::Html(text) => format!("<{}>", excerpt(text)),
            Token::Arrow => "`->`".to_owned(),
            Token::Mark(mark) => format!("`{}`", mark.escape_debug()),
            Token::End => "the end of the file".to_owned(),
        };
        self.error(format!("expected {what}, and found {found}"))
    }

    fn skip_blanks(&mut self) -> Result<(), ReadError> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with("//") || self.rest.starts_with('#') {
                self.advance(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let offset = self.text.len() - self.rest.len();
                let unclosed = || ReadError::at(self.text, offset, "this comment has no `*/`");
                self.rest = comment.split_once("*/").ok_or_else(unclosed)?.1;
            } else {
                return Ok(());
            }
        }
    }

    fn scan(&mut self) -> Result<Token<'a>, ReadError> {
        let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.');
        let Some(first) = self.rest.chars().next() else {
            return Ok(Token::End);
        };
        let after = &self.rest[first.len_utf8()..];
        Ok(match first {
            '"' => Token::Quoted(self.joined_strings()?),
            '<' => Token::Html(self.html()?),
            '-' if after.starts_with('>') => {
                self.advance(2);
                Token::Arrow
            }
            _ if is_in_word(first) || first == '-' && after.starts_with(is_in_word) => {
                let rest = after.trim_start_matches(is_in_word);
                Token::Word(self.advance(self.rest.len() - rest.len()))
            }
            _ => {
                self.rest = after;
                Token::Mark(first)
            }
        })
    }

    /// `"a" + "b"` is one string.
    fn joined_strings(&mut self) -> Result<Cow<'a, str>, ReadError> {
        let mut text = self.string()?;
        loop {
            self.skip_blanks()?;
            match self.rest.strip_prefix('+').map(str::trim_start) {
                Some(rest) if rest.starts_with('"') => self.rest = rest,
                _ => return Ok(text),
            }
            text.to_mut().push_str(&self.string()?);
        }
    }

    fn string(&mut self) -> Result<Cow<'a, str>, ReadError> {
        let mut is_escaped = false;
        let length = self.rest[1..].find(|character| {
            let closes = character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            closes
        });
        let length = length.ok_or_else(|| self.error("this string has no closing quote"))?;
        let text = &self.advance(length + 2)[1..=length];
        if !text.contains('\\') {
            return Ok(text.into());
        }
        let pieces = text.split("\\\\").map(|piece| {
            let joined = piece.replace("\\\r\n", "").replace("\\\n", "");
            joined.replace("\\\"", "\"")
        });
        Ok(Vec::from_iter(pieces).join("\\\\").into())
    }

    fn html(&mut self) -> Result<&'a str, ReadError> {
        let mut depth = 0;
        let end = self.rest.find(|character| {
            depth += i64::from(character == '<') - i64::from(character == '>');
            depth == 0
        });
        let end = end.ok_or_else(|| self.error("this HTML label has no closing `>`"))?;
        Ok(&self.advance(end + 1)[1..end])
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

/// The start of a user's text, for a message.
pub fn excerpt(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(60)];
    let rest = if shown.len() < text.len() { "…" } else { "" };
    shown.replace(char::is_control, " ") + rest
}
