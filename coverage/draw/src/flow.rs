//! One function's control flow, with the status of each node and edge.

mod standing;

use crate::Drawing;
use crate::atlas::{Atlas, edge_kind};
use crate::canvas::{Canvas, Form, Tag, Tile};
use crate::diagram::{Arrow, Diagram};
use crate::geometry::{Direction, Rect, size};
use crate::layered::Reading;
use crate::legend::Mark;
use crate::picture::{self, edge_words, node_shape};
use crate::status::Blend;
use crate::text::{Face, Text};
use std::sync::OnceLock;
use threadchart_ir::{FunctionRef, IndexVec, InstructionId, Location};
use threadchart_pcfg::{EdgeKind, EventKind, FlowEdge, FlowEdgeKind, FlowGraph, NodeId, Usage};

/// The most nodes of control flow in one drawing.
pub const MOST_NODES: usize = 400;
const CARD_PADDING: i32 = 10;
const ARM_LENGTH: usize = 24;

pub struct Flow {
    function: FunctionRef,
    pub graph: FlowGraph,
    pub nodes: IndexVec<NodeId, Blend>,
    pub edges: Vec<Blend>,
    figure: OnceLock<Figure>,
}

pub struct Figure {
    pub canvas: Canvas,
    /// By `NodeId`. The way to a node that synchronises, enters or returns is free from both sides.
    pub nodes: Vec<Rect>,
}

impl Atlas<'_> {
    /// One function's control flow. `None` if it has no body, or more than [`MOST_NODES`].
    pub fn function(&self, function: FunctionRef) -> Option<Drawing> {
        let flow = self.flow(function);
        if !(1..=MOST_NODES).contains(&flow.graph.nodes.len()) {
            return None;
        }
        let (heading, figure) = (self.function_heading(function, ""), flow.figure(self));
        let (title, body) = (heading.size(), figure.canvas.size);
        let width = title.width.max(body.width + 2 * CARD_PADDING);
        let mut canvas = Canvas::default();
        let height = title.height + body.height + CARD_PADDING;
        canvas.panel("card", size(width, height).at(0, 0), 8);
        canvas.tile(&heading, title.at(0, 0));
        canvas.place(&figure.canvas, (width - body.width) / 2, title.height);
        Some(self.finish(canvas, Vec::new()))
    }

    pub(crate) fn function_heading(&self, function: FunctionRef, remark: &str) -> Tile {
        let name = self.pcfg.workspace.function_name(function);
        let at = self.line(self.pcfg.workspace.entry(function));
        let mut below = self.short_place(at);
        if !remark.is_empty() {
            below.extend([" · ", remark]);
        }
        let lines = [Text::name(&name), Text::small(&below)];
        Tile::new(Form::Heading, lines, self.tag(&name, Some(at)))
    }

    /// The kind of the edges that an event can have.
    pub(crate) fn event_kind(&self, event: &EventKind) -> Option<EdgeKind> {
        match event {
            EventKind::Call { .. } => None,
            EventKind::Spawn { .. } => Some(EdgeKind::Spawn),
            EventKind::Join { .. } => Some(EdgeKind::Join),
            EventKind::Operation { action, objects } => {
                Usage::of(*action).and(edge_kind(self.pcfg.objects[*objects.first()?].kind))
            }
        }
    }
}

impl Flow {
    pub fn new(atlas: &Atlas, function: FunctionRef) -> Self {
        let graph = atlas.pcfg.flow_graph(function);
        let (nodes, edges) = standing::blends(atlas, function, &graph);
        Self {
            function,
            graph,
            nodes,
            edges,
            figure: OnceLock::new(),
        }
    }

    pub fn figure(&self, atlas: &Atlas) -> &Figure {
        self.figure.get_or_init(|| {
            let mut diagram = Diagram::default();
            let exit = self.graph.node_at(threadchart_pcfg::Point::Exit);
            for id in self.graph.nodes.indices() {
                let tile = self.tile(atlas, id);
                let is_end = tile.tag.kind.is_some() || id == FlowGraph::ENTRY || Some(id) == exit;
                let index = diagram.add(tile);
                if is_end {
                    diagram.set_apart(index);
                }
            }
            for (edge, &blend) in self.graph.edges.iter().zip(&self.edges) {
                diagram.connect(self.arrow(atlas, edge, blend));
            }
            let (canvas, nodes) = diagram.draw(Direction::Down, Reading::DepthFirst);
            Figure { canvas, nodes }
        })
    }

    fn head(&self, node: NodeId) -> Location {
        Location {
            file: self.function.file,
            offset: self.graph.nodes[node].head.start,
        }
    }

    fn tile(&self, atlas: &Atlas, id: NodeId) -> Tile {
        let shape = node_shape(atlas.pcfg, self.function, &self.graph, id);
        let (form, face) = match shape.form {
            picture::Form::Junction => (Form::Dot, Face::Small),
            picture::Form::Terminal => (Form::Pill, Face::Small),
            picture::Form::Test => (Form::Test, Face::Code),
            _ => (Form::Code, Face::Code),
        };
        let (node, lines) = (&self.graph.nodes[id], shape.label.lines());
        let place = match node.head.is_empty() {
            true => atlas.pcfg.workspace.exit(self.function),
            false => self.head(id),
        };
        let tag = Tag {
            kind: node.operation.and_then(|it| self.kind_at(atlas, it)),
            status: atlas.status(self.nodes[id]).filter(|_| form != Form::Dot),
            ..atlas.tag(&lines.join("\n"), Some(atlas.line(place)))
        };
        Tile::new(form, lines.iter().map(|it| Text::cut(face, it, 40)), tag)
    }

    fn kind_at(&self, atlas: &Atlas, at: InstructionId) -> Option<EdgeKind> {
        let frames = atlas.pcfg.frames_of(self.function).iter();
        let mut events = frames.flat_map(|&it| atlas.pcfg.frames[it].events_at(at));
        events.find_map(|it| atlas.event_kind(&it.kind))
    }

    fn arrow(&self, atlas: &Atlas, edge: &FlowEdge, blend: Blend) -> Arrow {
        let words = edge_words(atlas.pcfg, self.function, edge);
        let throws = matches!(
            edge.kind,
            FlowEdgeKind::Exception | FlowEdgeKind::Catch { .. }
        );
        let [at, to] = [edge.from, edge.to].map(|node| {
            let is_written = !self.graph.nodes[node].head.is_empty();
            is_written.then(|| atlas.line(self.head(node)))
        });
        let title = if words.is_empty() {
            edge.kind.name()
        } else {
            &words
        };
        let tag = Tag {
            to,
            status: atlas.status(blend),
            mark: throws.then_some(Mark::Exception),
            ..atlas.tag(title, at.or(to))
        };
        let label = (!words.is_empty()).then(|| Text::cut(Face::Small, &words, ARM_LENGTH));
        Arrow {
            label: Vec::from_iter(label),
            weight: if throws { 1 } else { 4 },
            ..Arrow::new(edge.from.index(), edge.to.index(), tag)
        }
    }
}
