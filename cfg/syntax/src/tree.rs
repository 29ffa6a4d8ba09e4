//! The flat tree and its nodes.

use crate::{Excerpt, Grammar, Sketch, StandIn};
use threadchart_ir::Span;

/// The deepest syntax tree that is lowered. One level of source takes up to nine levels of tree.
pub const MAX_DEPTH: usize = 100_000;

/// Why a file was not lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It nests deeper than [`MAX_DEPTH`] at this offset.
    TooDeep(u32),
    /// The parser gave no tree.
    Unparsed,
}

/// A parser for one grammar. It holds none of tree-sitter's memory between files.
pub struct Parser {
    grammar: Grammar,
    /// By kind id; asking each node would cost a call.
    named: Vec<bool>,
}

pub struct Tree {
    excerpt: Excerpt,
    /// In preorder.
    nodes: Vec<Entry>,
    errors: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub range: Span,
    /// It and its descendants.
    pub size: u32,
    pub kind: u16,
    pub field: u8,
    pub named: bool,
}

#[derive(Clone, Copy)]
pub struct Node<'tree> {
    tree: &'tree Tree,
    index: u32,
}

impl Parser {
    pub fn new(grammar: &Grammar) -> Self {
        let kinds = 0..grammar.node_kind_count() as u16;
        let named = kinds.map(|kind| grammar.node_kind_is_named(kind)).collect();
        Self {
            grammar: grammar.clone(),
            named,
        }
    }

    /// The id of a kind of node or, if there is none of that name, of a token.
    pub fn kind(&self, name: &str) -> u16 {
        match self.grammar.id_for_node_kind(name, true) {
            0 => self.grammar.id_for_node_kind(name, false),
            id => id,
        }
    }

    /// The id of a field, as [`Node::field`] gives it.
    pub fn field(&self, name: &str) -> u8 {
        let id = self.grammar.field_id_for_name(name);
        id.map_or(0, |id| id.get() as u8)
    }

    /// The token `text`, which the grammar reads as `kind`.
    pub fn stand_in(&self, text: &'static str, kind: &str) -> StandIn {
        let kind = self.kind(kind);
        StandIn { text, kind }
    }

    pub fn parse(&self, excerpt: Excerpt) -> Result<Tree, Refusal> {
        let parsed = self.run(excerpt.text());
        self.copy(
            &parsed.ok_or(Refusal::Unparsed)?,
            excerpt,
            &Sketch::default(),
        )
    }

    /// The same, but quicker where the sketch parses. Errors are always found in the whole excerpt.
    pub fn parse_sketch(&self, excerpt: Excerpt, mut sketch: Sketch) -> Result<Tree, Refusal> {
        sketch.text.push_str(&excerpt.text()[sketch.covered..]);
        let parsed = self.run(&sketch.text);
        match parsed.filter(|parsed| !parsed.root_node().has_error()) {
            Some(parsed) => self.copy(&parsed, excerpt, &sketch),
            None => self.parse(excerpt),
        }
    }

    fn run(&self, text: &str) -> Option<tree_sitter::Tree> {
        let mut parser = tree_sitter::Parser::new();
        parser
            .set_language(&self.grammar)
            .expect("the grammar is built with this tree-sitter");
        parser.parse(text, None)
    }

    fn copy(
        &self,
        parsed: &tree_sitter::Tree,
        excerpt: Excerpt,
        sketch: &Sketch,
    ) -> Result<Tree, Refusal> {
        let root = parsed.root_node();
        let has_errors = root.has_error();
        let mut nodes = Vec::<Entry>::with_capacity(root.descendant_count() + sketch.nodes.len());
        let (mut errors, mut open) = (Vec::new(), Vec::new());
        let mut grafts = sketch.grafts.iter().peekable();
        // How far the excerpt is ahead of the sketch. A stand-in may be longer than its phrase.
        let mut shift = 0u32;
        let mut cursor = parsed.walk();
        loop {
            let (node, index) = (cursor.node(), nodes.len());
            let (kind, start) = (node.kind_id(), node.start_byte() as u32);
            let mut entry = Entry {
                // The end is shifted once everything before it is copied.
                range: Span::new(start.wrapping_add(shift), node.end_byte() as u32),
                size: 1,
                kind,
                field: cursor.field_id().map_or(0, |field| field.get() as u8),
                named: self.named.get(usize::from(kind)).is_none_or(|&named| named),
            };
            if has_errors && (node.is_error() || node.is_missing()) {
                errors.push(index as u32);
            }
            if cursor.goto_first_child() {
                nodes.push(entry);
                open.push(index);
                if open.len() > MAX_DEPTH {
                    return Err(Refusal::TooDeep(excerpt.origin_of(entry.range.start)));
                }
                continue;
            }
            if let Some(graft) = grafts.next_if(|graft| graft.at == start) {
                shift = graft.end.wrapping_sub(entry.range.end);
                if graft.kind == kind {
                    let phrase = graft.nodes.start as usize..graft.nodes.end as usize;
                    nodes.extend_from_slice(&sketch.nodes[phrase]);
                }
            }
            entry.range.end = entry.range.end.wrapping_add(shift);
            match nodes.get_mut(index) {
                Some(grafted) => grafted.field = entry.field,
                None => nodes.push(entry),
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    return Ok(Tree {
                        excerpt,
                        nodes,
                        errors,
                    });
                };
                cursor.goto_parent();
                nodes[parent].size = (nodes.len() - parent) as u32;
                nodes[parent].range.end = nodes[parent].range.end.wrapping_add(shift);
            }
        }
    }
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 0,
        }
    }

    pub fn excerpt(&self) -> &Excerpt {
        &self.excerpt
    }

    /// What the parser skipped, and the tokens that it found missing (these have an empty span).
    pub fn errors(&self) -> impl Iterator<Item = Node<'_>> {
        self.errors.iter().map(|&index| Node { tree: self, index })
    }
}

impl<'tree> Node<'tree> {
    /// The kind id of what the parser skipped.
    pub const ERROR: u16 = u16::MAX;

    pub fn kind(self) -> u16 {
        self.entry().kind
    }

    /// The id of the field that it fills in its parent, or 0.
    pub fn field(self) -> u8 {
        self.entry().field
    }

    pub fn is_named(self) -> bool {
        self.entry().named
    }

    /// Tells the nodes of one tree apart.
    pub fn id(self) -> u32 {
        self.index
    }

    pub fn tree(self) -> &'tree Tree {
        self.tree
    }

    /// Its range in the excerpt.
    pub fn range(self) -> Span {
        self.entry().range
    }

    /// Its range in the file.
    pub fn span(self) -> Span {
        self.tree.excerpt.origin(self.range())
    }

    /// Its first offset in the file.
    pub fn start(self) -> u32 {
        self.tree.excerpt.origin_of(self.range().start)
    }

    pub fn text(self) -> &'tree str {
        self.range().text(self.tree.excerpt.text())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.index + 1, self.index + self.entry().size);
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Self {
                tree: self.tree,
                index: next,
            })?;
            next += child.entry().size;
            Some(child)
        })
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_named())
    }

    /// Everything below it, in preorder.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.index + self.entry().size).map(move |index| Self {
            tree: self.tree,
            index,
        })
    }

    fn entry(self) -> &'tree Entry {
        &self.tree.nodes[self.index as usize]
    }
}
