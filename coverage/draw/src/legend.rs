//! The marks that drawings use, and the key that explains them.

use crate::Status;
use crate::canvas::{Canvas, Form, Heads, Stroke, Tag, Tile};
use crate::drawing::Palette;
use crate::geometry::{Direction, point, size};
use crate::text::{Text, extent};
use threadchart_pcfg::EdgeKind;

pub const WIDTH: i32 = 920;
const HEIGHT: i32 = 22;
const ARROW: i32 = 34;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Kind(EdgeKind),
    Exception,
    /// A thread that the source does not start, or a step that a test must bring about.
    Assumed,
    Held,
    Wrong,
    Status(Status),
}

impl Mark {
    pub fn class(self) -> &'static str {
        match self {
            Self::Kind(kind) => kind.name(),
            Self::Exception => "exception",
            Self::Assumed => "assumed",
            Self::Held => "held",
            Self::Wrong => "wrong",
            Self::Status(status) => status.name(),
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Kind(EdgeKind::Spawn) => "start",
            Self::Kind(kind) => kind.name(),
            Self::Exception => "exception",
            Self::Assumed => "assumed",
            Self::Held => "lock held",
            Self::Wrong => "goes wrong",
            Self::Status(status) => status.meaning(),
        }
    }
}

pub fn key(marks: impl Iterator<Item = Mark>, palette: Palette, width: i32) -> Canvas {
    let (mut statuses, mut others) = (Vec::new(), Vec::new());
    for mark in marks {
        match (mark, palette) {
            (Mark::Status(_), Palette::Statuses) => statuses.push(entry(mark, palette)),
            _ => others.push(entry(mark, palette)),
        }
    }
    let rows = [statuses, others].into_iter().filter(|it| !it.is_empty());
    let rows: Vec<_> = rows.map(|it| Canvas::shelves(&it, width, 6)).collect();
    let mut key = Canvas::shelves(&rows, 0, 6);
    // These are pictures of nodes and edges, which a page must not take for the real ones.
    key.svg = format!(r#"<g class="key">{}</g>"#, key.svg);
    key
}

fn entry(mark: Mark, palette: Palette) -> Canvas {
    let mut tag = Tag::titled(mark.meaning());
    match mark {
        Mark::Kind(kind) => tag.kind = Some(kind),
        Mark::Status(status) => (tag.status, tag.title) = (Some(status), String::new()),
        _ => tag.mark = Some(mark),
    }
    let mut canvas = Canvas::new(size(0, HEIGHT));
    match mark {
        Mark::Exception => {}
        Mark::Held => canvas.panel("bar", size(8, HEIGHT).at(0, 0), 2),
        _ => {
            let tile = Tile::new(Form::Code, [], tag.clone());
            canvas.tile(&tile, size(28, HEIGHT).at(0, 0));
        }
    }
    let has_arrow = match mark {
        Mark::Kind(_) => palette == Palette::Kinds,
        Mark::Assumed | Mark::Held | Mark::Wrong => false,
        Mark::Exception | Mark::Status(_) => true,
    };
    let mut x = canvas.size.width;
    if has_arrow {
        let stroke = Stroke {
            points: &[point(x, HEIGHT / 2), point(x + ARROW, HEIGHT / 2)],
            direction: Direction::Across,
            heads: Heads::End,
            label: None,
        };
        canvas.stroke(&stroke, &tag);
        x += ARROW;
    }
    let words = [Text::plain(mark.meaning())];
    canvas.lines(&words, x + 5, 4);
    canvas.hold(extent(&words).at(x + 15, 4));
    canvas
}
