//! The method-level operators.

use super::types::{Variable, is_read};
use super::{effect, removal};
use crate::expressions::{Sort, is_logical_operand};
use crate::finder::{Change, Finder, quoted};
use crate::syntax::Node;
use crate::{Edit, Operator};
use threadchart_ir::Flags;

const LOOPS: &[&str] = &[
    "do_statement",
    "enhanced_for_statement",
    "for_statement",
    "while_statement",
];

pub fn mutate(finder: &mut Finder) {
    for node in finder.nodes.clone() {
        if decides_assignment(node) {
            continue;
        }
        match node.kind() {
            "binary_expression" => finder.binary(node),
            "assignment_expression" => finder.compound_assignment(node),
            "unary_expression" => finder.unary(node),
            "update_expression" => update(finder, node),
            "expression_statement" => statement(finder, node),
            _ if is_read(node) => variable(finder, node),
            _ => None,
        };
        let is_tested = node.field() == "condition" && node.parent().kind() != "switch_expression";
        if is_tested || is_logical_operand(node) {
            finder.condition(node);
        }
    }
}

/// Whether it is an `&&`, `||` or `!` of a condition that gives a local its first value only on
/// some paths. With other logic, javac would find that local unassigned.
fn decides_assignment(node: Node) -> bool {
    let connects = |it: Node| matches!(it.text_of("operator"), "&&" | "||");
    let is_logic = |it: &Node| connects(it.bare()) || it.bare().text_of("operator") == "!";
    let Some(whole) = node.and_ancestors().take_while(is_logic).last() else {
        return false;
    };
    let later_operands = whole
        .subtree()
        .filter(|it| it.field() == "right" && connects(it.parent()));
    let mut assigned = later_operands
        .flat_map(Node::subtree)
        .filter(|it| it.text_of("operator") == "=");
    let is_blank = |it: Variable| {
        !it.is_field() && it.0.kind() == "variable_declarator" && it.0.child("value").is_none()
    };
    node.subtree().any(connects)
        && assigned.any(|it| it.child("left").and_then(declaration).is_some_and(is_blank))
}

/// AORS and AODS.
fn update<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    let token = node.part("++").or(node.part("--"))?;
    let is_postfix = token.start() > node.start();
    let is_value =
        !node
            .parent()
            .is(&["expression_statement", "for_statement", "lambda_expression"]);
    if is_value && is_postfix && is_last_use(node.children().next()?) {
        return None;
    }
    let other = if token.text() == "++" { "--" } else { "++" };
    let mut change = Change::replacing(Operator::Aors, token, other);
    change.words += &format!(" in {}", quoted(node));
    finder.add(change, node);
    if is_value {
        let words = format!("delete the `{}` of {}", token.text(), quoted(node));
        finder.add(
            Change::new(Operator::Aods, token, words, vec![Edit::replace(token, "")]),
            node,
        );
    }
    Some(())
}

/// SDL. A plain assignment may be what a local or a final field needs to compile.
fn statement<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    let effect = effect(node)?;
    let is_needed = effect.child("left").is_some_and(|target| {
        let is_local = declaration(target).is_some_and(|it| !it.is_field());
        effect.text_of("operator") == "=" && (is_local || is_final(finder, target))
    });
    if !is_needed {
        finder.add(Change::deleting(Operator::Sdl, node, removal(node)), node);
    }
    Some(())
}

/// AOIU, AOIS and LOI.
fn variable<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    let sort = Some(finder.sort(node)).filter(|it| matches!(it, Sort::Signed | Sort::Float))?;
    let name = node.child("field").unwrap_or(node).text();
    let is_final = is_final(finder, node);
    if is_final && !name.contains(char::is_lowercase) {
        return None;
    }
    finder.affix(Operator::Aoiu, node, "-", "");
    if sort == Sort::Signed {
        finder.affix(Operator::Loi, node, "~", "");
    }
    if is_final || declaration(node).is_some_and(|it| !it.is_field() && it.is_captured()) {
        return None;
    }
    for token in ["++", "--"] {
        finder.affix(Operator::Aois, node, token, "");
        if !is_last_use(node) {
            finder.affix(Operator::Aois, node, "", token);
        }
    }
    Some(())
}

fn declaration(node: Node) -> Option<Variable> {
    Variable::named(node.text(), node).filter(|_| node.kind() == "identifier")
}

fn is_final<'a>(finder: &Finder<'a>, node: Node<'a>) -> bool {
    let name = node.child("field").unwrap_or(node).text();
    let own = Variable::visible(node).find(|it| it.is_field() && it.name() == name);
    match declaration(node).or(own.filter(|_| node.text_of("object") == "this")) {
        Some(variable) => variable.is_final(),
        None => (finder.project.named(name))
            .any(|it| !it.is_function && it.flags.contains(Flags::FINAL)),
    }
}

/// Whether nothing can read what is stored in this local from here on.
fn is_last_use(node: Node) -> bool {
    let Some(local) = declaration(node).filter(|it| !it.is_field()) else {
        return false;
    };
    let scope = local.scope();
    let statement = node
        .ancestors()
        .find(|it| it.kind().ends_with("_statement"));
    let overwrites =
        |it: &Node| it.kind() == "assignment_expression" && it.text_of("left") == node.text();
    let leaves = |it: &Node| {
        it.is(&["return_statement", "throw_statement"])
            && it.enclosing(&["try_statement"]).is_none()
    };
    let last = node
        .ancestors()
        .find(overwrites)
        .or(statement.filter(leaves));
    let mut around = node
        .ancestors()
        .take_while(|it| it.depth() >= scope.depth());
    let is_repeated = last.is_none() && around.any(|it| it.is(LOOPS) && it != local.0);
    !is_repeated
        && !last
            .unwrap_or(scope)
            .mentions(node.text())
            .any(|it| it.start() > node.start())
}
