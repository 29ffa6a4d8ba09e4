//! The file of properties: one entry on each line, which indented lines continue.

use super::cursor::Cursor;
use super::parser::{Definition, parse};
use super::{Fairness, FormulaError, Pattern, Property, Word};
use std::ops::Range;

/// `fairness` holds until the file says otherwise.
pub fn read_properties(
    text: &str,
    patterns: &[Pattern],
    mut fairness: Fairness,
) -> Result<Vec<Property>, FormulaError> {
    let text = &without_comments(text);
    let mut definitions: Vec<Definition> = Vec::new();
    let mut properties: Vec<Property> = Vec::new();
    let mut heading: Option<Word> = None;
    for Range { start, end } in entries(text) {
        let mut cursor = Cursor::new(&text[..end], start);
        let name = name_in(cursor.rest());
        if name.is_none() && cursor.take(&["let"]) {
            let name = cursor.peek_name();
            if name.is_empty() {
                return Err(cursor.expected("a name"));
            }
            cursor.advance(name.len());
            cursor.expect("=")?;
            parse(text, cursor.at..end, patterns, &definitions)?;
            definitions.push((name.to_owned(), cursor.at..end));
        } else if name.is_none() && take_heading(&mut cursor, patterns) {
            if cursor.rest().trim_end().contains(['\n', '\r']) {
                let cause = "a heading takes one line; do not indent the entries after it";
                return Err(FormulaError::new(cursor.at, cause));
            }
            heading = Some(cursor.argument()?);
        } else if cursor.take(&["fairness:", "fairness"]) {
            let choices = [("weak", Fairness::Weak), ("none", Fairness::None)];
            let mut choices = choices.into_iter();
            let chosen = choices.find(|it| cursor.rest().trim_end() == it.0);
            fairness = chosen.ok_or_else(|| cursor.expected("`weak` or `none`"))?.1;
        } else {
            let first = cursor.at + name.map_or(0, |it| it.len() + 1);
            let name = name.map(|it| it.trim_end().to_owned());
            let place = |it: &Option<Word>| it.as_ref().map(|it| it.offset);
            let is_twin = |it: &Property| it.name == name && place(&it.heading) == place(&heading);
            if name.is_some() && properties.iter().any(is_twin) {
                let cause = "an earlier property has this name";
                return Err(FormulaError::new(cursor.at, cause));
            }
            properties.push(Property {
                name,
                fairness,
                heading: heading.clone(),
                ..parse(text, first..end, patterns, &definitions)?
            });
        }
    }
    match properties.is_empty() {
        true => Err(FormulaError::new(0, "the file has no property")),
        false => Ok(properties),
    }
}

fn take_heading(cursor: &mut Cursor, patterns: &[Pattern]) -> bool {
    (patterns.iter()).any(|it| matches!(it, Pattern::Heading(word) if cursor.take(&[word])))
}

/// What comes before a colon on the first line, unless that is within a formula.
fn name_in(entry: &str) -> Option<&str> {
    let (name, rest) = entry.lines().next()?.split_once(':')?;
    let is_name = !name.is_empty() && !name.contains(['(', '"', '=']) && !rest.starts_with(':');
    let is_in_text = name.matches('\'').count() % 2 == 1 && rest.matches('\'').count() % 2 == 1;
    (is_name && !is_in_text).then_some(name)
}

/// A line continues an entry if it is indented further than the entry's first.
fn entries(text: &str) -> Vec<Range<usize>> {
    let mut entries: Vec<Range<usize>> = Vec::new();
    let (mut start, mut margin) = (0, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let (indent, end) = (line.len() - line.trim_start().len(), start + line.len());
        match entries.last_mut() {
            _ if line.trim().is_empty() => {}
            Some(entry) if indent > margin => entry.end = end,
            _ => {
                entries.push(start..end);
                margin = indent;
            }
        }
        start = end;
    }
    entries
}

/// Spaces take their place, so that offsets stay. `worker #2` is a name, and has no comment.
fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        let mut is_quoted = false;
        let comment = line.char_indices().find(|&(at, character)| {
            let (before, after) = (&line[..at], &line[at + character.len_utf8()..]);
            is_quoted ^= character == '"' && !before.ends_with('\\');
            let is_number = after.starts_with(|it: char| it.is_ascii_digit());
            character == '#'
                && !is_quoted
                && (before.trim().is_empty() || before.ends_with([' ', '\t']) && !is_number)
        });
        let end = line.trim_end_matches(['\n', '\r']).len();
        let start = comment.map_or(end, |it| it.0);
        kept.extend([&line[..start], &" ".repeat(end - start), &line[end..]]);
    }
    kept
}
