//! The things that are stacked in a column: a lane's title, a function, or an object.

use super::columns::Block;
use super::{Card, End, Owner, Row, Sketch};
use crate::atlas::Detail;
use crate::canvas::{Canvas, Form, Tag, Tile};
use crate::flow::Flow;
use crate::geometry::{Rect, Size, size};
use crate::status::Key;
use crate::text::{Face, Text};
use std::sync::Arc;
use threadchart_ir::InstructionRef;
use threadchart_pcfg::Point;

const PADDING: i32 = 8;
const ROW_GAP: i32 = 5;

pub struct Piece {
    pub block: Block,
    pub size: Size,
    /// Where each end lies, from the piece's top and within its least width.
    pub ends: Vec<(End, Rect)>,
    title: Tile,
    body: Body,
}

enum Body {
    None,
    /// In the order of [`Piece::ends`].
    Rows(Vec<Tile>),
    Flow(Arc<Flow>),
}

impl Sketch<'_> {
    pub fn pieces(&self, block: Block) -> Vec<Piece> {
        match block {
            Block::Hub(hub) => {
                let mut piece = Piece::bare(block, self.atlas.object_tile(self.hubs[hub]));
                piece.ends.push((End::Hub(hub), piece.size.at(0, 0)));
                vec![piece]
            }
            Block::Lane(lane) => {
                let cards = (0..self.lanes[lane].cards.len()).map(|card| self.card(lane, card));
                let title = Piece::bare(block, self.lane_title(self.lanes[lane].owner));
                [title].into_iter().chain(cards).collect()
            }
        }
    }

    fn lane_title(&self, owner: Owner) -> Tile {
        let (form, name, remark) = match owner {
            Owner::Thread(thread) => return self.atlas.thread_tile(thread),
            Owner::Many(_) => (Form::Threads, "many threads", "code that they share"),
            Owner::Nobody => (Form::More, "no thread", "nothing in the source runs it"),
        };
        Tile::new(
            form,
            [Text::name(name), Text::small(remark)],
            Tag::titled(name),
        )
    }

    fn card(&self, lane: usize, card: usize) -> Piece {
        let Card {
            function,
            remark,
            rows,
        } = &self.lanes[lane].cards[card];
        let mut title = self.atlas.function_heading(*function, remark);
        let unfolds = self.detail == Detail::Unfolded && !self.lanes[lane].is_peer;
        // A far end may have added a function that was not counted.
        let flow = (unfolds.then(|| self.atlas.flow(*function)))
            .filter(|it| (1..=crate::MOST_NODES).contains(&it.graph.nodes.len()));
        title.tag.function = flow.is_none().then_some(*function);
        let mut piece = Piece::bare(Block::Lane(lane), title);
        let mut rows: Vec<_> = rows.iter().enumerate().collect();
        rows.sort_by_key(|it| (it.1.site.point != Point::Entry, it.1.site.location));
        let rows = rows
            .into_iter()
            .map(|(row, it)| (End::Row { lane, card, row }, it));
        match flow {
            Some(flow) => self.fill_with_flow(&mut piece, rows, flow),
            None => self.fill_with_rows(&mut piece, rows),
        }
        piece
    }

    fn fill_with_rows<'r>(&self, piece: &mut Piece, rows: impl Iterator<Item = (End, &'r Row)>) {
        let mut tiles = Vec::new();
        for (end, row) in rows {
            let tile = self.row_tile(row);
            let own = tile.size();
            piece.ends.push((end, own.at(PADDING, piece.size.height)));
            piece.size.width = piece.size.width.max(own.width + 2 * PADDING);
            piece.size.height += own.height + ROW_GAP;
            tiles.push(tile);
        }
        piece.size.height += (PADDING - ROW_GAP) * i32::from(!tiles.is_empty());
        piece.body = Body::Rows(tiles);
    }

    fn fill_with_flow<'r>(
        &self,
        piece: &mut Piece,
        rows: impl Iterator<Item = (End, &'r Row)>,
        flow: Arc<Flow>,
    ) {
        let (figure, title) = (flow.figure(self.atlas), piece.size);
        let body = figure.canvas.size;
        piece.size = size(
            title.width.max(body.width + 2 * PADDING),
            title.height + body.height + PADDING,
        );
        for (end, row) in rows {
            // A thread that never ends has no exit, so the function's title stands for it.
            let node = flow
                .graph
                .node_at(row.site.point)
                .map(|it| figure.nodes[it.index()]);
            let rect = node.map(|it| it.moved((piece.size.width - body.width) / 2, title.height));
            piece.ends.push((
                end,
                rect.unwrap_or(size(piece.size.width, title.height).at(0, 0)),
            ));
        }
        piece.body = Body::Flow(flow);
    }

    fn row_tile(&self, row: &Row) -> Tile {
        let (atlas, site) = (self.atlas, row.site);
        let at = atlas.line(site.location);
        let (lines, title) = match site.point {
            Point::Instruction(instruction) => {
                let function = site.function;
                let code = atlas.pcfg.quote_instruction(InstructionRef {
                    function,
                    instruction,
                });
                let deed = Text::cut(Face::Small, &row.deed, 44);
                let lines = vec![Text::code(&format!("{}: {code}", at.line)), deed];
                (lines, format!("{code}\n{}", row.deed))
            }
            _ => (vec![Text::small(&row.deed)], row.deed.clone()),
        };
        let ties = atlas.ties.at(site.location).map(|it| it.0);
        let feasible = ties.filter(|it| it.edge.infeasible.is_none());
        let blend = feasible.fold(atlas.statuses.get(Key::Site(site.location)), |all, it| {
            all | it.blend
        });
        let tag = Tag {
            kind: row.kind,
            status: atlas.status(blend),
            ..atlas.tag(&title, Some(at))
        };
        Tile::new(Form::Code, lines, tag)
    }
}

impl Piece {
    fn bare(block: Block, title: Tile) -> Self {
        Self {
            block,
            size: title.size(),
            ends: Vec::new(),
            title,
            body: Body::None,
        }
    }

    pub fn is_title(&self) -> bool {
        matches!((self.block, &self.body), (Block::Lane(_), Body::None))
    }

    /// Where an end lies if the piece is given this room.
    pub fn end_within(&self, end: Rect, room: Rect) -> Rect {
        let spare = room.width - self.size.width;
        match self.body {
            Body::Rows(_) => {
                size(room.width - 2 * PADDING, end.height).at(room.x + end.x, room.y + end.y)
            }
            Body::Flow(_) | Body::None => end.moved(room.x + spare / 2, room.y),
        }
    }

    pub fn draw(&self, sketch: &Sketch, canvas: &mut Canvas, room: Rect) {
        let title = size(room.width, self.title.size().height).at(room.x, room.y);
        match &self.body {
            Body::None if self.is_title() => return canvas.tile(&self.title, room),
            Body::None => {
                return canvas.tile(&self.title, self.end_within(self.size.at(0, 0), room));
            }
            Body::Rows(_) | Body::Flow(_) => canvas.panel("card", room, 7),
        }
        canvas.tile(&self.title, title);
        if let Body::Rows(tiles) = &self.body {
            for (tile, end) in tiles.iter().zip(&self.ends) {
                canvas.tile(tile, self.end_within(end.1, room));
            }
        } else if let Body::Flow(flow) = &self.body {
            let figure = &flow.figure(sketch.atlas).canvas;
            let own = figure
                .size
                .at((self.size.width - figure.size.width) / 2, title.height);
            let Rect { x, y, .. } = self.end_within(own, room);
            canvas.place(figure, x, y);
        }
    }
}
