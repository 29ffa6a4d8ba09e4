//! Writes tokens to the excerpt that is parsed, and keeps the notes that go with them.

use super::token::{Class, Hygiene, Token};
use super::{Attributes, NO_ARGUMENTS, Notes, PATH_JOINT, STRING};
use threadchart_ir::Span;
use threadchart_syntax::Excerpt;

pub struct Writer<'a> {
    excerpt: Excerpt,
    /// Neighbouring tokens of the file, which are copied in one piece.
    run: String,
    /// Where the run starts in the file.
    run_offset: u32,
    /// Those of the next token.
    pub attributes: Option<Attributes>,
    pub notes: Notes<'a>,
}

impl<'a> Writer<'a> {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            excerpt: Excerpt::with_capacity(bytes),
            run: String::new(),
            run_offset: 0,
            attributes: None,
            notes: Notes::default(),
        }
    }

    /// The offset in the excerpt after all that is written.
    pub fn end(&self) -> u32 {
        (self.excerpt.text().len() + self.run.len()) as u32
    }

    /// Writes a token, and gives its offset in the excerpt.
    pub fn token(&mut self, token: &Token<'a>) -> u32 {
        if token.class == Class::Text {
            return self.string(token);
        }
        let distance = token.offset.wrapping_sub(self.run_end());
        let start = match distance {
            _ if token.hygiene != Hygiene::FILE || self.run.is_empty() => self.separate(),
            0 => self.end(),
            1 => {
                self.run.push(' ');
                self.end()
            }
            _ => self.separate(),
        };
        self.append(token.text, token);
        if token.hygiene != Hygiene::FILE && matches!(token.class, Class::Word | Class::Lifetime) {
            self.notes.hygiene.insert(start, token.hygiene);
        }
        self.attach_attributes(start)
    }

    /// Writes `a::b::c` as one word.
    pub fn joined_path(&mut self, path: &[Token<'a>]) {
        self.token(&path[0]);
        for token in &path[1..] {
            match token.class {
                Class::Word => self.append(token.text.trim_start_matches("r#"), token),
                _ => self.append(PATH_JOINT, token),
            }
        }
    }

    /// Writes the `()` that starts with `opener` as part of the word before it.
    pub fn no_arguments(&mut self, opener: &Token) {
        self.append(NO_ARGUMENTS, opener);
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
        self.append(word.text, word);
        self.notes.hygiene.insert(start, word.hygiene);
    }

    pub fn finish(mut self) -> (Excerpt, Notes<'a>) {
        self.separate();
        (self.excerpt, self.notes)
    }

    fn run_end(&self) -> u32 {
        self.run_offset + self.run.len() as u32
    }

    /// Writes `text` in place of `token`, with no space before it.
    fn append(&mut self, text: &str, token: &Token) {
        if token.class == Class::Word && !text.is_ascii() && text.contains(PATH_JOINT) {
            // As the compiler normalises it; the length stays the same.
            return self.append(&text.replace(PATH_JOINT, "\u{b7}"), token);
        }
        if token.hygiene != Hygiene::FILE {
            self.flush();
            return self.excerpt.insert(text, token.offset);
        }
        if token.offset != self.run_end() {
            self.flush();
            self.run_offset = token.offset;
        }
        self.run.push_str(text);
    }

    fn string(&mut self, string: &Token) -> u32 {
        let quoted = string.quoted();
        let origin = match string.hygiene {
            Hygiene::FILE => Span::new(
                string.offset + quoted.start as u32,
                string.offset + quoted.end as u32,
            ),
            _ => Span::new(string.offset, string.offset),
        };
        let start = self.separate();
        self.excerpt.stand_in(STRING, origin);
        self.attach_attributes(start)
    }

    fn separate(&mut self) -> u32 {
        self.flush();
        self.excerpt.separate();
        self.end()
    }

    fn flush(&mut self) {
        self.excerpt.copy(&self.run, self.run_offset);
        self.run.clear();
    }

    fn attach_attributes(&mut self, start: u32) -> u32 {
        if self.attributes.is_some() {
            let attributes = self.attributes.take();
            self.notes
                .attributes
                .extend(attributes.map(|it| (start, it)));
        }
        start
    }
}
