//! Puts nested insertions, and a mutant's edits, in the order of the text.

use crate::{Edit, MutantId};
use std::cmp::Reverse;
use threadchart_ir::Span;

/// Of the wraps around one span, the earlier layer is further out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// Marks a test, a loop's round or a place that was reached.
    Mark,
    Check,
    Switch,
    /// Takes the place of its span, and of all wraps inside that.
    Replacement,
}

#[derive(Clone, Debug)]
pub struct Wrap {
    pub span: Span,
    pub layer: Layer,
    pub before: String,
    /// They come between the span and `after`.
    pub copies: Vec<(MutantId, String)>,
    pub after: String,
}

/// Text in the place of a span, which is mostly empty.
pub struct Piece<'a> {
    pub span: Span,
    pub text: &'a str,
    /// The mutant whose copy it is.
    pub mutant: Option<MutantId>,
}

impl Wrap {
    pub fn new(span: Span, layer: Layer, before: impl ToString, after: impl ToString) -> Self {
        Self {
            span,
            layer,
            before: before.to_string(),
            copies: Vec::new(),
            after: after.to_string(),
        }
    }

    pub fn mark(at: u32, text: String) -> Self {
        Self::new(Span::new(at, at), Layer::Mark, text, "")
    }

    pub fn replacement(span: Span, text: impl ToString) -> Self {
        Self::new(span, Layer::Replacement, text, "")
    }

    /// Whether it lies within the span, and not around it or at its edge.
    pub fn is_inside(&self, span: Span) -> bool {
        let is_at_edge = self.span.is_empty() && [span.start, span.end].contains(&self.span.start);
        span.contains(self.span) && span != self.span && !is_at_edge
    }
}

impl From<&Edit> for Wrap {
    fn from(edit: &Edit) -> Self {
        Self::replacement(edit.span, &edit.text)
    }
}

/// The wraps' spans must nest or be apart. An empty one goes before those that start with it.
pub fn weave<'a>(wraps: impl IntoIterator<Item = &'a Wrap>) -> Vec<Piece<'a>> {
    let mut wraps: Vec<_> = wraps.into_iter().collect();
    wraps.sort_by_key(|it| {
        (
            it.span.start,
            !it.span.is_empty(),
            Reverse(it.span.end),
            it.layer,
        )
    });
    let (mut pieces, mut open, mut replaced) = (Vec::new(), Vec::<&Wrap>::new(), 0);
    for wrap in wraps {
        if wrap.span.start < replaced {
            continue;
        }
        while let Some(ended) = open.pop_if(|it| it.span.end <= wrap.span.start) {
            close(ended, &mut pieces);
        }
        replaced = match wrap.layer {
            Layer::Replacement => wrap.span.end,
            _ => wrap.span.start,
        };
        pieces.push(Piece {
            span: Span::new(wrap.span.start, replaced),
            text: &wrap.before,
            mutant: None,
        });
        open.push(wrap);
    }
    open.iter().rev().for_each(|it| close(it, &mut pieces));
    pieces
}

fn close<'a>(wrap: &'a Wrap, pieces: &mut Vec<Piece<'a>>) {
    let span = Span::new(wrap.span.end, wrap.span.end);
    let copies = wrap.copies.iter().map(|it| (Some(it.0), it.1.as_str()));
    let all = copies.chain([(None, wrap.after.as_str())]);
    pieces.extend(all.map(|(mutant, text)| Piece { span, text, mutant }));
}

/// A stretch of `text`, with the pieces that lie in it.
pub fn woven(text: &str, stretch: Span, pieces: &[Piece]) -> String {
    let (mut result, mut copied) = (String::new(), stretch.start);
    for piece in pieces {
        result = result + Span::new(copied, piece.span.start).text(text) + piece.text;
        copied = piece.span.end;
    }
    result + Span::new(copied, stretch.end).text(text)
}
