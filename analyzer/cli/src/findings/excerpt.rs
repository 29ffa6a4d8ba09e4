//! The lines of source around some places, made fit for a terminal.

use crate::output::steers_terminal;
use std::ops::Range;
use threadchart_ir::SourceFile;

/// The most bytes of a line that are kept on each side of a place.
const MARGIN: usize = 160;
/// Places that are further apart than this many bytes do not share an excerpt.
const REACH: usize = 4096;
const CUT: &str = "...";

pub struct Excerpt<'a> {
    file: &'a SourceFile,
    range: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// The line that holds `offset`, or the part of a long line around it.
    pub fn around(file: &'a SourceFile, offset: u32) -> Self {
        let text = &file.text;
        let at = text.floor_char_boundary(offset as usize);
        let from = text.ceil_char_boundary(at.saturating_sub(MARGIN));
        let to = text.floor_char_boundary(at + MARGIN);
        let start = text[from..at]
            .rfind(is_line_end)
            .map_or(from, |it| from + it + 1);
        let end = text[at..to].find(is_line_end).map_or(to, |it| at + it);
        Self {
            file,
            range: start..end,
        }
    }

    /// Grows to the end of `next`, if that is on its last line or a little further down.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let (start, end) = (self.range.start, next.range.end);
        let fits = std::ptr::eq(self.file, next.file)
            && (self.range.end..start + REACH).contains(&end)
            && (self.file.text[start..end].split(is_line_end)).all(|it| it.len() <= 2 * MARGIN);
        if fits {
            self.range.end = end;
        }
        fits
    }

    pub fn is_cut_at_start(&self) -> bool {
        self.file.text[..self.range.start].ends_with(|it| !is_line_end(it))
    }

    /// Each character keeps its length in bytes, so that places keep their offsets.
    pub fn text(&self) -> String {
        let mut shown = self.opening().to_owned();
        let mut characters = self.file.text[self.range.clone()].chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\r' if characters.peek() != Some(&'\n') => shown.push('\n'),
                '\t' | '\n' => shown.push(character),
                _ if steers_terminal(character) => shown += &" ".repeat(character.len_utf8()),
                _ => shown.push(character),
            }
        }
        let after = &self.file.text[self.range.end..];
        if after.starts_with(|it| !is_line_end(it)) {
            shown += CUT;
        }
        shown
    }

    /// The word or the character at `offset`, as a range of [`Self::text`].
    pub fn token_at(&self, offset: u32) -> Range<usize> {
        let at = self.file.text.floor_char_boundary(offset as usize);
        let rest = self.file.text.get(at..self.range.end).unwrap_or_default();
        let length = match rest.find(|it: char| !it.is_alphanumeric() && it != '_') {
            Some(0) => rest.ceil_char_boundary(1),
            word => word.unwrap_or(rest.len()),
        };
        let start = self.opening().len() + at.saturating_sub(self.range.start);
        start..start + length
    }

    fn opening(&self) -> &'static str {
        if self.is_cut_at_start() { CUT } else { "" }
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}
