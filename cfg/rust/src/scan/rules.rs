//! Expands one invocation of a `macro_rules!` macro.

use super::token::{Class, Hygiene, Token, Trees};
use super::{delimiters, fragment};

/// Rules that nest deeper than this are not used.
const MAX_NESTING: usize = 48;

pub struct Expansion {
    /// Where the tokens of the macro's body are reported.
    pub offset: u32,
    pub hygiene: Hygiene,
    /// The most tokens that it may give.
    pub limit: usize,
}

/// What the first rule that fits `arguments` gives.
pub fn expand<'a>(
    rules: &[Token<'a>],
    arguments: &[Token<'a>],
    expansion: &Expansion,
) -> Option<Vec<Token<'a>>> {
    rules.separated(";").find_map(|rule| {
        let mut captures = Vec::new();
        let end = match_all(rule.inside(0), arguments, 0, &mut captures)?;
        (end == arguments.len()).then(|| {
            let mut transcriber = Transcriber {
                expansion,
                captures: &captures,
                rounds: Vec::new(),
                steps: 0,
                output: Vec::new(),
            };
            transcriber.write(rule.inside(rule.after(0) + 1))?;
            delimiters::measure_groups(&mut transcriber.output);
            Some(transcriber.output)
        })
    })?
}

pub fn are_usable(rules: &[Token]) -> bool {
    let mut nesting = 0;
    rules.iter().all(|token| {
        nesting += usize::from(token.class == Class::Open);
        nesting -= usize::from(token.class == Class::Close);
        nesting <= MAX_NESTING
    })
}

enum Capture<'t, 'a> {
    Expression(&'t [Token<'a>]),
    Tokens(&'t [Token<'a>]),
    Repeated(Vec<Capture<'t, 'a>>),
}

type Captures<'t, 'a> = Vec<(&'a str, Capture<'t, 'a>)>;

/// `$( body ) separator operator`.
struct Repetition<'r, 'a> {
    body: &'r [Token<'a>],
    separator: Option<Token<'a>>,
    operator: &'a str,
    end: usize,
}

impl<'r, 'a> Repetition<'r, 'a> {
    fn at(tokens: &'r [Token<'a>], at: usize) -> Option<Self> {
        if tokens[at].text != "$" || tokens.text_at(at + 1) != "(" {
            return None;
        }
        let next = tokens.after(at + 1);
        let separator = tokens
            .get(next)
            .filter(|it| !matches!(it.text, "*" | "+" | "?"));
        let operator = next + usize::from(separator.is_some());
        let is_delimiter =
            separator.is_some_and(|it| matches!(it.class, Class::Open | Class::Close));
        if is_delimiter || !matches!(tokens.text_at(operator), "*" | "+" | "?") {
            return None;
        }
        Some(Self {
            body: tokens.inside(at + 1),
            separator: separator.copied(),
            operator: tokens.text_at(operator),
            end: operator + 1,
        })
    }

    fn variables(&self) -> impl Iterator<Item = &'a str> {
        let pairs = self.body.windows(2);
        pairs.filter_map(|pair| variable(pair, 0))
    }
}

fn variable<'a>(tokens: &[Token<'a>], at: usize) -> Option<&'a str> {
    let is_variable = tokens[at].text == "$" && tokens.class_at(at + 1) == Some(Class::Word);
    is_variable.then(|| tokens[at + 1].text)
}

/// Matches all of `matcher` from `input[at]` on, and gives the index after the match.
fn match_all<'t, 'a>(
    matcher: &[Token<'a>],
    input: &'t [Token<'a>],
    mut at: usize,
    captures: &mut Captures<'t, 'a>,
) -> Option<usize> {
    let mut next = 0;
    while next < matcher.len() {
        if let Some(repetition) = Repetition::at(matcher, next) {
            at = match_repeated(&repetition, input, at, captures)?;
            next = repetition.end;
        } else if let Some(name) = variable(matcher, next) {
            let specifier = matcher.text_at(next + 3);
            let end = fragment::specified(specifier, input, at)?;
            let tokens = input.get(at..end)?;
            let capture = match specifier.starts_with("expr") {
                true => Capture::Expression(tokens),
                false => Capture::Tokens(tokens),
            };
            captures.push((name, capture));
            (at, next) = (end, next + 4);
        } else {
            input
                .get(at)
                .filter(|token| token.text == matcher[next].text)?;
            let inside = input.inside(at);
            match_all(matcher.inside(next), inside, 0, captures)
                .filter(|&end| end == inside.len())?;
            (at, next) = (input.after(at), matcher.after(next));
        }
    }
    Some(at)
}

