//! A shorter text for the parser, in which one token stands in for a name or a simple phrase.
//!
//! The parser's time goes into reductions, and most code is phrases like `a.b(c).d`, whose nodes a
//! front end can write as it scans. They are grafted onto the tree in place of their stand-in, so
//! the result is the tree of the whole excerpt, less some punctuation.

use crate::tree::Entry;
use threadchart_ir::Span;

/// Wrapping moves a phrase's nodes, so a long chain is left to the parser.
const MAX_PHRASE_NODES: usize = 100;

/// A phrase that fails is scanned again from its next word, once for each level.
const MAX_PHRASE_DEPTH: usize = 6;

#[derive(Default)]
pub struct Sketch {
    pub(crate) text: String,
    /// The excerpt before this offset is in `text`.
    pub(crate) covered: usize,
    pub(crate) grafts: Vec<Graft>,
    pub(crate) nodes: Vec<Entry>,
    /// Where the nodes of the phrase that is being read start.
    phrase: usize,
}

/// A token, and the kind that it must be parsed as to be replaced by the phrase's nodes. As any
/// other kind it stays, and covers the phrase.
#[derive(Clone, Copy)]
pub struct StandIn {
    pub text: &'static str,
    pub kind: u16,
}

pub(crate) struct Graft {
    /// Where the stand-in starts in the sketch.
    pub at: u32,
    /// Where the phrase ends in the excerpt.
    pub end: u32,
    pub kind: u16,
    pub nodes: std::ops::Range<u32>,
}

/// The place of a node in the phrase that is being read.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// What follows a phrase and makes a longer one, such as `.name`.
#[derive(Clone, Copy)]
pub struct Suffix {
    /// The kind of the longer phrase.
    pub kind: u16,
    /// The field of it that the shorter phrase fills, or 0.
    pub field: u8,
    pub end: usize,
}

impl Suffix {
    pub fn new(kind: u16, field: u8, end: usize) -> Self {
        Self { kind, field, end }
    }
}

impl Sketch {
    pub fn of(excerpt: &str) -> Self {
        Self {
            text: String::with_capacity(excerpt.len() / 2),
            grafts: Vec::with_capacity(excerpt.len() / 12),
            nodes: Vec::with_capacity(excerpt.len() / 8),
            ..Self::default()
        }
    }

    /// Whether the phrase may grow, inside `depth` pairs of brackets.
    pub fn has_room(&self, depth: usize) -> bool {
        depth < MAX_PHRASE_DEPTH && self.nodes.len() - self.phrase < MAX_PHRASE_NODES
    }

    /// The place of the next node.
    pub fn mark(&self) -> Mark {
        Mark(self.nodes.len())
    }

    pub fn leaf(&mut self, kind: u16, start: usize, end: usize) -> Mark {
        let mark = self.mark();
        self.wrap(mark, kind, start, end);
        mark
    }

    /// Puts a node at `mark`, whose children are the nodes from there on.
    pub fn wrap(&mut self, mark: Mark, kind: u16, start: usize, end: usize) {
        let parent = Entry {
            range: Span::new(start as u32, end as u32),
            size: (self.nodes.len() - mark.0) as u32 + 1,
            kind,
            field: 0,
            named: true,
        };
        self.nodes.insert(mark.0, parent);
    }

    /// Wraps the phrase at `root` together with the nodes of its suffix.
    pub fn lengthen(&mut self, root: Mark, suffix: Suffix) {
        self.set_field(root, suffix.field);
        let start = self.nodes[root.0].range.start as usize;
        self.wrap(root, suffix.kind, start, suffix.end);
    }

    pub fn set_field(&mut self, node: Mark, field: u8) {
        self.nodes[node.0].field = field;
    }

    /// Forgets the nodes from `mark` on.
    pub fn undo(&mut self, mark: Mark) {
        self.nodes.truncate(mark.0);
    }

    /// Ends the phrase, which is `excerpt[start..end]`. With no nodes, its stand-in stays.
    pub fn replace(&mut self, excerpt: &str, start: usize, end: usize, stand_in: StandIn) {
        self.text.push_str(&excerpt[self.covered..start]);
        self.grafts.push(Graft {
            at: self.text.len() as u32,
            end: end as u32,
            kind: stand_in.kind,
            nodes: self.phrase as u32..self.nodes.len() as u32,
        });
        self.text.push_str(stand_in.text);
        (self.covered, self.phrase) = (end, self.nodes.len());
    }
}

/// Reading an excerpt by offset. Past its end there are zeros.
pub trait Bytes {
    fn byte(&self, at: usize) -> u8;

    /// The first offset from `at` on whose byte is no part. Zero must be none.
    fn end_of(&self, mut at: usize, is_part: impl Fn(u8) -> bool) -> usize {
        while is_part(self.byte(at)) {
            at += 1;
        }
        at
    }

    /// Where the next token starts.
    fn next(&self, at: usize) -> usize {
        self.end_of(at, |byte| matches!(byte, b' ' | b'\t'..=b'\r'))
    }
}

impl Bytes for str {
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.as_bytes().get(at).copied().unwrap_or(0)
    }
}
