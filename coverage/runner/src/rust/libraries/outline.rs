//! Finds the functions of a library's file, also those inside a macro's call.

use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

static COMMENT_OR_LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"//.*|/\*(?s:.*?)\*/|"(?s:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'"#));
/// Rustfmt starts each item on a line of its own.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^ *(?:#\[\w+\] )?(?:(?:pub(?:\(\w+\))?|const|unsafe|async) +)*fn (\w+)[^{;]*\{")
});
static IMPL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^ *(?:unsafe )?impl(?:<[^{;]*?>)?\s+(?:[^{;]*? for (?:&'\w+ )?)?(\w+)[^{;]*\{")
});

pub struct Function {
    pub name: String,
    /// The type of the innermost `impl` around it, or nothing.
    pub owner: String,
    /// From the start of its first line to its opening brace.
    pub header: Range<usize>,
    /// Between its braces.
    pub body: Range<usize>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Keeps the line breaks.
pub fn without_comments(text: &str) -> String {
    let keep = |found: &Captures| match found[0].starts_with('/') {
        true => found[0].matches('\n').collect(),
        false => found[0].to_owned(),
    };
    COMMENT_OR_LITERAL.replace_all(text, keep).into_owned()
}

/// Those with a body, in order.
pub fn functions(text: &str) -> Vec<Function> {
    let text = COMMENT_OR_LITERAL.replace_all(text, |it: &Captures| " ".repeat(it[0].len()));
    let items = |sort: &Regex| -> Vec<_> {
        let item = |found: Captures| {
            let header = found.get(0)?.range();
            let body = header.end..closing_brace(&text, header.end)?;
            Some((found[1].to_owned(), header.start..header.end - 1, body))
        };
        sort.captures_iter(&text).filter_map(item).collect()
    };
    let impls = items(&IMPL);
    let function = |(name, header, body): (String, Range<usize>, _)| {
        let owner = impls.iter().rfind(|it| it.2.contains(&header.start));
        let owner = owner.map(|it| it.0.clone()).unwrap_or_default();
        Function {
            name,
            owner,
            header,
            body,
        }
    };
    items(&FUNCTION).into_iter().map(function).collect()
}

fn closing_brace(text: &str, start: usize) -> Option<usize> {
    let mut depth = 1;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    Some(start + text[start..].bytes().position(closes)?)
}
