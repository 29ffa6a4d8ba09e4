//! Chooses which lanes stand side by side, and which above each other.

use super::{End, Sketch};
use crate::atlas::Subject;
use threadchart_pcfg::EdgeKind;

/// Up to so many lanes of one lock stand side by side.
const ABREAST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Lane(usize),
    Hub(usize),
}

impl From<End> for Block {
    fn from(end: End) -> Self {
        match end {
            End::Row { lane, .. } => Self::Lane(lane),
            End::Hub(hub) => Self::Hub(hub),
        }
    }
}

/// From left to right, and each from the top down. None is empty.
pub fn arrange(sketch: &Sketch) -> Vec<Vec<Block>> {
    let lanes = (0..sketch.lanes.len()).map(Block::Lane);
    let hubs = (0..sketch.hubs.len()).map(Block::Hub);
    let (peers, own): (Vec<_>, Vec<_>) = (lanes.clone())
        .partition(|&it| matches!(it, Block::Lane(lane) if sketch.lanes[lane].is_peer));
    let is_lock = sketch.arrows.iter().all(|it| it.kind == EdgeKind::Lock);
    let mut columns = match sketch.subject {
        Subject::Thread(_) => around(sketch, own, peers.into_iter().chain(hubs)),
        Subject::Object(_) if !sketch.hubs.is_empty() || !is_lock || own.len() > ABREAST => {
            around(sketch, hubs.collect(), lanes)
        }
        _ => {
            let others = peers.into_iter().chain(hubs).collect();
            shortened(
                sketch,
                own.into_iter().map(|it| vec![it]).chain([others]).collect(),
            )
        }
    };
    columns.retain(|it| !it.is_empty());
    columns
}

/// What mostly gives is on the left of the centre, and what mostly gets on its right.
fn around(
    sketch: &Sketch,
    centre: Vec<Block>,
    others: impl Iterator<Item = Block>,
) -> Vec<Vec<Block>> {
    let directed = sketch.arrows.iter().filter(|it| it.kind != EdgeKind::Lock);
    let balance = |block: Block| -> i32 {
        let signs = directed.clone().map(|arrow| {
            let [gives, gets] = arrow.ends.map(|end| i32::from(Block::from(end) == block));
            // Who starts a thread mostly joins it too, and belongs before it.
            (gives - gets) * i32::from(arrow.kind != EdgeKind::Join)
        });
        signs.sum()
    };
    let height = |block: &Block| match *block {
        Block::Lane(lane) => {
            (sketch.lanes[lane].cards.iter()).fold(1, |sum, it| sum + 1 + it.rows.len())
        }
        Block::Hub(_) => 1,
    };
    let mut others: Vec<_> = others.map(|it| (balance(it), it)).collect();
    others.sort_by_key(|it| it.0 == 0);
    let mut sides = [Vec::new(), Vec::new()];
    for (balance, block) in others {
        let [left, right]: [usize; 2] = sides.each_ref().map(|it| it.iter().map(height).sum());
        let is_right = balance < 0
            || balance == 0
                && (right < left
                    || right == left && centre.iter().any(|it| matches!(it, Block::Lane(_))));
        sides[usize::from(is_right)].push(block);
    }
    let [left, right] = sides;
    vec![left, centre, right]
}

/// Moves one column at a time, for as long as that makes the arrows shorter.
fn shortened(sketch: &Sketch, mut columns: Vec<Vec<Block>>) -> Vec<Vec<Block>> {
    columns.retain(|it| !it.is_empty());
    let column_of = |end: End| {
        columns
            .iter()
            .position(|it| it.contains(&end.into()))
            .unwrap_or(0)
    };
    let arrows: Vec<_> = sketch
        .arrows
        .iter()
        .map(|it| it.ends.map(column_of))
        .collect();
    let cost = |order: &[usize]| -> usize {
        let mut places = vec![0_usize; order.len()];
        (order.iter().enumerate()).for_each(|(place, &column)| places[column] = place);
        let lengths = arrows.iter().map(|it| (places[it[0]], places[it[1]]));
        lengths
            .map(|(from, to)| 8 * from.abs_diff(to) + usize::from(to < from))
            .sum()
    };
    let count = columns.len();
    let mut order: Vec<_> = (0..count).collect();
    loop {
        let moves = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
        let moved = moves.map(|(from, to)| {
            let mut other = order.clone();
            let column = other.remove(from);
            other.insert(to, column);
            (cost(&other), other)
        });
        match moved.min().filter(|it| it.0 < cost(&order)) {
            Some((_, better)) => order = better,
            None => return order.iter().map(|&it| columns[it].clone()).collect(),
        }
    }
}
