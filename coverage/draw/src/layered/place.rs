//! Gives each vertex its axis. As in the method of Brandes and Köpf, vertices are lined up in
//! upright blocks, which keeps long links straight. The blocks then move towards their neighbours.

use super::{Reading, Vertex, positions};
use std::cmp::Reverse;

/// Between a line and whatever is next to it.
const LINE_GAP: i32 = 12;
const PUSHES: usize = 14;
const NUDGES: usize = 4;

#[derive(Clone, Default)]
struct Block {
    /// The blocks beside it, and the least distance to their axes.
    before: Vec<(usize, i32)>,
    after: Vec<(usize, i32)>,
    /// The blocks that it has links with, and their weights.
    pulls: Vec<(usize, i32)>,
}

/// Nothing reaches left of 0.
pub fn axes(vertices: &[Vertex], rows: &[Vec<usize>], node_gap: i32, reading: Reading) -> Vec<i32> {
    let block_of = line_up(vertices, rows, reading);
    let mut blocks = vec![Block::default(); block_of.iter().max().map_or(0, |it| it + 1)];
    for pair in rows.iter().flat_map(|row| row.windows(2)) {
        let (left, right) = (&vertices[pair[0]], &vertices[pair[1]]);
        let gap = match left.is_node && right.is_node {
            true => node_gap,
            false => LINE_GAP,
        };
        let (a, b, least) = (
            block_of[pair[0]],
            block_of[pair[1]],
            left.right + gap + right.left,
        );
        blocks[a].after.push((b, least));
        blocks[b].before.push((a, least));
    }
    for (vertex, &block) in vertices.iter().zip(&block_of) {
        let links = vertex.above.iter().chain(&vertex.below);
        let pulls = links.map(|&(other, weight)| (block_of[other], weight));
        blocks[block].pulls.extend(pulls.filter(|it| it.0 != block));
    }
    let order = left_to_right(&blocks);
    let mut axes = push_apart(&blocks, &order, vec![0; blocks.len()]);
    for _ in 0..PUSHES {
        let wanted = blocks.iter().zip(&axes).map(|(block, &own)| {
            let sum: i32 = block.pulls.iter().map(|it| axes[it.0] * it.1).sum();
            let weight: i32 = block.pulls.iter().map(|it| it.1).sum();
            (sum.checked_div(weight)).map_or(own, |mean| (own + 2 * mean) / 3)
        });
        axes = push_apart(&blocks, &order, wanted.collect());
    }
    for _ in 0..NUDGES {
        for &block in order.iter().chain(order.iter().rev()) {
            axes[block] = nudged(&blocks[block], axes[block], &axes);
        }
    }
    let edges = vertices.iter().zip(&block_of);
    let least = edges.map(|(it, &block)| axes[block] - it.left).min();
    let shift = least.unwrap_or(0);
    block_of.iter().map(|&it| axes[it] - shift).collect()
}

/// The block of each vertex. The links within blocks never cross, so blocks have a left and a right.
fn line_up(vertices: &[Vertex], rows: &[Vec<usize>], reading: Reading) -> Vec<usize> {
    let places = positions(rows);
    let off_centre = |links: &[(usize, i32)], chosen: usize| {
        let left = links.iter().filter(|it| places[it.0] < places[chosen]);
        (2 * left.count() + 1).abs_diff(links.len())
    };
    let (mut block_of, mut blocks) = (vec![usize::MAX; vertices.len()], 0);
    let (mut candidates, mut chosen) = (Vec::new(), Vec::<(usize, usize)>::new());
    for row in rows {
        for &lower in row {
            for &(upper, weight) in &vertices[lower].above {
                let is_within_link = !vertices[upper].is_node && !vertices[lower].is_node;
                let slant = off_centre(&vertices[upper].below, lower)
                    + off_centre(&vertices[lower].above, upper);
                let is_sole = vertices[upper].below.len() == 1 && vertices[lower].above.len() == 1;
                if is_sole || reading.follows_a_path() {
                    candidates.push((Reverse((is_within_link, weight)), slant, upper, lower));
                }
            }
        }
        candidates.sort_by_key(|it| (it.0, it.1));
        chosen.clear();
        for (.., upper, lower) in candidates.drain(..) {
            let (top, bottom) = (places[upper], places[lower]);
            let at = chosen.partition_point(|it| it.0 < top);
            if chosen[..at].last().is_none_or(|it| it.1 < bottom)
                && chosen.get(at).is_none_or(|it| it.0 > top && it.1 > bottom)
            {
                chosen.insert(at, (top, bottom));
                block_of[lower] = block_of[upper];
            }
        }
        for &vertex in row {
            if block_of[vertex] == usize::MAX {
                block_of[vertex] = blocks;
                blocks += 1;
            }
        }
    }
    block_of
}

fn left_to_right(blocks: &[Block]) -> Vec<usize> {
    let mut waiting: Vec<_> = blocks.iter().map(|it| it.before.len()).collect();
    let mut order: Vec<_> = (0..blocks.len()).filter(|&it| waiting[it] == 0).collect();
    let mut done = 0;
    while let Some(&block) = order.get(done) {
        for &(next, _) in &blocks[block].after {
            waiting[next] -= 1;
            order.extend((waiting[next] == 0).then_some(next));
        }
        done += 1;
    }
    order
}

/// Midway between pushing all to the right and all to the left, which keeps every distance too.
fn push_apart(blocks: &[Block], order: &[usize], wanted: Vec<i32>) -> Vec<i32> {
    let (mut right, mut left) = (wanted.clone(), wanted);
    for &block in order {
        right[block] = right[block].max(blocks[block].leftmost(&right));
    }
    for &block in order.iter().rev() {
        left[block] = left[block].min(blocks[block].rightmost(&left));
    }
    let both = left.iter().zip(right);
    both.map(|(a, b)| (a + b).div_euclid(2)).collect()
}

/// Towards the weighted median of its neighbours, as far as there is room.
fn nudged(block: &Block, own: i32, axes: &[i32]) -> i32 {
    let mut pulls: Vec<_> = block.pulls.iter().map(|it| (axes[it.0], it.1)).collect();
    pulls.sort_unstable();
    let total: i32 = pulls.iter().map(|it| it.1).sum();
    let reaching = |share: i32| {
        let mut sum = 0;
        let found = pulls.iter().find(|it| {
            sum += 2 * it.1;
            sum >= share
        });
        found.map_or(own, |it| it.0)
    };
    let wanted = own.clamp(reaching(total), reaching(total + 1));
    wanted.max(block.leftmost(axes)).min(block.rightmost(axes))
}

impl Block {
    fn leftmost(&self, axes: &[i32]) -> i32 {
        let bounds = self.before.iter().map(|it| axes[it.0] + it.1);
        bounds.max().unwrap_or(i32::MIN)
    }

    fn rightmost(&self, axes: &[i32]) -> i32 {
        let bounds = self.after.iter().map(|it| axes[it.0] - it.1);
        bounds.min().unwrap_or(i32::MAX)
    }
}
