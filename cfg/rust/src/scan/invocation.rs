//! Decides how one macro invocation is read, and writes expansions and item wrappers.

use super::builtin::Builtin;
use super::rewrite::{Contents, Rewriter};
use super::rules::{self, Expansion};
use super::token::{Class, Token, Trees};
use super::{Guess, attribute, delegate, fragment};
use crate::configuration::Predicate;
use std::rc::Rc;
use threadchart_ir::{Flags, Span, SyntaxGap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Item,
    Statement,
    /// The last thing in a block.
    Tail,
    /// Inside an expression, a pattern or a type.
    Operand,
}

pub struct Invocation<'t, 'a> {
    pub path: &'t [Token<'a>],
    pub arguments: &'t [Token<'a>],
    pub span: Span,
    pub position: Position,
}

/// How deep expansions may nest. This is rustc's default.
const MAX_EXPANSION_DEPTH: usize = 128;

/// Words that make an unread macro worth a gap.
const TELLING_WORDS: [&str; 6] = ["spawn", "lock", "send", "recv", "fn", "mod"];

impl<'a> Invocation<'_, 'a> {
    pub fn name(&self) -> &'a str {
        self.path
            .text_at(self.path.len() - 1)
            .trim_start_matches("r#")
    }

    fn is_from_another_crate(&self) -> bool {
        self.path.len() > 1 && !matches!(self.path.text_at(0), "crate" | "self" | "super")
    }
}

