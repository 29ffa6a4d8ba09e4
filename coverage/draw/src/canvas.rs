//! A piece of SVG under construction. Only this module and its children write markup.

mod stroke;
mod tile;

pub use stroke::{Heads, Stroke};
pub use tile::{Form, Tile};

use crate::Status;
use crate::geometry::{Point, Rect, Size, point, size};
use crate::legend::Mark;
use crate::text::{Text, push_escaped};
use std::collections::BTreeSet;
use std::fmt::{self, Write};
use threadchart_ir::{FileId, FunctionRef};
use threadchart_pcfg::{EdgeKind, ObjectId, ThreadId};

#[derive(Clone, Default)]
pub struct Canvas {
    pub svg: String,
    pub size: Size,
    /// What its legend must explain.
    pub marks: BTreeSet<Mark>,
    pub functions: Vec<FunctionRef>,
}

/// What a node or an edge stands for.
#[derive(Clone, Default)]
pub struct Tag {
    /// Its tooltip.
    pub title: String,
    pub kind: Option<EdgeKind>,
    pub status: Option<Status>,
    pub mark: Option<Mark>,
    pub at: Option<SourceLine>,
    pub to: Option<SourceLine>,
    pub thread: Option<ThreadId>,
    pub object: Option<ObjectId>,
    pub function: Option<FunctionRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: FileId,
    pub line: u32,
}

impl Tag {
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }
}

impl Canvas {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    /// Puts the pieces in rows of about this width.
    pub fn shelves(pieces: &[Self], width: i32, gap: i32) -> Self {
        let mut canvas = Self::default();
        let mut at = Point::default();
        for piece in pieces {
            if at.x > 0 && at.x + piece.size.width > width {
                at = point(0, canvas.size.height + gap);
            }
            canvas.place(piece, at.x, at.y);
            at.x += piece.size.width + gap;
        }
        canvas
    }

    /// Copies another canvas in, and grows to hold it.
    pub fn place(&mut self, other: &Self, x: i32, y: i32) {
        self.write(format_args!(
            r#"<g transform="translate({x} {y})">{}</g>"#,
            other.svg
        ));
        self.marks.extend(&other.marks);
        self.functions.extend(&other.functions);
        self.hold(other.size.at(x, y));
    }

    pub fn hold(&mut self, rect: Rect) {
        let Size { width, height } = self.size;
        self.size = size(width.max(rect.right()), height.max(rect.bottom()));
    }

    /// A background, which has no meaning of its own.
    pub fn panel(&mut self, class: &str, rect: Rect, radius: i32) {
        self.write(format_args!(r#"<rect class="{class}""#));
        self.finish_rect(rect, radius);
        self.hold(rect);
    }

    /// A straight line, which has no meaning of its own.
    pub fn rule(&mut self, class: &str, from: Point, to: Point) {
        self.write(format_args!(
            r#"<path class="{class}" d="M{} {}L{} {}"/>"#,
            from.x, from.y, to.x, to.y
        ));
    }

    /// Lines that start at `x`, from the top down.
    pub fn lines(&mut self, lines: &[Text], x: i32, y: i32) {
        self.anchored_lines(lines, point(x, y), "");
    }

    fn anchored_lines(&mut self, lines: &[Text], mut top: Point, class: &str) {
        for line in lines {
            top.y += line.face.line_height();
            self.write(format_args!(
                r#"<text class="{}{class}" x="{}" y="{}">"#,
                line.face.class(),
                top.x,
                top.y - 4
            ));
            push_escaped(&mut self.svg, &line.words);
            self.svg.push_str("</text>");
        }
    }

    fn finish_rect(&mut self, rect: Rect, radius: i32) {
        self.write(format_args!(
            r#" x="{}" y="{}" width="{}" height="{}" rx="{radius}"/>"#,
            rect.x, rect.y, rect.width, rect.height
        ));
    }

    /// Starts the group of a node or an edge.
    fn open(&mut self, class: &str, tag: &Tag) {
        let marks = [
            tag.kind.map(Mark::Kind),
            tag.status.map(Mark::Status),
            tag.mark,
        ];
        self.svg.extend([r#"<g class=""#, class]);
        for mark in marks.into_iter().flatten() {
            self.marks.insert(mark);
            self.svg.extend([" ", mark.class()]);
        }
        self.svg.push('"');
        for (name, place) in [("at", tag.at), ("to", tag.to)] {
            if let Some(SourceLine { file, line }) = place {
                self.write(format_args!(r#" data-{name}="{}:{line}""#, file.index()));
            }
        }
        if let Some(thread) = tag.thread {
            self.write(format_args!(r#" data-thread="{}""#, thread.index()));
        }
        if let Some(object) = tag.object {
            self.write(format_args!(r#" data-object="{}""#, object.index()));
        }
        if let Some(at) = tag.function {
            let (file, function) = (at.file.index(), at.function.index());
            self.write(format_args!(r#" data-function="{file}:{function}""#));
            self.functions.push(at);
        }
        self.svg.push_str("><title>");
        push_escaped(&mut self.svg, &tag.title);
        if let Some(status) = tag.status {
            self.svg.extend(["\n", status.meaning()]);
        }
        self.svg.push_str("</title>");
    }

    fn close(&mut self) {
        self.svg.push_str("</g>");
    }

    fn write(&mut self, markup: fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = self.svg.write_fmt(markup);
    }
}
