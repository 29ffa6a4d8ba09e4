//! Rewrites the macros of the standard library and of common crates as calls.

use super::invocation::{Invocation, Position};
use super::rewrite::Rewriter;
use super::token::{Class, Hygiene, Token, Trees};
use super::{attribute, fragment};
use threadchart_ir::Operator;

/// A macro that the parser sees as `name(arguments)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// Formats its arguments and gives nothing.
    Print,
    /// Formats its arguments into a value.
    Format,
    Write,
    Panic,
    Assert,
    AssertComparison(Operator),
    /// Returns an error.
    Bail,
    /// Returns an error unless its first argument holds.
    Ensure,
    Try,
    Ready,
    /// Gives what its first argument wraps.
    Unwrap,
    /// Gives its argument.
    Debug,
    /// Gives its argument, or pins a variable where it is.
    Pin,
    AddressOf,
    Join,
    /// `name([items])`.
    Vec,
    /// `name(match (subject) { pattern if guard => () })`.
    Matches,
    /// `name(match () { pattern if [operation, condition] => body, … })`, where the operation of a
    /// default arm is `()`.
    Select,
    /// Known when the crate is compiled; its arguments are left out.
    Constant,
    /// Any other macro whose arguments are expressions.
    Unknown,
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "print" | "println" | "eprint" | "eprintln" | "log" | "trace" | "debug" | "info"
            | "warn" | "error" | "event" => Self::Print,
            "format" | "format_args" | "anyhow" | "eyre" | "format_err" | "span" | "trace_span"
            | "debug_span" | "info_span" | "warn_span" | "error_span" => Self::Format,
            "write" | "writeln" => Self::Write,
            "panic" | "unreachable" | "todo" | "unimplemented" => Self::Panic,
            "assert" | "debug_assert" => Self::Assert,
            "assert_eq" | "debug_assert_eq" => Self::AssertComparison(Operator::Equal),
            "assert_ne" | "debug_assert_ne" => Self::AssertComparison(Operator::NotEqual),
            "bail" => Self::Bail,
            "ensure" => Self::Ensure,
            "try" => Self::Try,
            "ready" => Self::Ready,
            "assert_ok" | "assert_ready" | "assert_ready_ok" | "unwrap" => Self::Unwrap,
            "dbg" => Self::Debug,
            "pin" | "pin_mut" => Self::Pin,
            "addr_of" | "addr_of_mut" => Self::AddressOf,
            "join" | "try_join" => Self::Join,
            "vec" => Self::Vec,
            "matches" => Self::Matches,
            "select" | "select_biased" => Self::Select,
            "cfg" | "concat" | "stringify" | "env" | "option_env" | "file" | "line" | "column"
            | "module_path" | "include_str" | "include_bytes" | "compile_error" | "offset_of" => {
                Self::Constant
            }
            _ => return None,
        })
    }

    /// How many arguments come before the format string, if there can be one.
    fn before_format(self) -> Option<usize> {
        match self {
            Self::Print | Self::Format | Self::Panic | Self::Bail => Some(0),
            Self::Write | Self::Assert | Self::Ensure | Self::Unwrap => Some(1),
            Self::AssertComparison(_) => Some(2),
            _ => None,
        }
    }
}

