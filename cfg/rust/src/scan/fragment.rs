//! Finds where an expression, type, pattern or item ends, without looking inside its groups.
//!
//! Each function takes the index of the first token, and gives the index after the last.

use super::token::{Class, Token, Trees};

/// The fragment that a `macro_rules!` matcher calls `specifier`.
pub fn specified(specifier: &str, tokens: &[Token], start: usize) -> Option<usize> {
    if specifier == "vis" {
        return Some(visibility(tokens, start));
    }
    let first = tokens.get(start)?;
    let tree = |fits: bool| fits.then(|| tokens.after(start));
    match specifier {
        "tt" => tree(true),
        // The `paste` crate would have made a name of `[<a b>]` by now.
        "ident" if first.text == "[" => tree(tokens.inside(start).last()?.text == ">"),
        "ident" => tree(first.class == Class::Word && first.text != "_"),
        "lifetime" => tree(first.class == Class::Lifetime),
        "block" => tree(first.text == "{"),
        "literal" => literal(tokens, start + usize::from(first.text == "-")),
        "expr" | "expr_2021" => expression(tokens, start),
        "ty" | "path" => written_type(tokens, start),
        "pat" => pattern(tokens, start, &[",", "=>", "=", "if", "in", ";"]),
        "pat_param" => pattern(tokens, start, &[",", "=>", "=", "if", "in", ";", "|"]),
        "meta" => meta(tokens, start),
        "item" => item(tokens, start),
        "stmt" if first.text == "let" => Some(tokens.until(start, &[";"])),
        "stmt" => expression(tokens, start).or_else(|| item(tokens, start)),
        _ => None,
    }
}

/// The expressions of a list with commas, if that is all the tokens are.
pub fn expressions<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Vec<&'t [Token<'a>]>> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let end = expression(tokens, start)?;
        if !matches!(tokens.text_at(end), "," | "") {
            return None;
        }
        found.push(&tokens[start..end]);
        start = end + 1;
    }
    Some(found)
}

/// Whether the tokens are one item or more.
pub fn are_items(tokens: &[Token]) -> bool {
    let mut next = Some(0);
    while let Some(start) = next.filter(|&start| start < tokens.len()) {
        next = item(tokens, start);
    }
    next.is_some() && !tokens.is_empty()
}

pub fn expression(tokens: &[Token], start: usize) -> Option<usize> {
    let mut at = start;
    loop {
        at = operand(tokens, at)?;
        loop {
            at = match tokens.text_at(at) {
                "(" | "[" | "{" | "?" => tokens.after(at),
                "!" if tokens.class_at(at + 1) == Some(Class::Open) => tokens.after(at + 1),
                "::" if tokens.text_at(at + 1).starts_with('<') => angles(tokens, at + 1)?,
                "." | "::" => match tokens.class_at(at + 1)? {
                    Class::Word | Class::Literal => at + 2,
                    _ => return None,
                },
                "as" => written_type(tokens, at + 1)?,
                _ => break,
            };
        }
        match tokens.text_at(at) {
            // `operand` reads the dots, as the end of a range may be left out.
            ".." | "..=" => {}
            "else" => at += 1,
            operator if is_binary(operator) => at += 1,
            _ => return Some(at),
        }
    }
}

/// The prefixes of an operand, and its first tree.
fn operand(tokens: &[Token], mut at: usize) -> Option<usize> {
    let mut is_optional = false;
    loop {
        let (text, class) = (tokens.text_at(at), tokens.class_at(at));
        at = match text {
            "" | "," | ";" | "=>" => return is_optional.then_some(at),
            "#" => tokens.after(at + 1),
            "-" | "!" | "*" | "&" | "&&" | "::" | "mut" | "move" | "unsafe" | "const" | "loop"
            | "if" | "while" | "match" | "||" => at + 1,
            "async" if matches!(tokens.text_at(at + 1), "move" | "|" | "||") => at + 1,
            ".." | "..=" | "return" | "break" | "continue" | "yield" => at + 1,
            "|" => tokens.until(at + 1, &["|"]) + 1,
            "->" => written_type(tokens, at + 1)?,
            "let" => tokens.until(at, &["="]) + 1,
            "for" => tokens.until(at, &["in"]) + 1,
            "<" | "<<" => return angles(tokens, at),
            "{" if tokens.text_at(at + 2) == ":" && tokens[at + 1].class != Class::Lifetime => {
                return None;
            }
            _ if class == Some(Class::Lifetime) => {
                at + 1 + usize::from(tokens.text_at(at + 1) == ":")
            }
            _ if class == Some(Class::Punctuation) => return None,
            _ if class == Some(Class::Word) && !tokens[at].is_name() => return None,
            _ => return Some(tokens.after(at)),
        };
        is_optional = matches!(text, ".." | "return" | "break" | "continue" | "yield")
            || is_optional && class == Some(Class::Lifetime);
    }
}

#[rustfmt::skip]
fn is_binary(operator: &str) -> bool {
    matches!(
        operator,
        "+" | "-" | "*" | "/" | "%" | "^" | "&" | "|" | "&&" | "||" | "<<" | ">>" | "==" | "!="
            | "<" | ">" | "<=" | ">=" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=" | "&=" | "|="
            | "<<=" | ">>="
    )
}

