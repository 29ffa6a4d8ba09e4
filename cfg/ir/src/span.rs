//! Byte ranges of source text, and their lines and columns.

/// A range of bytes in the decoded text of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// As an end: that of the text.
    pub const OPEN: u32 = u32::MAX;

    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The smallest span that holds both.
    pub fn to(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The text under the span; empty if the span does not fit `text`.
    pub fn text(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize)
            .unwrap_or("")
    }

    /// The same, for a span that may end at [`Self::OPEN`].
    pub fn closed_text(self, text: &str) -> &str {
        match self.end {
            Self::OPEN => Self::new(self.start, text.len() as u32).text(text),
            _ => self.text(text),
        }
    }
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Where each line of a text starts.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
    /// The characters before each [`STRIDE`] bytes, so that a column in a huge line is quick to find.
    characters: Vec<u32>,
}

const STRIDE: usize = 256;

/// A line ends in LF, CR LF or a bare CR.
pub fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
    std::iter::once(0).chain(ends.map(|at| at + 1))
}

fn characters_in(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let starts = line_starts(text).map(|at| at as u32).collect();
        let mut characters = vec![0];
        for (index, stride) in bytes.chunks(STRIDE).enumerate() {
            characters.push(characters[index] + characters_in(stride));
        }
        Self { starts, characters }
    }

    pub fn position(&self, text: &str, offset: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        let is_ascii = self.characters.last() == Some(&(text.len() as u32));
        let before = |offset: u32| {
            let end = text.len().min(offset as usize);
            if is_ascii {
                return end as u32;
            }
            self.characters[end / STRIDE] + characters_in(&text.as_bytes()[end - end % STRIDE..end])
        };
        Position {
            line: line as u32,
            column: before(offset) - before(self.starts[line - 1]) + 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LineIndex;

    #[test]
    fn columns_count_characters_in_a_long_line() {
        let text = format!("é\n{}", "aé€".repeat(400));
        let lines = LineIndex::new(&text);
        for (column, (offset, _)) in (1..).zip(text.char_indices().skip(2)) {
            let position = lines.position(&text, offset as u32);
            assert_eq!((position.line, position.column), (2, column));
        }
    }
}
