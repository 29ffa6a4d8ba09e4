//! How deep in brackets a run of tokens goes.

pub fn nesting(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Whether it closes all that it opens, and nothing else.
pub fn is_balanced<'a>(mut tokens: impl Iterator<Item = &'a str>) -> bool {
    let depth = tokens.try_fold(0, |depth, token| {
        Some(depth + nesting(token)).filter(|&it| it >= 0)
    });
    depth == Some(0)
}
