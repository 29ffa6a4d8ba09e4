//! The file's own tokens, which tell what the user wrote from what a macro or the scanner did.

use super::token::{Class, Token, Trees};
use super::{delimiters, fragment};
use threadchart_ir::Span;
use threadchart_syntax::Refusal;

pub struct Verbatim<'a> {
    tokens: Vec<Token<'a>>,
    /// For each token, the opening delimiter around it; for a closing one, its partner.
    openers: Vec<Option<usize>>,
}

/// A balanced run of the file's tokens.
#[derive(Clone, Copy)]
pub struct Extent {
    pub span: Span,
    first: usize,
    /// The index after its last token.
    end: usize,
}

/// A pair of braces in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Group(usize);

impl<'a> Verbatim<'a> {
    pub fn new(text: &'a str) -> Result<Self, Refusal> {
        let (tokens, _) = delimiters::token_trees(text)?;
        let mut open = Vec::new();
        let openers = tokens.iter().enumerate().map(|(index, token)| {
            let around = open.last().copied();
            match token.class {
                Class::Open => open.push(index),
                Class::Close => drop(open.pop()),
                _ => {}
            }
            around
        });
        let openers = openers.collect();
        Ok(Self { tokens, openers })
    }

    /// The tokens of a node that has this span, with those that the scanner leaves out at its start.
    /// `None` if the file has no such run, because a macro wrote some of it.
    pub fn extent(&self, span: Span) -> Option<Extent> {
        let mut first = self.tokens.partition_point(|it| it.end() <= span.start);
        let end = self.tokens.partition_point(|it| it.offset < span.end);
        let last = self.tokens.get(end.checked_sub(1)?)?;
        let around_last = match last.class {
            Class::Close => self.openers[self.openers[end - 1]?],
            _ => self.openers[end - 1],
        };
        let is_whole = !span.is_empty()
            && first < end
            && last.class != Class::Open
            && self.tokens[first].class != Class::Close
            && self.openers[first] == around_last;
        is_whole.then_some(())?;
        first -= usize::from(matches!(self.text_before(first), "::" | "unsafe"));
        let span = Span::new(self.tokens[first].offset, last.end());
        Some(Extent { span, first, end })
    }

    /// The invocation of a macro that starts at `offset`.
    pub fn invocation(&self, offset: u32) -> Option<Span> {
        let first = self.token_at(Span::new(offset, offset + 1))?;
        let bang = fragment::path(&self.tokens, first)?;
        let end = (self.tokens.text_at(bang) == "!").then(|| self.tokens.after(bang + 1))?;
        Some(self.tokens.get(first..end)?.span())
    }

    pub fn before(&self, extent: Extent) -> &'a str {
        self.text_before(extent.first)
    }

    /// The token that comes `skipped` tokens after it.
    pub fn after(&self, extent: Extent, skipped: usize) -> &'a str {
        self.tokens.text_at(extent.end + skipped)
    }

    pub fn last(&self, extent: Extent) -> &'a str {
        self.text_before(extent.end)
    }

    /// The braces that open with the token at `span`.
    pub fn braces(&self, span: Span) -> Option<Group> {
        let index = self.token_at(span)?;
        (self.tokens[index].text == "{").then_some(Group(index))
    }

    pub fn is_directly_in(&self, extent: Extent, braces: Group) -> bool {
        self.openers[extent.first] == Some(braces.0)
    }

    /// From the first token after any inner attributes to the last. Comments are outside it, since
    /// nothing may come before one that documents the block.
    pub fn inside(&self, Group(opener): Group) -> Span {
        let (mut first, closer) = (opener + 1, self.tokens.after(opener) - 1);
        while self.tokens.text_at(first) == "#" && self.tokens.text_at(first + 1) == "!" {
            first = self.tokens.after(first + 2);
        }
        // `#[interrupt]` and its kin take the statics that a function begins with for its own.
        while let Some(next) = self.after_static(first, closer) {
            first = next;
        }
        let start = self.tokens[first.min(closer)].offset;
        Span::new(start, self.tokens[closer - 1].end().max(start))
    }

    /// What follows the `static` item that starts at this token, if one does.
    fn after_static(&self, mut at: usize, closer: usize) -> Option<usize> {
        while self.tokens.text_at(at) == "#" && self.tokens.text_at(at + 1) == "[" {
            at = self.tokens.after(at + 1);
        }
        let is_static = self.tokens.text_at(at) == "static";
        while is_static && at < closer {
            if self.tokens.text_at(at) == ";" {
                return Some(at + 1);
            }
            at = self.tokens.after(at);
        }
        None
    }

    /// The span with the outer attributes before it, and those of them that are `cfg`s.
    pub fn with_attributes(&self, extent: Extent) -> (Span, Box<[Span]>) {
        let (mut first, mut conditions) = (extent.first, Vec::new());
        while self.text_before(first) == "]"
            && let Some(opener) = self.openers[first - 1]
            && self.text_before(opener) == "#"
        {
            if self.tokens.text_at(opener + 1) == "cfg" {
                conditions.push(self.tokens[opener - 1..first].span());
            }
            first = opener - 1;
        }
        let span = Span::new(self.tokens[first].offset, extent.span.end);
        (span, conditions.into())
    }

    fn token_at(&self, span: Span) -> Option<usize> {
        let found = (self.tokens).binary_search_by_key(&span.start, |it| it.offset);
        found.ok().filter(|_| !span.is_empty())
    }

    fn text_before(&self, index: usize) -> &'a str {
        self.tokens.text_at(index.wrapping_sub(1))
    }
}
