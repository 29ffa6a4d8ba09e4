//! The mutants of Rust, and the text that switches them.

mod checks;
mod concurrency;
mod constants;
mod items;
mod methods;
mod switches;
mod types;

pub use checks::{is_check, runtime_path, step, switched_check, test_mark, verified};
pub use constants::{evaluated_functions, without_const};
pub use switches::{body, probe, switch, unit};
pub use types::sort;

use crate::Edit;
use crate::finder::Finder;
use crate::source::{Member, Time};
use crate::syntax::Node;

const CLOSURES: &[&str] = &["closure_expression", "async_block"];

/// The more telling operator comes first, since two may make the same mutant.
pub fn mutate(finder: &mut Finder) {
    concurrency::mutate(finder);
    methods::mutate(finder);
    items::mutate(finder);
}

pub fn member(node: Node) -> Option<Member> {
    let is_function = node.is(&["function_item", "function_signature_item"]);
    let is_constant = node.is(&["const_item", "static_item"]);
    let name = node
        .child("name")
        .filter(|_| is_function || is_constant || node.kind() == "field_declaration")?;
    let item = node.parent().parent();
    let owner = match item.kind() {
        "impl_item" => types::base_name(item.text_of("type")),
        "trait_item" | "struct_item" => item.text_of("name"),
        _ => "",
    };
    let declared = node.child("return_type").or(node.child("type"));
    let mut member = Member::new(
        node,
        name,
        owner,
        declared.map(Node::spelling).unwrap_or_default(),
    );
    let parameters = node
        .child("parameters")
        .into_iter()
        .flat_map(Node::children);
    member.parameters = parameters
        .filter_map(|it| Some(it.child("type")?.spelling()))
        .collect();
    member.is_function = is_function;
    member.time = match (is_constant, has_modifier(node, "const")) {
        (true, _) => Time::Compile,
        (_, true) => Time::Either,
        _ => Time::Run,
    };
    Some(member)
}

/// Whether nothing in the node is mutated.
pub fn is_inert(node: Node) -> bool {
    node.is(&[
        "attribute_item",
        "const_block",
        "enum_item",
        "macro_definition",
        "macro_invocation",
        "parameters",
        "type_arguments",
    ]) || matches!(node.field(), "length" | "return_type" | "type")
        || node.field() == "pattern" && node.kind() != "match_pattern"
        || node.parent().kind() == "block"
            && attributes(node).any(|it| it.spelling() == "#[cfg(test)]")
}

fn has_modifier(function: Node, keyword: &'static str) -> bool {
    function
        .part("function_modifiers")
        .is_some_and(|it| it.part(keyword).is_some())
}

/// Those right before a statement, the nearest first.
fn attributes(statement: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(statement.previous(), |it| it.previous())
        .take_while(|it| it.kind() == "attribute_item")
}

/// The statements of a block, and the expression that ends it.
fn statements(block: Node) -> impl Iterator<Item = Node> {
    block
        .children()
        .filter(|it| !it.kind().ends_with("_item") && !it.is(&["label", "empty_statement"]))
}

/// The receiver and the name of a method call.
pub fn method(call: Node) -> Option<(Node, Node)> {
    let callee = call
        .child("function")
        .filter(|_| call.kind() == "call_expression")?;
    let callee = callee
        .child("function")
        .filter(|_| callee.kind() == "generic_function")
        .unwrap_or(callee);
    Some((callee.child("value")?, callee.child("field")?))
}

/// The expression with any `?`, `.await` and `unwrap` that follow it.
fn unwrapped(mut node: Node) -> Node {
    loop {
        let unwraps = |it: (Node, Node)| {
            it.0 == node && matches!(it.1.text(), "unwrap" | "expect" | "unwrap_or_else" | "ok")
        };
        node = match node.parent() {
            parent if parent.is(&["try_expression", "await_expression"]) => parent,
            parent if method(parent.parent()).is_some_and(unwraps) => parent.parent(),
            _ => return node,
        };
    }
}

/// Keeps a statement from running. Its text stays if it may decide what a closure captures, or the
/// type of a local; or if an attribute would pass to the next statement.
fn removal(statement: Node) -> Vec<Edit> {
    let is_inferred = |it: Node| {
        it.kind() == "identifier"
            && types::Binding::of(it).is_some_and(|it| it.may_be_inferred_later())
    };
    match statement.enclosing(CLOSURES).is_some()
        || statement.subtree().any(is_inferred)
        || attributes(statement).next().is_some()
    {
        true => Edit::around(statement, "if false { ", " }"),
        false => vec![Edit::delete(statement)],
    }
}
