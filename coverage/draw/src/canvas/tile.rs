//! Nodes: a shape with lines of text, an icon for its kind, and a glyph for its status.

use super::{Canvas, Tag};
use crate::geometry::{Rect, Size, point, size};
use crate::text::{Text, extent};
use threadchart_pcfg::EdgeKind;

const ICON_ROOM: i32 = 19;
const GLYPH_ROOM: i32 = 17;
/// How far the card behind a [`Form::Threads`] shows, and the points of a [`Form::Test`] stick out.
const OFFSET: i32 = 4;

#[derive(Clone)]
pub struct Tile {
    pub form: Form,
    pub lines: Vec<Text>,
    pub tag: Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Code,
    Test,
    /// An object, an entry or an exit.
    Pill,
    State,
    /// A step of a sequence.
    Step,
    Final,
    Thread,
    /// A thread with many instances.
    Threads,
    /// It stands for what is not drawn.
    More,
    /// The title of a panel, with no outline.
    Heading,
    /// Where a machine starts, or where cleanup joins. It has no text.
    Dot,
}

impl Form {
    fn class(self) -> &'static str {
        match self {
            Self::Code | Self::Test | Self::Pill | Self::State | Self::Step | Self::Final => "node",
            Self::Thread | Self::Threads => "node thread",
            Self::More => "node more",
            Self::Heading => "node heading",
            Self::Dot => "node dot",
        }
    }

    fn padding(self) -> Size {
        match self {
            Self::Code | Self::Heading => size(8, 5),
            Self::State | Self::More => size(10, 5),
            Self::Test | Self::Pill => size(13, 5),
            Self::Final | Self::Thread | Self::Threads => size(12, 7),
            Self::Step => size(8, 3),
            Self::Dot => size(5, 5),
        }
    }
}

impl Tile {
    pub fn new(form: Form, lines: impl IntoIterator<Item = Text>, tag: Tag) -> Self {
        let lines = lines.into_iter().filter(|it| !it.words.is_empty());
        Self {
            form,
            lines: lines.collect(),
            tag,
        }
    }

    pub fn dot(title: &str) -> Self {
        Self::new(Form::Dot, [], Tag::titled(title))
    }

    pub fn size(&self) -> Size {
        let (text, padding) = (extent(&self.lines), self.form.padding());
        let (before, after) = self.margins();
        let behind = OFFSET * i32::from(self.form == Form::Threads);
        size(
            text.width + before + after + 2 * padding.width + behind,
            text.height + 2 * padding.height + behind,
        )
    }

    /// The room beside the text.
    fn margins(&self) -> (i32, i32) {
        let glyphs = i32::from(self.tag.status.is_some()) + i32::from(self.tag.function.is_some());
        let icons = i32::from(self.tag.kind.is_some());
        (icons * ICON_ROOM, glyphs * GLYPH_ROOM)
    }
}

impl Canvas {
    pub fn of(tile: &Tile) -> Self {
        let mut canvas = Self::default();
        canvas.tile(tile, tile.size().at(0, 0));
        canvas
    }

    /// `rect` is at least as large as the tile needs.
    pub fn tile(&mut self, tile: &Tile, rect: Rect) {
        self.hold(rect);
        self.open(tile.form.class(), &tile.tag);
        let face = self.outline(tile.form, rect);
        let (padding, middle) = (tile.form.padding(), face.centre().y);
        let (left, mut right) = (face.x + padding.width, face.right() - padding.width);
        let (before, after) = tile.margins();
        if let Some(kind) = tile.tag.kind {
            self.icon(icon(kind), left, middle - 6);
        }
        let height: i32 = tile.lines.iter().map(|it| it.face.line_height()).sum();
        let top = middle - height / 2 + 1;
        if before > 0 || matches!(tile.form, Form::Code | Form::Heading) {
            self.lines(&tile.lines, left + before, top);
        } else {
            self.anchored_lines(&tile.lines, point((left + right - after) / 2, top), " m");
        }
        if tile.tag.function.is_some() {
            self.icon("m1 1h10v10h-10zm2 5h6m-3-3v6", right - 11, middle - 6);
            right -= GLYPH_ROOM;
        }
        if let Some(status) = tile.tag.status {
            let (x, y, glyph) = (right - 5, middle + 4, status.glyph());
            self.write(format_args!(
                r#"<text class="g m" x="{x}" y="{y}">{glyph}</text>"#
            ));
        }
        self.close();
    }

    /// Gives the part that holds the text.
    fn outline(&mut self, form: Form, rect: Rect) -> Rect {
        let mut rounded = |rect, radius| {
            self.svg.push_str("<rect");
            self.finish_rect(rect, radius);
            rect
        };
        let shrunk = |by| size(rect.width - by, rect.height - by);
        match form {
            Form::Code | Form::Step | Form::Heading => rounded(rect, 4),
            Form::Thread | Form::More => rounded(rect, 6),
            Form::State => rounded(rect, 10),
            Form::Pill | Form::Dot => rounded(rect, (rect.height / 2).min(19)),
            Form::Final => {
                rounded(rect, 12);
                rounded(shrunk(6).at(rect.x + 3, rect.y + 3), 9)
            }
            Form::Threads => {
                rounded(shrunk(OFFSET).at(rect.x + OFFSET, rect.y + OFFSET), 6);
                rounded(shrunk(OFFSET).at(rect.x, rect.y), 6)
            }
            Form::Test => {
                let (left, right, middle) = (rect.x, rect.right(), rect.centre().y);
                let (top, bottom) = (rect.y, rect.bottom());
                let (a, b) = (left + 2 * OFFSET, right - 2 * OFFSET);
                self.write(format_args!(
                    r#"<polygon points="{left},{middle} {a},{top} {b},{top} {right},{middle} {b},{bottom} {a},{bottom}"/>"#
                ));
                rect
            }
        }
    }

    fn icon(&mut self, path: &str, x: i32, y: i32) {
        self.write(format_args!(r#"<path class="icon" d="M{x} {y}{path}"/>"#));
    }
}

/// An envelope, a padlock, a flag, a play button and two lines that meet, each 12 pixels square.
fn icon(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Channel => "m0 2h12v9h-12zl6 5 6-5",
        EdgeKind::Lock => "m1 5h10v7h-10zm2 0v-2a3 3 0 0 1 6 0v2",
        EdgeKind::Signal => "m2 12v-11h9l-2 3 2 3h-9",
        EdgeKind::Spawn => "m2 1l9 5-9 5z",
        EdgeKind::Join => "m1 1l5 5 5-5m-5 5v6",
    }
}
