//! One analysis, with its places in the client's terms.

use crate::documents::{Document, Documents};
use crate::text::{self, Encoding};
use crate::uri;
use gen_lsp_types::{self as lsp, Position, Range, Uri};
use rustc_hash::FxHashMap;
use std::path::Path;
use threadchart_ir::{FileId, Location, Span};
use threadchart_pcfg::{Finding, Pcfg};
use threadchart_session::Snapshot;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct View<'a> {
    pub pcfg: &'a Pcfg,
    pub snapshot: &'a Snapshot,
    pub encoding: Encoding,
    open: FxHashMap<FileId, &'a Document>,
}

impl<'a> View<'a> {
    pub fn new(snapshot: &'a Snapshot, documents: &'a Documents, encoding: Encoding) -> Self {
        let open = documents
            .iter()
            .filter_map(|it| Some((snapshot.file_at(&it.path)?, it)));
        Self {
            pcfg: &snapshot.analysis.pcfg,
            snapshot,
            encoding,
            open: open.collect(),
        }
    }

    /// Those that `check` prints.
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let judged = self.snapshot.verdict.findings.iter();
        judged.filter(|it| it.is_reported()).map(|it| &it.finding)
    }

    pub fn text(&self, file: FileId) -> &'a str {
        &self.pcfg.workspace.files[file].text
    }

    pub fn document(&self, file: FileId) -> Option<&'a Document> {
        self.open.get(&file).copied()
    }

    /// For an open file, by the links that the client reached it through.
    pub fn path(&self, file: FileId) -> &'a Path {
        self.document(file)
            .map_or(self.snapshot.path_of(file), |it| &it.path)
    }

    pub fn uri(&self, file: FileId) -> Uri {
        match self.document(file) {
            Some(document) => document.uri.clone(),
            None => uri::from_path(self.snapshot.path_of(file)),
        }
    }

    pub fn location(&self, file: FileId, mut position: Position) -> Location {
        position.character = position
            .character
            .saturating_sub(self.margin(file, position.line));
        let offset = self.encoding.offset(self.text(file), position) as u32;
        Location { file, offset }
    }

    pub fn position(&self, file: FileId, offset: u32) -> Position {
        let line = self.pcfg.workspace.files[file].position(offset).line - 1;
        let character =
            self.margin(file, line) + self.encoding.column(self.text(file), offset as usize);
        Position { line, character }
    }

    pub fn range(&self, file: FileId, span: Span) -> Range {
        Range {
            start: self.position(file, span.start),
            end: self.position(file, span.end),
        }
    }

    /// It starts where `check` points, and covers the operation there.
    pub fn place(&self, at: Location) -> lsp::Location {
        let span = text::operation(self.text(at.file), at.offset);
        lsp::Location {
            uri: self.uri(at.file),
            range: self.range(at.file, span),
        }
    }

    /// The width of a byte-order mark that the client counts, and the analysis has dropped.
    fn margin(&self, file: FileId, line: u32) -> u32 {
        match self.document(file) {
            Some(it) if line == 0 && it.text.starts_with(BYTE_ORDER_MARK) => {
                self.encoding.width(BYTE_ORDER_MARK)
            }
            _ => 0,
        }
    }
}
