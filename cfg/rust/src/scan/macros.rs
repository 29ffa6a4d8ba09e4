//! The `macro_rules!` definitions that one file of a package offers to the others.

use super::delimiters::token_trees;
use super::token::{Class, Token, Trees};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Macros {
    /// The text of each macro's rules.
    rules: FxHashMap<Box<str>, Box<str>>,
}

impl Macros {
    /// The macros of one file, but for those inside its functions.
    pub fn defined_in(text: &str) -> Macros {
        let mut macros = Self::default();
        if memchr::memmem::find(text.as_bytes(), b"macro_rules").is_none() {
            return macros;
        }
        let (tokens, _) = token_trees(text).unwrap_or_default();
        let mut at = 0;
        while at < tokens.len() {
            at = if let Some((name, rules)) = definition(&tokens, at) {
                let entry = macros.rules.entry(name.into());
                entry.or_insert_with(|| rules.span().text(text).into());
                tokens.after(at + 3)
            } else if tokens[at].text == "fn" {
                tokens.after(tokens.until(at, &["{", ";", "}", ")", "]"]))
            } else {
                at + 1
            };
        }
        macros
    }

    /// Adds the macros of another file. Of two with one name, the earlier stays.
    pub fn extend(&mut self, other: Macros) {
        for (name, rules) in other.rules {
            self.rules.entry(name).or_insert(rules);
        }
    }

    pub(super) fn rules_of(&self, name: &str) -> Option<Vec<Token<'_>>> {
        Some(token_trees(self.rules.get(name)?).ok()?.0)
    }
}

/// The name and the rules of the `macro_rules! name { … }` that starts at `at`.
pub fn definition<'t, 'a>(
    tokens: &'t [Token<'a>],
    at: usize,
) -> Option<(&'a str, &'t [Token<'a>])> {
    let defines = tokens.text_at(at) == "macro_rules"
        && tokens.text_at(at + 1) == "!"
        && tokens.class_at(at + 2) == Some(Class::Word)
        && tokens.class_at(at + 3) == Some(Class::Open);
    defines.then(|| {
        (
            tokens.text_at(at + 2).trim_start_matches("r#"),
            tokens.inside(at + 3),
        )
    })
}
