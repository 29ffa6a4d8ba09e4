//! Respells the Java that the grammar does not know as Java that it does.
//!
//! The names that it makes up hold a `·`, which the grammar takes for a letter.

use super::tokens::{Edits, Tokens};
use std::ops::Range;

/// A `super(…)` or `this(…)` after other statements becomes a call of this method.
pub const CONSTRUCTOR: &str = "$·constructor";
/// `case A _, B _` becomes a record pattern with this name.
pub const ALTERNATIVES: &str = "$·alternatives";
/// Joins the parts of a qualified name in a pattern into one word.
pub const DOT: &str = "·";

pub fn respell(tokens: &mut Tokens) {
    let mut edits = Edits::default();
    for at in 0..tokens.len() {
        match (tokens.text(at), tokens.text(at + 1)) {
            ("import", "module") if tokens.text(at + 2) != "." => {
                module_import(tokens, at, &mut edits)
            }
            ("super" | "this", "(") if matches!(tokens.text_before(at), ";" | "}") => {
                edits.insert_before(at + 1, ".");
                edits.insert_before(at + 1, CONSTRUCTOR);
            }
            ("case", _) => case_label(tokens, at + 1, &mut edits),
            ("instanceof", _) => {
                let open = name_end(tokens, at + 1);
                if tokens.text(open) == "(" {
                    let end = pattern_end(tokens, open, |text| text != "(");
                    simplify_pattern(tokens, at + 1..end, &mut edits);
                }
            }
            // The annotation in `String @Nullable ... names`.
            ("@", _) => {
                let end = name_end(tokens, at + 1);
                if tokens.text(end) == "." {
                    edits.remove(at..end);
                }
            }
            _ => {}
        }
    }
    tokens.apply(edits);
}

/// A module is by convention named after its main package.
fn module_import(tokens: &Tokens, at: usize, edits: &mut Edits) {
    edits.remove([at + 1]);
    edits.insert_before(name_end(tokens, at + 2), ".*");
}

fn case_label(tokens: &mut Tokens, start: usize, edits: &mut Edits) {
    let end = pattern_end(tokens, start, |text| matches!(text, "-" | ":" | "when"));
    let first_end = pattern_end(tokens, start, |text| text == ",");
    let is_pattern = matches!(tokens.text_before(first_end), "_" | ")");
    if first_end < end && is_pattern && tokens.text(start) != "(" {
        edits.insert_before(start, ALTERNATIVES);
        edits.insert_before(start, "(");
        edits.insert_before(end, ")");
    }
    simplify_pattern(tokens, start..end, edits);
}

/// The first token outside parentheses and type arguments that `ends` a pattern.
fn pattern_end(tokens: &Tokens, start: usize, ends: impl Fn(&str) -> bool) -> usize {
    let mut depth = 0;
    let end = (start..tokens.len()).find(|&at| {
        let text = tokens.text(at);
        let is_end =
            depth <= 0 && ends(text) || matches!(text, ";" | "{" | "}" | "case" | "instanceof");
        depth += i32::from(matches!(text, "(" | "<")) - i32::from(matches!(text, ")" | ">"));
        is_end
    });
    end.unwrap_or(tokens.len())
}

fn simplify_pattern(tokens: &mut Tokens, pattern: Range<usize>, edits: &mut Edits) {
    for at in pattern {
        match tokens.text(at) {
            "final" => edits.remove([at]),
            "@" => edits.remove(at..name_end(tokens, at + 1)),
            "." if tokens[at - 1].is_name() && is_name(tokens, at + 1) => {
                tokens[at].text = DOT;
                tokens[at].follows_space = false;
                tokens[at + 1].follows_space = false;
            }
            _ => {}
        }
    }
}

/// The index after `a.b.C`.
fn name_end(tokens: &Tokens, start: usize) -> usize {
    let mut end = start + usize::from(is_name(tokens, start));
    while matches!(tokens.text(end), "." | DOT) && is_name(tokens, end + 1) {
        end += 2;
    }
    end
}

fn is_name(tokens: &Tokens, at: usize) -> bool {
    tokens.get(at).is_some_and(|token| token.is_name())
}
