//! Gives each node and each label its layer.

use super::{Link, Node};
use std::cmp::Reverse;

const TIGHTENINGS: usize = 4;

/// The order in which a person reads a graph. Links that go against it are drawn upwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// From the first node, so that only loops go back: for control flow.
    DepthFirst,
    /// By distance from the first node: for machines with many cycles.
    BreadthFirst,
    /// So that links are short, and those which go back weigh little: for graphs with no start.
    Downstream,
    /// As every link runs: for a graph with no cycle, around one node.
    Given,
}

impl Reading {
    /// Whether the graph has a main line, which is best drawn straight.
    pub fn follows_a_path(self) -> bool {
        matches!(self, Self::DepthFirst | Self::BreadthFirst)
    }
}

pub struct Layers {
    pub of_nodes: Vec<usize>,
    pub of_labels: Vec<Option<usize>>,
}

/// For each node, its neighbours and the weights of the links.
type Neighbours = Vec<Vec<(usize, i32)>>;

pub fn layers(nodes: &[Node], links: &[Link], reading: Reading) -> Layers {
    let [before, after] = neighbours(nodes.len(), links.iter().map(|it| (it.from, it.to, it)));
    let order = match reading {
        Reading::DepthFirst | Reading::Given => depth_first(&after),
        Reading::BreadthFirst => breadth_first(&after),
        Reading::Downstream => downstream(&before, &after),
    };
    let mut ranks = ranks(&order, links);
    if reading == Reading::Downstream {
        tighten(&mut ranks, &order, &before, &after);
    }
    let ranks = set_apart(nodes, &order, &ranks);
    // A label lies in the gap next to its link's source.
    let gap_of = |link: &Link| {
        let (from, to) = (ranks[link.from], ranks[link.to]);
        (link.label.width > 0).then(|| if from < to { from } else { from - 1 })
    };
    let mut has_labels = vec![false; nodes.len()];
    (links.iter().filter_map(gap_of)).for_each(|gap| has_labels[gap] = true);
    let mut layer_of = vec![0; nodes.len()];
    for rank in 1..nodes.len() {
        layer_of[rank] = layer_of[rank - 1] + 1 + usize::from(has_labels[rank - 1]);
    }
    let of_labels = links.iter().map(|it| Some(layer_of[gap_of(it)?] + 1));
    Layers {
        of_nodes: ranks.iter().map(|&rank| layer_of[rank]).collect(),
        of_labels: of_labels.collect(),
    }
}

fn neighbours<'a>(
    count: usize,
    links: impl Iterator<Item = (usize, usize, &'a Link)>,
) -> [Neighbours; 2] {
    let (mut before, mut after) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for (from, to, link) in links {
        after[from].push((to, link.weight));
        before[to].push((from, link.weight));
    }
    [before, after]
}

/// Reverse postorder.
fn depth_first(after: &Neighbours) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; after.len()], Vec::new());
    for root in 0..after.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, after[root].iter().rev())];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|it| !seen[it.0]) {
                Some(&(next, _)) => {
                    seen[next] = true;
                    path.push((next, after[next].iter().rev()));
                }
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    order
}

fn breadth_first(after: &Neighbours) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; after.len()], Vec::new());
    let mut done = 0;
    for root in 0..after.len() {
        order.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
        while let Some(&node) = order.get(done) {
            let next = after[node].iter().map(|it| it.0);
            order.extend(next.filter(|&it| !std::mem::replace(&mut seen[it], true)));
            done += 1;
        }
    }
    order
}

/// The greedy method of Eades, Lin and Smyth.
fn downstream(before: &Neighbours, after: &Neighbours) -> Vec<usize> {
    let total = |links: &Vec<(usize, i32)>| links.iter().map(|it| it.1).sum::<i32>();
    let mut inward: Vec<_> = before.iter().map(total).collect();
    let mut outward: Vec<_> = after.iter().map(total).collect();
    let mut left: Vec<_> = (0..after.len()).collect();
    let (mut first, mut last) = (Vec::new(), Vec::new());
    while let Some(place) = (0..left.len()).max_by_key(|&place| {
        let (ins, outs) = (inward[left[place]], outward[left[place]]);
        (ins == 0, outs == 0, outs - ins, Reverse(place))
    }) {
        let node = left.remove(place);
        match outward[node] == 0 && inward[node] > 0 {
            true => last.push(node),
            false => first.push(node),
        }
        before[node].iter().for_each(|it| outward[it.0] -= it.1);
        after[node].iter().for_each(|it| inward[it.0] -= it.1);
    }
    first.extend(last.iter().rev());
    first
}

/// The longest path to each node; then those that are pulled harder from below move down.
fn ranks(order: &[usize], links: &[Link]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    (order.iter().enumerate()).for_each(|(place, &node)| places[node] = place);
    let downward = links
        .iter()
        .map(|it| match places[it.from] < places[it.to] {
            true => (it.from, it.to, it),
            false => (it.to, it.from, it),
        });
    let [above, below] = neighbours(order.len(), downward);
    let mut ranks = vec![0; order.len()];
    for &node in order {
        let after_each = above[node].iter().map(|it| ranks[it.0] + 1);
        ranks[node] = after_each.max().unwrap_or(0);
    }
    let pull = |links: &[(usize, i32)]| links.iter().map(|it| it.1).sum::<i32>();
    for &node in order.iter().rev() {
        let lowest = below[node].iter().map(|it| ranks[it.0] - 1).min();
        if let Some(lowest) = lowest.filter(|_| pull(&below[node]) > pull(&above[node])) {
            ranks[node] = lowest;
        }
    }
    ranks
}

/// Moves each node but the first to the rank where its links are shortest. A light link may turn
/// upwards for that, and a heavy one hardly.
fn tighten(ranks: &mut [usize], order: &[usize], before: &Neighbours, after: &Neighbours) {
    let deepest = ranks.iter().copied().max().unwrap_or(0);
    for &node in std::iter::repeat_n(order.iter().skip(1), TIGHTENINGS).flatten() {
        let cost = |rank: usize| -> Option<usize> {
            let inward = before[node]
                .iter()
                .map(|it| (ranks[it.0], rank, it.1 as usize));
            let outward = after[node]
                .iter()
                .map(|it| (rank, ranks[it.0], it.1 as usize));
            let each = inward.chain(outward).map(|(from, to, weight)| {
                let turning = usize::from(to < from) * (weight - 1).pow(2);
                (from != to).then(|| weight * from.abs_diff(to) + turning)
            });
            each.sum()
        };
        let choices = (0..=deepest).filter_map(|it| Some((cost(it)?, it != ranks[node], it)));
        ranks[node] = choices.min().map_or(ranks[node], |it| it.2);
    }
}

/// Numbers the ranks anew, without empty ones, and with one for each node that stands alone.
fn set_apart(nodes: &[Node], order: &[usize], ranks: &[usize]) -> Vec<usize> {
    let key = |node: usize| (ranks[node], nodes[node].stands_alone.then_some(node));
    let mut sorted = order.to_vec();
    sorted.sort_by_key(|&node| key(node));
    let mut apart = vec![0; nodes.len()];
    for (rank, alike) in sorted.chunk_by(|&a, &b| key(a) == key(b)).enumerate() {
        alike.iter().for_each(|&node| apart[node] = rank);
    }
    apart
}
