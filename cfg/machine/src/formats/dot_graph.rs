//! Reads the nodes and edges of a DOT graph, with the attributes that matter to a machine.

use super::dot_syntax::{Token, Tokens};
use crate::{FlatStateId, NameTable, ReadError};
use std::borrow::Cow;

const DEEPEST_SUBGRAPH: usize = 100;
/// `{a b} -> {c d}` multiplies, so the file's size does not bound them.
pub const MOST_EDGES: usize = 10_000_000;

#[derive(Default)]
pub struct DotGraph<'a> {
    pub nodes: NameTable<FlatStateId>,
    pub edges: Vec<DotEdge>,
    pub labels: Vec<DotLabel<'a>>,
    /// The nodes with `initial=true`, each with its offset.
    pub marked_initial: Vec<(FlatStateId, usize)>,
}

pub struct DotEdge {
    pub source: FlatStateId,
    pub target: FlatStateId,
    /// An index of [`DotGraph::labels`].
    pub label: Option<usize>,
    pub is_invisible: bool,
    pub offset: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub enum DotLabel<'a> {
    Plain(Cow<'a, str>),
    Html(&'a str),
}

#[derive(Clone, Copy, Default)]
struct Attributes {
    label: Option<usize>,
    is_invisible: bool,
    is_initial: bool,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    graph: DotGraph<'a>,
}

impl<'a> DotGraph<'a> {
    pub fn read(text: &'a str) -> Result<Self, ReadError> {
        let mut tokens = Tokens::new(text)?;
        tokens.take_keyword("strict")?;
        if !tokens.take_keyword("digraph")? {
            return Err(tokens.expected("`digraph`"));
        }
        let graph = Self::default();
        let mut parser = Parser { tokens, graph };
        parser.block(Attributes::default(), 0)?;
        parser.tokens.take_mark(';')?;
        match parser.tokens.next {
            Token::End => Ok(parser.graph),
            _ => Err(parser.tokens.expected("nothing after the graph")),
        }
    }
}

impl<'a> Parser<'a> {
    /// An optional name, and statements in braces. Gives the nodes that they mention.
    fn block(
        &mut self,
        mut edges: Attributes,
        depth: usize,
    ) -> Result<Vec<FlatStateId>, ReadError> {
        if depth > DEEPEST_SUBGRAPH {
            let cause = format!("subgraphs nest more than {DEEPEST_SUBGRAPH} deep");
            return Err(self.tokens.error(cause).into_limit());
        }
        if self.tokens.next != Token::Mark('{') {
            self.name("`{`")?;
        }
        if !self.tokens.take_mark('{')? {
            return Err(self.tokens.expected("`{`"));
        }
        let mut mentioned = Vec::new();
        while !self.tokens.take_mark('}')? {
            if self.tokens.take_keyword("edge")? {
                edges = self.attributes(edges)?;
            } else if self.tokens.take_keyword("node")? || self.tokens.take_keyword("graph")? {
                self.attributes(Attributes::default())?;
            } else if !self.tokens.take_mark(';')? {
                mentioned.extend(self.statement(edges, depth)?.into_iter().flatten());
            }
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        Ok(mentioned)
    }

    /// Nodes, or a chain of edges. Gives the nodes at each link.
    fn statement(
        &mut self,
        edges: Attributes,
        depth: usize,
    ) -> Result<Vec<Vec<FlatStateId>>, ReadError> {
        let offset = self.tokens.offset;
        let mut chain = vec![self.nodes(edges, depth, "a node, an edge or `}`")?];
        while self.tokens.next == Token::Arrow {
            self.tokens.take()?;
            chain.push(self.nodes(edges, depth, "the edge's target")?);
        }
        let attributes = self.attributes(edges)?;
        if let ([nodes], true) = (&chain[..], attributes.is_initial) {
            let marked = nodes.iter().map(|&node| (node, offset));
            self.graph.marked_initial.extend(marked);
        }
        for link in chain.windows(2) {
            if self.graph.edges.len() + link[0].len() * link[1].len() > MOST_EDGES {
                let cause = format!("the graph has more than {MOST_EDGES} edges");
                return Err(self.tokens.error(cause).into_limit());
            }
            for &source in &link[0] {
                self.graph
                    .edges
                    .extend(link[1].iter().map(|&target| DotEdge {
                        source,
                        target,
                        label: attributes.label,
                        is_invisible: attributes.is_invisible,
                        offset,
                    }));
            }
        }
        Ok(chain)
    }

    /// A subgraph, or names with commas between. A setting such as `rankdir=LR` has none.
    fn nodes(
        &mut self,
        edges: Attributes,
        depth: usize,
        what: &str,
    ) -> Result<Vec<FlatStateId>, ReadError> {
        if self.tokens.take_keyword("subgraph")? || self.tokens.next == Token::Mark('{') {
            return self.block(edges, depth + 1);
        }
        let mut nodes = Vec::new();
        loop {
            let name = self.name(what)?;
            if self.tokens.take_mark('=')? {
                self.value("a value")?;
                return Ok(nodes);
            }
            nodes.push(self.graph.nodes.intern(&name));
            while self.tokens.take_mark(':')? {
                self.name("a port")?;
            }
            if !self.tokens.take_mark(',')? {
                return Ok(nodes);
            }
        }
    }

    fn attributes(&mut self, mut attributes: Attributes) -> Result<Attributes, ReadError> {
        while self.tokens.take_mark('[')? {
            while !self.tokens.take_mark(']')? {
                let key = self.name("an attribute or `]`")?;
                if !self.tokens.take_mark('=')? {
                    return Err(self.tokens.expected("`=`"));
                }
                let value = self.value("a value")?;
                let is_label = key == "label" || key == "xlabel" && attributes.label.is_none();
                match &*key {
                    _ if is_label && value.text().trim().is_empty() => attributes.label = None,
                    _ if is_label => {
                        attributes.label = Some(self.graph.labels.len());
                        self.graph.labels.push(value);
                    }
                    "style" => attributes.is_invisible = value.text().contains("invis"),
                    "initial" => attributes.is_initial = value.text() == "true",
                    _ => {}
                }
                if !self.tokens.take_mark(',')? {
                    self.tokens.take_mark(';')?;
                }
            }
        }
        Ok(attributes)
    }

    fn name(&mut self, what: &str) -> Result<Cow<'a, str>, ReadError> {
        Ok(match self.value(what)? {
            DotLabel::Plain(text) if text.contains('\\') => text.replace("\\\\", "\\").into(),
            DotLabel::Plain(text) => text,
            DotLabel::Html(text) => text.into(),
        })
    }

    fn value(&mut self, what: &str) -> Result<DotLabel<'a>, ReadError> {
        let value = match &self.tokens.next {
            Token::Word(word) => DotLabel::Plain(Cow::Borrowed(word)),
            Token::Quoted(text) => DotLabel::Plain(text.clone()),
            Token::Html(text) => DotLabel::Html(text),
            _ => return Err(self.tokens.expected(what)),
        };
        self.tokens.take()?;
        Ok(value)
    }
}

impl DotLabel<'_> {
    pub fn text(&self) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Html(text) => text,
        }
    }
}
