//! Cuts LES into tokens. No word is reserved: a keyword is known by its place.

use super::quoted;
use crate::ReadError;

/// The words that start a part of the file, which a list of names never runs into.
const HEADINGS: [&str; 5] = ["estado", "subestados", "evento", "origem", "destino"];
const PAIRS: [&str; 5] = [":=", "<=", ">=", "<>", "!="];
const HYPHENATED: [&str; 2] = ["t-out", "not-yet"];

pub(super) struct Tokens<'a> {
    /// Each with its line.
    list: Vec<(&'a str, u32)>,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, ReadError> {
        let (mut rest, mut line, mut list) = (text, 1, Vec::new());
        while let Some(first) = rest.chars().next() {
            let (length, is_token) = if first.is_whitespace() || first == '\u{feff}' {
                (first.len_utf8(), false)
            } else if first == '#' || rest.starts_with("//") {
                (rest.find(['\n', '\r']).unwrap_or(rest.len()), false)
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let end = comment.find("*/");
                (
                    end.ok_or(ReadError::new(line, "the comment has no end"))? + 4,
                    false,
                )
            } else {
                (token_length(rest, first), true)
            };
            let (token, after) = rest.split_at(length);
            list.extend(is_token.then_some((token, line)));
            let is_lone_return = token == "\r" && !after.starts_with('\n');
            line += token.matches('\n').count() as u32 + u32::from(is_lone_return);
            rest = after;
        }
        Ok(Self { list, at: 0 })
    }

    /// Empty at the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.list.get(self.at + ahead).map_or("", |it| it.0)
    }

    pub fn next(&mut self) -> &'a str {
        self.at += 1;
        self.list.get(self.at - 1).map_or("", |it| it.0)
    }

    /// In any letter case.
    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek(0).eq_ignore_ascii_case(word);
        self.at += usize::from(is_next);
        is_next
    }

    /// Takes one of the names with the bracket that follows it.
    pub fn eat_call(&mut self, names: &[&str]) -> bool {
        self.peek(1) == "(" && names.iter().any(|it| self.eat(it)) && self.eat("(")
    }

    pub fn expect(&mut self, word: &str) -> Result<(), ReadError> {
        match self.eat(word) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{word}`"))),
        }
    }

    pub fn skip_semicolons(&mut self) {
        while self.eat(";") {}
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.starts_with(is_name_character)
            && !HEADINGS.iter().any(|it| it.eq_ignore_ascii_case(token))
    }

    pub fn name(&mut self, what: &str) -> Result<&'a str, ReadError> {
        match self.is_name(0) {
            true => Ok(self.next()),
            false => Err(self.unexpected(what)),
        }
    }

    /// `child` or `parent.child`.
    pub fn state_name(&mut self) -> Result<String, ReadError> {
        let mut parts = vec![self.name("the name of a state")?];
        while self.eat(".") {
            parts.push(self.name("the name of a state")?);
        }
        Ok(parts.join("."))
    }

    /// Of the token that was taken last.
    pub fn line_behind(&self) -> u32 {
        self.line_of(self.at.saturating_sub(1))
    }

    pub fn error_behind(&self, cause: impl ToString) -> ReadError {
        ReadError::new(self.line_behind(), cause)
    }

    pub fn unexpected(&self, wanted: &str) -> ReadError {
        let cause = match self.peek(0) {
            "" => format!("the file ends where {wanted} is needed"),
            found => format!("{wanted} is needed, not {}", quoted(found)),
        };
        ReadError::new(self.line_of(self.at), cause)
    }

    fn line_of(&self, at: usize) -> u32 {
        self.list.get(at).or(self.list.last()).map_or(1, |it| it.1)
    }
}

fn token_length(text: &str, first: char) -> usize {
    let starts = |word: &&&str| {
        text.get(..word.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    let is_call = |word: &&&str| text[word.len()..].trim_start().starts_with('(');
    let special = (PAIRS.iter().find(starts)).or(HYPHENATED.iter().find(starts).filter(is_call));
    match special {
        Some(word) => word.len(),
        None if is_name_character(first) => {
            text.find(|it| !is_name_character(it)).unwrap_or(text.len())
        }
        None => first.len_utf8(),
    }
}

/// Some systems save an accent as a character of its own.
fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\u{300}'..='\u{36f}')
}
