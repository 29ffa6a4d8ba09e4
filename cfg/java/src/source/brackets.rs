//! Balances braces by indentation, and parentheses by where statements end.

use super::tokens::{Edits, Tokens};
use std::ops::RangeInclusive;
use threadchart_ir::Span;

/// Each mended brace costs a pass over the file. Those after it are closed at the end, or dropped.
const MAX_MENDED_BRACES: usize = 8;
/// How far before its arguments the `new` of an anonymous class is looked for.
const MAX_TYPE_TOKENS: usize = 64;

/// Afterwards every bracket has a partner. Adds the place of each change to `errors`.
pub fn balance(tokens: &mut Tokens, errors: &mut Vec<Span>) {
    let mut pass = |mend: fn(&mut Mender)| {
        let before = errors.len();
        let mut mender = Mender {
            tokens,
            errors,
            edits: Edits::default(),
        };
        mend(&mut mender);
        let edits = mender.edits;
        tokens.apply(edits);
        errors.len() > before
    };
    pass(|mender| mender.open_conditions());
    for _ in 0..MAX_MENDED_BRACES {
        if !pass(|mender| mender.mend_one_brace()) {
            break;
        }
    }
    pass(|mender| mender.mend_the_rest());
}

struct Mender<'m, 'a> {
    tokens: &'m Tokens<'a>,
    errors: &'m mut Vec<Span>,
    edits: Edits,
}

/// A `{`, with the `}` that mere counting gives it.
struct Pair {
    open: usize,
    close: Option<usize>,
    parent: Option<usize>,
    /// Where its true `}` may stand: under its statement or, in an expression, under its own line.
    indents: RangeInclusive<usize>,
}

impl Mender<'_, '_> {
    fn insert(&mut self, before: usize, text: &'static str) {
        self.errors.push(self.tokens[before - 1].end());
        self.edits.insert_before(before, text);
    }

    fn remove(&mut self, at: usize) {
        self.errors.push(self.tokens[at].span);
        self.edits.remove([at]);
    }

    /// The `(` of `if ready) {`.
    fn open_conditions(&mut self) {
        for at in 1..self.tokens.len() {
            let needs_one = matches!(
                self.tokens.text_before(at),
                "if" | "while" | "for" | "switch" | "catch"
            );
            if needs_one && self.tokens[at].is_word() {
                self.insert(at, "(");
            }
        }
    }

    /// One brace too few or too many gives each `{` around it the `}` of its neighbour, so the fault
    /// is at the end of a chain of such pairs.
    fn mend_one_brace(&mut self) {
        let (pairs, stray) = self.pairs();
        let unclosed = pairs.iter().rposition(|pair| pair.close.is_none());
        if stray.is_none() && unclosed.is_none() {
            return;
        }
        let lines_up =
            |pair: &Pair, close: usize| pair.indents.contains(&self.tokens[close].indent);
        // As in `{ A,` with `B }` on the next line.
        let hangs = |pair: &Pair, close: usize| {
            !self.tokens[pair.open + 1].starts_line && !self.tokens[close].starts_line
        };
        let mut culprit = unclosed.filter(|_| stray.is_none());
        for (index, pair) in pairs.iter().enumerate() {
            let Some(close) = pair.close.filter(|&close| {
                pair.parent == culprit && !lines_up(pair, close) && !hangs(pair, close)
            }) else {
                continue;
            };
            let parent = culprit.map(|index| &pairs[index]);
            let is_shifted = match stray {
                Some(stray) => {
                    close < stray
                        && lines_up(
                            pair,
                            parent.and_then(|parent| parent.close).unwrap_or(stray),
                        )
                }
                None => parent.is_some_and(|parent| lines_up(parent, close)),
            };
            if is_shifted {
                culprit = Some(index);
            }
        }
        match (stray, culprit.map(|index| &pairs[index])) {
            (Some(stray), pair) => {
                self.open_or_remove(pair.and_then(|pair| pair.close).unwrap_or(stray))
            }
            (None, Some(pair)) => self.close(pair),
            (None, None) => {}
        }
    }

    /// In the order of their `{`, and the first `}` that has none.
    fn pairs(&self) -> (Vec<Pair>, Option<usize>) {
        let (mut pairs, mut stray) = (Vec::<Pair>::new(), None);
        let (mut parent, mut statement_indent, mut parentheses) = (None, usize::MAX, 0);
        let mut has_expression = false;
        for (at, token) in self.tokens.iter().enumerate() {
            has_expression |= matches!(token.text, "new" | "switch" | "=" | "-" | ":");
            statement_indent = statement_indent.min(self.indent_without_lost_brace(at));
            parentheses += i32::from(token.text == "(") - i32::from(token.text == ")");
            match (token.text, parent) {
                ("{", _) => {
                    let may_hang = has_expression || parentheses > 0 || token.starts_line;
                    let indents = statement_indent..=if may_hang {
                        token.indent
                    } else {
                        statement_indent
                    };
                    pairs.push(Pair {
                        open: at,
                        close: None,
                        parent,
                        indents,
                    });
                    parent = Some(pairs.len() - 1);
                }
                ("}", Some(index)) => {
                    pairs[index].close = Some(at);
                    parent = pairs[index].parent;
                }
                ("}", None) => stray = stray.or(Some(at)),
                (";", _) if parentheses <= 0 => {}
                _ => continue,
            }
            (statement_indent, parentheses, has_expression) = (usize::MAX, 0, false);
        }
        (pairs, stray)
    }

