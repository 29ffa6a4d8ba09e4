//! Sugiyama's layout of a directed graph: layers, an order within each, positions, and routes.
//!
//! A link that spans several layers has a vertex of its own in each, and so has its label. Curves
//! stay in the gaps between layers. So no line crosses a box or a label, and none of those overlap.

mod order;
mod place;
mod rank;
mod route;

pub use rank::Reading;

use crate::geometry::{Direction, Point, Rect, Size};

/// Between a line and its label.
const LABEL_GAP: i32 = 4;
/// A crossing is as bad as a link that runs so far sideways.
const CROSSING_COST: usize = 160;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub size: Size,
    /// Room to keep free on its right, where the graph runs down.
    pub beside: Size,
    /// No other node shares its layer, so a line can reach it from either side.
    pub stands_alone: bool,
}

/// Its ends differ.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: Size,
    /// At least 1. A heavier link is shorter and straighter.
    pub weight: i32,
}

#[derive(Default)]
pub struct Layout {
    pub size: Size,
    pub nodes: Vec<Rect>,
    pub routes: Vec<Route>,
}

pub struct Route {
    pub points: Vec<Point>,
    /// The top left corner of its label.
    pub label: Point,
}

/// A node, or a link on its way through a layer. The nodes come first.
#[derive(Clone, Default)]
struct Vertex {
    layer: usize,
    /// How far it reaches on each side of its axis.
    left: i32,
    right: i32,
    height: i32,
    is_node: bool,
    /// Its neighbours in the layers above and below, with the weights of their links.
    above: Vec<(usize, i32)>,
    below: Vec<(usize, i32)>,
}

/// The vertices of one link, from the top down.
struct Chain {
    vertices: Vec<usize>,
    labelled: Option<usize>,
}

pub fn layout(nodes: &[Node], links: &[Link], direction: Direction, reading: Reading) -> Layout {
    if direction == Direction::Across {
        let nodes = nodes.iter().map(|&node| Node {
            size: node.size.transposed(),
            ..node
        });
        let links = links.iter().map(|&link| Link {
            label: link.label.transposed(),
            ..link
        });
        let (nodes, links) = (Vec::from_iter(nodes), Vec::from_iter(links));
        return downwards(&nodes, &links, reading, [10, 36]).transposed();
    }
    downwards(nodes, links, reading, [22, 22])
}

/// The gaps are those between nodes, and the least between layers.
fn downwards(nodes: &[Node], links: &[Link], reading: Reading, gaps: [i32; 2]) -> Layout {
    let layers = rank::layers(nodes, links, reading);
    let vertices = nodes
        .iter()
        .zip(&layers.of_nodes)
        .map(|(node, &layer)| Vertex {
            layer,
            left: node.size.width / 2,
            right: node.size.width - node.size.width / 2 + node.beside.width,
            height: node.size.height.max(node.beside.height),
            is_node: true,
            ..Vertex::default()
        });
    let mut vertices: Vec<_> = vertices.collect();
    let chains = (links.iter().zip(&layers.of_labels))
        .map(|(link, &label_layer)| chain(link, label_layer, &mut vertices));
    let chains: Vec<_> = chains.collect();
    let candidates = order::candidates(&vertices, reading).into_iter();
    let placed = candidates.map(|(crossings, rows)| {
        let axes = place::axes(&vertices, &rows, gaps[0], reading);
        (
            CROSSING_COST * crossings + slant(&vertices, &axes),
            rows,
            axes,
        )
    });
    let (_, rows, axes) = placed.min_by_key(|it| it.0).unwrap_or_default();
    let plan = route::Plan::new(&vertices, &rows, axes, gaps[1]);
    plan.finish(nodes, links, &chains)
}

/// How far all the links run sideways.
fn slant(vertices: &[Vertex], axes: &[i32]) -> usize {
    let links = (vertices.iter().zip(axes))
        .flat_map(|(vertex, &own)| vertex.below.iter().map(move |it| axes[it.0].abs_diff(own)));
    links.map(|it| it as usize).sum()
}

fn chain(link: &Link, label_layer: Option<usize>, vertices: &mut Vec<Vertex>) -> Chain {
    let mut ends = [link.from, link.to];
    ends.sort_by_key(|&it| vertices[it].layer);
    let mut chain = Chain {
        vertices: vec![ends[0]],
        labelled: None,
    };
    for layer in vertices[ends[0]].layer + 1..vertices[ends[1]].layer {
        let mut vertex = Vertex {
            layer,
            ..Vertex::default()
        };
        if label_layer == Some(layer) {
            (vertex.right, vertex.height) = (LABEL_GAP + link.label.width, link.label.height);
            chain.labelled = Some(vertices.len());
        }
        chain.vertices.push(vertices.len());
        vertices.push(vertex);
    }
    chain.vertices.push(ends[1]);
    for pair in chain.vertices.windows(2) {
        vertices[pair[0]].below.push((pair[1], link.weight));
        vertices[pair[1]].above.push((pair[0], link.weight));
    }
    chain
}

impl Layout {
    fn transposed(mut self) -> Self {
        self.size = self.size.transposed();
        self.nodes.iter_mut().for_each(|it| *it = it.transposed());
        for route in &mut self.routes {
            route.label = route.label.transposed();
            route.points.iter_mut().for_each(|it| *it = it.transposed());
        }
        self
    }
}

/// Each vertex's place within its row.
fn positions(rows: &[Vec<usize>]) -> Vec<usize> {
    let mut positions = vec![0; rows.iter().map(Vec::len).sum()];
    for (position, &vertex) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        positions[vertex] = position;
    }
    positions
}
