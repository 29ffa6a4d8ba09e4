//! Text put together from pieces of a file, which maps its offsets back to that file.

use threadchart_ir::Span;

#[derive(Debug, Default)]
pub struct Excerpt {
    text: String,
    pieces: Vec<Piece>,
    /// The piece at every [`STRIDE`] bytes, up to the start of the last one.
    signposts: Vec<u32>,
}

const STRIDE: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Piece {
    start: u32,
    /// Offsets past the end of a short origin stay at its end.
    origin: Span,
}

impl Excerpt {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            pieces: Vec::new(),
            signposts: Vec::with_capacity(bytes / STRIDE),
        }
    }

    /// Appends `text`, which stands at `offset` in the file.
    pub fn copy(&mut self, text: &str, offset: u32) {
        self.push(text, Span::new(offset, offset + text.len() as u32));
    }

    /// Appends text that is not in the file, and reports all of it at `offset`.
    pub fn insert(&mut self, text: &str, offset: u32) {
        self.push(text, Span::new(offset, offset));
    }

    /// Appends text that starts where `origin` starts and, unless it is one character, ends where
    /// `origin` ends.
    pub fn stand_in(&mut self, text: &str, origin: Span) {
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        self.insert(&text[..last], origin.start);
        self.insert(
            &text[last..],
            if last == 0 { origin.start } else { origin.end },
        );
    }

    /// Appends a space, at which no token starts or ends.
    pub fn separate(&mut self) {
        self.text.push(' ');
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where an offset of the excerpt lies in the file.
    pub fn origin_of(&self, offset: u32) -> u32 {
        self.map(self.piece_at(offset), offset)
    }

    /// Where a range of the excerpt lies in the file.
    pub fn origin(&self, range: Span) -> Span {
        let first = self.piece_at(range.start);
        let in_first = self
            .pieces
            .get(first + 1)
            .is_none_or(|next| range.end <= next.start);
        let last = if in_first {
            first
        } else {
            self.piece_at(range.end - 1)
        };
        let start = self.map(first, range.start);
        Span::new(start, self.map(last, range.end).max(start))
    }

    fn push(&mut self, text: &str, origin: Span) {
        if !text.is_empty() {
            let previous = self.pieces.len().saturating_sub(1) as u32;
            self.signposts
                .resize(self.text.len().div_ceil(STRIDE), previous);
            self.pieces.push(Piece {
                start: self.text.len() as u32,
                origin,
            });
            self.text.push_str(text);
        }
    }

    fn piece_at(&self, offset: u32) -> usize {
        let Some(&near) = self.signposts.get(offset as usize / STRIDE) else {
            return self.pieces.len().saturating_sub(1);
        };
        let later = self.pieces[near as usize + 1..].iter();
        near as usize + later.take_while(|piece| piece.start <= offset).count()
    }

    fn map(&self, piece: usize, offset: u32) -> u32 {
        self.pieces.get(piece).map_or(0, |piece| {
            (piece.origin.start + offset.saturating_sub(piece.start)).min(piece.origin.end)
        })
    }
}
