//! Rewords what the grammar does not know, and leaves out tokens that would only cost parsing time.

use super::fragment;
use super::phrases::is_name;
use super::rewrite::Rewriter;
use super::token::{Class, Token, Trees};
use crate::Edition;

impl<'a> Rewriter<'_, 'a> {
    /// Writes a word that is no part of a longer path, and gives the index after what it took.
    pub(super) fn word(&mut self, tokens: &[Token<'a>], at: usize) -> usize {
        let (word, next) = (&tokens[at], tokens.text_at(at + 1));
        let is_2015 = self.options.edition == Edition::E2015;
        match word.text {
            "safe" if matches!(next, "fn" | "static") => {}
            "unsafe" if matches!(next, "{" | "static" | "mod" | "fn" | "impl") => {}
            "auto" if next == "trait" => {}
            "default" if matches!(next, "type" | "impl" | "const" | "unsafe") => {}
            "extern" if tokens.class_at(at + 1) == Some(Class::Text) => {
                self.writer.token(word);
                return at + 2;
            }
            // `const _: fn() = || { … };` is only there to be type-checked.
            "const" if next == "_" && tokens.text_at(tokens.until(at, &["=", ";"]) + 1) == "||" => {
                self.writer.attributes = None;
                return tokens.after(tokens.until(at, &[";"]));
            }
            "raw" if !matches!(next, "const" | "mut") => self.writer.raw_word(word),
            "try" if next != "{" => self.writer.raw_word(word),
            "async" | "await" if is_2015 && !matches!(next, "fn" | "move" | "{") => {
                self.writer.raw_word(word);
            }
            text => {
                if text == "struct" {
                    self.writer.notes.structs.insert(next);
                }
                self.writer.token(word);
            }
        }
        at + 1
    }

    /// The same for any other single token. Macros leave empty lists and bounds, and spare `+`s.
    pub(super) fn symbol(&mut self, tokens: &[Token<'a>], at: usize) -> usize {
        match [tokens[at].text, tokens.text_at(at + 1)] {
            ["<", ">"] => return at + 2,
            ["::", "<"] if tokens.text_at(at + 2) == ">" => return at + 3,
            ["+", "," | ">" | "where"] | [":", ">"] | ["~", "const"] => {}
            // The grammar takes the `<` of `x as Offset <= y` for the start of type arguments.
            ["<=", _] if ends_with_cast_to_name(&tokens[..at]) => {
                self.writer.insert("<_>", tokens[at].offset);
                self.writer.token(&tokens[at]);
            }
            ["&", _]
                if tokens.class_at(at + 1) == Some(Class::Lifetime)
                    && tokens.text_at(at + 2) != ":" =>
            {
                self.writer.token(&tokens[at]);
                return at + 2;
            }
            [".", _]
                if let [dot, name, open, close, ..] = tokens.starting_at(at)
                    && name.is_name()
                    && is_empty_list(open, close) =>
            {
                self.writer.token(dot);
                self.writer.token(name);
                self.writer.no_arguments(open);
                return at + 4;
            }
            _ => {
                self.writer.token(&tokens[at]);
            }
        }
        at + 1
    }

    /// Writes the name that the `paste` crate makes of `[<a b:upper>]`, if that is what starts here.
    pub(super) fn pasted_name(&mut self, tokens: &[Token<'a>], at: usize) -> Option<usize> {
        let [open, parts @ .., close] = tokens.inside(at) else {
            return None;
        };
        if tokens[at].text != "[" || open.text != "<" || close.text != ">" {
            return None;
        }
        let (mut words, mut parts) = (Vec::<String>::new(), parts.iter());
        while let Some(part) = parts.next() {
            let word = match part.class {
                Class::Word | Class::Literal => part.text.trim_start_matches("r#").to_owned(),
                Class::Text => part.content().to_owned(),
                _ if part.text == ":" => in_case(&words.pop()?, parts.next()?.text),
                _ => return None,
            };
            words.push(word);
        }
        self.writer.insert(&words.concat(), tokens[at].offset);
        Some(tokens.after(at))
    }
}

/// The tokens of the group at `at`, without a last comma that means nothing.
pub fn without_last_comma<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    let is_tuple = tokens[at].text == "(" && fragment::path(tokens, at.max(1) - 1).is_none();
    match tokens.inside(at) {
        [before @ .., last] if last.text == "," && !is_tuple => before,
        all => all,
    }
}

/// As opposed to a cast to a primitive type, which is a keyword to the grammar.
fn ends_with_cast_to_name(tokens: &[Token]) -> bool {
    let backwards = tokens.iter().rev();
    let mut path = backwards.take_while(|it| it.class == Class::Word || it.text == "::");
    path.position(|it| it.text == "as")
        .is_some_and(|length| length > 1 || length == 1 && is_name(tokens[tokens.len() - 1].text))
}

fn is_empty_list(open: &Token, close: &Token) -> bool {
    open.text == "("
        && close.text == ")"
        && open.end() == close.offset
        && open.hygiene == close.hygiene
}

fn in_case(word: &str, case: &str) -> String {
    let mut result = String::new();
    let mut previous = '_';
    for character in word.chars() {
        match case {
            "upper" => result.extend(character.to_uppercase()),
            "camel" if character == '_' => {}
            "camel" if previous == '_' => result.extend(character.to_uppercase()),
            "camel" => result.push(character),
            _ => {
                let starts_word = case == "snake" && character.is_uppercase() && previous != '_';
                result.extend(
                    starts_word
                        .then_some('_')
                        .into_iter()
                        .chain(character.to_lowercase()),
                );
            }
        }
        previous = character;
    }
    result
}
