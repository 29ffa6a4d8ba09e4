//! Confines syntax errors to their statements and items, where the parser's own recovery does not.
//!
//! Each construct is parsed alone, with its blocks emptied. One that fails is cut down to its blocks.

use super::token::{Class, Token, Trees};
use super::{delimiters, fragment, macros};
use crate::deeper;
use threadchart_ir::Span;
use threadchart_syntax::{Node, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    /// Keeps a construct whose errors the parser confines to a few of its tokens.
    NarrowErrors,
    NoErrors,
}

pub struct Repair<'p, 'a> {
    tolerance: Tolerance,
    parse: &'p dyn Fn(&[Token<'a>]) -> Option<Tree>,
    output: Vec<Token<'a>>,
    removed: Vec<Span>,
}

/// Whether the parser skipped more than a part of one statement.
pub fn has_wide_error(tree: &Tree) -> bool {
    let is_boundary = |node: Node| !node.is_named() && matches!(node.text(), ";" | "{" | "}");
    tree.errors()
        .any(|error| error.descendants().any(is_boundary))
}

impl<'p, 'a> Repair<'p, 'a> {
    /// The tokens that are left, and the faulty parts that were taken out.
    pub fn run(
        tokens: &[Token<'a>],
        tolerance: Tolerance,
        parse: &'p dyn Fn(&[Token<'a>]) -> Option<Tree>,
    ) -> (Vec<Token<'a>>, Vec<Span>) {
        let mut repair = Self {
            tolerance,
            parse,
            output: Vec::with_capacity(tokens.len()),
            removed: Vec::new(),
        };
        repair.constructs(tokens);
        delimiters::measure_groups(&mut repair.output);
        (repair.output, repair.removed)
    }

    fn constructs(&mut self, mut tokens: &[Token<'a>]) {
        while !tokens.is_empty() {
            let (construct, rest) = tokens.split_at(construct_end(tokens));
            let blocks = outermost_blocks(construct);
            if self.is_sound(construct, &blocks) {
                let mut copied = 0;
                for block in blocks {
                    self.output.extend_from_slice(&construct[copied..block]);
                    self.block(construct, block);
                    copied = construct.after(block);
                }
                self.output.extend_from_slice(&construct[copied..]);
            } else {
                self.cut_down(construct, &blocks);
            }
            tokens = rest;
        }
    }

    fn block(&mut self, construct: &[Token<'a>], block: usize) {
        self.output.push(construct[block]);
        deeper(|| self.constructs(construct.inside(block)));
        self.output.push(construct[construct.after(block) - 1]);
    }

    fn is_sound(&self, construct: &[Token<'a>], blocks: &[usize]) -> bool {
        let end = construct.span().end;
        let (mut probe, mut copied) = (vec![Token::made_up("{", Class::Open, end)], 0);
        for &block in blocks {
            probe.extend_from_slice(&construct[copied..=block]);
            copied = construct.after(block) - 1;
        }
        probe.extend_from_slice(&construct[copied..]);
        probe.push(Token::made_up(";", Class::Punctuation, end));
        probe.push(Token::made_up("}", Class::Close, end));
        delimiters::measure_groups(&mut probe);
        (self.parse)(&probe).is_some_and(|tree| match self.tolerance {
            Tolerance::NarrowErrors => !has_wide_error(&tree),
            Tolerance::NoErrors => tree.errors().next().is_none(),
        })
    }

    /// Keeps the blocks of a construct. That of a function or a closure stays one.
    fn cut_down(&mut self, construct: &[Token<'a>], blocks: &[usize]) {
        let head = &construct[..blocks.first().map_or(construct.len(), |&block| block + 1)];
        self.removed.push(head.span());
        let at = head.span().start;
        let keyword = construct.until(0, &["fn"]);
        if let Some(&body) = blocks
            .last()
            .filter(|_| declares_function(construct, keyword))
        {
            self.output
                .extend_from_slice(&construct[keyword..keyword + 2]);
            self.output.push(Token::made_up("(", Class::Open, at));
            self.output.push(Token::made_up(")", Class::Close, at));
            return self.block(construct, body);
        }
        for &block in blocks {
            let Token { offset, .. } = construct[block];
            if matches!(
                construct.text_at(block.wrapping_sub(1)),
                "|" | "||" | "move" | "async"
            ) {
                self.output
                    .push(Token::made_up("||", Class::Punctuation, offset));
            }
            self.block(construct, block);
            self.output
                .push(Token::made_up(";", Class::Punctuation, offset));
        }
    }
}

fn declares_function(tokens: &[Token], at: usize) -> bool {
    tokens.text_at(at) == "fn" && tokens.get(at + 1).is_some_and(Token::is_name)
}

/// The index after the first statement or item. Two may be taken for one, but one is never split.
fn construct_end(tokens: &[Token]) -> usize {
    let (mut at, mut has_function) = (0, false);
    while at < tokens.len() {
        if declares_function(tokens, at) && std::mem::replace(&mut has_function, true) {
            return at;
        }
        let next = tokens.after(at);
        let starts_anew = match tokens.text_at(next) {
            "else" | "as" | "in" => false,
            text => text == "#" || tokens.class_at(next) == Some(Class::Word),
        };
        if tokens[at].text == ";" || tokens[at].text == "{" && starts_anew {
            return next;
        }
        at = next;
    }
    at
}

/// The braces that hold statements or items, and are inside no others that do.
fn outermost_blocks(tokens: &[Token]) -> Vec<usize> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let is_invoked = tokens[at].class == Class::Open
            && tokens.text_at(at.wrapping_sub(1)) == "!"
            && tokens.get(at.wrapping_sub(2)).is_some_and(Token::is_name);
        at = if macros::definition(tokens, at).is_some() {
            tokens.after(at + 3)
        } else if is_invoked && !fragment::are_items(tokens.inside(at)) {
            tokens.after(at)
        } else if tokens[at].text == "{"
            && (is_body(tokens, at) || holds_statements(tokens.inside(at)))
        {
            blocks.push(at);
            tokens.after(at)
        } else {
            at + 1
        };
    }
    blocks
}

/// Whether the brace at `at` is the last group of a function.
fn is_body(tokens: &[Token], at: usize) -> bool {
    tokens.after(at) == tokens.len() && declares_function(tokens, tokens.until(0, &["fn"]))
}

/// As opposed to arms or fields.
fn holds_statements(tokens: &[Token]) -> bool {
    let stop = tokens.until(0, &[";", "=>", "fn", "impl", "mod", "for", "while", "loop"]);
    match tokens.text_at(stop) {
        ";" => true,
        "" | "=>" => matches!(tokens.text_at(0), "if" | "match"),
        "fn" => declares_function(tokens, stop),
        _ => tokens.until(0, &[":"]) > stop,
    }
}
