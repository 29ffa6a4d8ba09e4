//! Text put into a file. Probes take nothing out of it, and add no line break inside it.

use crate::Rewriting;
use std::cmp::Reverse;
use std::fmt;
use threadchart_ir::Span;

/// Stands on both sides of a [`Number`] until its file's range is known.
const NUMBER_MARK: char = '\u{1}';

/// A probe's place among those of its file. In inserted text it becomes a decimal number that no
/// other probe of the project has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(pub u32);

/// Of the insertions around one span, the earlier layer is further out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Braces,
    /// What encloses a whole body, such as the marks of a test or a thread's entry.
    Body,
    Variables,
    Hook,
    /// `return`, `yield` or a parenthesis, which keeps an expression's value in braces.
    Value,
    /// What takes the last argument of a call, with any comma after it.
    Argument,
    Condition,
    /// What watches an operation.
    Operation,
}

#[derive(Debug, Default)]
pub struct Insertions {
    wraps: Vec<Wrap>,
    /// Goes on lines of its own at the end of the file.
    pub appendix: String,
}

#[derive(Debug)]
struct Wrap {
    span: Span,
    layer: Layer,
    before: String,
    after: String,
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{NUMBER_MARK}{}{NUMBER_MARK}", self.0)
    }
}

impl Insertions {
    /// Spans must nest or be apart. Of two with one span and layer, the first is further out.
    pub fn wrap(&mut self, span: Span, layer: Layer, before: String, after: String) {
        self.wraps.push(Wrap {
            span,
            layer,
            before,
            after,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.wraps.is_empty() && self.appendix.is_empty()
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        for text in self
            .wraps
            .iter_mut()
            .flat_map(|it| [&mut it.before, &mut it.after])
        {
            *text = text.replace(old, new);
        }
    }

    /// With numbers that count from `first`.
    pub fn finish(&self, first: u32, text: &str) -> Rewriting {
        // Java lets a Ctrl-Z end a file.
        let length = text.trim_end().strip_suffix('\x1a').unwrap_or(text).len() as u32;
        let mut wraps: Vec<_> = self.wraps.iter().collect();
        wraps.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.layer));
        let (mut pieces, mut open) = (Vec::new(), Vec::<&Wrap>::new());
        for wrap in wraps {
            let has_ended = |it: &mut &Wrap| it.span.end <= wrap.span.start && it.span != wrap.span;
            while let Some(ended) = open.pop_if(has_ended) {
                pieces.push((ended.span.end, ended.after.as_str()));
            }
            pieces.push((wrap.span.start, &wrap.before));
            open.push(wrap);
        }
        pieces.extend(open.iter().rev().map(|it| (it.span.end, it.after.as_str())));
        if !self.appendix.is_empty() {
            pieces.extend([(length, "\n"), (length, &self.appendix)]);
        }
        pieces.retain(|piece| !piece.1.is_empty());
        pieces.sort_by_key(|piece| piece.0);
        let numbered = |(at, text): (u32, &str)| (Span::new(at, at), with_numbers(text, first));
        Rewriting::replacing(pieces.into_iter().map(numbered).collect())
    }
}

fn with_numbers(text: &str, first: u32) -> String {
    let mut result = String::with_capacity(text.len() + 8);
    for (index, part) in text.split(NUMBER_MARK).enumerate() {
        match part.parse::<u32>() {
            Ok(own) if index % 2 == 1 => result.push_str(&(first + own).to_string()),
            _ => result.push_str(part),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insertions(wraps: &[(u32, u32, Layer, &str, &str)]) -> Insertions {
        let mut all = Insertions::default();
        for &(start, end, layer, before, after) in wraps {
            all.wrap(Span::new(start, end), layer, before.into(), after.into());
        }
        all
    }

    #[test]
    fn insertions_nest_by_span_and_then_by_layer() {
        let all = insertions(&[
            (0, 1, Layer::Operation, "f(", ")"),
            (2, 4, Layer::Hook, &format!("h{};", Number(2)), ""),
            (0, 2, Layer::Hook, "<", ">"),
            (0, 2, Layer::Braces, "{", "}"),
        ]);
        let rewriting = all.finish(40, "a;b;");
        assert_eq!(rewriting.text("a;b;"), "{<f(a);>}h42;b;");
        assert_eq!(rewriting.original_offset(13), 2);
    }
}
