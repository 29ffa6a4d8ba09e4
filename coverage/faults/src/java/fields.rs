//! The operators on fields, and on the variables that could be taken for them.

use super::classes::siblings;
use super::types::{Variable, is_box, is_read, owner_of, type_of};
use super::{class_body, modifier};
use crate::catalog::{Form, Unit};
use crate::expressions::{Sort, literal};
use crate::finder::{ALTERNATIVES, Change, Finder, quoted};
use crate::source::Time;
use crate::syntax::Node;
use crate::{Edit, Operator};
use threadchart_ir::{Flags, Span};

pub fn mutate(finder: &mut Finder) {
    for node in finder.nodes.clone() {
        other_reference(finder, node);
        this_keyword(finder, node);
    }
    let field = finder.member.node;
    if field.parent().kind() == "field_declaration" {
        delete_initializer(finder, field);
        // A modifier is shared by all the fields of its declaration.
        if field.parent().child("declarator") == Some(field) {
            modifiers(finder, field);
        }
    }
}

/// PRV.
fn other_reference<'a>(finder: &mut Finder<'a>, value: Node<'a>) -> Option<()> {
    let assignment = value.parent();
    let is_assigned =
        assignment.text_of("operator") == "=" || assignment.kind() == "variable_declarator";
    if !is_assigned
        || !is_read(value)
        || !finder.member.is_function
        || !matches!(finder.sort(value), Sort::Other | Sort::Text)
    {
        return None;
    }
    let (declared, name) = (
        type_of(finder, value)?,
        value.child("field").unwrap_or(value),
    );
    let others: Vec<_> = match value.kind() {
        "identifier" => {
            let is_usable = |it: &Variable| match it.is_field() {
                true => {
                    (it.has("static")
                        || !finder.member.is_static() && class_body(it.0) == class_body(value))
                        && !(it.is_final() && is_constructing(finder))
                }
                false => it.0.kind() != "variable_declarator" || it.0.child("value").is_some(),
            };
            let alike =
                Variable::visible(value).filter(|it| it.declared() == declared && is_usable(it));
            alike
                .filter(|it| Variable::named(it.name(), value) == Some(*it))
                .map(Variable::name)
                .collect()
        }
        _ => {
            let owner = owner_of(finder, value)?;
            let fields = || {
                finder
                    .project
                    .members_of(&owner)
                    .filter(|it| !it.is_function && it.declared == declared)
            };
            let own = fields().find(|it| it.name() == name.text())?;
            fields()
                .filter(|it| it.flags == own.flags)
                .map(|it| it.name())
                .collect()
        }
    };
    let prefix = &value.text()[..(name.start() - value.start()) as usize];
    let is_new =
        |it: &&str| *it != name.text() && format!("{prefix}{it}") != assignment.text_of("left");
    for other in others.into_iter().filter(is_new).take(ALTERNATIVES) {
        let mut change = Change::replacing(Operator::Prv, name, other);
        change.words += &format!(" in {}", quoted(assignment));
        finder.add(change, value);
    }
    Some(())
}

/// JTI and JTD, where a local hides a field of its type.
fn this_keyword<'a>(finder: &mut Finder<'a>, node: Node<'a>) -> Option<()> {
    let is_target = node.field() == "left" && node.parent().kind() == "assignment_expression";
    let is_qualified = node.kind() == "field_access" && node.text_of("object") == "this";
    if !(is_read(node) || is_target)
        || !(is_qualified || node.kind() == "identifier")
        || finder.member.is_static()
    {
        return None;
    }
    if node
        .enclosing(&["explicit_constructor_invocation"])
        .is_some()
    {
        return None;
    }
    let name = node.child("field").unwrap_or(node);
    let local = Variable::named(name.text(), node).filter(|it| !it.is_field())?;
    let field = siblings(finder.project, finder.member, name.text())
        .find(|it| !it.is_function && it.declared == local.declared())?;
    let is_fixed = field.flags.contains(Flags::FINAL) && (is_target || is_constructing(finder));
    if is_fixed || is_target && is_qualified && (local.is_final() || local.is_captured()) {
        return None;
    }
    let change = match is_qualified {
        true => Change::replacing(Operator::Jtd, node, name.text()),
        false => Change::replacing(Operator::Jti, node, &format!("this.{}", name.text())),
    };
    finder.add(change, if is_target { node.parent() } else { node });
    Some(())
}