impl<'a> Rewriter<'_, 'a> {
    /// False, with nothing written, if the macro is not one of these or has other arguments.
    pub(super) fn builtin(&mut self, invocation: &Invocation<'_, 'a>) -> bool {
        let Some(builtin) = Builtin::named(invocation.name()) else {
            return false;
        };
        let (arguments, span) = (invocation.arguments, invocation.span);
        match builtin {
            _ if invocation.position == Position::Item => return false,
            Builtin::Select => return self.select(invocation),
            Builtin::Matches => return self.matches(invocation),
            Builtin::Vec => {
                self.open_call(invocation, builtin);
                self.writer.insert("[", span.start);
                self.expressions(arguments);
                self.writer.insert("])", span.end);
            }
            Builtin::Constant => {
                let is_cfg = invocation.name() == "cfg";
                let predicate = is_cfg.then(|| attribute::predicate(arguments));
                if let Some(holds) =
                    predicate.and_then(|it| self.options.configuration.decides(&it))
                {
                    self.writer.insert("(", span.start);
                    self.writer.insert(&holds.to_string(), span.start);
                } else {
                    self.open_call(invocation, builtin);
                }
                self.writer.insert(")", span.end);
            }
            _ => return self.call(invocation, builtin),
        }
        true
    }

    /// False, with nothing written, if the arguments are not expressions.
    pub(super) fn call(&mut self, invocation: &Invocation<'_, 'a>, builtin: Builtin) -> bool {
        let tokens = without_bias(invocation.arguments);
        let arguments = match builtin.before_format() {
            _ if invocation.position == Position::Item => None,
            Some(plain) => format_arguments(tokens, plain),
            None => fragment::expressions(tokens).map(|found| (found, Vec::new())),
        };
        let Some((arguments, captures)) = arguments else {
            return false;
        };
        self.open_call(invocation, builtin);
        let captures = captures.iter().map(std::slice::from_ref);
        for (index, argument) in arguments.into_iter().chain(captures).enumerate() {
            if index > 0 {
                self.writer.insert(",", argument.span().start);
            }
            self.expressions(argument);
        }
        self.writer.insert(")", invocation.span.end);
        true
    }

    pub(super) fn open_call(&mut self, invocation: &Invocation<'_, 'a>, builtin: Builtin) {
        let head = ["r#", invocation.name(), "("].concat();
        let start = self.writer.insert(&head, invocation.span.start);
        self.writer.notes.builtins.insert(start, builtin);
    }

    fn matches(&mut self, invocation: &Invocation<'_, 'a>) -> bool {
        let (tokens, span) = (invocation.arguments, invocation.span);
        let Some(comma) = fragment::expression(tokens, 0).filter(|&end| end + 1 < tokens.len())
        else {
            return false;
        };
        let last = tokens.len() - usize::from(tokens.text_at(tokens.len() - 1) == ",");
        self.open_call(invocation, Builtin::Matches);
        self.writer.insert("match (", tokens.span().start);
        self.expressions(&tokens[..comma]);
        self.writer.insert(") {", tokens[comma].offset);
        self.expressions(&tokens[comma + 1..last]);
        self.writer.insert("=> () })", span.end);
        true
    }
}

/// Leaves out the `biased;` of `select!` and `join!`.
pub fn without_bias<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match [tokens.text_at(0), tokens.text_at(1)] {
        ["biased", ";"] => &tokens[2..],
        _ => tokens,
    }
}

/// The expressions that a formatting macro evaluates, and the variables that its string names. The
/// first `plain` arguments are ordinary; later ones may have a key and a sigil, as in `id = %x`.
fn format_arguments<'t, 'a>(
    tokens: &'t [Token<'a>],
    plain: usize,
) -> Option<(Vec<&'t [Token<'a>]>, Vec<Token<'a>>)> {
    let (mut arguments, mut captures, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    let mut start = 0;
    while start < tokens.len() {
        let is_formatted = arguments.len() >= plain;
        let mut is_keyed = false;
        if is_formatted {
            let mut key_end = start + 1;
            while tokens.text_at(key_end) == "." {
                key_end += 2;
            }
            is_keyed =
                tokens[start].class != Class::Open && matches!(tokens.text_at(key_end), "=" | ":");
            if is_keyed {
                keys.push(tokens[start].text);
                start = key_end + 1;
            }
            start += usize::from(matches!(tokens.text_at(start), "%" | "?"));
        }
        let end = fragment::expression(tokens, start)?;
        if !matches!(tokens.text_at(end), "," | ";" | "") {
            return None;
        }
        match &tokens[start..end] {
            [string] if is_formatted && string.class == Class::Text => {
                if !is_keyed && captures.is_empty() {
                    captures.extend(named_in_format(*string));
                }
            }
            argument => arguments.push(argument),
        }
        start = end + 1;
    }
    keys.sort_unstable();
    captures.retain(|capture: &Token| keys.binary_search(&capture.text).is_err());
    Some((arguments, captures))
}

/// The `name` of each `{name}` and `{:name$}`.
fn named_in_format(string: Token) -> Vec<Token> {
    let text = string.text;
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut names, mut at) = (Vec::new(), 0);
    while let Some(brace) = text[at..].find('{').map(|found| at + found) {
        at = brace + 1;
        if text[at..].starts_with('{') || text[..brace].ends_with("\\u") {
            at += usize::from(text[at..].starts_with('{'));
            continue;
        }
        let Some(length) = text[at..].find('}') else {
            break;
        };
        let end = at + length + 1;
        for piece in text[at..end].split_inclusive(|character| !is_word(character)) {
            let word = piece.trim_end_matches(|character| !is_word(character));
            let is_argument =
                at == brace + 1 && piece.ends_with([':', '}']) || piece.ends_with('$');
            let name = Token {
                text: word,
                class: Class::Word,
                offset: string.offset
                    + if string.hygiene == Hygiene::FILE {
                        at as u32
                    } else {
                        0
                    },
                ..string
            };
            if is_argument && word.starts_with(|first: char| !first.is_numeric()) && name.is_name()
            {
                names.push(name);
            }
            at += piece.len();
        }
    }
    names
}
