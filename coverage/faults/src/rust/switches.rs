//! Where a mutant can be switched, and the text that does it.
//!
//! A switch is a `match`, whose arms drop their temporaries. So an expression that has some is
//! switched together with all that they outlive.

use super::{attributes, statements};
use crate::catalog::{Form, Unit};
use crate::edit::can_be_copied;
use crate::expressions::{COMPARISONS, Sort, is_logical_operand};
use crate::finder::Finder;
use crate::source::Member;
use crate::syntax::Node;
use crate::weave::Wrap;

const WITH_BLOCKS: &[&str] = &[
    "block",
    "for_expression",
    "if_expression",
    "loop_expression",
    "match_expression",
    "unsafe_block",
    "while_expression",
];

pub fn unit<'a>(finder: &Finder<'a>, changed: Node<'a>) -> Option<Unit> {
    match has_temporaries(finder, changed) {
        true => unit_of(changed.and_ancestors().find(|it| drops_temporaries(*it))?),
        false => unit_of(changed),
    }
}

pub fn body(member: &Member) -> Option<Unit> {
    unit_of(member.body()?)
}

pub fn probe(member: &Member, at: Node) -> Option<u32> {
    let mut around = at.and_ancestors().take_while(|it| *it != member.node);
    let statement = around
        .find(|it| it.parent().kind() == "block")
        .or_else(|| statements(member.body()?).next())?;
    Some(attributes(statement).last().unwrap_or(statement).start())
}

/// Gives the wrap, which has the plain copies, all that chooses between them.
pub fn switch(runtime: &str, site: u32, form: Form, wrap: &mut Wrap) {
    let (open, close) = if form == Form::Statement {
        ("{", "}")
    } else {
        ("(", ")")
    };
    let count = wrap.copies.len();
    for (index, (mutant, copy)) in wrap.copies.iter_mut().enumerate() {
        let pattern = match index + 1 == count {
            true => "_".to_owned(),
            false => (mutant.index() + 1).to_string(),
        };
        *copy = format!("{close},{pattern}=>{open}{copy}");
    }
    let (before, after) = if form == Form::Expression {
        ("(", ")")
    } else {
        ("{", "}")
    };
    wrap.before = format!("{before}match {runtime}::faults::at({site}){{0=>{open}");
    wrap.after = format!("{close}}}{after}");
}

fn unit_of(node: Node) -> Option<Unit> {
    let form = match node.kind() {
        "expression_statement" | "let_declaration" => Form::Statement,
        _ if node.is(WITH_BLOCKS) && node.parent().is(&["expression_statement", "else_clause"]) => {
            Form::Block
        }
        "block" => Form::Block,
        _ => Form::Expression,
    };
    // A second one would clash with the first.
    let is_unique = node.holds(&["impl_item", "inner_attribute_item"]);
    (can_be_copied(node) && !is_unique).then(|| Unit::of(node, form))
}

/// Whether the temporaries in the node end with it.
fn drops_temporaries(node: Node) -> bool {
    let parent = node.parent();
    match parent.kind() {
        _ if node.is(&[
            "let_condition",
            "let_chain",
            "match_arm",
            "match_block",
            "else_clause",
        ]) =>
        {
            false
        }
        _ if node.field() == "condition" || is_logical_operand(node) => true,
        "match_arm" | "let_declaration" => node.field() == "value" || node.field() == "alternative",
        "let_chain" | "closure_expression" | "async_block" | "function_item" | "else_clause"
        | "const_item" | "static_item" => true,
        "if_expression" | "for_expression" | "loop_expression" | "while_expression" => {
            node.kind() == "block" && node.field() != "value"
        }
        "expression_statement"
            if parent.text().ends_with(';')
                || statements(parent.parent()).last() != Some(parent) =>
        {
            true
        }
        "block" if node.kind() == "let_declaration" || node.text().ends_with(';') => true,
        // Before edition 2024, those of a block's last expression outlive its locals.
        "block" | "expression_statement" => {
            let block = if parent.kind() == "block" {
                parent
            } else {
                parent.parent()
            };
            block.part("let_declaration").is_none() && drops_temporaries(block)
        }
        _ => false,
    }
}

/// Whether a value that may have a destructor is made in the node, and only borrowed.
fn has_temporaries<'a>(finder: &Finder<'a>, node: Node<'a>) -> bool {
    let made = [
        "call_expression",
        "macro_invocation",
        "await_expression",
        "try_expression",
        "struct_expression",
    ];
    node.subtree()
        .skip(1)
        .filter(|it| it.is(&made))
        .any(|value| {
            let (place, user) = (value.parenthesized(), value.parenthesized().parent());
            let is_borrowed = match user.kind() {
                "field_expression"
                | "reference_expression"
                | "unary_expression"
                | "let_condition"
                | "match_expression" => true,
                "index_expression" => place.start() == user.start(),
                "binary_expression" => COMPARISONS.contains(&user.text_of("operator")),
                _ => false,
            };
            let is_plain = |sort: Sort| sort.is_numeric() || sort == Sort::Boolean;
            let mut inside = value.and_ancestors().take_while(|it| *it != node);
            is_borrowed && !inside.any(drops_temporaries) && !is_plain(finder.sort(value))
        })
}
