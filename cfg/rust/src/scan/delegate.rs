//! Expands the `delegate` crate's `to target { fn name(&self, …); }` to methods that forward calls.

use super::token::{Class, Token, Trees};
use super::{delimiters, fragment};

/// None if the arguments use more of that crate than plain forwarding and `#[call(name)]`.
pub fn expand<'a>(mut arguments: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let mut output = Vec::new();
    while !arguments.is_empty() {
        let list = arguments.until(0, &["{"]);
        let target = arguments.get(1..list).filter(|target| {
            arguments[0].text == "to" && fragment::expression(target, 0) == Some(target.len())
        })?;
        for signature in arguments.inside(list).separated(";") {
            forward(signature, target, &mut output)?;
        }
        arguments = arguments.starting_at(arguments.after(list));
    }
    delimiters::measure_groups(&mut output);
    Some(output)
}

fn forward<'a>(
    signature: &[Token<'a>],
    target: &[Token<'a>],
    output: &mut Vec<Token<'a>>,
) -> Option<()> {
    let keyword = signature.until(0, &["fn"]);
    let (before, name) = (&signature[..keyword], signature.get(keyword + 1)?);
    let renamed = before
        .windows(3)
        .find(|it| it[0].text == "call" && it[1].text == "(");
    let callee = *renamed.map_or(name, |it| &it[2]);
    let list = match signature.text_at(keyword + 2) {
        "<" => fragment::angles(signature, keyword + 2)?,
        _ => keyword + 2,
    };
    let parameters = signature.inside(list);
    let receiver = parameters.until(0, &[","]);
    if callee.class != Class::Word || parameters.until(0, &["self"]) >= receiver {
        return None;
    }
    let end = signature.span().end;
    let made_up = |text, class| Token::made_up(text, class, end);
    output.extend_from_slice(signature);
    output.push(made_up("{", Class::Open));
    output.extend_from_slice(target);
    output.extend([
        made_up(".", Class::Punctuation),
        callee,
        made_up("(", Class::Open),
    ]);
    let mut at = receiver + 1;
    while at < parameters.len() {
        let parameter = parameters[at];
        if !parameter.is_name() || parameters.text_at(at + 1) != ":" {
            return None;
        }
        output.extend([parameter, made_up(",", Class::Punctuation)]);
        at = fragment::written_type(parameters, at + 2)? + 1;
    }
    output.push(made_up(")", Class::Close));
    if before.iter().any(|token| token.text == "async") {
        output.extend([
            made_up(".", Class::Punctuation),
            made_up("await", Class::Word),
        ]);
    }
    output.push(made_up("}", Class::Close));
    Some(())
}
