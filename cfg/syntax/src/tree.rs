//! The flat tree and its nodes.

use crate::{Excerpt, Grammar};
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

/// A parser for one grammar. Keep one for each thread.
pub struct Parser {
    parser: tree_sitter::Parser,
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
struct Entry {
    range: Span,
    /// The index after its last descendant.
    after: u32,
    kind: u16,
    field: u8,
    named: bool,
}

#[derive(Clone, Copy)]
pub struct Node<'tree> {
    tree: &'tree Tree,
    index: u32,
}

impl Parser {
    pub fn new(grammar: &Grammar) -> Self {
        let mut parser = tree_sitter::Parser::new();
        parser
            .set_language(grammar)
            .expect("the grammar is built with this tree-sitter");
        let kinds = 0..grammar.node_kind_count() as u16;
        let named = kinds.map(|kind| grammar.node_kind_is_named(kind)).collect();
        Self { parser, named }
    }

    pub fn parse(&mut self, excerpt: Excerpt) -> Result<Tree, Refusal> {
        let parsed = self
            .parser
            .parse(excerpt.text(), None)
            .ok_or(Refusal::Unparsed)?;
        let root = parsed.root_node();
        let has_errors = root.has_error();
        let mut nodes = Vec::<Entry>::with_capacity(root.descendant_count());
        let mut errors = Vec::new();
        let mut open = Vec::new();
        let mut cursor = parsed.walk();
        loop {
            let (node, index) = (cursor.node(), nodes.len() as u32);
            let kind = node.kind_id();
            nodes.push(Entry {
                range: Span::new(node.start_byte() as u32, node.end_byte() as u32),
                after: index + 1,
                kind,
                field: cursor.field_id().map_or(0, |field| field.get() as u8),
                named: self.named.get(usize::from(kind)).is_none_or(|&named| named),
            });
            if has_errors && (node.is_error() || node.is_missing()) {
                errors.push(index);
            }
            if cursor.goto_first_child() {
                open.push(index);
                if open.len() > MAX_DEPTH {
                    return Err(Refusal::TooDeep(
                        excerpt.origin_of(node.start_byte() as u32),
                    ));
                }
                continue;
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
                nodes[parent as usize].after = nodes.len() as u32;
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
        let (mut next, end) = (self.index + 1, self.entry().after);
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Self {
                tree: self.tree,
                index: next,
            })?;
            next = child.entry().after;
            Some(child)
        })
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_named())
    }

    /// Everything below it, in preorder.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after).map(move |index| Self {
            tree: self.tree,
            index,
        })
    }

    fn entry(self) -> &'tree Entry {
        &self.tree.nodes[self.index as usize]
    }
}
