//! The method-level operators.

use super::types::Binding;
use super::{method, removal};
use crate::Operator;
use crate::expressions::{Sort, is_logical_operand};
use crate::finder::{Change, Finder};
use crate::syntax::Node;

pub fn mutate(finder: &mut Finder) {
    for node in finder.nodes.clone() {
        match node.kind() {
            "binary_expression" => finder.binary(node),
            "compound_assignment_expr" => finder.compound_assignment(node),
            "unary_expression" => finder.unary(node),
            "expression_statement" => statement(finder, node),
            "identifier" | "field_expression" if is_read(node) => variable(finder, node),
            _ => None,
        };
        if node.field() == "condition"
            || node.parent().kind() == "let_chain" && node.kind() != "&&"
            || is_logical_operand(node)
        {
            finder.condition(node);
        }
    }
}

/// SDL.
fn statement<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    let effect = node
        .children()
        .next()
        .filter(|_| node.text().ends_with(';'))?;
    let can_go = match effect.kind() {
        // The value may be what a local needs, or be moved out of the place that gets it.
        "assignment_expression" => {
            let target = effect.child("left")?;
            !target.is(&["identifier", "tuple_expression"])
                && !effect
                    .child("right")?
                    .subtree()
                    .any(|it| is_moved_out(it, target))
        }
        "call_expression" => !matches!(
            effect.text_of("function").rsplit("::").next(),
            Some("exit" | "abort" | "drop" | "unreachable_unchecked")
        ),
        kind => matches!(
            kind,
            "compound_assignment_expr" | "try_expression" | "await_expression"
        ),
    };
    if can_go {
        finder.add(Change::deleting(Operator::Sdl, node, removal(node)), node);
    }
    Some(())
}

/// Whether the node is the target, passed by value: `f(node.left)` in `node.left = f(node.left)`.
fn is_moved_out(node: Node, target: Node) -> bool {
    node.parent().kind() == "arguments"
        && node.text() == target.text()
        && method(node.parent().parent()).is_none()
}

/// AOIU and LOI.
fn variable<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    if node.kind() == "identifier" {
        Binding::of(node)?;
    }
    let sort = finder.sort(node);
    if matches!(sort, Sort::Signed | Sort::Float) {
        finder.affix(Operator::Aoiu, node, "-", "");
    }
    if sort.is_integer() {
        finder.affix(Operator::Loi, node, "!", "");
    }
    Some(())
}

fn is_read(node: Node) -> bool {
    let place = node.parenthesized();
    match place.parent().kind() {
        "binary_expression" | "arguments" | "return_expression" | "range_expression" => true,
        "assignment_expression" | "compound_assignment_expr" => place.field() == "right",
        "index_expression" => place.start() > place.parent().start(),
        "let_declaration" | "type_cast_expression" | "field_initializer" => {
            place.field() == "value"
        }
        "block" => true,
        _ => false,
    }
}
