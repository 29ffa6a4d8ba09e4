//! Finds the broken statements and declarations by parsing each one alone, and takes them out.
//!
//! Each is tried with its braces emptied, so the work is linear and a broken header does not cost
//! the block under it: that block gets a neutral header instead.

use super::tokens::{Edits, Token, Tokens, excerpt_of};
use threadchart_ir::Span;

/// What can stand around the direct contents of a pair of braces.
const SURROUNDINGS: [(&str, &str); 7] = [
    ("", ""),
    ("class C { ", " }"),
    ("switch (x) { ", " }"),
    ("class C { C() { ", " } }"),
    ("enum E { ", " }"),
    ("@A({ ", " }) int x;"),
    ("@interface A { ", " }"),
];

/// How many of a statement's line ends are tried as the place of a forgotten `;`.
const MAX_LINE_ENDS: usize = 4;

/// A file with more is hardly Java; the rest of it is left to the parser's own recovery.
const MAX_BROKEN_UNITS: usize = 200;

/// What a pair of braces holds.
#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Members,
    Statements,
}

/// The file, or an open pair of braces.
struct Level {
    contents: Contents,
    /// The tokens of its current statement or declaration, without what is inside its braces.
    unit: Vec<usize>,
    parentheses: i32,
}

struct Sifter<'s, 'a> {
    tokens: &'s Tokens<'a>,
    errors: &'s mut Vec<Span>,
    edits: Edits,
    /// For each token, what it holds if it is a `{`.
    contents: Vec<Contents>,
    broken_units: usize,
}

/// The brackets of `tokens` are balanced. Adds the place of each change to `errors`.
pub fn sift(tokens: &mut Tokens, errors: &mut Vec<Span>) {
    let contents = vec![Contents::Statements; tokens.len()];
    let mut sifter = Sifter {
        tokens,
        errors,
        edits: Edits::default(),
        contents,
        broken_units: 0,
    };
    sifter.run();
    let edits = sifter.edits;
    tokens.apply(edits);
}

impl Level {
    fn new(contents: Contents) -> Self {
        Self {
            contents,
            unit: Vec::new(),
            parentheses: 0,
        }
    }
}

impl Sifter<'_, '_> {
    fn run(&mut self) {
        let (mut level, mut outer) = (Level::new(Contents::Members), Vec::new());
        for at in 0..self.tokens.len() {
            let text = self.tokens.text(at);
            if text == "}"
                && let Some(around) = outer.pop()
            {
                self.check(&mut std::mem::replace(&mut level, around));
            }
            if text == "{" {
                self.contents[at] = self.contents_after(&level);
            }
            level.unit.push(at);
            level.parentheses += i32::from(text == "(") - i32::from(text == ")");
            if text == "{" {
                outer.push(std::mem::replace(&mut level, Level::new(self.contents[at])));
            } else if self.ends_unit(&level, at) {
                self.check(&mut level);
            }
        }
        self.check(&mut level);
    }

