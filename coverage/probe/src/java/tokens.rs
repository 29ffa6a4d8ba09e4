//! The tokens of a file, to find the brackets, dots and commas that instructions have no span for.

use std::ops::Range;
use threadchart_ir::Span;

/// Words, literals and single marks. An index beyond the last is an empty token.
pub struct Tokens<'a> {
    source: &'a str,
    spans: Vec<Span>,
    /// For each bracket the other of its pair; for any other token, itself.
    partners: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut spans, mut partners, mut open) = (Vec::new(), Vec::new(), Vec::new());
        let mut start = 0;
        while start < source.len() {
            let rest = &source.as_bytes()[start..];
            let (length, is_token) = scan(rest);
            if is_token {
                let index = spans.len();
                spans.push(Span::new(start as u32, (start + length) as u32));
                partners.push(index);
                if b"([{".contains(&rest[0]) {
                    open.push(index);
                } else if b")]}".contains(&rest[0])
                    && let Some(opening) = open.pop()
                {
                    partners.swap(opening, index);
                }
            }
            start += length;
        }
        Self {
            source,
            spans,
            partners,
        }
    }

    pub fn span(&self, index: usize) -> Span {
        self.spans.get(index).copied().unwrap_or_default()
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.span(index).text(self.source)
    }

    pub fn text_before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    /// The first token that starts at or after an offset.
    pub fn at(&self, offset: u32) -> usize {
        self.spans.partition_point(|span| span.start < offset)
    }

    pub fn within(&self, span: Span) -> Range<usize> {
        self.at(span.start)..self.at(span.end)
    }

    /// From the token with one index to that with another, both included.
    pub fn stretch(&self, first: usize, last: usize) -> Span {
        self.span(first).to(self.span(last))
    }

    /// The other bracket of the pair, if the token is this bracket and has one.
    pub fn partner(&self, index: usize, bracket: &str) -> Option<usize> {
        let partner = *self.partners.get(index)?;
        (self.text(index) == bracket && partner != index).then_some(partner)
    }

    /// The tokens of a range that are in no brackets within it, and the opening ones of those.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let after = |&index: &usize| Some(index.max(*self.partners.get(index)?) + 1);
        std::iter::successors(Some(range.start), after).take_while(move |&it| it < range.end)
    }

    pub fn next_outside(&self, from: usize, wanted: &str) -> Option<usize> {
        (self.outermost(from..self.spans.len())).find(|&it| self.text(it) == wanted)
    }

    /// Whether an expression chooses among others, each of which then takes its type from outside.
    pub fn is_choice(&self, expression: Span) -> bool {
        let mut range = self.within(expression);
        while !range.is_empty() && self.partner(range.start, "(") == Some(range.end - 1) {
            range = range.start + 1..range.end - 1;
        }
        self.outermost(range).any(|it| match self.text(it) {
            "?" => !matches!(self.text_before(it), "<" | ","),
            other => other == "switch",
        })
    }

    /// Whether it begins a branch of a conditional, whose type a generic method there can change.
    pub fn is_branch(&self, expression: Span) -> bool {
        let range = self.within(expression);
        let before = |&index: &usize| index.min(*self.partners.get(index)?).checked_sub(1);
        let earlier = std::iter::successors(range.start.checked_sub(1), before);
        let mut marks = earlier.map(|it| self.text(it));
        matches!(self.text_before(range.start), "?" | ":")
            && self.text(range.end) != "."
            && marks.find(|it| matches!(*it, "?" | ";" | "{" | "(" | "case" | "default"))
                == Some("?")
    }

    /// What stands before the `.` or `::` of the member whose name is this token.
    pub fn qualifier(&self, start: u32, name: usize) -> Option<Span> {
        let mut mark = name.checked_sub(1)?;
        if self.text(mark) == ">" {
            let is_first =
                |&it: &usize| self.text(it) == "<" && matches!(self.text_before(it), "." | "::");
            mark = (self.at(start)..mark).rfind(is_first)? - 1;
        }
        let span = Span::new(start, self.span(mark.checked_sub(1)?).end);
        (matches!(self.text(mark), "." | "::") && !span.is_empty()).then_some(span)
    }

    /// The arguments in the brackets that open at this token, if there are that many.
    pub fn arguments(&self, open: usize, count: usize) -> Option<Vec<Span>> {
        let close = self.partner(open, "(")?;
        let mut ends = Vec::new();
        let mut types_end = open;
        for index in self.outermost(open + 1..close) {
            match self.text(index) {
                "<" if index > types_end => {
                    types_end = self.end_of_types(index).unwrap_or(types_end)
                }
                "," if index > types_end => ends.push(index),
                _ => {}
            }
        }
        ends.extend((close > open + 1).then_some(close));
        let starts = std::iter::once(open).chain(ends.iter().copied());
        let spans = starts
            .zip(&ends)
            .map(|(start, end)| self.stretch(start + 1, end - 1));
        (ends.len() == count).then(|| spans.collect())
    }

    /// The `>` for this `<`, if only types can be between them.
    fn end_of_types(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for index in open.. {
            match self.text(index) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(index),
                ">" => depth -= 1,
                "," | "." | "?" | "[" | "]" | "@" => {}
                word if word.starts_with(|it: char| it.is_alphabetic() || "_$".contains(it)) => {}
                _ => break,
            }
        }
        None
    }
}

