//! Boxes joined by arrows, laid out in layers.

use crate::canvas::{Canvas, Form, Heads, Stroke, Tag, Tile};
use crate::geometry::{Direction, Rect, Size, point, size};
use crate::layered::{self, Link, Node, Reading};
use crate::text::{Text, extent};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// How far a loop sticks out of its box.
const LOOP: i32 = 18;
const PORT_ROOM: i32 = 10;
const MOST_PORTS: i32 = 14;
/// The most lines on one arrow. Its tooltip has them all.
const LABEL_LINES: usize = 8;

#[derive(Clone, Default)]
pub struct Diagram {
    boxes: Vec<(Body, Node)>,
    arrows: Vec<Arrow>,
    by_ends: FxHashMap<(usize, usize), usize>,
}

#[derive(Clone)]
enum Body {
    Tile(Tile),
    Inset(Canvas),
}

#[derive(Clone)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: Vec<Text>,
    pub tag: Tag,
    pub heads: Heads,
    /// A heavier arrow is shorter and straighter.
    pub weight: i32,
}

impl Arrow {
    pub fn new(from: usize, to: usize, tag: Tag) -> Self {
        Self {
            from,
            to,
            label: Vec::new(),
            tag,
            heads: Heads::End,
            weight: 2,
        }
    }

    /// It points the same way, but the layout puts its target first.
    pub fn turned(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            heads: match self.heads {
                Heads::End => Heads::Start,
                Heads::Start => Heads::End,
                Heads::Both => Heads::Both,
            },
            ..self
        }
    }
}

impl Diagram {
    /// Boxes are numbered from 0.
    pub fn add(&mut self, tile: Tile) -> usize {
        self.push(tile.size(), Body::Tile(tile))
    }

    pub fn add_inset(&mut self, canvas: Canvas) -> usize {
        self.push(canvas.size, Body::Inset(canvas))
    }

    fn push(&mut self, size: Size, body: Body) -> usize {
        let node = Node {
            size,
            ..Node::default()
        };
        self.boxes.push((body, node));
        self.boxes.len() - 1
    }

    /// Keeps the way to it free from both sides.
    pub fn set_apart(&mut self, index: usize) {
        self.boxes[index].1.stands_alone = true;
    }

    /// Arrows between the same boxes become one, with the labels of all. It keeps only what their
    /// tags agree on. Only a diagram that runs down can have loops.
    pub fn connect(&mut self, arrow: Arrow) {
        let earlier = match self.by_ends.entry((arrow.from, arrow.to)) {
            Entry::Occupied(known) => &mut self.arrows[*known.get()],
            Entry::Vacant(new) => {
                new.insert(self.arrows.len());
                return self.arrows.push(arrow);
            }
        };
        if earlier.label != arrow.label {
            earlier.label.extend(arrow.label);
        }
        if earlier.tag.title != arrow.tag.title {
            earlier.tag.title.extend(["\n", &arrow.tag.title]);
        }
        earlier.tag.status = earlier
            .tag
            .status
            .filter(|&it| arrow.tag.status == Some(it));
        earlier.tag.mark = earlier.tag.mark.filter(|&it| arrow.tag.mark == Some(it));
    }

    /// A tile with many arrows grows, so that their heads stay apart.
    fn make_room_for_ports(&self, nodes: &mut [Node], direction: Direction) {
        let mut counts = vec![[0, 0]; nodes.len()];
        for arrow in &self.arrows {
            counts[arrow.from][0] += 1;
            counts[arrow.to][1] += 1;
        }
        for ((node, (body, _)), [outs, ins]) in nodes.iter_mut().zip(&self.boxes).zip(counts) {
            let (side, ports) = match direction {
                // Arrows that run back put both kinds on one side.
                Direction::Down => (&mut node.size.width, outs + ins),
                Direction::Across => (&mut node.size.height, i32::max(outs, ins)),
            };
            if ports > 2 && matches!(body, Body::Tile(tile) if tile.form != Form::Dot) {
                *side = (*side).max(PORT_ROOM * (ports.min(MOST_PORTS) + 2));
            }
        }
    }

    /// With the place of each box.
    pub fn draw(mut self, direction: Direction, reading: Reading) -> (Canvas, Vec<Rect>) {
        for arrow in self
            .arrows
            .iter_mut()
            .filter(|it| it.label.len() > LABEL_LINES)
        {
            let more = arrow.label.len() - (LABEL_LINES - 1);
            arrow.label.truncate(LABEL_LINES - 1);
            arrow
                .label
                .push(Text::small(&format!("and {more} more lines")));
        }
        let (loops, arrows): (Vec<_>, Vec<_>) = self.arrows.iter().partition(|it| it.from == it.to);
        let mut nodes: Vec<_> = self.boxes.iter().map(|it| it.1).collect();
        self.make_room_for_ports(&mut nodes, direction);
        for arrow in &loops {
            let label = extent(&arrow.label);
            nodes[arrow.from].beside = size(LOOP + 4 + label.width, label.height);
        }
        let links = arrows.iter().map(|it| Link {
            from: it.from,
            to: it.to,
            label: extent(&it.label),
            weight: it.weight,
        });
        let layout = layered::layout(&nodes, &Vec::from_iter(links), direction, reading);
        let mut canvas = Canvas::new(layout.size);
        for ((body, _), &rect) in self.boxes.iter().zip(&layout.nodes) {
            match body {
                Body::Tile(tile) => canvas.tile(tile, rect),
                Body::Inset(inset) => canvas.place(inset, rect.x, rect.y),
            }
        }
        let mut draw = |arrow: &Arrow, points: &[_], corner| {
            let stroke = Stroke {
                points,
                direction,
                heads: arrow.heads,
                label: Some((&arrow.label, corner)),
            };
            canvas.stroke(&stroke, &arrow.tag);
        };
        for (arrow, route) in arrows.iter().zip(&layout.routes) {
            draw(arrow, &route.points, route.label);
        }
        for arrow in loops {
            let rect = layout.nodes[arrow.from];
            let (near, far, middle) = (rect.right(), rect.right() + LOOP, rect.centre().y);
            let points = [(near, 6), (far, 6), (far, -6), (near, -6)];
            let corner = point(far + 4, middle - extent(&arrow.label).height / 2);
            draw(arrow, &points.map(|(x, y)| point(x, middle + y)), corner);
        }
        (canvas, layout.nodes)
    }
}
