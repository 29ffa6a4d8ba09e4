//! Tokens, with comments and `sqlcmd` lines left out.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    /// In square brackets.
    Bracketed,
    /// In double quotes: a name, or a text under `QUOTED_IDENTIFIER OFF`.
    Quoted,
    Variable,
    Number,
    Text,
    Sign,
    /// A text, a name or a comment that is never closed.
    Unclosed,
    /// `GO`, or the end of the text.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
}

const PAIRS: [&str; 16] = [
    "<>", "<=", ">=", "!=", "!<", "!>", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "||",
];

/// The last is always an [`Class::End`].
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut line) = (Vec::<Token>::new(), 0, 1);
    let mut begins_line = true;
    while at < text.len() {
        let rest = &text[at..];
        let (class, length) = begins_line
            .then(|| tool_line(rest))
            .flatten()
            .unwrap_or_else(|| next(rest));
        let (span, text) = (
            Span {
                start: at,
                end: at + length,
                line,
            },
            &rest[..length],
        );
        tokens.extend(class.map(|class| Token { class, text, span }));
        let lone_returns = text
            .match_indices('\r')
            .filter(|it| !rest[it.0..].starts_with("\r\n"));
        let breaks = text.matches('\n').count() + lone_returns.count();
        begins_line = class.is_none() && (begins_line || breaks > 0);
        line += breaks as u32;
        at += length;
    }
    let span = Span {
        start: at,
        end: at,
        line,
    };
    tokens.push(Token {
        class: Class::End,
        text: "",
        span,
    });
    tokens
}

/// `GO`, `GO 5` or `:setvar …`, which the client reads, and not the server.
fn tool_line(rest: &str) -> Option<(Option<Class>, usize)> {
    if !rest.starts_with(['g', 'G', ':']) {
        return None;
    }
    let line = &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
    if line
        .strip_prefix(':')
        .is_some_and(|it| it.starts_with(char::is_alphabetic))
    {
        return Some((None, line.len()));
    }
    let after = line
        .get(..2)
        .filter(|it| it.eq_ignore_ascii_case("go"))
        .map(|_| &line[2..])?;
    let is_filler = |it: char| it.is_whitespace() || it.is_ascii_digit() || it == ';';
    let tail = after.trim_start_matches(is_filler);
    let is_alone = tail.is_empty() || tail.starts_with("--") || tail.starts_with("/*");
    (is_alone && !after.starts_with(is_name_part))
        .then_some((Some(Class::End), line.len() - tail.len()))
}

fn is_name_part(it: char) -> bool {
    it.is_alphanumeric() || matches!(it, '_' | '@' | '#' | '$' | '\u{fffd}')
}

fn next(rest: &str) -> (Option<Class>, usize) {
    let run = |from: usize, fits: &dyn Fn(char) -> bool| {
        rest[from..]
            .find(|it| !fits(it))
            .map_or(rest.len(), |it| from + it)
    };
    let closed = |class, length: Option<usize>| match length {
        Some(length) => (class, length),
        None => (Some(Class::Unclosed), run(0, &|it| it != '\n')),
    };
    let is_blank =
        |it: char| it.is_whitespace() || it.is_control() || matches!(it, '\u{feff}' | '\u{200b}');
    let mut characters = rest.chars();
    match (
        characters.next().unwrap_or(' '),
        characters.next().unwrap_or(' '),
    ) {
        (first, _) if is_blank(first) => (None, run(0, &is_blank)),
        ('-', '-') => (None, run(0, &|it| !matches!(it, '\n' | '\r'))),
        ('/', '*') => comment(rest).map_or((Some(Class::Unclosed), rest.len()), |it| (None, it)),
        ('\'', _) => closed(Some(Class::Text), quoted(rest, 1, b'\'')),
        ('N' | 'n', '\'') => closed(Some(Class::Text), quoted(rest, 2, b'\'')),
        ('"', _) => closed(Some(Class::Quoted), quoted(rest, 1, b'"')),
        ('[', _) => closed(Some(Class::Bracketed), quoted(rest, 1, b']')),
        ('$', '(') => (
            Some(Class::Word),
            (run(0, &|it| it != ')' && it != '\n') + 1).min(rest.len()),
        ),
        ('@', _) => (Some(Class::Variable), run(0, &is_name_part)),
        ('0', 'x' | 'X') => (Some(Class::Number), run(2, &|it| it.is_ascii_hexdigit())),
        ('0'..='9', _) | ('.' | '$', '0'..='9') => {
            let end = run(1, &|it| it.is_ascii_digit() || it == '.');
            let exponent = rest[end..].strip_prefix(['e', 'E']);
            let digits = exponent.map(|it| it.strip_prefix(['+', '-']).unwrap_or(it));
            let digits = digits.filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
            let end = digits.map_or(end, |it| {
                run(rest.len() - it.len(), &|it| it.is_ascii_digit())
            });
            (Some(Class::Number), end)
        }
        (first, _) if is_name_part(first) => (Some(Class::Word), run(0, &is_name_part)),
        _ if PAIRS.iter().any(|it| rest.starts_with(it)) => (Some(Class::Sign), 2),
        (first, _) => (Some(Class::Sign), first.len_utf8()),
    }
}

/// A closing sign that is written twice stands for itself.
fn quoted(rest: &str, mut at: usize, closing: u8) -> Option<usize> {
    let bytes = rest.as_bytes();
    loop {
        at += bytes[at..].iter().position(|&it| it == closing)? + 1;
        if bytes.get(at) != Some(&closing) {
            return Some(at);
        }
        at += 1;
    }
}

/// Comments nest.
fn comment(rest: &str) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match rest.as_bytes().get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

impl Token<'_> {
    /// A keyword in any letter case, or a sign.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.class, Class::Word | Class::Sign) && self.text.eq_ignore_ascii_case(text)
    }

    /// The list has spaces between its words.
    pub fn is_any(&self, list: &str) -> bool {
        matches!(self.class, Class::Word | Class::Sign) && list.split(' ').any(|it| self.is(it))
    }

    /// Without its quotes or brackets.
    pub fn content(&self) -> String {
        let text = self.text;
        match self.class {
            Class::Bracketed => text[1..text.len() - 1].replace("]]", "]"),
            Class::Quoted => text[1..text.len() - 1].replace("\"\"", "\""),
            Class::Text => {
                let text = text.trim_start_matches(['N', 'n']);
                text[1..text.len() - 1]
                    .replace("''", "'")
                    .replace("\r\n", "\n")
            }
            _ => text.to_owned(),
        }
    }
}
