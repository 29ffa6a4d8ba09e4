//! One column: its pieces from the top down, with room between them for the arrows that pass.

use crate::geometry::{Rect, size};
use crate::lanes::columns::Block;
use crate::lanes::pieces::Piece;

/// Between a lane's edge and its functions, and between those.
pub const PADDING: i32 = 8;
const BLOCK_GAP: i32 = 14;
/// Between lines that run side by side.
pub const PITCH: i32 = 7;

pub struct Column {
    pub pieces: Vec<Piece>,
    pub tops: Vec<i32>,
    /// For each piece, the arrows that pass below it.
    pub passing: Vec<Vec<usize>>,
    pub x: i32,
    pub width: i32,
    /// How many arrows run beside it, from one of its rows to another.
    pub tracks: i32,
}

impl Column {
    pub fn new(pieces: Vec<Piece>) -> Self {
        let widest = pieces.iter().map(|it| it.size.width).max().unwrap_or(0);
        let mut column = Self {
            passing: vec![Vec::new(); pieces.len()],
            pieces,
            tops: Vec::new(),
            x: 0,
            width: widest + 2 * PADDING,
            tracks: 0,
        };
        column.stack();
        column
    }

    pub fn stack(&mut self) {
        self.tops.clear();
        let mut y = PADDING;
        for (index, piece) in self.pieces.iter().enumerate() {
            if index > 0 && piece.block != self.pieces[index - 1].block {
                y += PADDING + BLOCK_GAP;
            }
            self.tops.push(y);
            y += piece.size.height + PADDING + PITCH * self.passing[index].len() as i32;
        }
    }

    /// Moves each object down towards this level, and what follows it along.
    pub fn lower(&mut self, levels: &[i32]) {
        let mut shift = 0;
        for ((top, piece), &level) in self.tops.iter_mut().zip(&self.pieces).zip(levels) {
            if matches!(piece.block, Block::Hub(_)) && level != i32::MAX {
                shift = shift.max(level - piece.size.height / 2 - *top);
            }
            *top += shift;
        }
    }

    pub fn room(&self, piece: usize) -> Rect {
        size(self.width - 2 * PADDING, self.pieces[piece].size.height)
            .at(self.x + PADDING, self.tops[piece])
    }

    /// Of the piece, and of the arrows that pass below it.
    pub fn bottom(&self, piece: usize) -> i32 {
        self.room(piece).bottom() + PADDING + PITCH * self.passing[piece].len() as i32
    }
}