impl<'a> Rewriter<'_, 'a> {
    pub fn invocation(&mut self, invocation: &Invocation<'_, 'a>) {
        let site = (invocation.span.start, invocation.name());
        if self.unreadable.contains(&site) || is_quotation(invocation.name()) {
            return self.opaque(invocation);
        }
        let start = self.writer.end();
        let is_guess = if let Some(tokens) = self.expand(invocation) {
            self.expansion_depth += 1;
            self.wrap(invocation, &tokens);
            self.expansion_depth -= 1;
            // An error in what is mostly the user's text is reported as it would be anywhere else.
            invocation.position == Position::Operand
                || tokens.len() > 2 * invocation.arguments.len()
        } else if self.known_wrapper(invocation) || self.builtin(invocation) {
            false
        } else if invocation.position != Position::Operand
            && fragment::are_items(invocation.arguments)
        {
            // By custom, these only put attributes on their items.
            if !invocation.name().starts_with("cfg_") && invocation.name() != "pin_project" {
                self.writer.notes.untouchable.push(invocation.span);
            }
            self.wrap(invocation, invocation.arguments);
            true
        } else if self.call(invocation, Builtin::Unknown) {
            true
        } else {
            return self.opaque(invocation);
        };
        if is_guess {
            let range = Span::new(start, self.writer.end());
            self.guesses.push(Guess { site, range });
        }
    }

    fn expand(&mut self, invocation: &Invocation<'_, 'a>) -> Option<Vec<Token<'a>>> {
        let rules = self.rules_of(invocation)?;
        match self.expansion_depth {
            0 => self.runaways.clear(),
            MAX_EXPANSION_DEPTH => _ = self.runaways.insert(invocation.name()),
            _ => {}
        }
        // One that invokes itself twice would else fill the budget, with text that is slow to parse.
        if self.runaways.contains(invocation.name()) {
            return None;
        }
        if invocation.position != Position::Item && rules.iter().any(|it| it.text == "stringify") {
            self.writer.notes.untouchable.push(invocation.span);
        }
        self.last_hygiene.0 += 1;
        let expansion = Expansion {
            offset: invocation.span.start,
            hygiene: self.last_hygiene,
            limit: self
                .expansion_budget
                .checked_sub(invocation.arguments.len())?,
        };
        let tokens = rules::expand(&rules, invocation.arguments, &expansion);
        let cost = tokens
            .as_ref()
            .map_or(rules.len(), Vec::len)
            .max(invocation.arguments.len());
        self.expansion_budget = self.expansion_budget.saturating_sub(cost + 1);
        tokens
    }

    fn rules_of(&mut self, invocation: &Invocation<'_, 'a>) -> Option<Rc<[Token<'a>]>> {
        let name = invocation.name();
        if invocation.is_from_another_crate() && Builtin::named(name).is_some() {
            return None;
        }
        if let Some(rules) = self
            .own_macros
            .get(name)
            .filter(|_| invocation.path.len() == 1)
        {
            return Some(rules.clone());
        }
        // The libraries that define these use them too, and their expansions hide what they mean.
        let is_modelled = matches!(
            Builtin::named(name),
            Some(Builtin::Select | Builtin::Join | Builtin::Pin)
        );
        if is_modelled || matches!(name, "cfg_if" | "lazy_static") || is_thread_local(name) {
            return None;
        }
        let macros = self.options.macros;
        let known = self.package_macros.entry(name).or_insert_with(|| {
            let rules = macros
                .rules_of(name)
                .filter(|rules| rules::are_usable(rules));
            rules.map(Rc::from)
        });
        known.as_ref().or(self.own_macros.get(name)).cloned()
    }

    /// Writes `tokens` as one construct in place of the invocation.
    pub fn wrap(&mut self, invocation: &Invocation<'_, 'a>, tokens: &[Token<'a>]) {
        let is_operand = invocation.position == Position::Operand;
        if is_operand && tokens.until(0, &[";"]) == tokens.len() {
            self.writer.insert("(", invocation.span.start);
            self.expressions(tokens);
            self.writer.insert(")", invocation.span.end);
        } else {
            let (opener, contents) = self.open_wrapper(invocation.position, invocation.span.start);
            self.enclosed(tokens, contents, opener);
            self.close_wrapper(invocation.position, invocation.span.end);
        }
    }

    /// Items go in an `extern` block, which is no scope and can stand wherever an item can.
    fn open_wrapper(&mut self, position: Position, offset: u32) -> (u32, Contents) {
        if position == Position::Item {
            return (self.writer.insert("extern {", offset), Contents::Items);
        }
        let opener = self.writer.insert("{", offset);
        if position == Position::Statement {
            self.writer.notes.spliced.insert(opener);
        }
        (opener, Contents::Statements)
    }

    /// The last expression of a statement's macro is a statement too, and drops its value.
    fn close_wrapper(&mut self, position: Position, offset: u32) {
        self.writer.insert(
            if position == Position::Statement {
                "; }"
            } else {
                "}"
            },
            offset,
        );
    }

    fn known_wrapper(&mut self, invocation: &Invocation<'_, 'a>) -> bool {
        match invocation.name() {
            "cfg_if" => self.cfg_if(invocation),
            name if is_thread_local(name) => {
                self.attributes().flags |= Flags::THREAD_LOCAL;
                let opener = self.writer.insert("extern {", invocation.span.start);
                self.enclosed(invocation.arguments, Contents::Items, opener);
                self.writer.insert("; }", invocation.span.end);
            }
            "delegate" if let Some(methods) = delegate::expand(invocation.arguments) => {
                self.wrap(invocation, &methods);
            }
            "paste" => self.wrap(invocation, invocation.arguments),
            "pin" if invocation.arguments.text_at(0) == "let" => {
                self.wrap(invocation, invocation.arguments);
            }
            _ if invocation.position != Position::Item
                && let Some(tokens) = super::firmware::expand(invocation) =>
            {
                let position = Position::Operand;
                self.wrap(
                    &Invocation {
                        position,
                        ..*invocation
                    },
                    &tokens,
                );
            }
            _ => return false,
        }
        true
    }

    /// Each arm of `if #[cfg(a)] { … } else { … }` becomes a wrapper with its whole condition.
    fn cfg_if(&mut self, invocation: &Invocation<'_, 'a>) {
        /// A longer chain says of its later arms only what their own conditions say.
        const MAX_EARLIER: usize = 64;
        self.open_wrapper(invocation.position, invocation.span.start);
        let configuration = self.options.configuration;
        let mut earlier: Vec<Predicate> = Vec::new();
        for arm in invocation.arguments.separated("else") {
            let mut conditions = vec![Predicate::Any(earlier.clone()).negated()];
            if arm.text_at(0) == "if" {
                let own = attribute::predicate(arm.inside(2).inside(1));
                earlier.extend((earlier.len() < MAX_EARLIER).then(|| own.clone()));
                conditions.push(own);
            }
            self.attributes()
                .require(Predicate::All(conditions), configuration);
            let (opener, contents) = self.open_wrapper(invocation.position, arm.span().start);
            self.enclosed(arm.inside(arm.until(0, &["{"])), contents, opener);
            self.close_wrapper(invocation.position, arm.span().end);
        }
        self.writer.insert("}", invocation.span.end);
    }

    fn opaque(&mut self, invocation: &Invocation<'_, 'a>) {
        let name = invocation.name();
        self.writer.notes.unread_macros.push(invocation.span);
        let word = telling_word(invocation.arguments)
            .or_else(|| telling_word(&self.rules_of(invocation)?));
        if let Some(word) = word.filter(|_| !is_quotation(name)) {
            self.writer.notes.gaps.push(SyntaxGap {
                span: invocation.span,
                reason: format!("`{name}!` was not expanded, though it names `{word}`"),
            });
        }
        if invocation.position == Position::Item {
            self.writer.attributes = None;
            return;
        }
        let start = self
            .writer
            .insert(&format!("r#{name}!("), invocation.span.start);
        self.writer.insert(")", invocation.span.end);
        let tokens = invocation.arguments;
        let is_member = |at: usize| matches!(tokens.text_at(at.wrapping_sub(1)), "." | "::");
        let words = tokens
            .iter()
            .enumerate()
            .filter(|&(at, it)| it.is_name() && !is_member(at));
        let mentions = words.map(|(_, word)| (word.text, word.hygiene));
        self.writer.notes.mentions.insert(start, mentions.collect());
    }
}

fn is_thread_local(name: &str) -> bool {
    name.ends_with("thread_local") || name == "task_local"
}

fn telling_word<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let mut words = tokens.iter().enumerate().filter(|&(at, token)| {
        let declares =
            tokens.class_at(at + 1) == Some(Class::Word) || tokens.text_at(at + 1) == "$";
        TELLING_WORDS.contains(&token.text) && (declares || token.is_name())
    });
    words.next().map(|(_, word)| word.text)
}

/// Whether a macro turns its arguments into data for a procedural macro, and runs none of them.
fn is_quotation(name: &str) -> bool {
    matches!(
        name,
        "quote" | "quote_spanned" | "parse_quote" | "parse_quote_spanned"
    )
}