fn is_constructing(finder: &Finder) -> bool {
    finder.member.node.kind() != "method_declaration"
}

/// JID.
fn delete_initializer<'a>(finder: &mut Finder<'a>, field: Node<'a>) -> Option<()> {
    let (member, value) = (finder.member, field.child("value")?);
    let is_default = matches!(value.text(), "null" | "false")
        || literal(value) == Some(0.0) && !is_box(&member.declared);
    if is_default || member.flags.contains(Flags::FINAL) {
        return None;
    }
    let declared = field.child("dimensions").unwrap_or(member.name);
    let edit = Edit::new(Span::new(declared.end(), value.end()), "");
    let words = format!(
        "delete the initialiser {} of `{}`",
        quoted(value),
        member.name()
    );
    // `?:` would unbox a null.
    let can_switch =
        !member.is_static() && !is_box(&member.declared) && value.kind() != "array_initializer";
    let unit = can_switch.then(|| Unit::of(value, Form::Initializer(member.name.span())));
    finder.add_in(Change::new(Operator::Jid, value, words, vec![edit]), unit);
    Some(())
}

/// JSI, JSD and `drop-volatile`.
fn modifiers<'a>(finder: &mut Finder<'a>, field: Node<'a>) -> Option<()> {
    let member = finder.member;
    let is_final = member.flags.contains(Flags::FINAL);
    let is_needed_by_static = || {
        let mut mentions = field.syntax().root().mentions(member.name());
        mentions.any(|it| {
            it != member.name
                && finder
                    .source
                    .member_at(it)
                    .is_none_or(|it| it.is_static() || it.owner != member.owner)
        })
    };
    let deletions = [
        (Operator::DropVolatile, modifier(field, "volatile")),
        (
            Operator::Jsd,
            modifier(field, "static").filter(|_| !is_final && !is_needed_by_static()),
        ),
    ];
    for (operator, keyword) in deletions {
        if let Some(keyword) = keyword {
            let words = format!("delete the `{}` of `{}`", keyword.text(), member.name());
            finder.add_in(
                Change::new(operator, keyword, words, vec![Edit::delete(keyword)]),
                None,
            );
        }
    }
    let class = class_body(field)?.parent();
    let is_inner = class.parent().kind() != "program" && modifier(class, "static").is_none();
    let generics = class
        .child("type_parameters")
        .into_iter()
        .flat_map(Node::subtree);
    let generics: Vec<_> = generics
        .filter(|it| it.kind() == "type_identifier")
        .map(Node::text)
        .collect();
    let needs_instance = |it: Node| match it.kind() {
        "type_identifier" => generics.contains(&it.text()),
        "identifier" => {
            it != member.name
                && siblings(finder.project, member, it.text()).any(|other| !other.is_static())
        }
        kind => kind == "this",
    };
    let is_fixed = is_final && (member.time == Time::Compile || field.child("value").is_none());
    if !member.is_static()
        && !is_inner
        && !is_fixed
        && !field.parent().subtree().any(needs_instance)
    {
        let first = modifier(field, "final")
            .or(modifier(field, "volatile"))
            .or(field.parent().child("type"))?;
        let words = format!("make `{}` static", member.name());
        finder.add_in(
            Change::new(
                Operator::Jsi,
                first,
                words,
                Edit::around(first, "static ", ""),
            ),
            None,
        );
    }
    Some(())
}