fn match_repeated<'t, 'a>(
    repetition: &Repetition<'_, 'a>,
    input: &'t [Token<'a>],
    mut at: usize,
    captures: &mut Captures<'t, 'a>,
) -> Option<usize> {
    let mut columns: Vec<_> = repetition
        .variables()
        .map(|name| (name, Vec::new()))
        .collect();
    let (mut round, mut rounds) = (Vec::new(), 0);
    while rounds == 0 || repetition.operator != "?" {
        let start = match repetition.separator.filter(|_| rounds > 0) {
            Some(separator) if input.text_at(at) == separator.text => at + 1,
            Some(_) => break,
            None => at,
        };
        match match_all(repetition.body, input, start, &mut round) {
            Some(end) if end > at => at = end,
            _ => break,
        }
        for ((_, column), (_, capture)) in columns.iter_mut().zip(round.drain(..)) {
            column.push(capture);
        }
        rounds += 1;
    }
    let columns = columns.into_iter();
    captures.extend(columns.map(|(name, column)| (name, Capture::Repeated(column))));
    (rounds > 0 || repetition.operator != "+").then_some(at)
}

struct Transcriber<'c, 't, 'a> {
    expansion: &'c Expansion,
    captures: &'c Captures<'t, 'a>,
    /// The round of each repetition that is being written.
    rounds: Vec<usize>,
    steps: usize,
    output: Vec<Token<'a>>,
}

impl<'c, 't, 'a> Transcriber<'c, 't, 'a> {
    fn write(&mut self, body: &[Token<'a>]) -> Option<()> {
        let mut at = 0;
        while at < body.len() {
            self.steps += 1;
            if self.output.len().max(self.steps) > self.expansion.limit {
                return None;
            }
            let name = variable(body, at);
            if let Some((repetition, rounds)) = self.repetition(body, at) {
                self.repeat(&repetition, rounds)?;
                at = repetition.end;
            } else if let Some(capture) = name.and_then(|name| self.capture(name)) {
                self.substitute(capture)?;
                at += 2;
            } else if name == Some("crate") {
                at += 1;
            } else {
                self.copy(body[at]);
                at += 1;
            }
        }
        Some(())
    }

    /// A repetition over none of this macro's variables belongs to a macro that it defines.
    fn repetition<'r>(
        &self,
        body: &'r [Token<'a>],
        at: usize,
    ) -> Option<(Repetition<'r, 'a>, usize)> {
        let repetition = Repetition::at(body, at)?;
        let rounds = repetition
            .variables()
            .find_map(|name| match self.capture(name)? {
                Capture::Repeated(rounds) => Some(rounds.len()),
                _ => None,
            })?;
        Some((repetition, rounds))
    }

    fn repeat(&mut self, repetition: &Repetition<'_, 'a>, rounds: usize) -> Option<()> {
        for round in 0..rounds {
            if let Some(separator) = repetition.separator.filter(|_| round > 0) {
                self.copy(separator);
            }
            self.rounds.push(round);
            self.write(repetition.body)?;
            self.rounds.pop();
        }
        Some(())
    }

    fn capture(&self, name: &str) -> Option<&'c Capture<'t, 'a>> {
        let (_, all) = self.captures.iter().find(|(known, _)| *known == name)?;
        self.rounds
            .iter()
            .try_fold(all, |capture, &round| match capture {
                Capture::Repeated(rounds) => rounds.get(round),
                single => Some(single),
            })
    }

    fn substitute(&mut self, capture: &Capture<'t, 'a>) -> Option<()> {
        match *capture {
            // Parentheses keep an expression one operand, and one token tree for the next macro.
            Capture::Expression(tokens) if tokens.after(0) < tokens.len() => {
                let span = tokens.span();
                self.output
                    .push(Token::made_up("(", Class::Open, span.start));
                self.output.extend_from_slice(tokens);
                self.output
                    .push(Token::made_up(")", Class::Close, span.end));
            }
            Capture::Expression(tokens) | Capture::Tokens(tokens) => {
                self.output.extend_from_slice(tokens);
            }
            Capture::Repeated(_) => return None,
        }
        Some(())
    }

    fn copy(&mut self, token: Token<'a>) {
        self.output.push(Token {
            offset: self.expansion.offset,
            hygiene: self.expansion.hygiene,
            ..token
        });
    }
}
