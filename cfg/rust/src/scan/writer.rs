//! Writes tokens to the excerpt that is parsed, and keeps the notes that go with them.

use super::token::{Class, Hygiene, Token};
use super::{Attributes, Notes};
use threadchart_ir::Span;
use threadchart_syntax::Excerpt;

pub struct Writer<'a> {
    source: &'a str,
    excerpt: Excerpt,
    /// Neighbouring tokens of the file, which are copied in one piece.
    run: Span,
    /// Those of the next token.
    pub attributes: Option<Attributes>,
    pub notes: Notes<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            excerpt: Excerpt::with_capacity(source.len() / 2),
            run: Span::default(),
            attributes: None,
            notes: Notes::default(),
        }
    }

    /// The offset in the excerpt after all that is written.
    pub fn end(&self) -> u32 {
        self.excerpt.text().len() as u32 + (self.run.end - self.run.start)
    }

    /// Writes a token, and gives its offset in the excerpt.
    pub fn token(&mut self, token: &Token<'a>) -> u32 {
        let start = match (token.class, token.hygiene) {
            (Class::Text, Hygiene::FILE) => self.quotes(token),
            (Class::Text, _) => return self.insert("\"\"", token.offset),
            (_, Hygiene::FILE) => self.copy(Span::new(token.offset, token.end())),
            (class, hygiene) => {
                let start = self.insert(token.text, token.offset);
                if matches!(class, Class::Word | Class::Lifetime) {
                    self.notes.hygiene.insert(start, hygiene);
                }
                start
            }
        };
        self.attach_attributes(start)
    }

    /// Writes text that is reported at `offset` of the file, and gives its offset in the excerpt.
    pub fn insert(&mut self, text: &str, offset: u32) -> u32 {
        let start = self.separate();
        self.excerpt.insert(text, offset);
        self.attach_attributes(start)
    }

    /// Writes a word as a raw identifier, because the grammar would take it for a keyword.
    pub fn raw_word(&mut self, word: &Token<'a>) {
        let start = self.insert("r#", word.offset);
        if word.hygiene == Hygiene::FILE {
            self.excerpt.copy(word.text, word.offset);
        } else {
            self.excerpt.insert(word.text, word.offset);
            self.notes.hygiene.insert(start, word.hygiene);
        }
    }

    pub fn finish(mut self) -> (Excerpt, Notes<'a>) {
        self.separate();
        (self.excerpt, self.notes)
    }

    fn copy(&mut self, span: Span) -> u32 {
        let follows = span.start == self.run.end
            || span.start == self.run.end + 1
                && self.source.as_bytes()[self.run.end as usize] == b' ';
        if !follows || self.run.is_empty() {
            self.separate();
            self.run.start = span.start;
        }
        self.run.end = span.end;
        self.end() - (span.end - span.start)
    }

    /// The parser has no use for what a string holds.
    fn quotes(&mut self, string: &Token) -> u32 {
        let quoted = string.quoted();
        let first = string.offset + quoted.start as u32;
        let start = self.copy(Span::new(first, first + 1));
        self.flush();
        let end = string.offset + quoted.end as u32;
        self.run = Span::new(end - 1, end);
        start
    }

    fn separate(&mut self) -> u32 {
        self.flush();
        self.excerpt.separate();
        self.end()
    }

    fn flush(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.excerpt.copy(run.text(self.source), run.start);
    }

    fn attach_attributes(&mut self, start: u32) -> u32 {
        if self.attributes.is_some() {
            self.notes
                .attributes
                .extend(self.attributes.take().map(|it| (start, it)));
        }
        start
    }
}
