//! Reads SCXML's executable content.

use super::NAMESPACE;
use crate::formats::reading::Draft;
use crate::formats::xml_tree::MAX_XML_DEPTH;
use crate::{Action, Guard, ReadError, Recipient};
use roxmltree::Node;

/// The children that are SCXML's. Editors add their own, in other namespaces.
pub(super) fn elements<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = (&'a str, Node<'a, 'a>)> {
    let is_own = move |it: &Node| {
        it.is_element() && it.tag_name().namespace() == node.tag_name().namespace()
    };
    node.children()
        .filter(is_own)
        .map(|it| (it.tag_name().name(), it))
}

/// The value of a `<data>` or an `<assign>`.
pub(super) fn value<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    node.attribute("expr").or_else(|| {
        node.children()
            .filter(Node::is_text)
            .filter_map(|it| it.text())
            .find(|it| !it.trim().is_empty())
    })
}

pub(super) fn actions<'a>(
    draft: &mut Draft<'a>,
    parent: Node<'a, 'a>,
) -> Result<Vec<Action>, ReadError> {
    block(draft, elements(parent).map(|it| it.1), 0)
}

/// Says by name what is valid SCXML but not supported.
pub(super) fn refusal(draft: &Draft, node: Node) -> ReadError {
    let name = node.tag_name().name();
    let why = match name {
        "script" => "write what it does with <assign> and <if>",
        "invoke" | "finalize" => "a chart cannot start another",
        "foreach" => "there are no arrays",
        "cancel" => "there are no delayed events",
        "donedata" | "param" | "content" => "events carry no data",
        _ => return draft.misplaced(node),
    };
    draft.error(node, format!("<{name}> is not supported: {why}"))
}

fn block<'a>(
    draft: &mut Draft<'a>,
    nodes: impl IntoIterator<Item = Node<'a, 'a>>,
    depth: usize,
) -> Result<Vec<Action>, ReadError> {
    let mut actions = Vec::new();
    for node in nodes {
        actions.push(match node.tag_name().name() {
            "log" => continue,
            "assign" => {
                let value = value(node).map_or_else(|| draft.required(node, "expr"), Ok)?;
                draft.assignment(node, draft.required(node, "location")?, value)?
            }
            "raise" => Action::Send(
                draft.event(node, draft.required(node, "event")?)?,
                Recipient::Internal,
            ),
            "send" => send(draft, node)?,
            "if" => conditional(draft, node, depth)?,
            _ => return Err(refusal(draft, node)),
        });
    }
    Ok(actions)
}

/// Each `<elseif>` is an `if` within the `else` before it.
fn conditional<'a>(
    draft: &mut Draft<'a>,
    node: Node<'a, 'a>,
    depth: usize,
) -> Result<Action, ReadError> {
    let mut branches = vec![(node, Vec::new())];
    for (name, child) in elements(node) {
        let last = branches.len() - 1;
        match name {
            "elseif" | "else" if branches[last].0.tag_name().name() == "else" => {
                return Err(draft.error(child, format!("<{name}> cannot follow <else>")));
            }
            // Some put a branch's content inside its element.
            "elseif" | "else" => branches.push((child, elements(child).map(|it| it.1).collect())),
            _ => branches[last].1.push(child),
        }
    }
    if depth + branches.len() > MAX_XML_DEPTH {
        return Err(draft
            .error(
                node,
                format!("<if> and <elseif> nest deeper than the limit of {MAX_XML_DEPTH}"),
            )
            .into_limit());
    }
    let mut read = Vec::new();
    for (head, content) in branches {
        let guard = match head.tag_name().name() {
            "else" => None,
            _ => Some(draft.guard(head, Some(draft.required(head, "cond")?))?),
        };
        read.push((guard, block(draft, content, depth + read.len() + 1)?));
    }
    let mut nested = read
        .into_iter()
        .rfold(Vec::new(), |otherwise, (guard, then)| match guard {
            Some(guard) => vec![Action::If {
                guard,
                then,
                otherwise,
            }],
            None => then,
        });
    Ok(nested
        .pop()
        .unwrap_or(Action::when(Guard::TRUE, Vec::new())))
}

fn send<'a>(draft: &mut Draft<'a>, node: Node<'a, 'a>) -> Result<Action, ReadError> {
    let is_zero = |delay: &str| delay.trim().trim_end_matches(['m', 's']).parse() == Ok(0.0);
    if node.has_attribute("delayexpr") || node.attribute("delay").is_some_and(|it| !is_zero(it)) {
        return Err(draft.error(
            node,
            "<send> with a delay is not supported: leave it out, and its event becomes an input",
        ));
    }
    draft.allow_only(node, &["event", "target", "type", "id", "delay"])?;
    if let Some((_, child)) = elements(node).next() {
        return Err(refusal(draft, child));
    }
    let target = node.attribute("target");
    let recipient = match node.attribute("type").map(str::trim) {
        Some(processor)
            if !["scxml", NAMESPACE].contains(&processor)
                && !processor.ends_with("#SCXMLEventProcessor") =>
        {
            Recipient::Other(draft.required(node, "target")?.into())
        }
        _ => Recipient::at(target.unwrap_or_default()),
    };
    Ok(Action::Send(
        draft.event(node, draft.required(node, "event")?)?,
        recipient,
    ))
}
