//! Positions as the client counts them, and the piece of text that a place stands for.

use gen_lsp_types::Position;
use threadchart_ir::{Span, line_starts};
use threadchart_pcfg::tokens;

/// The most bytes of arguments that a call's range takes in.
const MAX_ARGUMENT_BYTES: usize = 200;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32]
            .into_iter()
            .find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub fn width(self, text: &str) -> u32 {
        text.chars().map(|it| self.units(it)).sum()
    }

    pub fn column(self, text: &str, offset: usize) -> u32 {
        let offset = text.floor_char_boundary(offset);
        self.width(&text[line_start(text, offset)..offset])
    }

    /// A position past the end of its line or of the text is at that end, and one inside a character
    /// is before it.
    pub fn offset(self, text: &str, position: Position) -> usize {
        let start = line_starts(text)
            .nth(position.line as usize)
            .unwrap_or(text.len());
        let mut column = 0;
        let is_there = |character| {
            column += self.units(character);
            column > position.character || matches!(character, '\n' | '\r')
        };
        text[start..]
            .find(is_there)
            .map_or(text.len(), |at| start + at)
    }

    fn units(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The name that starts at `offset`, or else the character there.
pub fn word(text: &str, offset: u32) -> Span {
    run_of(text, offset, |it| {
        it.is_alphanumeric() || matches!(it, '_' | '$')
    })
}

/// At least one character, unless the line ends there.
pub fn run_of(text: &str, offset: u32, belongs: fn(char) -> bool) -> Span {
    let start = text.floor_char_boundary(offset as usize);
    let rest = &text[start..];
    let length = match rest.find(|it| !belongs(it)) {
        Some(0) if !rest.starts_with(['\n', '\r']) => rest.ceil_char_boundary(1),
        length => length.unwrap_or(rest.len()),
    };
    Span::new(start as u32, (start + length) as u32)
}

/// The name at `offset` with its arguments, if they close on that line: `synchronized (lock)`.
pub fn operation(text: &str, offset: u32) -> Span {
    let name = word(text, offset);
    let from = match name.text(text) {
        "(" => name.start,
        _ => name.end,
    } as usize;
    let near = &text[from..text.floor_char_boundary(from + MAX_ARGUMENT_BYTES)];
    let line = near.split(['\n', '\r']).next().unwrap_or_default();
    let mut depth = 0;
    for token in tokens(line) {
        match token.text {
            "(" => depth += 1,
            _ if depth == 0 => break,
            ")" if depth == 1 => return name.to(span_in(text, token.text)),
            ")" => depth -= 1,
            _ => {}
        }
    }
    name
}

/// Where a slice of `text` lies.
pub fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(start as u32, (start + part.len()) as u32)
}

#[cfg(test)]
mod tests {
    use super::{Encoding, Position, operation};

    #[test]
    fn positions_are_clamped_and_know_every_line_end() {
        let text = "a\r\né🛰b\rc\n";
        let offset = |encoding: Encoding, line, character| {
            encoding.offset(text, Position { line, character })
        };
        let b = text.find('b').unwrap();
        for (encoding, column) in [
            (Encoding::Utf8, 6),
            (Encoding::Utf16, 3),
            (Encoding::Utf32, 2),
        ] {
            assert_eq!(offset(encoding, 1, column), b);
            assert_eq!(encoding.column(text, b), column);
            assert_eq!(offset(encoding, 0, 9), 1);
            assert_eq!(offset(encoding, 2, 0), b + 2);
            assert_eq!(offset(encoding, 9, u32::MAX), text.len());
        }
        assert_eq!(offset(Encoding::Utf16, 1, 2), text.find('🛰').unwrap());
    }

    #[test]
    fn an_operation_takes_in_arguments_that_close_on_its_line() {
        let covered = |text| operation(text, 0).text(text);
        assert_eq!(covered("put(f(\")\"), 1).x()"), "put(f(\")\"), 1)");
        assert_eq!(covered("synchronized (a) { b(); }"), "synchronized (a)");
        assert_eq!(covered("spawn(|| {\n})"), "spawn");
        assert_eq!(covered("hits++; f()"), "hits");
        assert_eq!(covered("() -> f()"), "()");
        assert_eq!(covered(""), "");
    }
}
