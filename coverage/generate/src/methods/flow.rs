//! Minimum-cost flow on arcs without capacities, by the primal-dual method.

use super::refusal::{Budget, Refusal};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const STEPS: usize = 4_000_000_000;
const UNREACHED: i64 = i64::MAX;

#[derive(Clone, Copy)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub cost: u8,
}

/// An arc, seen from one of its ends. Against its direction it takes back flow.
#[derive(Clone, Copy, Default)]
struct Link {
    arc: u32,
    other: u32,
    cost: i8,
    is_forward: bool,
}

struct Network {
    starts: Vec<usize>,
    links: Vec<Link>,
    flows: Vec<u32>,
    surplus: Vec<i64>,
    /// They keep every open link's reduced cost at 0 or above.
    potentials: Vec<i64>,
}

/// The flow on each arc that moves every node's surplus to the nodes with a negative one. Each of
/// the first must be able to reach each of the second.
pub fn cheapest_flow(arcs: &[Arc], surplus: Vec<i64>) -> Result<Vec<u32>, Refusal> {
    let mut budget = Budget::new("the search for the shortest tour", STEPS);
    let mut network = Network::new(arcs, surplus);
    while network.sources().next().is_some() {
        network.raise_potentials();
        loop {
            budget.spend(network.links.len())?;
            if !network.push_along_free_links() {
                break;
            }
        }
    }
    Ok(network.flows)
}

impl Network {
    fn new(arcs: &[Arc], surplus: Vec<i64>) -> Self {
        let mut starts = vec![0; surplus.len() + 1];
        for arc in arcs {
            starts[arc.from as usize] += 1;
            starts[arc.to as usize] += 1;
        }
        for node in 0..surplus.len() {
            starts[node + 1] += starts[node];
        }
        let mut links = vec![Link::default(); 2 * arcs.len()];
        for (arc, it) in (0..).zip(arcs) {
            for (node, other, sign) in [(it.from, it.to, 1), (it.to, it.from, -1)] {
                starts[node as usize] -= 1;
                links[starts[node as usize]] = Link {
                    arc,
                    other,
                    cost: sign * it.cost as i8,
                    is_forward: sign > 0,
                };
            }
        }
        Self {
            starts,
            links,
            flows: vec![0; arcs.len()],
            potentials: vec![0; surplus.len()],
            surplus,
        }
    }

    fn sources(&self) -> impl Iterator<Item = usize> {
        (0..self.surplus.len()).filter(|&node| self.surplus[node] > 0)
    }

    fn links_from(&self, node: usize) -> &[Link] {
        &self.links[self.starts[node]..self.starts[node + 1]]
    }

    fn room(&self, link: Link) -> i64 {
        if link.is_forward {
            i64::MAX
        } else {
            self.flows[link.arc as usize].into()
        }
    }

    fn reduced_cost(&self, node: usize, link: Link) -> i64 {
        i64::from(link.cost) + self.potentials[node] - self.potentials[link.other as usize]
    }

    fn is_free(&self, node: usize, link: Link) -> bool {
        self.reduced_cost(node, link) == 0 && self.room(link) > 0
    }

    /// Makes the cheapest ways from the sources free.
    fn raise_potentials(&mut self) {
        let mut distances = vec![UNREACHED; self.surplus.len()];
        let mut open = BinaryHeap::from_iter(self.sources().map(|node| Reverse((0, node))));
        for node in self.sources() {
            distances[node] = 0;
        }
        let mut farthest = 0;
        while let Some(Reverse((distance, node))) = open.pop() {
            if distance > distances[node] {
                continue;
            }
            farthest = distance;
            for &link in self.links_from(node) {
                let (other, further) = (
                    link.other as usize,
                    distance + self.reduced_cost(node, link),
                );
                if further < distances[other] && self.room(link) > 0 {
                    distances[other] = further;
                    open.push(Reverse((further, other)));
                }
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += distance.min(farthest);
        }
    }

    /// How many free links each node is from a source.
    fn levels(&self) -> Vec<u32> {
        let mut levels = vec![u32::MAX; self.surplus.len()];
        let mut order = Vec::from_iter(self.sources());
        for &node in &order {
            levels[node] = 0;
        }
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            done += 1;
            for &link in self.links_from(node) {
                let other = link.other as usize;
                if levels[other] == u32::MAX && self.is_free(node, link) {
                    levels[other] = levels[node] + 1;
                    order.push(other);
                }
            }
        }
        levels
    }

    /// One phase of Dinic's algorithm. False if no flow could move.
    fn push_along_free_links(&mut self) -> bool {
        let levels = self.levels();
        let mut next = self.starts.clone();
        let mut has_moved = false;
        let mut path = Vec::<Link>::new();
        for source in Vec::from_iter(self.sources()) {
            let end = |path: &[Link]| path.last().map_or(source, |link| link.other as usize);
            while self.surplus[source] > 0 {
                let node = end(&path);
                if self.surplus[node] < 0 {
                    self.push(source, node, &path);
                    path.clear();
                    has_moved = true;
                } else if next[node] < self.starts[node + 1] {
                    let link = self.links[next[node]];
                    if levels[link.other as usize] == levels[node] + 1 && self.is_free(node, link) {
                        path.push(link);
                    } else {
                        next[node] += 1;
                    }
                } else if path.pop().is_some() {
                    next[end(&path)] += 1;
                } else {
                    break;
                }
            }
        }
        has_moved
    }

    fn push(&mut self, source: usize, sink: usize, path: &[Link]) {
        let wanted = self.surplus[source].min(-self.surplus[sink]);
        let amount = path
            .iter()
            .map(|&link| self.room(link))
            .fold(wanted, i64::min);
        self.surplus[source] -= amount;
        self.surplus[sink] += amount;
        for link in path {
            let flow = &mut self.flows[link.arc as usize];
            *flow = if link.is_forward {
                *flow + amount as u32
            } else {
                *flow - amount as u32
            };
        }
    }
}
