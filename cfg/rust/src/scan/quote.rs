//! Makes up tokens from a template.

use super::delimiters::{measure_groups, token_trees};
use super::token::{Token, Trees};

/// The template's tokens, reported at `offset`, with `parts[n]` for each `$n`. The parts keep their
/// own places, but no longer count as standing in the file.
pub(super) fn quote<'a>(
    template: &'static str,
    offset: u32,
    parts: &[&[Token<'a>]],
) -> Vec<Token<'a>> {
    let (tokens, _) = token_trees(template).unwrap_or_default();
    let (mut output, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let index = tokens
            .text_at(at + 1)
            .parse()
            .ok()
            .filter(|_| token.text == "$");
        match index.and_then(|it: usize| parts.get(it)) {
            Some(part) => {
                output.extend(
                    part.iter()
                        .map(|it| Token::made_up(it.text, it.class, it.offset)),
                );
                at += 2;
            }
            None => {
                output.push(Token::made_up(token.text, token.class, offset));
                at += 1;
            }
        }
    }
    measure_groups(&mut output);
    output
}