    /// The tokens of `unit` since its last block.
    fn header<'u>(&self, unit: &'u [usize]) -> &'u [usize] {
        unit.rsplit(|&at| self.tokens.text(at) == "}")
            .next()
            .unwrap_or(unit)
    }

    fn contents_after(&self, level: &Level) -> Contents {
        let (tokens, header) = (self.tokens, self.header(&level.unit));
        let has = |words: &[&str]| header.iter().any(|&at| words.contains(&tokens.text(at)));
        let last = header.last().map_or("", |&at| tokens.text(at));
        let is_anonymous = last == ")"
            && has(&["new"])
            && !has(&["if", "while", "for", "try", "switch", "synchronized"]);
        let has_lost_keyword = level.contents == Contents::Members
            && !has(&["(", "="])
            && !matches!(last, "" | "static");
        if self.type_keyword(header).is_some() || is_anonymous || has_lost_keyword {
            Contents::Members
        } else {
            Contents::Statements
        }
    }

    /// The `class` of `class Name`, or its like.
    fn type_keyword(&self, header: &[usize]) -> Option<usize> {
        let tokens = self.tokens;
        header.iter().copied().find(|&at| {
            matches!(tokens.text(at), "class" | "interface" | "enum" | "record")
                && tokens.text_before(at) != "."
                && tokens[at + 1].is_name()
                && matches!(
                    tokens.text(at + 2),
                    "{" | "<" | "(" | "extends" | "implements" | "permits"
                )
        })
    }

    fn ends_unit(&self, level: &Level, at: usize) -> bool {
        let tokens = self.tokens;
        let (text, next) = (tokens.text(at), tokens.text(at + 1));
        if level.parentheses > 0 || !matches!(text, ";" | "}") {
            return false;
        }
        let is_do = || {
            let words = level.unit.iter().rev().map(|&at| tokens.text(at));
            words
                .take_while(|&word| word != "while")
                .any(|word| word == "do")
        };
        match next {
            "else" | "catch" | "finally" | "instanceof" => false,
            "while" => !is_do(),
            _ => {
                text == ";"
                    || matches!(next, "@" | "{" | "<" | "(" | "+" | "-")
                    || tokens.get(at + 1).is_some_and(Token::is_word)
            }
        }
    }

    fn check(&mut self, level: &mut Level) {
        let unit = std::mem::take(&mut level.unit);
        if self.broken_units == MAX_BROKEN_UNITS || self.parses(&unit, None) {
            return;
        }
        self.broken_units += 1;
        let first = unit[0];
        let tokens = self.tokens;
        let line_ends = unit.iter().copied().filter(|&at| {
            tokens
                .get(at + 1)
                .is_none_or(|next| next.starts_line || next.text == "}")
        });
        if let Some(end) = line_ends
            .take(MAX_LINE_ENDS)
            .find(|&end| self.parses(&unit, Some(end)))
        {
            self.errors.push(tokens[end].end());
            return self.edits.insert_before(end + 1, ";");
        }
        let header = unit.iter().take_while(|&&at| tokens.text(at) != "{").last();
        self.errors.push(
            tokens[first]
                .span
                .to(tokens[*header.unwrap_or(&first)].span),
        );
        let unit = self.after_case_label(&unit);
        for piece in unit.split_inclusive(|&at| tokens.text(at) == "}") {
            match *piece {
                [ref header @ .., open, close] if tokens.text(close) == "}" => {
                    self.replace_header(header, open, close, level.contents);
                }
                _ => self.edits.remove(piece.iter().copied()),
            }
        }
    }

    /// Keeps a sound `case …:` in front of a broken statement, since those after it need it.
    fn after_case_label<'u>(&self, unit: &'u [usize]) -> &'u [usize] {
        let is_label = matches!(self.tokens.text(unit[0]), "case" | "default");
        match unit.iter().position(|&at| self.tokens.text(at) == ":") {
            Some(colon) if is_label && self.parses(&unit[..=colon], None) => &unit[colon + 1..],
            _ => unit,
        }
    }

    fn parses(&self, unit: &[usize], semicolon_after: Option<usize>) -> bool {
        let Some(first) = unit.first().map(|&at| self.tokens[at]) else {
            return true;
        };
        SURROUNDINGS.iter().any(|&(before, after)| {
            let inside = unit.iter().flat_map(|&at| {
                let semicolon = (semicolon_after == Some(at)).then(|| first.followed_by(";"));
                std::iter::once(self.tokens[at]).chain(semicolon)
            });
            let all = [first.followed_by(before)]
                .into_iter()
                .chain(inside)
                .chain([first.followed_by(after)]);
            super::PARSER
                .parse(excerpt_of(all))
                .is_ok_and(|tree| tree.errors().next().is_none())
        })
    }

    /// Keeps the block from `open` to `close`, under a header that says no more than is known.
    fn replace_header(&mut self, header: &[usize], open: usize, close: usize, around: Contents) {
        let tokens = self.tokens;
        let has = |words: &[&str]| header.iter().any(|&at| words.contains(&tokens.text(at)));
        let last = tokens.text_before(open);
        let mut kept = Vec::new();
        if self.contents[open] == Contents::Members {
            match self.type_keyword(header) {
                Some(keyword) if tokens.text(keyword) != "record" => {
                    kept.extend([keyword, keyword + 1])
                }
                _ => self.edits.insert_before(open, "class Unreadable"),
            }
        } else if matches!(last, "=" | "]" | "(" | ",") && tokens.text_before(close) != ";" {
            self.edits.remove(open..=close);
        } else if last == ">" {
            self.edits.insert_before(open, "Object unreadable = () ->");
            self.edits.insert_before(close + 1, ";");
        } else if matches!(tokens.text(open + 1), "case" | "default")
            && around == Contents::Statements
        {
            self.edits.insert_before(open, "switch (0)");
        } else if around == Contents::Members {
            kept.extend(self.method_header(header, open));
        } else if has(&["for", "while", "do"]) {
            self.edits.insert_before(open, "while (0)");
        } else {
            self.edits.insert_before(open, "if (0)");
        }
        self.edits
            .remove(header.iter().copied().filter(|at| !kept.contains(at)));
    }

    /// Makes `void name()`, and returns the tokens that it keeps: the modifiers and the name.
    fn method_header(&mut self, header: &[usize], open: usize) -> Vec<usize> {
        let tokens = self.tokens;
        let is_modifier = |&at: &usize| {
            matches!(
                tokens.text(at),
                "public" | "protected" | "private" | "static" | "synchronized"
            )
        };
        let name = header.iter().copied().find(|&at| {
            tokens.text(at + 1) == "(" && tokens[at].is_name() && tokens.text_before(at) != "@"
        });
        let modifiers = header
            .iter()
            .copied()
            .take_while(|&at| Some(at) != name)
            .filter(is_modifier);
        let kept = modifiers.take(4).chain(name).collect();
        match name {
            Some(name) => self.edits.insert_before(name, "void"),
            None => self.edits.insert_before(open, "void unreadable"),
        }
        self.edits.insert_before(open, "()");
        kept
    }
}
