//! Orders each layer so that few links cross.

use super::{Reading, Vertex, positions};

const SWEEPS: usize = 12;
/// So many sweeps in a row may bring nothing.
const PATIENCE: usize = 4;
const SWAP_ROUNDS: usize = 4;
/// A graph with no order of its own is also tried from so many shuffled ones.
const RESTARTS: u64 = 24;

type Rows = Vec<Vec<usize>>;

/// Good orders to choose from, each with the number of its crossings. There is at least one.
pub fn candidates(vertices: &[Vertex], reading: Reading) -> Vec<(usize, Rows)> {
    let first = depth_first(vertices);
    let restarts = match reading {
        Reading::Downstream => RESTARTS,
        _ => 0,
    };
    let shuffled = (0..restarts).map(|seed| {
        let (mut random, mut rows) = (fastrand::Rng::with_seed(seed), first.clone());
        for row in &mut rows {
            row.sort_by_cached_key(|_| random.u32(..));
        }
        rows
    });
    let mut starts: Vec<_> = shuffled.collect();
    starts.insert(0, first);
    starts
        .into_iter()
        .map(|it| improved(vertices, it))
        .collect()
}

/// With the number of its crossings.
fn improved(vertices: &[Vertex], mut rows: Rows) -> (usize, Rows) {
    let mut places = positions(&rows);
    let mut best = (crossings(vertices, &rows, &places), 0, rows.clone());
    for sweep in 0..SWEEPS {
        if best.0 == 0 || sweep >= best.1 + PATIENCE {
            break;
        }
        let is_downward = sweep % 2 == 0;
        for step in 1..rows.len() {
            let layer = if is_downward {
                step
            } else {
                rows.len() - 1 - step
            };
            sort_row(&mut rows[layer], &mut places, |it| match is_downward {
                true => &vertices[it].above,
                false => &vertices[it].below,
            });
        }
        swap_neighbours(vertices, &mut rows, &mut places, sweep % 4 >= 2);
        let count = crossings(vertices, &rows, &places);
        if count < best.0 {
            best = (count, sweep, rows.clone());
        }
    }
    (best.0, best.2)
}

/// This has no crossings in a tree, and keeps the branches in the order of the source.
fn depth_first(vertices: &[Vertex]) -> Vec<Vec<usize>> {
    let layers = vertices.iter().map(|it| it.layer + 1).max().unwrap_or(0);
    let (mut rows, mut seen) = (vec![Vec::new(); layers], vec![false; vertices.len()]);
    let mut pending: Vec<_> = (0..vertices.len()).rev().collect();
    pending.retain(|&it| vertices[it].above.is_empty());
    while let Some(vertex) = pending.pop() {
        if !std::mem::replace(&mut seen[vertex], true) {
            rows[vertices[vertex].layer].push(vertex);
            pending.extend(vertices[vertex].below.iter().rev().map(|it| it.0));
        }
    }
    rows
}

/// By the mean place of their neighbours. Those that have none stay where they are.
fn sort_row<'a>(
    row: &mut [usize],
    places: &mut [usize],
    neighbours: impl Fn(usize) -> &'a Vec<(usize, i32)>,
) {
    let mean = |vertex: usize| {
        let sum: usize = neighbours(vertex).iter().map(|it| places[it.0]).sum();
        Some(((sum * 64).checked_div(neighbours(vertex).len())?, vertex))
    };
    let mut moving: Vec<_> = row.iter().filter_map(|&it| mean(it)).collect();
    moving.sort_by_key(|it| it.0);
    let slots = (row.iter_mut().enumerate()).filter(|(_, it)| !neighbours(**it).is_empty());
    for ((place, slot), (_, vertex)) in slots.zip(moving) {
        (*slot, places[vertex]) = (vertex, place);
    }
}

/// Swapping on a tie too lets a later sweep leave a local minimum.
fn swap_neighbours(
    vertices: &[Vertex],
    rows: &mut [Vec<usize>],
    places: &mut [usize],
    on_ties: bool,
) {
    for _ in 0..SWAP_ROUNDS {
        let mut has_gained = false;
        for row in rows.iter_mut() {
            for place in 1..row.len() {
                let (left, right) = (&vertices[row[place - 1]], &vertices[row[place]]);
                let (mut now, mut swapped) = (0, 0);
                for (ours, theirs) in [(&left.above, &right.above), (&left.below, &right.below)] {
                    for (a, b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
                        now += usize::from(places[a.0] > places[b.0]);
                        swapped += usize::from(places[a.0] < places[b.0]);
                    }
                }
                if swapped < now || on_ties && swapped == now && now > 0 {
                    has_gained |= swapped < now;
                    row.swap(place - 1, place);
                    places.swap(row[place - 1], row[place]);
                }
            }
        }
        if !has_gained {
            return;
        }
    }
}

fn crossings(vertices: &[Vertex], rows: &[Vec<usize>], places: &[usize]) -> usize {
    let mut count = 0;
    // Where the links of the vertices so far end, sorted.
    let mut ends: Vec<usize> = Vec::new();
    for row in rows {
        ends.clear();
        for &vertex in row {
            let own = vertices[vertex].below.iter().map(|it| places[it.0]);
            for end in own.clone() {
                count += ends.len() - ends.partition_point(|&it| it <= end);
            }
            for end in own {
                ends.insert(ends.partition_point(|&it| it <= end), end);
            }
        }
    }
    count
}
