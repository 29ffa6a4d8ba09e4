//! Cuts an ECMAScript expression into tokens.

/// Longest first.
const SYMBOLS: [&str; 16] = [
    "===", "!==", ">>>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "**", "++", "--", "??",
    "=>",
];

/// A name with its dots, a number, a string with its quotes, or a symbol; empty at the end.
pub(super) fn split_token(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let length = match text.chars().next() {
        None => 0,
        Some(quote @ ('\'' | '"')) => text[1..].find(quote).map_or(text.len(), |end| end + 2),
        Some(first) if is_name_character(first) => text
            .find(|it| !is_name_character(it) && it != '.')
            .unwrap_or(text.len()),
        Some(first) => SYMBOLS
            .iter()
            .find(|it| text.starts_with(**it))
            .map_or(first.len_utf8(), |it| it.len()),
    };
    text.split_at(length)
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_numeric()) && text.chars().all(is_name_character)
}

/// The text between the quotes.
pub(super) fn string(token: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote))
}

/// Decimal, hexadecimal, binary or octal. `010` is none, as ECMAScript's versions differ on it.
pub(super) fn integer(token: &str) -> Option<i64> {
    let token = token.to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0b", 2), ("0o", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((token.strip_prefix(prefix)?, radix)));
    let (digits, radix) = match prefixed {
        Some(prefixed) => prefixed,
        None => {
            let (whole, fraction) = token.split_once('.').unwrap_or((&token, ""));
            let is_whole =
                fraction.bytes().all(|it| it == b'0') && (whole == "0" || !whole.starts_with('0'));
            is_whole.then_some((whole, 10))?
        }
    };
    i64::from_str_radix(digits, radix).ok()
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}
