//! Walks a file's tokens: sets attributes and definitions aside, and finds macro invocations.

use super::invocation::{Invocation, Position};
use super::token::{Class, Hygiene, Token, Trees};
use super::writer::Writer;
use super::{Attributes, Built, Guess, Notes, Site, Visibility, fragment, macros, rules, simplify};
use crate::{Options, deeper};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_syntax::Excerpt;

/// What a sequence of tokens holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Items,
    /// Also the arms and fields in other braces.
    Statements,
    Expressions,
}

pub struct Rewriter<'r, 'a> {
    pub options: Options<'a>,
    pub writer: Writer<'a>,
    /// Invocations whose rewriting did not parse.
    pub unreadable: &'r FxHashSet<Site<'a>>,
    pub guesses: Vec<Guess<'a>>,
    /// The rules of the macros that the file has defined so far.
    pub own_macros: FxHashMap<&'a str, Rc<[Token<'a>]>>,
    /// The rules of the package's macros that the file has asked for.
    pub package_macros: FxHashMap<&'a str, Option<Rc<[Token<'a>]>>>,
    /// How many expansions are being written, one inside the other.
    pub expansion_depth: usize,
    /// How many more tokens expansions may give.
    pub expansion_budget: usize,
    /// The macros that have reached the limit of depth, within the outermost invocation.
    pub runaways: FxHashSet<&'a str>,
    pub last_hygiene: Hygiene,
}

/// The expansions of a file may give this many tokens, and a few more for each of its own.
const EXPANSION_BUDGET: usize = 200_000;
const EXPANSION_BUDGET_PER_TOKEN: usize = 16;