    /// What is left of `} else {` stands one column to the right.
    fn indent_without_lost_brace(&self, at: usize) -> usize {
        let token = self.tokens[at];
        let goes_on =
            token.starts_line && matches!(token.text, "else" | "catch" | "finally" | "while");
        let is_odd = token.indent % 2 == 1;
        token.indent - usize::from(goes_on && is_odd)
    }

    /// Closes a block before its first line that is not indented under it.
    fn close(&mut self, pair: &Pair) {
        let tokens = self.tokens;
        let end = pair.close.unwrap_or(tokens.len());
        let is_flat = tokens.get(pair.open + 1).is_some_and(|first| {
            first.starts_line
                && first.indent == *pair.indents.start()
                && matches!(first.text, "case" | "default")
        });
        let mut depth = 0;
        let outside = (pair.open + 1..end).find(|&at| {
            let token = tokens[at];
            let is_label =
                is_flat && matches!(token.text, "case" | "default") || tokens.text(at + 1) == ":";
            let follows_statement = matches!(tokens.text_before(at), ";" | "{" | "}" | ",");
            let is_dedented = self.indent_without_lost_brace(at) <= *pair.indents.start()
                && follows_statement
                && !is_label;
            let is_outside = depth == 0 && token.starts_line && (is_dedented || token.text == ";");
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            is_outside
        });
        // `= {1, 2;` ends on its own line.
        let same_line = (pair.open + 1..end).take_while(|&at| !tokens[at].starts_line);
        let is_array = matches!(tokens.text_before(pair.open), "=" | "]");
        let array_end = same_line
            .filter(|_| is_array)
            .find(|&at| tokens.text(at) == ";");
        self.insert(array_end.or(outside).unwrap_or(end), "}");
    }

    /// Gives a `}` the `{` that its header lacks, or removes it if it has no header.
    fn open_or_remove(&mut self, close: usize) {
        let tokens = self.tokens;
        let header = (0..close)
            .rfind(|&at| tokens[at].starts_line && tokens[at].indent <= tokens[close].indent);
        let mut depth = 0;
        let header_end = header.and_then(|line| {
            let header =
                (0..=line).rfind(|&at| matches!(tokens.text_before(at), ";" | "{" | "}" | ""))?;
            (header + 1..=close).find(|&at| {
                let before = tokens.text_before(at);
                depth += i32::from(before == "(") - i32::from(before == ")");
                let goes_on =
                    before == "," || matches!(tokens.text(at), "throws" | "extends" | "implements");
                let is_inside = at == close || tokens[at].indent > tokens[header].indent;
                (depth <= 0 || before == ">") && tokens[at].starts_line && is_inside && !goes_on
            })
        });
        match header_end {
            Some(at) if !matches!(tokens.text_before(at), ";" | "{" | "}") => self.insert(at, "{"),
            _ => self.remove(close),
        }
    }

    fn mend_the_rest(&mut self) {
        let tokens = self.tokens;
        let mut open = Vec::<usize>::new();
        let mut last_closed = 0;
        for at in 0..=tokens.len() {
            let text = tokens.text(at);
            while let Some(&top) = open.last()
                && self.must_close_before(top, at, last_closed)
            {
                self.insert(at, closer_of(tokens.text(top)));
                open.pop();
            }
            match (text, open.last()) {
                ("(" | "[" | "{", _) => open.push(at),
                (")" | "]" | "}", Some(&top)) if closer_of(tokens.text(top)) == text => {
                    last_closed = top;
                    open.pop();
                }
                // The header of a method keeps its look, and so its body.
                (")", _) if matches!(tokens.text(at + 1), "{" | "throws") && at > 0 => {
                    self.insert(at, "(")
                }
                (")" | "]" | "}", _) => self.remove(at),
                _ => {}
            }
        }
    }

    /// Whether the token at `at` cannot stand inside the bracket at `open`.
    fn must_close_before(&self, open: usize, at: usize, last_closed: usize) -> bool {
        let tokens = self.tokens;
        match (tokens.text(open), tokens.text(at)) {
            (_, "") | ("(" | "[", "}") | ("[", ")") => true,
            ("(" | "[", ";") => !matches!(tokens.text_before(open), "for" | "try"),
            ("(" | "[", "{") => match tokens.text_before(at) {
                ")" => !self.opens_a_body_in_an_expression(last_closed),
                "(" => tokens.text_before(open.wrapping_sub(1)) != "@",
                before => !matches!(before, ">" | "]" | "="),
            },
            _ => false,
        }
    }

    /// Whether the `(` at `open` belongs to `new Type(` or to `switch (`.
    fn opens_a_body_in_an_expression(&self, open: usize) -> bool {
        let before = self.tokens[..open].iter().rev().take(MAX_TYPE_TOKENS);
        before
            .take_while(|token| token.is_word() || "<>,.?@[]".contains(token.text))
            .any(|token| matches!(token.text, "new" | "switch"))
    }
}

fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
