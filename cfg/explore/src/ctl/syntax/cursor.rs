//! Signs and words of a formula.

use super::{FormulaError, Word};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// Ends where the formula does.
    pub text: &'a str,
    /// Never at white space.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        let mut cursor = Self { text, at };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at = self.text.len() - self.text[self.at + bytes..].trim_start().len();
    }

    /// Takes the first of the spellings that comes next. One in letters must be whole words, in
    /// either case if it has more than one letter.
    pub fn take(&mut self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| {
            let mut ahead = *self;
            let fits = spelling.split(' ').all(|part| {
                let found = match part.starts_with(char::is_alphabetic) {
                    true if part.len() > 1 => ahead.peek_name().eq_ignore_ascii_case(part),
                    true => ahead.peek_name() == part,
                    false => ahead.rest().starts_with(part),
                };
                if found {
                    ahead.advance(part.len());
                }
                found
            });
            if fits {
                *self = ahead;
            }
            fits
        })
    }

    pub fn sees(mut self, spellings: &[&str]) -> bool {
        self.take(spellings)
    }

    pub fn expect(&mut self, sign: &str) -> Result<(), FormulaError> {
        match self.take(&[sign]) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{sign}`"))),
        }
    }

    pub fn expected(&self, what: &str) -> FormulaError {
        let found = match (self.peek_name(), self.rest().chars().next()) {
            (_, None) => "the formula ends".to_owned(),
            ("", Some(sign)) => format!("found `{sign}`"),
            (name, _) => format!("found `{name}`"),
        };
        let offset = self.at.min(self.text.trim_end().len());
        FormulaError::new(offset, format!("expected {what}, and {found}"))
    }

    /// Empty if no bare name or number comes next.
    pub fn peek_name(&self) -> &'a str {
        let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.' | '$' | ':');
        let rest = self.rest();
        &rest[..rest.find(|it| !is_part(it)).unwrap_or(rest.len())]
    }

    /// Whether a formula can begin here, so that the word before it was an operator and no name.
    pub fn starts_formula(&self) -> bool {
        let is_infix = self.sees(&["!=", "U", "W", "until", "and", "or", "implies", "iff"]);
        let is_opening = self
            .rest()
            .starts_with(['(', '[', '!', '~', '¬', '"', '\'', '@']);
        !is_infix && (is_opening || !self.peek_name().is_empty())
    }

    /// A bare or a quoted name.
    pub fn word(&mut self) -> Result<Word, FormulaError> {
        match self.peek_name() {
            "" => self.quoted(),
            name => Ok(self.bare(name.len())),
        }
    }

    /// Quoted, or else any text up to the next comma or bracket that it has not opened itself.
    pub fn argument(&mut self) -> Result<Word, FormulaError> {
        if self.rest().starts_with(['"', '\'']) {
            return self.quoted();
        }
        let mut depth = 0_usize;
        let end = self.rest().find(|it| {
            let ends = depth == 0 && matches!(it, ',' | ')');
            depth = (depth + usize::from(it == '(')).saturating_sub(usize::from(it == ')'));
            ends
        });
        match self.rest()[..end.unwrap_or(self.rest().len())].trim_end() {
            "" => Err(self.expected("a name")),
            text => Ok(self.bare(text.len())),
        }
    }

    fn bare(&mut self, bytes: usize) -> Word {
        let (text, offset) = (self.rest()[..bytes].to_owned(), self.at);
        self.advance(bytes);
        Word {
            text,
            offset,
            is_quoted: false,
        }
    }

    fn quoted(&mut self) -> Result<Word, FormulaError> {
        let (offset, mut characters) = (self.at, self.rest().char_indices());
        let Some((_, quote @ ('"' | '\''))) = characters.next() else {
            return Err(self.expected("a proposition"));
        };
        let mut text = String::new();
        while let Some((index, character)) = characters.next() {
            match character {
                '\\' => text.extend(characters.next().map(|it| it.1)),
                _ if character != quote => text.push(character),
                _ => {
                    self.advance(index + 1);
                    return Ok(Word {
                        text,
                        offset,
                        is_quoted: true,
                    });
                }
            }
        }
        Err(FormulaError::new(offset, "this quote is never closed"))
    }
}
