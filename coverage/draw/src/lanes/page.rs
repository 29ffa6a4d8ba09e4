//! Places the columns, and routes the arrows: level within a lane, curved in the gutters, and
//! through other lanes only between their functions.

mod route;
mod stack;

use super::columns::Block;
use super::{End, Sketch};
use crate::canvas::{Canvas, Stroke};
use crate::geometry::{Direction, Rect, size};
use rustc_hash::FxHashMap;
use stack::{Column, PADDING, PITCH};

const GUTTER: [i32; 2] = [36, 190];

struct Page<'a> {
    sketch: &'a Sketch<'a>,
    columns: Vec<Column>,
    /// The column, the piece and the place within it.
    ends: FxHashMap<End, (usize, usize, Rect)>,
}

pub fn draw(sketch: &Sketch, blocks: &[Vec<Block>]) -> Canvas {
    let columns = blocks
        .iter()
        .map(|blocks| Column::new(blocks.iter().flat_map(|&it| sketch.pieces(it)).collect()));
    let mut page = Page {
        sketch,
        columns: columns.collect(),
        ends: FxHashMap::default(),
    };
    page.index();
    (0..page.columns.len()).for_each(|it| page.sort(it));
    let passes = page.pass_through();
    let tracks = page.choose_tracks();
    page.spread_columns(&passes);
    let mut canvas = Canvas::default();
    page.draw_columns(&mut canvas);
    let ports = page.ports(&passes, &tracks);
    for (index, arrow) in sketch.arrows.iter().enumerate() {
        let stroke = Stroke {
            points: &page.route(arrow, ports[index], &passes[index], tracks[index]),
            direction: Direction::Across,
            heads: arrow.heads,
            label: None,
        };
        canvas.stroke(&stroke, &sketch.tag(arrow));
    }
    canvas
}

