//! What a picture in DOT or Mermaid holds.

mod arrows;
mod lanes;

pub use lanes::{edge_words, node_shape};

use threadchart_ir::{IndexVec, ids};
use threadchart_pcfg::{EdgeKind, Pcfg, Selection};

ids!(pub ShapeId);

/// The most characters on one line of a label.
const LINE_LENGTH: usize = 48;

#[derive(Default)]
pub struct Picture {
    pub lanes: Vec<Lane>,
    pub shapes: IndexVec<ShapeId, Shape>,
    /// The shapes that lie in no lane.
    pub outside: Vec<ShapeId>,
    pub arrows: Vec<Arrow>,
}

/// One thread, or in a large picture the code that several share.
pub struct Lane {
    pub title: Label,
    pub groups: Vec<Group>,
}

/// One function. It has a title, and a frame around it, unless it is drawn as one shape.
pub struct Group {
    pub title: Option<Label>,
    pub shapes: Vec<ShapeId>,
}

pub struct Shape {
    pub label: Label,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Code,
    Test,
    /// A node that synchronises.
    Operation,
    /// An entry or an exit with no code.
    Terminal,
    /// Cleanup, or the choice of a `catch`.
    Junction,
    /// An object that stands between many places.
    Hub(EdgeKind),
    /// The end of an edge in code that is not drawn.
    Elsewhere,
}

pub struct Arrow {
    pub from: ShapeId,
    pub to: ShapeId,
    pub label: Label,
    pub line: Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Line {
    Flow,
    Exception,
    Call,
    Sync(EdgeKind, Course),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Course {
    OneWay,
    BothWays,
    Infeasible,
}

/// Short lines of plain text.
#[derive(Default)]
pub struct Label(Vec<String>);

impl Label {
    pub fn new<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> Self {
        let lines = lines
            .into_iter()
            .filter(|line| !line.as_ref().is_empty())
            .map(|line| {
                let mut characters = line
                    .as_ref()
                    .chars()
                    .map(|it| if it.is_control() { ' ' } else { it });
                let mut short: String = characters.by_ref().take(LINE_LENGTH).collect();
                short.extend(characters.next().map(|_| '…'));
                short
            });
        Self(lines.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> &[String] {
        &self.0
    }
}

/// Colours that stay apart for readers who are colour-blind.
pub fn colour(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Channel => "#0072b2",
        EdgeKind::Lock => "#d55e00",
        EdgeKind::Signal => "#aa3377",
        EdgeKind::Spawn => "#009e73",
        EdgeKind::Join => "#997700",
    }
}

impl Picture {
    pub fn new(pcfg: &Pcfg, selection: &Selection) -> Self {
        let mut picture = Self::default();
        let layout = lanes::Layout::new(pcfg, selection, &mut picture);
        arrows::add_calls(pcfg, &layout, &mut picture);
        arrows::add_synchronisation(pcfg, selection, &layout, &mut picture);
        picture
    }

    fn add_outside(&mut self, label: Label, form: Form) -> ShapeId {
        let shape = self.shapes.push(Shape { label, form });
        self.outside.push(shape);
        shape
    }
}
