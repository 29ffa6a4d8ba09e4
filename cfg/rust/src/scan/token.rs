//! Tokens, and slices of them read as token trees.

use threadchart_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An identifier or a keyword.
    Word,
    Lifetime,
    /// A string literal of any kind.
    Text,
    /// A number or a character.
    Literal,
    Punctuation,
    Open,
    Close,
}

/// Which expansion wrote a token. Variables and labels of different expansions do not see each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hygiene(pub u32);

impl Hygiene {
    /// The token stands in the file.
    pub const FILE: Self = Self(0);
    /// The scanner made the token up.
    pub const SCANNER: Self = Self(1);
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Where it stands in the file, or else where it is reported.
    pub offset: u32,
    /// The number of tokens in the tree that it starts, both delimiters included.
    pub width: u32,
    pub class: Class,
    pub hygiene: Hygiene,
}

impl<'a> Token<'a> {
    pub fn made_up(text: &'a str, class: Class, offset: u32) -> Self {
        Self {
            text,
            offset,
            width: 1,
            class,
            hygiene: Hygiene::SCANNER,
        }
    }

    pub fn end(&self) -> u32 {
        match self.hygiene {
            Hygiene::FILE => self.offset + self.text.len() as u32,
            _ => self.offset,
        }
    }

    /// A word that can name something, or start a path.
    pub fn is_name(&self) -> bool {
        self.class == Class::Word && !is_keyword(self.text)
    }

    /// For a string literal, the range of its text from quote to quote.
    pub fn quoted(&self) -> std::ops::Range<usize> {
        let start = self.text.find('"').unwrap_or(0);
        start..self.text.rfind('"').map_or(start, |last| last + 1)
    }

    /// The text between the quotes of a string literal.
    pub fn content(&self) -> &'a str {
        let quoted = self.quoted();
        let inside = quoted.start + 1..quoted.end.saturating_sub(1);
        self.text.get(inside).unwrap_or("")
    }
}

/// Reading balanced tokens. An index past the end reads as nothing.
pub trait Trees<'a> {
    fn text_at(&self, index: usize) -> &'a str;
    fn class_at(&self, index: usize) -> Option<Class>;
    /// The index after the tree that starts at `index`.
    fn after(&self, index: usize) -> usize;
    /// The tokens between the delimiters of the tree at `index`.
    fn inside(&self, index: usize) -> &[Token<'a>];
    fn starting_at(&self, index: usize) -> &[Token<'a>];
    /// The index of the first tree from `start` on that is one of `stops`, or else the length.
    fn until(&self, start: usize, stops: &[&str]) -> usize;
    /// The parts between the top-level separators, without an empty last one.
    fn separated<'t>(&'t self, separator: &str) -> impl Iterator<Item = &'t [Token<'a>]>
    where
        'a: 't;
    fn span(&self) -> Span;
}

impl<'a> Trees<'a> for [Token<'a>] {
    fn text_at(&self, index: usize) -> &'a str {
        self.get(index).map_or("", |token| token.text)
    }

    fn class_at(&self, index: usize) -> Option<Class> {
        self.get(index).map(|token| token.class)
    }

    fn after(&self, index: usize) -> usize {
        let end = self.get(index).map(|token| index + token.width as usize);
        end.unwrap_or(index).min(self.len())
    }

    fn inside(&self, index: usize) -> &[Token<'a>] {
        let last = self.after(index).saturating_sub(1);
        self.get(index + 1..last).unwrap_or(&[])
    }

    fn starting_at(&self, index: usize) -> &[Token<'a>] {
        self.get(index..).unwrap_or(&[])
    }

    fn until(&self, start: usize, stops: &[&str]) -> usize {
        let mut index = start.min(self.len());
        while index < self.len() && !stops.contains(&self[index].text) {
            index = self.after(index);
        }
        index
    }

    fn separated<'t>(&'t self, separator: &str) -> impl Iterator<Item = &'t [Token<'a>]>
    where
        'a: 't,
    {
        let mut rest = self;
        std::iter::from_fn(move || {
            rest.first()?;
            let part = &rest[..rest.until(0, &[separator])];
            rest = rest.starting_at(part.len() + 1);
            Some(part)
        })
    }

    fn span(&self) -> Span {
        match (self.first(), self.last()) {
            (Some(first), Some(last)) => Span::new(first.offset, last.end().max(first.offset)),
            _ => Span::default(),
        }
    }
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "as" | "break" | "const" | "continue" | "dyn" | "else" | "enum" | "extern" | "fn" | "for"
            | "if" | "impl" | "in" | "let" | "loop" | "match" | "mod" | "move" | "mut" | "pub"
            | "ref" | "return" | "static" | "struct" | "trait" | "type" | "unsafe" | "use"
            | "where" | "while" | "yield"
    )
}