impl Page<'_> {
    fn index(&mut self) {
        for (column, own) in self.columns.iter().enumerate() {
            for (index, piece) in own.pieces.iter().enumerate() {
                self.ends.extend(
                    piece
                        .ends
                        .iter()
                        .map(|&(end, rect)| (end, (column, index, rect))),
                );
            }
        }
    }

    fn column_of(&self, end: End) -> usize {
        self.ends[&end].0
    }

    fn rect(&self, end: End) -> Rect {
        let (column, piece, rect) = self.ends[&end];
        let column = &self.columns[column];
        column.pieces[piece].end_within(rect, column.room(piece))
    }

    fn level(&self, end: End) -> i32 {
        self.rect(end).centre().y
    }

    /// Blocks, and the functions of peers, follow the order of what they are joined to.
    fn sort(&mut self, column: usize) {
        let pieces = &self.columns[column].pieces;
        let mut pulls = vec![(0, 0); pieces.len()];
        for [near, far] in self
            .sketch
            .arrows
            .iter()
            .flat_map(|it| [it.ends, [it.ends[1], it.ends[0]]])
        {
            if self.column_of(near) == column && self.column_of(far) != column {
                let pull = &mut pulls[self.ends[&near].1];
                *pull = (pull.0 + self.level(far), pull.1 + 1);
            }
        }
        let mean = |pulls: &[(i32, i32)]| {
            let (sum, count) = pulls
                .iter()
                .fold((0, 0), |all, it| (all.0 + it.0, all.1 + it.1));
            sum.checked_div(count).unwrap_or(i32::MAX)
        };
        let mut keys = Vec::new();
        for block in pieces.chunk_by(|a, b| a.block == b.block) {
            let (first, is_peer) = (
                keys.len(),
                matches!(block[0].block, Block::Lane(it) if self.sketch.lanes[it].is_peer),
            );
            let own = &pulls[first..first + block.len()];
            let level = mean(own);
            let within = (0..block.len()).map(|it| {
                if is_peer && it > 0 {
                    mean(&own[it..=it])
                } else {
                    0
                }
            });
            keys.extend(within.map(|it| (level, first, it)));
        }
        let own = &mut self.columns[column];
        let mut keyed: Vec<_> = keys.into_iter().zip(own.pieces.drain(..)).collect();
        keyed.sort_by_key(|it| it.0);
        let levels: Vec<_> = keyed.iter().map(|it| it.0.0).collect();
        own.pieces = keyed.into_iter().map(|it| it.1).collect();
        own.stack();
        own.lower(&levels);
        self.index();
    }

    /// For each arrow, its height in each column that it passes, from its source on.
    fn pass_through(&mut self) -> Vec<Vec<(usize, i32)>> {
        let mut wishes = Vec::new();
        for (index, arrow) in self.sketch.arrows.iter().enumerate() {
            let mut ends = arrow.ends.map(|it| (self.column_of(it), self.level(it)));
            ends.sort_unstable();
            let [(first, mut y), (last, goal)] = ends;
            for column in first + 1..last {
                let wanted = y + (goal - y) / (last - column + 1) as i32;
                let own = &self.columns[column];
                let gaps = (0..own.pieces.len())
                    .filter(|&it| !own.pieces[it].is_title() || it + 1 == own.pieces.len());
                let piece = gaps
                    .min_by_key(|&it| (own.room(it).bottom() - wanted).abs())
                    .unwrap_or(0);
                wishes.push((column, piece, y + goal, index));
                y = own.room(piece).bottom();
            }
        }
        wishes.sort_unstable();
        for &(column, piece, _, arrow) in &wishes {
            self.columns[column].passing[piece].push(arrow);
        }
        let mut passes = vec![Vec::new(); self.sketch.arrows.len()];
        for (index, column) in self.columns.iter_mut().enumerate() {
            if column.passing.iter().any(|it| !it.is_empty()) {
                column.stack();
            }
            for (piece, arrows) in column.passing.iter().enumerate() {
                let top = column.room(piece).bottom() + PADDING;
                (0..)
                    .zip(arrows)
                    .for_each(|(slot, &it)| passes[it].push((index, top + slot * PITCH)));
            }
        }
        for (arrow, passes) in self.sketch.arrows.iter().zip(&mut passes) {
            if self.column_of(arrow.ends[0]) > self.column_of(arrow.ends[1]) {
                passes.reverse();
            }
        }
        passes
    }

    /// For each arrow within one column, how far out it runs. The shortest are innermost.
    fn choose_tracks(&mut self) -> Vec<Option<i32>> {
        let arrows = self.sketch.arrows.iter().enumerate();
        let within =
            arrows.filter(|(_, it)| self.column_of(it.ends[0]) == self.column_of(it.ends[1]));
        let spans = within.map(|(index, it)| {
            let [a, b] = it.ends.map(|end| self.level(end));
            ((a - b).abs(), a.min(b), self.column_of(it.ends[0]), index)
        });
        let mut spans: Vec<_> = spans.collect();
        spans.sort_unstable();
        let mut tracks = vec![None; self.sketch.arrows.len()];
        for (done, &(length, top, column, index)) in spans.iter().enumerate() {
            let met = spans[..done]
                .iter()
                .filter(|it| it.2 == column && it.1 <= top + length && top <= it.1 + it.0);
            let track = met.filter_map(|it| tracks[it.3]).max().unwrap_or(0) + 1;
            tracks[index] = Some(track);
            self.columns[column].tracks = self.columns[column].tracks.max(track);
        }
        tracks
    }

    /// The first of several columns has its tracks on the left, out of the way.
    fn has_tracks_left(&self, column: usize) -> bool {
        column == 0 && self.columns.len() > 1
    }

    /// The left and the right end of the column with its tracks.
    fn reach(&self, column: usize) -> [i32; 2] {
        let own = &self.columns[column];
        match self.has_tracks_left(column) {
            true => [own.x - own.tracks * PITCH, own.x + own.width],
            false => [own.x, own.x + own.width + own.tracks * PITCH],
        }
    }

    /// A gutter grows with the slant of its arrows.
    fn spread_columns(&mut self, passes: &[Vec<(usize, i32)>]) {
        let mut slants = vec![0; self.columns.len()];
        for (arrow, passes) in self.sketch.arrows.iter().zip(passes) {
            let [from, to] = arrow.ends.map(|it| (self.column_of(it), self.level(it)));
            let stops: Vec<_> = [from]
                .into_iter()
                .chain(passes.iter().copied())
                .chain([to])
                .collect();
            for pair in stops.windows(2).filter(|it| it[0].0 != it[1].0) {
                let gutter = &mut slants[pair[0].0.min(pair[1].0)];
                *gutter = (*gutter).max(60 + (pair[0].1 - pair[1].1).abs()) + 8;
            }
        }
        let mut x = 0;
        for (column, slant) in slants.into_iter().enumerate() {
            self.columns[column].x = x - self.reach(column)[0];
            x = self.reach(column)[1] + (GUTTER[0] + slant / 6).min(GUTTER[1]);
        }
    }

    fn draw_columns(&self, canvas: &mut Canvas) {
        for (index, column) in self.columns.iter().enumerate() {
            let mut first = 0;
            for block in column.pieces.chunk_by(|a, b| a.block == b.block) {
                let (top, bottom) = (
                    column.tops[first] - PADDING,
                    column.bottom(first + block.len() - 1),
                );
                let rect = size(column.width, bottom - top).at(column.x, top);
                if matches!(block[0].block, Block::Lane(_)) {
                    canvas.panel("lane", rect, 10);
                }
                canvas.hold(size(0, 0).at(self.reach(index)[1], bottom));
                for (piece, own) in (first..).zip(block) {
                    own.draw(self.sketch, canvas, column.room(piece));
                }
                first += block.len();
            }
        }
    }
}
