//! What is put around assertions, calls of verifiers, loops and tests.

use super::effect;
use super::types::Variable;
use crate::checks::Check;
use crate::project::Project;
use crate::source::Member;
use crate::syntax::Node;
use crate::weave::{Layer, Wrap};

pub fn is_check(project: &Project, node: Node) -> bool {
    let verifies =
        |it: Node| it.kind() == "method_invocation" && project.has_verifier(it.text_of("name"));
    node.kind() == "assert_statement" || effect(node).is_some_and(verifies)
}

pub fn writes_field(node: Node) -> bool {
    let target = node
        .children()
        .next()
        .filter(|_| node.is(&["assignment_expression", "update_expression"]));
    // Of `counts[i]` and `node.left`, it is `counts` and `node` that may outlast the call.
    let name = target.and_then(|it| it.subtree().find(|it| it.is(&["identifier", "this"])));
    name.is_some_and(|name| match Variable::named(name.text(), name) {
        Some(variable) if !variable.is_field() => name.parent().kind() == "field_access",
        _ => true,
    })
}

pub fn switched_check(check: &Check, node: Node) -> Option<Vec<Wrap>> {
    let Check {
        runtime: stub,
        number,
        ..
    } = check;
    if node.kind() != "assert_statement" {
        let (before, after) = around_verifier(check);
        return Some(vec![Wrap::new(
            node.span(),
            Layer::Check,
            before,
            format!("{stub}.passes({number},true);{after}"),
        )]);
    }
    let (passes, thrown) = (format!("$passes{number}"), format!("$thrown{number}"));
    let opening = format!(
        "{{if({stub}.begin({number},{},true)){{boolean {passes}=true;try{{{passes}={stub}.passes({number},",
        check.changes
    );
    let middle = format!(
        ");}}catch(java.lang.Throwable {thrown}){{if({stub}.rethrows({number},true,{thrown}))throw {thrown};}}\
         if(!{passes})throw new java.lang.AssertionError("
    );
    let (keyword, end) = (node.part("assert")?, node.part(";")?);
    let mut wraps = vec![Wrap::replacement(keyword.span(), opening)];
    match node.part(":") {
        Some(colon) => wraps.extend([
            Wrap::replacement(colon.span(), middle),
            Wrap::replacement(end.span(), ");}}"),
        ]),
        None => wraps.push(Wrap::replacement(end.span(), middle + ");}}")),
    }
    Some(wraps)
}

fn around_verifier(check: &Check) -> (String, String) {
    let Check {
        runtime: stub,
        number,
        changes,
    } = check;
    let thrown = format!("$thrown{number}");
    (
        format!("{{if({stub}.begin({number},{changes},false))try{{"),
        format!(
            "}}catch(java.lang.Throwable {thrown}){{if({stub}.rethrows({number},false,{thrown}))throw {thrown};}}}}"
        ),
    )
}

/// Calls the verifier before the method, and after it if it returns.
pub fn verified(check: &Check, method: &Member, verifier: &Member) -> Option<Wrap> {
    let Check {
        runtime: stub,
        number,
        ..
    } = check;
    let (name, (before, after)) = (verifier.name(), around_verifier(check));
    let call = match verifier.declared.as_str() {
        "boolean" => format!("if(!{name}())throw new java.lang.AssertionError(\"{name}\");"),
        _ => format!("{name}();"),
    };
    let verify = format!("{before}{call}{stub}.passes({number},true);{after}");
    let (outermost, returns, left) = (
        format!("$outermost{number}"),
        format!("$returns{number}"),
        format!("$left{number}"),
    );
    Some(Wrap::new(
        method.body()?.span(),
        Layer::Check,
        format!(
            "{{final boolean {outermost}={stub}.enter();boolean {returns}=true;try{{if({outermost}){verify}"
        ),
        format!(
            "}}catch(java.lang.Throwable {left}){{{returns}=false;throw {left};}}\
             finally{{try{{if({outermost}&&{returns}){verify}}}finally{{{stub}.leave({outermost});}}}}}}"
        ),
    ))
}

pub fn step(stub: &str, body: Node) -> Wrap {
    match body.kind() {
        "block" => Wrap::mark(body.start() + 1, format!("{stub}.step();")),
        _ => Wrap::new(body.span(), Layer::Mark, format!("{{{stub}.step();"), "}"),
    }
}

pub fn test_mark(stub: &str, number: usize, test: &Member, body: Node) -> Wrap {
    let instance = if test.is_static() { "null" } else { "this" };
    Wrap::new(
        body.span(),
        Layer::Mark,
        format!("{{final boolean $began={stub}.test({number},{instance});try"),
        format!(
            "catch(java.lang.Throwable $failure){{{stub}.threw($began,$failure);throw $failure;}}finally{{{stub}.tested($began);}}}}"
        ),
    )
}