impl<'r, 'a> Rewriter<'r, 'a> {
    pub fn run(
        tokens: &[Token<'a>],
        options: Options<'a>,
        unreadable: &'r FxHashSet<Site<'a>>,
    ) -> (Excerpt, Notes<'a>, Vec<Guess<'a>>) {
        let mut rewriter = Self {
            options,
            writer: Writer::with_capacity(4 * tokens.len()),
            unreadable,
            guesses: Vec::new(),
            own_macros: FxHashMap::default(),
            package_macros: FxHashMap::default(),
            expansion_depth: 0,
            expansion_budget: EXPANSION_BUDGET + EXPANSION_BUDGET_PER_TOKEN * tokens.len(),
            runaways: FxHashSet::default(),
            last_hygiene: Hygiene::SCANNER,
        };
        rewriter.enclosed(tokens, Contents::Items, Notes::FILE);
        let (excerpt, notes) = rewriter.writer.finish();
        (excerpt, notes, rewriter.guesses)
    }

    /// Writes what follows the opening delimiter at `opener` of the excerpt.
    pub fn enclosed(&mut self, mut tokens: &[Token<'a>], contents: Contents, opener: u32) {
        while tokens.text_at(0) == "#" && tokens.text_at(1) == "!" {
            let attributes = self.writer.notes.attributes.entry(opener).or_default();
            attributes.read(tokens.inside(2), self.options.configuration);
            tokens = tokens.starting_at(tokens.after(2));
        }
        deeper(|| self.sequence(tokens, contents));
        self.writer.attributes = None;
    }

    pub fn expressions(&mut self, tokens: &[Token<'a>]) {
        deeper(|| self.sequence(tokens, Contents::Expressions));
    }

    /// The attributes of the next token.
    pub fn attributes(&mut self) -> &mut Attributes {
        self.writer.attributes.get_or_insert_default()
    }

    pub fn sequence(&mut self, tokens: &[Token<'a>], contents: Contents) {
        let (mut at, mut starts_statement) = (0, true);
        let mut braces = Contents::Statements;
        while let Some(token) = tokens.get(at) {
            if token.text == "#"
                && let Some(end) = self.application(tokens, at)
            {
                at = end;
                continue;
            }
            if let Some(end) = self.set_aside(tokens, at) {
                at = end;
                continue;
            }
            let is_first = starts_statement && contents != Contents::Expressions;
            if is_first {
                braces = match tokens.text_at(fragment::item_keyword(tokens, at)) {
                    "mod" | "impl" | "trait" | "extern" => Contents::Items,
                    _ => Contents::Statements,
                };
            }
            at = match token.class {
                Class::Open if let Some(end) = self.pasted_name(tokens, at) => end,
                Class::Open => {
                    let inside = if token.text == "{" {
                        braces
                    } else {
                        Contents::Expressions
                    };
                    self.group(tokens, at, inside)
                }
                Class::Word => self.path(tokens, at, is_first.then_some(contents)),
                _ if token.text == "::" && starts_path(tokens, at) => {
                    self.path(tokens, at, is_first.then_some(contents))
                }
                _ => self.symbol(tokens, at),
            };
            starts_statement = matches!(tokens.text_at(at - 1), ";" | "}");
        }
    }

    fn group(&mut self, tokens: &[Token<'a>], at: usize, contents: Contents) -> usize {
        let opener = self.writer.token(&tokens[at]);
        self.enclosed(simplify::without_last_comma(tokens, at), contents, opener);
        let end = tokens.after(at);
        self.writer.token(&tokens[end - 1]);
        end
    }

    /// Takes an attribute, a visibility or a macro's definition, and gives the index after it.
    pub fn set_aside(&mut self, tokens: &[Token<'a>], at: usize) -> Option<usize> {
        if tokens[at].text == "#" {
            let is_inner = tokens.text_at(at + 1) == "!";
            let brackets =
                Some(at + 1 + usize::from(is_inner)).filter(|&it| tokens.text_at(it) == "[")?;
            if !is_inner {
                let configuration = self.options.configuration;
                self.attributes()
                    .read(tokens.inside(brackets), configuration);
            }
            return Some(tokens.after(brackets));
        }
        if tokens[at].text == "pub" {
            let end = fragment::visibility(tokens, at);
            self.attributes().visibility = match end - at {
                1 => Visibility::Public,
                _ => Visibility::Restricted,
            };
            return Some(end);
        }
        let (name, rules) = macros::definition(tokens, at)?;
        let is_used = match self.writer.attributes.take().map(|it| it.built()) {
            Some(Built::Never) => false,
            Some(Built::Sometimes) => !self.own_macros.contains_key(name),
            Some(Built::Always) | None => true,
        };
        if is_used && rules::are_usable(rules) {
            self.own_macros.insert(name, rules.into());
        }
        Some(tokens.after(at + 3))
    }

    /// Writes a keyword, a path or a macro invocation. `starts` is what it is the first token of.
    fn path(&mut self, tokens: &[Token<'a>], at: usize, starts: Option<Contents>) -> usize {
        let end = fragment::path(tokens, at);
        let is_invoked = |&bang: &usize| {
            tokens.text_at(bang) == "!" && tokens.class_at(bang + 1) == Some(Class::Open)
        };
        let Some(bang) = end.filter(is_invoked) else {
            let first = at + usize::from(tokens[at].text == "::");
            return match end.filter(|&end| end > first + 1) {
                Some(end) => {
                    self.writer.joined_path(&tokens[first..end]);
                    end
                }
                None => self.word(tokens, first),
            };
        };
        let end = tokens.after(bang + 1);
        let (has_braces, next) = (tokens[bang + 1].text == "{", tokens.text_at(end));
        let position = match starts {
            Some(Contents::Items) => Position::Item,
            Some(_) if next.is_empty() => Position::Tail,
            Some(_) if next == ";" || has_braces && !matches!(next, "." | "?" | "=>" | ",") => {
                Position::Statement
            }
            _ => Position::Operand,
        };
        self.invocation(&Invocation {
            path: &tokens[at..bang],
            arguments: tokens.inside(bang + 1),
            span: tokens[at..end].span(),
            position,
        });
        match position {
            Position::Item if next == ";" => return end + 1,
            Position::Statement if next != ";" => {
                self.writer.insert(";", tokens[end - 1].end());
            }
            _ => {}
        }
        end
    }
}

/// Whether the `::` at `at` comes first in a path, and not after `<T>` or a macro's `[<name>]`.
fn starts_path(tokens: &[Token], at: usize) -> bool {
    let before = tokens.text_at(at.wrapping_sub(1));
    !matches!(before, ">" | ">>" | "]" | ")") && tokens.get(at + 1).is_some_and(Token::is_name)
}
