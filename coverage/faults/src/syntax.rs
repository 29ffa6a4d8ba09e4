//! A file's syntax as it is written: no macro is expanded, since a mutant is a change of text.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use threadchart_ir::{Language, Span};
use threadchart_syntax::{Excerpt, Grammar, Parser};

static JAVA: LazyLock<Grammar> = LazyLock::new(threadchart_java::grammar);
static RUST: LazyLock<Grammar> = LazyLock::new(threadchart_rust::grammar);

/// A node with more descendants than this has its parts indexed. A class may have thousands.
const LARGE: u32 = 256;

pub struct Syntax<'a> {
    pub text: &'a str,
    /// In preorder, without comments.
    entries: Vec<Entry>,
    /// The parts of each large node, by their kinds and by the fields that they fill.
    by_kind: PartIndex,
    by_field: PartIndex,
    pub comments: Vec<Span>,
    /// Where the parser found errors.
    pub errors: Vec<Span>,
}

type PartIndex = FxHashMap<(u32, &'static str), Vec<u32>>;

struct Entry {
    kind: &'static str,
    field: &'static str,
    span: Span,
    parent: u32,
    /// The index after its last descendant.
    end: u32,
    depth: u32,
    is_named: bool,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax<'a>,
    index: u32,
}

impl<'a> Syntax<'a> {
    pub fn parse(text: &'a str, language: Language) -> Option<Self> {
        let grammar: &'static Grammar = match language {
            Language::Java => &JAVA,
            Language::Rust => &RUST,
        };
        let mut excerpt = Excerpt::with_capacity(text.len());
        excerpt.copy(text, 0);
        let tree = Parser::new(grammar).parse(excerpt).ok()?;
        let (mut entries, mut comments) = (Vec::<Entry>::new(), Vec::new());
        let mut pending = vec![(tree.root(), 0)];
        while let Some((node, parent)) = pending.pop() {
            let kind = grammar.node_kind_for_id(node.kind()).unwrap_or_default();
            if matches!(kind, "line_comment" | "block_comment") {
                let length = node.text().trim_end().len() as u32;
                comments.push(Span::new(node.range().start, node.range().start + length));
                continue;
            }
            let (index, first) = (entries.len() as u32, pending.len());
            entries.push(Entry {
                kind,
                field: grammar.field_name_for_id(node.field().into()).unwrap_or(""),
                span: node.range(),
                parent,
                end: index + 1,
                depth: entries.get(parent as usize).map_or(0, |it| it.depth + 1),
                is_named: node.is_named(),
            });
            pending.extend(node.children().map(|child| (child, index)));
            pending[first..].reverse();
        }
        for index in (1..entries.len()).rev() {
            let (parent, end) = (entries[index].parent as usize, entries[index].end);
            entries[parent].end = entries[parent].end.max(end);
        }
        let (mut by_kind, mut by_field) = (PartIndex::default(), PartIndex::default());
        for (entry, index) in entries.iter().zip(0..).skip(1) {
            if entries[entry.parent as usize].end - entry.parent > LARGE {
                for (parts, name) in [(&mut by_kind, entry.kind), (&mut by_field, entry.field)] {
                    parts.entry((entry.parent, name)).or_default().push(index);
                }
            }
        }
        Some(Self {
            text,
            entries,
            by_kind,
            by_field,
            comments,
            errors: tree.errors().map(|it| it.range()).collect(),
        })
    }

    pub fn root(&'a self) -> Node<'a> {
        self.node(0)
    }

    fn node(&'a self, index: u32) -> Node<'a> {
        Node {
            syntax: self,
            index,
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.syntax, other.syntax)
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'static str {
        self.entry().kind
    }

    pub fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// The field that it fills in its parent, or nothing.
    pub fn field(self) -> &'static str {
        self.entry().field
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn start(self) -> u32 {
        self.span().start
    }

    pub fn end(self) -> u32 {
        self.span().end
    }

    pub fn depth(self) -> u32 {
        self.entry().depth
    }

    pub fn text(self) -> &'a str {
        self.span().text(self.syntax.text)
    }

    pub fn syntax(self) -> &'a Syntax<'a> {
        self.syntax
    }

    /// The root is its own.
    pub fn parent(self) -> Self {
        self.syntax.node(self.entry().parent)
    }

    /// From its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.and_ancestors().skip(1)
    }

    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| (it.index > 0).then(|| it.parent()))
    }

    pub fn enclosing(self, kinds: &[&str]) -> Option<Self> {
        self.ancestors().find(|it| it.is(kinds))
    }

    /// Its children, with keywords and punctuation.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.entry().end).then(|| self.syntax.node(index));
        std::iter::successors(at(self.index + 1), move |it| at(it.entry().end))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|it| it.entry().is_named)
    }

    /// The part of its parent that comes before it.
    pub fn previous(self) -> Option<Self> {
        let before = self.syntax.node(self.index.checked_sub(1)?).and_ancestors();
        before.take_while(|it| it.depth() >= self.depth()).last()
    }

    pub fn child(self, field: &'static str) -> Option<Self> {
        self.parts_by(&self.syntax.by_field, Self::field, field)
            .next()
    }

    /// The text of that child, or nothing.
    pub fn text_of(self, field: &'static str) -> &'a str {
        self.child(field).map_or("", Self::text)
    }

    pub fn part(self, kind: &'static str) -> Option<Self> {
        self.parts_of(kind).next()
    }

    pub fn parts_of(self, kind: &'static str) -> impl Iterator<Item = Self> {
        self.parts_by(&self.syntax.by_kind, Self::kind, kind)
    }

    fn parts_by(
        self,
        index: &'a PartIndex,
        name_of: fn(Self) -> &'static str,
        name: &'static str,
    ) -> impl Iterator<Item = Self> {
        let is_large = self.entry().end - self.index > LARGE;
        let indexed = is_large.then(|| index.get(&(self.index, name))).flatten();
        let indexed = indexed.into_iter().flatten();
        let scanned = self.parts().take_while(move |_| !is_large);
        (indexed.map(move |&it| self.syntax.node(it)))
            .chain(scanned.filter(move |it| name_of(*it) == name))
    }

    /// It and everything below it, in preorder.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().end).map(move |index| self.syntax.node(index))
    }

    pub fn holds(self, kinds: &[&str]) -> bool {
        self.subtree().any(|it| it.is(kinds))
    }

    /// Each identifier in it with this text.
    pub fn mentions(self, name: &str) -> impl Iterator<Item = Self> {
        let is_name = move |it: &Self| it.kind() == "identifier" && it.text() == name;
        self.subtree().filter(is_name)
    }

    /// What is inside any parentheses.
    pub fn bare(self) -> Self {
        let inner = |it: &Self| {
            let first = it.children().next();
            first.filter(|_| it.kind() == "parenthesized_expression")
        };
        std::iter::successors(Some(self), inner)
            .last()
            .unwrap_or(self)
    }

    /// It with any parentheses around it.
    pub fn parenthesized(self) -> Self {
        let outer = self.ancestors();
        let outer = outer.take_while(|it| it.kind() == "parenthesized_expression");
        outer.last().unwrap_or(self)
    }

    /// Its text without white space and comments, by which two nodes are compared.
    pub fn spelling(self) -> String {
        let tokens = self.subtree().filter(|it| it.entry().end == it.index + 1);
        tokens.map(Self::text).collect()
    }

    fn entry(self) -> &'a Entry {
        &self.syntax.entries[self.index as usize]
    }
}
