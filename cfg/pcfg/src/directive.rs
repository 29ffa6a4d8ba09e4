//! The comments that speak to threadchart, and the lines that they speak of.

use crate::tokens;
use memchr::memmem::Finder;
use rayon::prelude::*;
use std::ops::RangeInclusive;
use threadchart_ir::{FileId, Location, SourceFile, Span, Workspace};

/// The verb of a comment that excuses a gap in coverage.
pub const JUSTIFY: &str = "justify";
/// The verb of a comment that has firmware send its coverage.
pub const DUMP: &str = "dump";

const MARKER: &str = "threadchart:";
/// How far below a comment the end of a statement or a signature is looked for.
const MAX_BYTES: usize = 4096;
const MAX_LINES: u32 = 64;

/// A comment that starts with `threadchart:`.
pub struct Directive<'w> {
    /// Where that word is.
    pub at: Location,
    /// What follows it.
    pub text: &'w str,
    pub lines: RangeInclusive<u32>,
}

/// Sorted by place. `comments` finds those of a file.
pub fn directives(
    workspace: &Workspace,
    comments: fn(&SourceFile) -> Vec<Span>,
) -> Vec<Directive<'_>> {
    let marker = Finder::new(MARKER);
    let ids = (0..workspace.files.len()).into_par_iter().map(FileId::new);
    let marked = ids.filter(|&id| marker.find(workspace.files[id].text.as_bytes()).is_some());
    let all = marked.flat_map_iter(|file| {
        let source = &workspace.files[file];
        comments(source).into_iter().filter_map(move |comment| {
            let words = inside(comment.text(&source.text));
            let offset = offset_in(&source.text, words);
            Some(Directive {
                at: Location { file, offset },
                text: words.strip_prefix(MARKER)?,
                lines: covered_lines(source, comment),
            })
        })
    });
    all.collect()
}

impl<'w> Directive<'w> {
    /// The rest of the text, if its first word is `verb`.
    pub fn after(&self, verb: &str) -> Option<&'w str> {
        let rest = self.text.trim_start().strip_prefix(verb);
        rest.filter(|rest| !rest.starts_with(char::is_alphanumeric))
    }

    /// `part` is a slice of the text.
    pub fn place_of(&self, part: &str) -> Location {
        Location {
            offset: self.at.offset + MARKER.len() as u32 + offset_in(self.text, part),
            ..self.at
        }
    }
}

/// A comment without its delimiters.
fn inside(comment: &str) -> &str {
    let words = match comment.strip_prefix("/*") {
        Some(block) => block.strip_suffix("*/").unwrap_or(block),
        None => comment,
    };
    let is_decoration = |it: char| matches!(it, '/' | '*' | '!') || it.is_whitespace();
    words.trim_start_matches(is_decoration).trim_end()
}

/// A comment that follows code covers its own line. Any other covers the code after it.
fn covered_lines(source: &SourceFile, comment: Span) -> RangeInclusive<u32> {
    let text = &source.text;
    let line_of = |offset| source.position(offset).line;
    let before = text[..comment.start as usize].trim_end();
    let own = line_of(comment.start);
    let follows_code = !before.is_empty() && line_of(before.len() as u32) == own;
    let end = comment.end as usize;
    let after = &text[end..text.floor_char_boundary(end + MAX_BYTES)];
    match head_of(after).filter(|_| !follows_code) {
        Some(ends) => {
            let [first, last] = ends.map(|token| line_of(offset_in(text, token)));
            first..=last.min(first + MAX_LINES)
        }
        None => own..=own,
    }
}

/// The first and last token of the statement or declaration that starts `code`, with its
/// annotations and without its body.
fn head_of(code: &str) -> Option<[&str; 2]> {
    let mut tokens = tokens(code).map(|token| token.text);
    let first = tokens.next()?;
    let (mut last, mut depth, mut in_annotation) = (first, 0, false);
    for token in std::iter::once(first).chain(tokens) {
        last = token;
        match token {
            "@" | "#" if depth == 0 => in_annotation = true,
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => {
                depth -= 1;
                in_annotation &= depth > 0;
            }
            "{" | "}" if in_annotation && depth > 0 => {}
            ";" | "," if depth > 0 => {}
            "{" | "}" | ";" | "," | ")" | "]" => break,
            _ => {}
        }
    }
    Some([first, last])
}

/// Where a slice of `text` starts.
fn offset_in(text: &str, part: &str) -> u32 {
    (part.as_ptr().addr() - text.as_ptr().addr()) as u32
}
