//! Pairs the delimiters of a file, and mends those that have no partner.

use super::lexer::{Lexer, Strings};
use super::token::{Class, Token};
use threadchart_ir::Span;
use threadchart_syntax::{MAX_DEPTH, Refusal};

/// Balanced tokens, and the delimiters that had no partner.
pub fn token_trees(text: &str) -> Result<(Vec<Token<'_>>, Vec<Span>), Refusal> {
    let mut strings = Strings::MaySpanLines;
    let (mut tokens, mut unbalanced) = Pairing::run(text, strings, Guide::Delimiters)?;
    // One quote too many turns all later code into strings, and all later strings into code.
    if tokens.iter().any(|token| token.text == "\"") {
        strings = Strings::EndWithLine;
        (tokens, unbalanced) = Pairing::run(text, strings, Guide::Delimiters)?;
    }
    if !unbalanced.is_empty() {
        // Indentation tells where the fault is, unless the file is not indented in the usual way.
        let (mended, faults) = Pairing::run(text, strings, Guide::Indentation)?;
        if faults.len() <= unbalanced.len() {
            (tokens, unbalanced) = (mended, faults);
        }
    }
    Ok((tokens, unbalanced))
}

/// Sets the width of each group, in tokens that are balanced already.
pub fn measure_groups(tokens: &mut [Token]) {
    let mut open = Vec::new();
    for index in 0..tokens.len() {
        match tokens[index].class {
            Class::Open => open.push(index),
            Class::Close if let Some(opener) = open.pop() => {
                tokens[opener].width = (index + 1 - opener) as u32
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guide {
    Delimiters,
    Indentation,
}

struct Opener {
    index: usize,
    /// That of its line.
    indentation: usize,
}

#[derive(Default)]
struct Pairing<'a> {
    tokens: Vec<Token<'a>>,
    open: Vec<Opener>,
    unbalanced: Vec<Span>,
}

/// How many open groups a closing delimiter may end besides its own.
const MAX_UNCLOSED: usize = 8;

impl<'a> Pairing<'a> {
    fn run(
        text: &'a str,
        strings: Strings,
        guide: Guide,
    ) -> Result<(Vec<Token<'a>>, Vec<Span>), Refusal> {
        let mut pairing = Self::default();
        pairing.tokens.reserve(text.len() / 8);
        let (mut indentation, mut previous_end) = (0, 0);
        for token in Lexer::new(text, strings) {
            if guide == Guide::Indentation {
                let before = Span::new(previous_end, token.offset).text(text);
                previous_end = token.end();
                if let Some((_, margin)) = before.rsplit_once('\n') {
                    indentation = margin.len();
                    if !pairing.start_line(token, indentation) {
                        continue;
                    }
                }
            }
            match token.class {
                Class::Open if pairing.open.len() == MAX_DEPTH => {
                    return Err(Refusal::TooDeep(token.offset));
                }
                Class::Open => {
                    let index = pairing.tokens.len();
                    pairing.open.push(Opener { index, indentation });
                    pairing.tokens.push(token);
                }
                Class::Close => pairing.close(token),
                _ => pairing.tokens.push(token),
            }
        }
        while !pairing.open.is_empty() {
            pairing.supply_closer();
        }
        measure_groups(&mut pairing.tokens);
        Ok((pairing.tokens, pairing.unbalanced))
    }

    /// Ends the groups that a line has left. False if the line starts with a closer that ends nothing.
    fn start_line(&mut self, first: Token<'a>, indentation: usize) -> bool {
        let closes = first.class == Class::Close;
        while let Some(opener) = self.open.last() {
            if opener.indentation < indentation + usize::from(closes) {
                break;
            }
            self.supply_closer();
        }
        let is_stray = closes
            && self
                .open
                .last()
                .is_some_and(|it| it.indentation < indentation);
        if is_stray {
            self.unbalanced.push(Span::new(first.offset, first.end()));
        }
        !is_stray
    }

    fn close(&mut self, closer: Token<'a>) {
        let openers = self.open.iter().rev().take(MAX_UNCLOSED);
        let mut unclosed = None;
        for (count, opener) in openers.enumerate() {
            let expected = closer_of(self.tokens[opener.index].text);
            if expected == closer.text {
                unclosed = Some(count);
            }
            if expected == closer.text || expected == "}" {
                break;
            }
        }
        match unclosed {
            Some(count) => {
                (0..count).for_each(|_| self.supply_closer());
                self.end_group(closer);
            }
            None => self.unbalanced.push(Span::new(closer.offset, closer.end())),
        }
    }

    /// Ends the innermost group. One that holds no statements ends before the last semicolon.
    fn supply_closer(&mut self) {
        let Some(opener) = self.open.last().map(|opener| self.tokens[opener.index]) else {
            return;
        };
        let semicolon = self
            .tokens
            .pop_if(|last| last.text == ";" && opener.text != "{");
        let offset = self.tokens.last().map_or(0, Token::end);
        let end = if opener.text == "{" {
            opener.end()
        } else {
            offset
        };
        self.unbalanced.push(Span::new(opener.offset, end));
        self.end_group(Token::made_up(closer_of(opener.text), Class::Close, offset));
        self.tokens.extend(semicolon);
    }

    fn end_group(&mut self, closer: Token<'a>) {
        self.tokens.push(closer);
        self.open.pop();
    }
}

fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
