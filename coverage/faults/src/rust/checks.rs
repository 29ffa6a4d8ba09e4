//! What is put around assertions, calls of verifiers, loops and tests.

use super::{has_modifier, unwrapped};
use crate::checks::Check;
use crate::project::{Project, callee};
use crate::source::{Member, Source};
use crate::syntax::Node;
use crate::weave::{Layer, Wrap};
use threadchart_probe::rust::RUNTIME;

pub fn runtime_path(source: &Source) -> String {
    let mut files = source.pcfg.workspace.files.iter();
    let lacks_prelude = files
        .any(|it| it.package == source.file.package && it.text.contains("no_implicit_prelude]"));
    format!("{}{RUNTIME}", if lacks_prelude { " ::" } else { "" })
}

pub fn is_check(project: &Project, node: Node) -> bool {
    match node.kind() {
        "macro_invocation" => {
            let name = macro_name(node).trim_start_matches("debug_");
            // `assert_impl_all!` and its kin are checked by the compiler.
            let is_static = ["_impl", "_size", "_align", "_type", "_fields", "_cfg"]
                .iter()
                .any(|it| name.contains(it));
            (name == "assert" || name.starts_with("assert_") && !is_static)
                && node.enclosing(&["const_block"]).is_none()
        }
        "expression_statement" if !project.options.verifiers.is_empty() => {
            node.subtree().any(|call| {
                callee(call).is_some_and(|it| project.has_verifier(it))
                    && unwrapped(call).parent() == node
                    && can_be_closure(node)
            })
        }
        _ => false,
    }
}

fn macro_name<'a>(invocation: Node<'a>) -> &'a str {
    invocation
        .text_of("macro")
        .rsplit("::")
        .next()
        .unwrap_or_default()
}

fn can_be_closure(node: Node) -> bool {
    !node
        .subtree()
        .any(|it| matches!(it.text(), "?" | "await" | "return" | "break" | "continue"))
}

pub fn switched_check(check: &Check, node: Node) -> Option<Vec<Wrap>> {
    let Check {
        runtime,
        number,
        changes,
    } = check;
    // The runtime knows the check that is under way by its thread.
    if node.subtree().any(|it| it.text() == "await") {
        return None;
    }
    let (name, path) = (macro_name(node), node.text_of("macro"));
    let is_standard = node.text().ends_with(')')
        && ["", "std::", "core::"].contains(&&path[..path.len() - name.len()]);
    let sort = match name.trim_start_matches("debug_") {
        "assert" if is_standard => "truth",
        "assert_eq" if is_standard => "equal",
        "assert_ne" if is_standard => "unequal",
        _ => {
            let end = if node.kind() == "expression_statement" {
                ";"
            } else {
                ""
            };
            let before = format!("{runtime}::faults::verify({number},{changes},||{{");
            let wrap = Wrap::new(node.span(), Layer::Check, before, format!("}}){end}"));
            return (can_be_closure(node) && !node.text().ends_with('}')).then(|| vec![wrap]);
        }
    };
    let built = if name.starts_with("debug_") {
        "cfg!(debug_assertions)"
    } else {
        "true"
    };
    let before = format!("{runtime}::check!({sort} {number} {changes} {built};");
    Some(vec![Wrap::new(node.span(), Layer::Check, before, ")")])
}

/// Calls the verifier before the method, and after one that can change its receiver, unless the
/// result may borrow from that.
pub fn verified(check: &Check, method: &Member, verifier: &Member) -> Option<Wrap> {
    let Check {
        runtime, number, ..
    } = check;
    let receiver = |it: &Member| {
        it.node
            .child("parameters")
            .and_then(|it| it.part("self_parameter"))
            .map(Node::spelling)
    };
    let is_of_trait = method.node.parent().parent().child("trait").is_some();
    let own = receiver(method)
        .filter(|it| it.starts_with('&') && !is_of_trait && !has_modifier(method.node, "async"))?;
    receiver(verifier).filter(|it| it == "&self")?;
    let verify = format!(
        "if {RUNTIME}_visit.is_outermost{{{runtime}::faults::verify({number},false,||self.{}());}}",
        verifier.name()
    );
    let opening = format!("{{let {RUNTIME}_visit={runtime}::faults::enter();{verify}");
    let may_borrow = ["&", "'", "impl", "Iter", "Guard", "Ref", "Entry", "Drain"]
        .iter()
        .any(|it| method.declared.contains(it));
    let result = method
        .node
        .child("return_type")
        .map_or(Some("()".to_owned()), crate::edit::one_line)?;
    let (before, after) = match own.contains("mut") && !may_borrow {
        true => (
            format!("{opening}let {RUNTIME}_result=(||->{result}"),
            format!(")();{verify}{RUNTIME}_result}}"),
        ),
        false => (opening, "}".to_owned()),
    };
    Some(Wrap::new(
        method.body()?.span(),
        Layer::Check,
        before,
        after,
    ))
}

pub fn step(runtime: &str, body: Node) -> Option<Wrap> {
    Some(Wrap::mark(
        inside(body)?,
        format!("{runtime}::faults::step();"),
    ))
}

pub fn test_mark(runtime: &str, number: usize, body: Node) -> Wrap {
    let mark = format!("let {RUNTIME}_test={runtime}::faults::test({number});");
    Wrap::mark(inside(body).unwrap_or(body.start() + 1), mark)
}

/// Where a block's first statement can go.
fn inside(block: Node) -> Option<u32> {
    let opening = block
        .parts()
        .filter(|it| it.is(&["{", "inner_attribute_item"]));
    opening.last().map(Node::end)
}