/// The length of what begins the text, and whether that is a token.
fn scan(text: &[u8]) -> (usize, bool) {
    let is_word = |it: &u8| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'$' | 0x80..);
    let run = |fits: &dyn Fn(&u8) -> bool| text.iter().take_while(|it| fits(it)).count();
    match text {
        [b'/', b'/', ..] => (run(&|it| !matches!(it, b'\n' | b'\r')), false),
        [b'/', b'*', rest @ ..] => {
            let end = rest.windows(2).position(|it| it == b"*/");
            (end.map_or(text.len(), |end| end + 4), false)
        }
        [b'"', b'"', b'"', ..] => (literal_length(text, 3), true),
        [b'"' | b'\'', ..] => (literal_length(text, 1), true),
        [b':', b':', ..] | [b'-', b'>', ..] | [b'+', b'+', ..] | [b'-', b'-', ..] => (2, true),
        [first, ..] if is_word(first) => (run(&is_word), true),
        _ => (1, !text[0].is_ascii_whitespace()),
    }
}

fn literal_length(text: &[u8], quotes: usize) -> usize {
    let mut at = quotes;
    while at < text.len() && !text[at..].starts_with(&text[..quotes]) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + quotes)
}

#[cfg(test)]
mod tests {
    use super::{Span, Tokens};

    #[test]
    fn commas_in_types_literals_and_comments_part_no_arguments() {
        let text = r#"f(new HashMap<A, List<B>>(), "a,\")" /* , */, g(1, 2), i < 3, ',')"#;
        let arguments = Tokens::new(text).arguments(1, 5).unwrap();
        let texts: Vec<_> = arguments.iter().map(|it| it.text(text)).collect();
        let expected = [
            "new HashMap<A, List<B>>()",
            r#""a,\")""#,
            "g(1, 2)",
            "i < 3",
            "','",
        ];
        assert_eq!(texts, expected);
    }

    #[test]
    fn what_follows_a_case_label_is_no_branch_of_a_conditional() {
        let text = "{ case 1: x(); a = b ? f(1) : y(); }";
        let is_branch = |call: &str| {
            let start = text.find(call).unwrap() as u32;
            Tokens::new(text).is_branch(Span::new(start, start + 3))
        };
        assert_eq!([is_branch("x()"), is_branch("y()")], [false, true]);
    }

    #[test]
    fn a_qualifier_ends_before_comments_and_type_arguments() {
        let text = "pools[0] // which\n  .<List<T>>submit(job)";
        let tokens = Tokens::new(text);
        let name = tokens.at(text.find("submit").unwrap() as u32);
        assert_eq!(tokens.qualifier(0, name).unwrap().text(text), "pools[0]");
    }
}
