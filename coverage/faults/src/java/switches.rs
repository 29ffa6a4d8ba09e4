//! Where a mutant can be switched, and the text that does it.

use super::types::is_constant;
use super::{effect, is_in_sequence};
use crate::catalog::{Form, Unit};
use crate::edit::can_be_copied;
use crate::source::Member;
use crate::syntax::Node;
use crate::weave::Wrap;
use threadchart_ir::SourceFile;
use threadchart_probe::java::added_class_name;

const STUB: &str = include_str!("Switches.java.in");
/// What the template calls the class.
const PLACEHOLDER: &str = "Switches";
const HOOK_TYPE: &str = "java.util.function.ToIntBiFunction<java.lang.Integer, java.lang.Object>";

pub fn unit(changed: Node) -> Option<Unit> {
    let parent = changed.parent();
    let must_be_statement = changed.is(&[
        "assignment_expression",
        "update_expression",
        "method_invocation",
    ]) && (parent.is(&["expression_statement", "lambda_expression"])
        || matches!(changed.field(), "init" | "update"));
    let is_in_constant = (changed.enclosing(&["variable_declarator"])).is_some_and(is_constant);
    let form = match changed.kind() {
        _ if is_in_constant || !can_be_copied(changed) => return None,
        _ if effect(parent) == Some(changed) => return unit(parent),
        "constructor_body" if changed.part("explicit_constructor_invocation").is_some() => {
            return None;
        }
        "block" | "constructor_body" => Form::Block,
        "switch_block_statement_group" => {
            return unit(changed.enclosing(&["block", "constructor_body"])?);
        }
        // A `continue` needs its loop right after the label.
        _ if parent.kind() == "labeled_statement" => return unit(parent),
        kind if kind.ends_with("_statement") => Form::Statement,
        // It may have no value, so only the block around it will do.
        "method_invocation" if must_be_statement => {
            return unit(changed.enclosing(&["block", "constructor_body"])?);
        }
        _ if must_be_statement => Form::Effect,
        _ => Form::Expression,
    };
    Some(Unit::of(changed, form))
}

pub fn body(member: &Member) -> Option<Unit> {
    unit(member.body().filter(|_| member.is_function)?)
}

pub fn probe(member: &Member, at: Node) -> Option<u32> {
    let mut around = at.and_ancestors().take_while(|it| *it != member.node);
    let statement = match around.find(|it| is_in_sequence(*it)) {
        Some(statement) => statement,
        None => member
            .body()
            .filter(|_| member.is_function)?
            .children()
            .next()?,
    };
    (statement.kind() != "explicit_constructor_invocation").then(|| statement.start())
}

/// Gives the wrap, which has the plain copies, all that chooses between them.
pub fn switch(stub: &str, site: u32, form: Form, wrap: &mut Wrap) {
    let is_statement = matches!(form, Form::Block | Form::Statement);
    let count = wrap.copies.len();
    for (index, (mutant, copy)) in wrap.copies.iter_mut().enumerate() {
        let test = format!("{stub}.MUTANT=={}", mutant.index() + 1);
        *copy = match (is_statement, index + 1 == count) {
            (true, false) => format!("}}else if({test}){{{copy}"),
            (true, true) => format!("}}else{{{copy}"),
            (false, false) => format!(":{test}?({copy})"),
            (false, true) => format!(":({copy})"),
        };
    }
    let test = format!("{stub}.at({site})==0");
    (wrap.before, wrap.after) = match form {
        Form::Block | Form::Statement => (format!("{{if({test}){{"), "}}".to_owned()),
        Form::Effect => (format!("{stub}.value({test}?("), ")".to_owned()),
        Form::Expression | Form::Initializer(_) => (format!("({test}?("), ")".to_owned()),
    };
    if !is_statement {
        wrap.copies[0].1.insert(0, ')');
    }
}

pub fn stub_name(file: &SourceFile) -> String {
    added_class_name(PLACEHOLDER, file)
}

/// The class at the end of a file, which inserted text calls.
pub fn stub(name: &str, text: &str) -> Wrap {
    let code = STUB
        .lines()
        .filter(|it| !it.is_empty() && !it.trim_start().starts_with("//"));
    let class: String = code.flat_map(|line| ["\n", line]).collect();
    let class = class.replace(PLACEHOLDER, name).replace("Hook", HOOK_TYPE);
    // Java lets a Ctrl-Z end a file.
    let end = text.trim_end().strip_suffix('\x1a').unwrap_or(text).len();
    Wrap::mark(end as u32, class + "\n")
}
