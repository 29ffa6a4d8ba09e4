//! The mutants of Java, and the text that switches them.

mod checks;
mod classes;
mod fields;
mod methods;
mod sections;
mod signals;
mod switches;
mod types;

pub use checks::{is_check, step, switched_check, test_mark, verified, writes_field};
pub use switches::{body, probe, stub, stub_name, switch, unit};
pub use types::sort;

pub use sections::ClassLock;

use crate::Edit;
use crate::finder::Finder;
use crate::source::{Member, Time};
use crate::syntax::Node;
use threadchart_ir::{Flags, SourceFile, Span};

const CLASS_BODIES: &[&str] = &[
    "class_body",
    "interface_body",
    "enum_body",
    "annotation_type_body",
];

/// The more telling operator comes first, since two may make the same mutant.
pub fn mutate(finder: &mut Finder) {
    sections::mutate(finder);
    signals::mutate(finder);
    methods::mutate(finder);
    classes::mutate(finder);
    fields::mutate(finder);
}

pub fn member(node: Node) -> Option<Member> {
    let is_field = node.kind() == "variable_declarator"
        && node
            .parent()
            .is(&["field_declaration", "constant_declaration"]);
    let name = match node.kind() {
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "enum_constant" => node.child("name")?,
        "static_initializer" => node.parts().next()?,
        "block" if node.parent().is(&["class_body", "enum_body_declarations"]) => {
            node.parts().next()?
        }
        _ => node.child("name").filter(|_| is_field)?,
    };
    let owner = class_body(node)?.parent().text_of("name");
    let mut member = Member::new(node, name, owner, types::declared(node));
    member.is_function = node.kind().ends_with("_declaration");
    member.parameters = parameters(node).map(types::declared).collect();
    if is_field && types::is_constant(node) {
        member.time = Time::Compile;
    }
    Some(member)
}

/// The top-level classes that hold a test or, outside Maven's `src/main`, are named like one.
pub fn test_classes(file: &SourceFile, root: Node) -> Vec<Span> {
    let is_in_main = file.path.ancestors().any(|it| it.ends_with("src/main"));
    let is_test = |class: &Node| {
        let name = class.text_of("name");
        let is_named = ["Test", "Tests", "TestCase"]
            .iter()
            .any(|it| name.ends_with(it))
            || name.starts_with("Test") && class.mentions("main").next().is_some();
        let mut tests = file
            .ir
            .functions
            .iter()
            .filter(|it| it.flags.contains(Flags::TEST));
        is_named && !is_in_main || tests.any(|it| class.span().contains(it.name_span))
    };
    let classes = root
        .children()
        .filter(|it| it.kind() == "class_declaration");
    classes.filter(is_test).map(Node::span).collect()
}

/// Whether nothing in the node is mutated.
pub fn is_inert(node: Node) -> bool {
    node.is(&["annotation", "switch_label"])
}

fn class_body(node: Node) -> Option<Node> {
    node.enclosing(CLASS_BODIES)
}

fn parameters(function: Node) -> impl Iterator<Item = Node> {
    let list = function.child("parameters").into_iter();
    list.flat_map(Node::children)
        .filter(|it| it.kind() != "receiver_parameter")
}

fn arguments(call: Node) -> Vec<Node> {
    call.child("arguments")
        .into_iter()
        .flat_map(Node::children)
        .collect()
}

/// A modifier of a declaration, or of the one that a declarator belongs to.
fn modifier<'a>(node: Node<'a>, keyword: &'static str) -> Option<Node<'a>> {
    let is_declarator = node.kind() == "variable_declarator";
    let declaration = if is_declarator { node.parent() } else { node };
    declaration.part("modifiers")?.part(keyword)
}

/// The call or assignment of a statement that is no value of a `switch`.
fn effect(statement: Node) -> Option<Node> {
    let is_plain =
        statement.kind() == "expression_statement" && statement.parent().kind() != "switch_rule";
    statement.children().next().filter(|_| is_plain)
}

fn is_in_sequence(statement: Node) -> bool {
    statement
        .parent()
        .is(&["block", "constructor_body", "switch_block_statement_group"])
}

fn is_caught(node: Node) -> bool {
    let mut around = node.ancestors().take_while(|it| !it.is(CLASS_BODIES));
    around.any(|it| it.field() == "body" && it.parent().part("catch_clause").is_some())
}

/// Keeps a statement from running. Its text stays if a `catch` may need what it throws.
fn removal(statement: Node) -> Vec<Edit> {
    let can_throw = statement.holds(&["method_invocation", "object_creation_expression"]);
    match (is_caught(statement) && can_throw, is_in_sequence(statement)) {
        (true, true) => Edit::around(statement, "if (false) ", ""),
        (true, false) => Edit::around(statement, "{ if (false) ", " }"),
        (false, true) => vec![Edit::delete(statement)],
        (false, false) => vec![Edit::replace(statement, "{}")],
    }
}
