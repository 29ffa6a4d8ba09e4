//! The changes of text that make a mutant.

use crate::syntax::Node;
use threadchart_ir::Span;

/// Puts `text` in the place of `span`, in a file's decoded text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub(crate) fn new(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { span, text }
    }

    pub(crate) fn replace(node: Node, text: impl Into<String>) -> Self {
        Self::new(node.span(), text)
    }

    pub(crate) fn insert(at: u32, text: impl Into<String>) -> Self {
        Self::new(Span::new(at, at), text)
    }

    pub(crate) fn around(node: Node, before: &str, after: &str) -> Vec<Self> {
        let both = [(node.start(), before), (node.end(), after)].into_iter();
        let given = both.filter(|it| !it.1.is_empty());
        given.map(|(at, text)| Self::insert(at, text)).collect()
    }

    /// Takes the node's lines with it if nothing else is on them, or else the spaces after it.
    pub(crate) fn delete(node: Node) -> Self {
        let text = node.syntax().text;
        let rest = text[node.end() as usize..].trim_start_matches([' ', '\t']);
        let next_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'));
        let (start, rest) = match (indentation(node), next_line) {
            (Some(indentation), Some(next)) => (node.start() - indentation.len() as u32, next),
            _ => (node.start(), rest),
        };
        Self::new(Span::new(start, (text.len() - rest.len()) as u32), "")
    }

    /// Puts a statement before another, on a line of its own if that one has its own.
    pub(crate) fn statement_before(node: Node, statement: &str) -> Self {
        Self::insert(node.start(), format!("{statement}{}", separator(node)))
    }

    pub(crate) fn statement_after(node: Node, statement: &str) -> Self {
        Self::insert(node.end(), format!("{}{statement}", separator(node)))
    }
}

/// `None` if the node does not begin its line.
fn indentation<'a>(node: Node<'a>) -> Option<&'a str> {
    let before = &node.syntax().text[..node.start() as usize];
    let trimmed = before.trim_end_matches([' ', '\t']);
    trimmed.ends_with('\n').then(|| &before[trimmed.len()..])
}

fn separator(node: Node) -> String {
    let Some(indentation) = indentation(node) else {
        return " ".to_owned();
    };
    let before = &node.syntax().text[..node.start() as usize - indentation.len()];
    let line_break = if before.ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    format!("{line_break}{indentation}")
}

/// The node's text on one line. `None` if a literal in it cannot be copied that way.
pub(crate) fn one_line(node: Node) -> Option<String> {
    let (mut result, mut copied) = (String::new(), node.start());
    let (syntax, span) = (node.syntax(), node.span());
    for comment in syntax.comments.iter().filter(|it| span.contains(**it)) {
        result = result + Span::new(copied, comment.start).text(syntax.text) + " ";
        copied = comment.end;
    }
    result += Span::new(copied, span.end).text(syntax.text);
    let lines: Vec<_> = result.lines().map(str::trim).collect();
    can_be_copied(node).then(|| lines.join(" "))
}

/// Whether its literals have no line break, and no byte that was lost in decoding.
pub(crate) fn can_be_copied(node: Node) -> bool {
    let mut literals = node.subtree().filter(|it| it.kind().ends_with("_literal"));
    literals.all(|it| {
        !it.text()
            .contains(['\n', '\r', char::REPLACEMENT_CHARACTER])
    })
}
