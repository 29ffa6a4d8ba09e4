//! Where two versions of a text differ, and where an offset of one lies in the other.

use imara_diff::{Algorithm, Diff, InternedInput};
use threadchart_ir::Span;

/// A piece of the old text, and what stands in its place in the new.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub old: Span,
    pub new: Span,
}

/// In order. Each is of whole lines.
pub fn changed_lines(old: &str, new: &str) -> Vec<Change> {
    changes(old.split_inclusive('\n'), new.split_inclusive('\n'))
}

/// The old text with some of its changes made. They are in order.
pub fn with_changes(old: &str, new: &str, changes: impl IntoIterator<Item = Change>) -> String {
    let (mut text, mut copied) = (String::with_capacity(new.len()), 0);
    for change in changes {
        text += Span::new(copied, change.old.start).text(old);
        text += change.new.text(new);
        copied = change.old.end;
    }
    text + &old[copied as usize..]
}

/// Follows each word and each other character that both texts have. An offset in text that is gone
/// goes to the edge of what replaced it.
pub struct OffsetMap(Vec<Change>);

impl OffsetMap {
    pub fn new(old: &str, new: &str) -> Self {
        // What stands between blanks comes before single words, or brackets would pair up at random.
        let lines = changed_lines(old, new);
        let pieces = refined(lines, [old, new], |it| {
            it.split_inclusive(char::is_whitespace)
        });
        Self(refined(pieces, [old, new], words))
    }

    pub fn start(&self, offset: u32) -> u32 {
        match self.0[..self.0.partition_point(|it| it.old.start <= offset)] {
            [] => offset,
            [.., last] if offset < last.old.end => last.new.start,
            [.., last] => offset - last.old.end + last.new.end,
        }
    }

    pub fn span(&self, span: Span) -> Span {
        let end = match self.0[..self.0.partition_point(|it| it.old.start < span.end)] {
            [] => span.end,
            [.., last] => span.end.saturating_sub(last.old.end) + last.new.end,
        };
        let start = self.start(span.start);
        Span::new(start, end.max(start))
    }
}

/// The changes within each change, between the pieces that `split` gives.
fn refined<'t, Pieces: Iterator<Item = &'t str>>(
    coarse: Vec<Change>,
    [old, new]: [&'t str; 2],
    split: impl Fn(&'t str) -> Pieces,
) -> Vec<Change> {
    let within =
        |span: Span, outer: Span| Span::new(outer.start + span.start, outer.start + span.end);
    let fine = coarse.into_iter().flat_map(|outer| {
        let inner = changes(split(outer.old.text(old)), split(outer.new.text(new)));
        inner.into_iter().map(move |it| Change {
            old: within(it.old, outer.old),
            new: within(it.new, outer.new),
        })
    });
    fine.collect()
}

fn changes<'t>(
    old: impl Iterator<Item = &'t str>,
    new: impl Iterator<Item = &'t str>,
) -> Vec<Change> {
    fn measured<'t>(piece: &'t str, starts: &mut Vec<u32>) -> &'t str {
        starts.push(starts[starts.len() - 1] + piece.len() as u32);
        piece
    }
    let (mut old_starts, mut new_starts) = (vec![0], vec![0]);
    let mut input = InternedInput::default();
    input.update_before(old.map(|it| measured(it, &mut old_starts)));
    input.update_after(new.map(|it| measured(it, &mut new_starts)));
    let bytes = |starts: &[u32], pieces: std::ops::Range<u32>| {
        Span::new(starts[pieces.start as usize], starts[pieces.end as usize])
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    let change = |hunk: imara_diff::Hunk| Change {
        old: bytes(&old_starts, hunk.before),
        new: bytes(&new_starts, hunk.after),
    };
    diff.hunks().map(change).collect()
}

/// Words, runs of blanks and single other characters, which together are all of the text.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let is_blank = |it: char| it == ' ' || it == '\t';
        let end = match first {
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ if is_blank(first) => rest.find(|it| !is_blank(it)),
            _ => Some(first.len_utf8()),
        };
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word)
    })
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_followed_through_new_lines_and_new_indentation() {
        let old = "a();\nlock.take();\ngone();\nz();\n";
        let new = "a();\nif (é) {\n    lock.take();\nz();\n";
        let map = OffsetMap::new(old, new);
        for word in ["a", "lock.take()", "z"] {
            let start = old.find(word).unwrap() as u32;
            let span = map.span(Span::new(start, start + word.len() as u32));
            assert_eq!(span.text(new), word);
        }
        assert!((0..=old.len() as u32).all(|it| new.is_char_boundary(map.start(it) as usize)));
    }
}
