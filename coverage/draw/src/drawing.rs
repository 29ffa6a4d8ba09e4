//! A finished drawing, for a page or as a file of its own.

use crate::STYLE;
use crate::canvas::Canvas;
use crate::geometry::Size;
use crate::legend::{self, Mark};
use crate::text::{Face, Text, extent, push_escaped, wrapped};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;
use threadchart_ir::FunctionRef;

const MARGIN: i32 = 12;
/// The least width that a legend and notes may take below a narrow drawing.
const FOOTER_WIDTH: i32 = 640;

pub struct Drawing {
    inline: String,
    /// Where the content of the root element is in `inline`.
    content: Range<usize>,
    size: Size,
    palette: Palette,
    marks: BTreeSet<Mark>,
    functions: Vec<FunctionRef>,
    notes: Vec<String>,
}

/// What colour stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Palette {
    #[default]
    Kinds,
    Statuses,
}

impl Drawing {
    pub(crate) fn new(mut canvas: Canvas, palette: Palette, notes: Vec<String>) -> Self {
        canvas.functions.sort_unstable();
        canvas.functions.dedup();
        let mut inline = opening(canvas.size, palette, "");
        let content = inline.len()..inline.len() + canvas.svg.len();
        inline.reserve_exact(canvas.svg.len() + "</svg>".len());
        inline.extend([&canvas.svg, "</svg>"]);
        Self {
            inline,
            content,
            size: canvas.size,
            palette,
            marks: canvas.marks,
            functions: canvas.functions,
            notes,
        }
    }

    /// One `<svg class="drawing">` with `viewBox`, `width` and `height`; no style, no legend.
    pub fn inline(&self) -> &str {
        &self.inline
    }

    /// Sentences that say what was folded or left out. They are not in [`Self::inline`].
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The functions that its `data-function` attributes name, each once.
    pub fn functions(&self) -> &[FunctionRef] {
        &self.functions
    }

    /// The legend of the marks that this drawing uses, as an inline SVG.
    pub fn legend(&self) -> String {
        Self::new(self.key(legend::WIDTH), self.palette, Vec::new()).inline
    }

    /// A file that needs nothing else: with its title, style sheet, legend and notes.
    pub fn write_svg(&self, title: &str, mut out: impl Write) -> io::Result<()> {
        let width = self.size.width.max(FOOTER_WIDTH);
        let mut page = Canvas::default();
        let heading = [Text::cut(Face::Name, title, 100)];
        page.lines(&heading, 0, 0);
        page.hold(extent(&heading).at(0, 0));
        let mut body = Canvas::new(self.size);
        body.svg.push_str(&self.inline[self.content.clone()]);
        page.place(&body, 0, page.size.height + MARGIN);
        if !self.marks.is_empty() {
            page.place(&self.key(width), 0, page.size.height + 2 * MARGIN);
        }
        for note in &self.notes {
            let (lines, top) = (wrapped(Face::Plain, note, 110), page.size.height + 8);
            page.lines(&lines, 0, top);
            page.hold(extent(&lines).at(0, top));
        }
        let namespace = r#" xmlns="http://www.w3.org/2000/svg""#;
        let mut head = opening(page.size, self.palette, namespace) + "<title>";
        push_escaped(&mut head, title);
        writeln!(out, "{head}</title>\n<style>\n{STYLE}</style>")?;
        let mut paper = Canvas::default();
        paper.panel("paper", padded(page.size).at(-MARGIN, -MARGIN), 0);
        writeln!(out, "{}{}</svg>", paper.svg, page.svg)
    }

    fn key(&self, width: i32) -> Canvas {
        legend::key(self.marks.iter().copied(), self.palette, width)
    }
}

fn padded(Size { width, height }: Size) -> Size {
    Size {
        width: width + 2 * MARGIN,
        height: height + 2 * MARGIN,
    }
}

fn opening(size: Size, palette: Palette, attributes: &str) -> String {
    let Size { width, height } = padded(size);
    let palette = match palette {
        Palette::Kinds => "",
        Palette::Statuses => r#" data-palette="statuses""#,
    };
    format!(
        r#"<svg class="drawing"{attributes}{palette} viewBox="-{MARGIN} -{MARGIN} {width} {height}" width="{width}" height="{height}">"#
    )
}
