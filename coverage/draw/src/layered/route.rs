//! Gives the layers their heights, and each link its ports and its points.

use super::{Chain, LABEL_GAP, Layout, Link, Node, Route, Vertex};
use crate::geometry::{Rect, point, size, spread};

/// A link runs straight for so long next to a node, to make room for its head.
const STUB: i32 = 7;
const PORT_GAP: i32 = 11;
/// Ports keep away from a node's corners.
const PORT_INSET: i32 = 18;
/// The most that a gap grows to give one slanting link room to curve. Many get more.
const MOST_SLACK: i32 = 56;

pub struct Plan<'a> {
    vertices: &'a [Vertex],
    axes: Vec<i32>,
    /// The top and the bottom of each layer.
    bands: Vec<[i32; 2]>,
}

impl<'a> Plan<'a> {
    pub fn new(vertices: &'a [Vertex], rows: &[Vec<usize>], axes: Vec<i32>, gap: i32) -> Self {
        let has_nodes = |row: &[usize]| row.iter().any(|&it| vertices[it].is_node);
        let (mut bands, mut top) = (Vec::new(), 0);
        for (layer, row) in rows.iter().enumerate() {
            let height = row.iter().map(|&it| vertices[it].height).max().unwrap_or(0);
            bands.push([top, top + height]);
            let links = (row.iter())
                .flat_map(|&upper| vertices[upper].below.iter().map(move |it| (upper, it.0)));
            let slants = links.map(|(upper, lower)| (axes[upper] - axes[lower]).abs());
            let widest = (slants.clone().max().unwrap_or(0) / 7).min(MOST_SLACK);
            let slack = widest.max(slants.sum::<i32>() / 80).min(4 * MOST_SLACK);
            let is_full = has_nodes(row) && rows.get(layer + 1).is_some_and(|it| has_nodes(it));
            top += height + slack + if is_full { gap } else { gap / 2 };
        }
        Self {
            vertices,
            axes,
            bands,
        }
    }

    pub fn finish(&self, nodes: &[Node], links: &[Link], chains: &[Chain]) -> Layout {
        let boxes = nodes.iter().enumerate().map(|(index, node)| {
            let x = self.axes[index] - self.vertices[index].left;
            node.size.at(x, self.middle(index) - node.size.height / 2)
        });
        let boxes: Vec<_> = boxes.collect();
        let leaving = ports(&boxes, chains, |_, chain| (chain[0], self.axes[chain[1]]));
        let arriving = ports(&boxes, chains, |index, chain| match *chain {
            [.., _, before, node] => (node, self.axes[before]),
            _ => (chain[1], leaving[index]),
        });
        let routes = (links.iter().zip(chains).enumerate()).map(|(at, (link, chain))| {
            self.route(link, chain, &boxes, [leaving[at], arriving[at]])
        });
        let reach = self.vertices.iter().zip(&self.axes);
        Layout {
            size: size(
                reach.map(|(it, axis)| axis + it.right).max().unwrap_or(0),
                self.bands.last().map_or(0, |it| it[1]),
            ),
            routes: routes.collect(),
            nodes: boxes,
        }
    }

    fn route(&self, link: &Link, chain: &Chain, boxes: &[Rect], ports: [i32; 2]) -> Route {
        let band = |vertex: usize| self.bands[self.vertices[vertex].layer];
        let last = chain.vertices.len() - 1;
        let (upper, lower) = (chain.vertices[0], chain.vertices[last]);
        let is_downward = upper == link.from;
        let stubs = if is_downward { [2, STUB] } else { [STUB, 2] };
        let mut points = vec![
            point(ports[0], boxes[upper].bottom()),
            point(ports[0], band(upper)[1] + stubs[0]),
        ];
        for &vertex in &chain.vertices[1..last] {
            points.extend(band(vertex).map(|y| point(self.axes[vertex], y)));
        }
        points.push(point(ports[1], band(lower)[0] - stubs[1]));
        points.push(point(ports[1], boxes[lower].y));
        if !is_downward {
            points.reverse();
        }
        let label = chain.labelled.map(|vertex| {
            let top = self.middle(vertex) - link.label.height / 2;
            point(self.axes[vertex] + LABEL_GAP, top)
        });
        Route {
            points,
            label: label.unwrap_or_default(),
        }
    }

    fn middle(&self, vertex: usize) -> i32 {
        let [top, bottom] = self.bands[self.vertices[vertex].layer];
        top + (bottom - top) / 2
    }
}

/// Where each chain meets the node at one of its ends. `end` gives that node, and where the chain
/// comes from.
fn ports(
    boxes: &[Rect],
    chains: &[Chain],
    end: impl Fn(usize, &[usize]) -> (usize, i32),
) -> Vec<i32> {
    let ends = chains.iter().enumerate();
    let mut ends: Vec<_> = ends.map(|(at, it)| (end(at, &it.vertices), at)).collect();
    ends.sort_unstable();
    let mut ports = vec![0; chains.len()];
    for side in ends.chunk_by(|a, b| a.0.0 == b.0.0) {
        let rect = boxes[side[0].0.0];
        let (inset, centre) = (PORT_INSET.min(rect.width / 4 + 2), rect.centre().x);
        let bounds = [
            (rect.x + inset).min(centre),
            (rect.right() - inset).max(centre),
        ];
        let mut wanted: Vec<_> = side.iter().map(|it| it.0.1).collect();
        if let [only] = &mut wanted[..]
            && !(bounds[0]..=bounds[1]).contains(only)
        {
            *only = centre;
        }
        spread(&mut wanted, bounds, PORT_GAP);
        (side.iter().zip(wanted)).for_each(|(it, port)| ports[it.1] = port);
    }
    ports
}