pub fn written_type(tokens: &[Token], start: usize) -> Option<usize> {
    let (mut at, mut takes_bounds) = (start, false);
    loop {
        let first = tokens.get(at)?;
        takes_bounds |= matches!(first.text, "dyn" | "impl");
        let is_bound = first.class == Class::Lifetime && at > start && tokens[at - 1].text == "+";
        let (end, is_prefix) = match first.text {
            "&" | "&&" | "*" | "?" | "::" | "mut" | "const" | "dyn" | "impl" | "unsafe"
            | "extern" => (at + 1, true),
            "for" => (angles(tokens, at + 1)?, true),
            "<" | "<<" => (angles(tokens, at)?, false),
            "(" | "[" | "!" | "fn" => (tokens.after(at), false),
            _ if first.is_name() || is_bound => (at + 1, false),
            _ if first.class == Class::Lifetime => (at + 1, true),
            _ if first.class == Class::Text && at > start => (at + 1, true),
            _ => return None,
        };
        at = end;
        if is_prefix {
            continue;
        }
        loop {
            at = match tokens.text_at(at) {
                "<" | "<<" => angles(tokens, at)?,
                "(" => tokens.after(at),
                "!" if tokens.class_at(at + 1) == Some(Class::Open) => tokens.after(at + 1),
                "::" | "->" => break,
                "+" if takes_bounds => break,
                _ => return Some(at),
            };
        }
        at += 1;
    }
}

/// `<…>`.
pub fn angles(tokens: &[Token], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0);
    loop {
        match tokens.get(at)?.text {
            text @ ("<" | "<<") => depth += text.len() as isize,
            text @ (">" | ">>") => depth -= text.len() as isize,
            ";" => return None,
            _ => {}
        }
        at = tokens.after(at);
        if depth <= 0 {
            return Some(at);
        }
    }
}

fn pattern(tokens: &[Token], start: usize, stops: &[&str]) -> Option<usize> {
    Some(tokens.until(start, stops)).filter(|&end| end > start)
}

fn literal(tokens: &[Token], start: usize) -> Option<usize> {
    let token = tokens.get(start)?;
    let fits = matches!(token.class, Class::Text | Class::Literal);
    (fits || matches!(token.text, "true" | "false")).then_some(start + 1)
}

fn meta(tokens: &[Token], start: usize) -> Option<usize> {
    let end = path(tokens, start).or((tokens.text_at(start) == "unsafe").then_some(start + 1))?;
    match tokens.text_at(end) {
        "=" => expression(tokens, end + 1),
        "(" | "[" | "{" => Some(tokens.after(end)),
        _ => Some(end),
    }
}

/// A path without type arguments.
pub fn path(tokens: &[Token], start: usize) -> Option<usize> {
    let mut at = start + usize::from(tokens.text_at(start) == "::");
    tokens.get(at).filter(|first| first.is_name())?;
    while tokens.text_at(at + 1) == "::" && tokens.class_at(at + 2) == Some(Class::Word) {
        at += 2;
    }
    Some(at + 1)
}

pub fn visibility(tokens: &[Token], start: usize) -> usize {
    match [0, 1, 2].map(|ahead| tokens.text_at(start + ahead)) {
        ["pub", "(", "crate" | "super" | "self" | "in"] => tokens.after(start + 1),
        ["pub", ..] => start + 1,
        _ => start,
    }
}

/// The index of the word that says which item this is, past its visibility and qualifiers.
pub fn item_keyword(tokens: &[Token], start: usize) -> usize {
    let mut at = visibility(tokens, start);
    loop {
        let qualifies = match tokens.text_at(at) {
            "unsafe" | "async" | "default" | "auto" | "safe" => {
                tokens.class_at(at + 1) == Some(Class::Word)
            }
            "const" => matches!(tokens.text_at(at + 1), "fn" | "unsafe" | "async" | "extern"),
            "extern" => {
                let abi = usize::from(tokens.class_at(at + 1) == Some(Class::Text));
                let qualifies = tokens.text_at(at + 1 + abi) == "fn";
                at += abi * usize::from(qualifies);
                qualifies
            }
            _ => false,
        };
        if !qualifies {
            return at;
        }
        at += 1;
    }
}

fn item(tokens: &[Token], mut start: usize) -> Option<usize> {
    while tokens.text_at(start) == "#" {
        start = tokens.after(start + 1 + usize::from(tokens.text_at(start + 1) == "!"));
    }
    let keyword = item_keyword(tokens, start);
    let end = match tokens.text_at(keyword) {
        "use" | "const" | "static" | "type" => tokens.until(keyword, &[";"]),
        "struct" | "enum" if tokens.text_at(keyword + 2) == ":" => return None,
        "fn" | "struct" | "enum" | "union" | "mod" | "impl" | "trait" | "extern"
        | "macro_rules" => tokens.until(keyword, &[";", "{"]),
        _ => {
            let bang = path(tokens, keyword).filter(|&bang| tokens.text_at(bang) == "!")?;
            match tokens.text_at(bang + 1) {
                "{" => bang + 1,
                _ => Some(tokens.after(bang + 1)).filter(|&end| tokens.text_at(end) == ";")?,
            }
        }
    };
    (end < tokens.len()).then(|| tokens.after(end))
}
