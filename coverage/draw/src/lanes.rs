//! The parallel control-flow graph: a lane for each thread, and synchronisation edges between them.
//!
//! [`cards`] chooses what the lanes hold, [`arrows`] joins it and adds the far ends, [`columns`] puts
//! the lanes side by side, and [`page`] draws them.

mod arrows;
mod cards;
mod columns;
mod page;
mod pieces;
mod rows;

use crate::Drawing;
use crate::atlas::{Atlas, Detail, SharedId, Subject};
use crate::canvas::Heads;
use crate::flow::MOST_NODES;
use crate::status::Blend;
use std::collections::BTreeSet;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{EdgeKind, Site, ThreadId};

/// What the drawing holds, before anything has a place.
struct Sketch<'a> {
    atlas: &'a Atlas<'a>,
    subject: Subject,
    detail: Detail,
    lanes: Vec<Lane>,
    hubs: Vec<SharedId>,
    arrows: Vec<Arrow>,
    notes: BTreeSet<String>,
    /// Some functions or operations of the subject found no room.
    is_cut: bool,
}

struct Lane {
    owner: Owner,
    /// It is there only for the far ends of edges.
    is_peer: bool,
    cards: Vec<Card>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Thread(ThreadId),
    /// Too many threads for a lane each, at the sources (0) or the targets (1) of edges.
    Many(usize),
    /// For source that has no thread.
    Nobody,
}

/// One function in one lane.
struct Card {
    function: FunctionRef,
    /// Who calls it, or how many threads run it.
    remark: String,
    rows: Vec<Row>,
}

/// An operation, or the entry or exit of a thread.
#[derive(Clone)]
struct Row {
    site: Site,
    kind: Option<EdgeKind>,
    /// What it does, such as "sends on inbox".
    deed: String,
    object: Option<SharedId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum End {
    Row {
        lane: usize,
        card: usize,
        row: usize,
    },
    /// An object that stands for the edges between many places.
    Hub(usize),
}

struct Arrow {
    ends: [End; 2],
    kind: EdgeKind,
    heads: Heads,
    blend: Blend,
    /// Why it cannot happen.
    infeasible: Option<&'static str>,
}

impl Atlas<'_> {
    /// `None` if there is nothing to draw, or more than [`MOST_NODES`] to draw unfolded.
    pub fn lanes(&self, subject: Subject, detail: Detail) -> Option<Drawing> {
        let mut sketch = Sketch {
            atlas: self,
            subject,
            detail,
            lanes: Vec::new(),
            hubs: Vec::new(),
            arrows: Vec::new(),
            notes: BTreeSet::new(),
            is_cut: false,
        };
        sketch.add_subject();
        if sketch.lanes.is_empty() || detail == Detail::Unfolded && !sketch.can_unfold() {
            return None;
        }
        sketch.add_arrows();
        let canvas = page::draw(&sketch, &columns::arrange(&sketch));
        Some(self.finish(canvas, sketch.notes.into_iter().collect()))
    }
}

impl Sketch<'_> {
    fn can_unfold(&self) -> bool {
        let mut cards = self.lanes.iter().flat_map(|it| &it.cards);
        let mut nodes = 0;
        !self.is_cut
            && cards.all(|card| {
                nodes += self.atlas.flow(card.function).graph.nodes.len();
                nodes <= MOST_NODES
            })
    }

    fn row(&self, end: End) -> Option<&Row> {
        match end {
            End::Row { lane, card, row } => Some(&self.lanes[lane].cards[card].rows[row]),
            End::Hub(_) => None,
        }
    }

    fn lane_of(&self, owner: Owner) -> Option<usize> {
        self.lanes.iter().position(|it| it.owner == owner)
    }

    fn find(&self, lane: usize, site: Site) -> Option<End> {
        let cards = &self.lanes[lane].cards;
        let card = cards.iter().position(|it| it.function == site.function)?;
        let row = (cards[card].rows.iter()).position(|it| it.site.location == site.location)?;
        Some(End::Row { lane, card, row })
    }

    /// Makes its lane and its card, where they are missing.
    fn add_row(&mut self, owner: Owner, row: Row, remark: impl FnOnce() -> String) -> End {
        let lane = self.lane_of(owner).unwrap_or_else(|| {
            self.lanes.push(Lane {
                owner,
                is_peer: !matches!(self.subject, Subject::Object(_)),
                cards: Vec::new(),
            });
            self.lanes.len() - 1
        });
        if let Some(known) = self.find(lane, row.site) {
            return known;
        }
        let (cards, function) = (&mut self.lanes[lane].cards, row.site.function);
        let card = cards.iter().position(|it| it.function == function);
        let card = card.unwrap_or_else(|| {
            cards.push(Card {
                function,
                remark: remark(),
                rows: Vec::new(),
            });
            cards.len() - 1
        });
        cards[card].rows.push(row);
        let row = cards[card].rows.len() - 1;
        End::Row { lane, card, row }
    }
}
