//! Lines of text, and the room that they need. No font is at hand, so widths err on the wide side.

use crate::geometry::{Size, size};
use unicode_width::UnicodeWidthChar;

/// The most characters of a name or of code in a box. The tooltip has the rest.
pub const NAME_LENGTH: usize = 36;
/// The same for a sentence.
pub const PHRASE_LENGTH: usize = 56;

/// Helvetica's widths from space to tilde, in hundredths of the font size. Arial has the same.
const SANS_WIDTHS: [u8; 95] = [
    28, 28, 36, 56, 56, 89, 67, 20, 34, 34, 39, 59, 28, 34, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 59, 59, 59, 56, 102, 67, 67, 73, 73, 67, 62, 78, 73, 28, 50, 67, 56, 84, 73,
    78, 67, 78, 73, 67, 62, 73, 67, 95, 67, 67, 62, 28, 28, 28, 47, 56, 34, 56, 56, 50, 56, 56, 28,
    56, 56, 23, 23, 50, 23, 84, 56, 56, 56, 56, 34, 50, 28, 56, 50, 73, 50, 50, 50, 34, 26, 34, 59,
];
const BOLD_EXTRA: i32 = 6;
const MONOSPACE_WIDTH: i32 = 62;

/// `drawing.css` gives each its font.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Name,
    Plain,
    Small,
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub face: Face,
    pub words: String,
}

impl Face {
    pub fn class(self) -> &'static str {
        match self {
            Self::Name => "b",
            Self::Plain => "p",
            Self::Small => "s",
            Self::Code => "c",
        }
    }

    fn pixels(self) -> i32 {
        match self {
            Self::Name | Self::Plain => 12,
            Self::Code => 11,
            Self::Small => 10,
        }
    }

    pub fn line_height(self) -> i32 {
        self.pixels() + 3
    }

    fn advance(self, character: char) -> i32 {
        let ascii = (character as usize).checked_sub(32);
        match (ascii.and_then(|it| SANS_WIDTHS.get(it)), self) {
            (Some(_), Self::Code) => MONOSPACE_WIDTH,
            (Some(&width), Self::Name) => i32::from(width) + BOLD_EXTRA,
            (Some(&width), _) => i32::from(width) + 1,
            (None, _) if character == '·' => MONOSPACE_WIDTH,
            (None, _) => 70 + 30 * character.width().unwrap_or(1) as i32,
        }
    }
}

impl Text {
    /// On one line, with `…` for what is past `most` characters.
    pub fn cut(face: Face, words: &str, most: usize) -> Self {
        let mut characters = words.chars().map(printable);
        let mut words: String = characters.by_ref().take(most).collect();
        words.extend(characters.next().map(|_| '…'));
        Self { face, words }
    }

    /// A long name loses its middle, since names often differ only at their ends.
    pub fn name(words: &str) -> Self {
        let length = words.chars().count();
        let mut name = Self::cut(Face::Name, words, NAME_LENGTH);
        if length > NAME_LENGTH {
            let start = NAME_LENGTH * 2 / 5;
            name = Self::cut(Face::Name, words, start);
            let end = words.chars().skip(length - (NAME_LENGTH - start - 1));
            name.words.extend(end.map(printable));
        }
        name
    }

    pub fn plain(words: &str) -> Self {
        Self::cut(Face::Plain, words, PHRASE_LENGTH)
    }

    pub fn small(words: &str) -> Self {
        Self::cut(Face::Small, words, PHRASE_LENGTH)
    }

    pub fn code(words: &str) -> Self {
        Self::cut(Face::Code, words, NAME_LENGTH)
    }

    pub fn width(&self) -> i32 {
        let hundredths: i32 = self.words.chars().map(|it| self.face.advance(it)).sum();
        (hundredths * self.face.pixels() + 99) / 100
    }
}

/// Of lines that stand one below the other.
pub fn extent(lines: &[Text]) -> Size {
    let width = lines.iter().map(Text::width).max().unwrap_or(0);
    size(width, lines.iter().map(|it| it.face.line_height()).sum())
}

/// Breaks a sentence at spaces, into lines of about `length` characters.
pub fn wrapped(face: Face, sentence: &str, length: usize) -> Vec<Text> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < length => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
        .iter()
        .map(|it| Text::cut(face, it, length.max(PHRASE_LENGTH)))
        .collect()
}

/// XML cannot carry most control characters, and those that turn the direction of writing would
/// disguise what follows.
fn printable(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    }
}

/// As the content of an element. Line breaks stay.
pub fn push_escaped(out: &mut String, text: &str) {
    if (text.bytes()).all(|it| matches!(it, b' '..=b'~' | b'\n') && !b"<>&".contains(&it)) {
        return out.push_str(text);
    }
    for character in text.chars() {
        match character {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '\n' => out.push('\n'),
            _ => out.push(printable(character)),
        }
    }
}
