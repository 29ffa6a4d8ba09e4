//! The class-level operators that Rust has.

use super::types::owner_of;
use super::{method, statements};
use crate::expressions::Sort;
use crate::finder::{ALTERNATIVES, Change, Finder, quoted};
use crate::source::Member;
use crate::syntax::Node;
use crate::{Edit, Operator};
use threadchart_ir::Flags;

pub fn mutate(finder: &mut Finder) {
    for node in finder.nodes.clone() {
        other_field(finder, node);
        other_accessor(finder, node);
    }
    delete_override(finder);
}

/// The other fields, or statics, that have the type of this one.
pub fn alike<'a>(finder: &Finder<'a>, place: Node<'a>) -> Vec<&'a str> {
    let name = place.child("field").unwrap_or(place).text();
    let known = place
        .child("value")
        .map_or(Some(String::new()), |it| owner_of(finder, it));
    let mut named = finder
        .project
        .named(name)
        .filter(|it| !it.is_function && known.as_ref().is_none_or(|owner| it.owner == owner));
    let Some(own) = named.next().filter(|_| named.next().is_none()) else {
        return Vec::new();
    };
    let is_alike = |it: &&Member| {
        it.node.kind() == own.node.kind()
            && it.node.parent() == own.node.parent()
            && it.declared == own.declared
            && it.node != own.node
    };
    finder
        .project
        .members_of(own.owner)
        .filter(is_alike)
        .map(|it| it.name())
        .take(ALTERNATIVES)
        .collect()
}

/// PRV, for a field that is copied, borrowed, cloned or taken.
fn other_field<'a>(finder: &mut Finder<'a>, assignment: Node<'a>) -> Option<()> {
    let value = match assignment.kind() {
        "assignment_expression" => assignment.child("right")?,
        "let_declaration" => assignment.child("value")?,
        _ => return None,
    };
    let passes_on = |it: &(Node, Node)| {
        matches!(
            it.1.text(),
            "clone" | "take" | "as_ref" | "as_mut" | "as_deref" | "unwrap" | "expect"
        )
    };
    let inner = |it: &Node<'a>| match it.kind() {
        "reference_expression" => it.child("value"),
        _ => method(*it).filter(passes_on).map(|it| it.0),
    };
    let place = std::iter::successors(Some(value), inner).last()?;
    let name = place
        .child("field")
        .filter(|_| matches!(finder.sort(place), Sort::Other | Sort::Text))?;
    for other in alike(finder, place) {
        if format!("{}.{other}", place.text_of("value")) != assignment.text_of("left") {
            let mut change = Change::replacing(Operator::Prv, name, other);
            change.words += &format!(" in {}", quoted(assignment));
            finder.add(change, value);
        }
    }
    Some(())
}

/// EAM and EMM.
fn other_accessor<'a>(finder: &mut Finder<'a>, call: Node<'a>) -> Option<()> {
    let (receiver, name) = method(call)?;
    let owner = owner_of(finder, receiver)?;
    let all = || {
        finder
            .project
            .members_of(&owner)
            .filter(|it| it.is_function)
    };
    let own = all().find(|it| it.name() == name.text())?;
    let operator = accessor(own)?;
    let is_alike = |it: &&Member| {
        (accessor(it), &it.declared, &it.parameters, it.flags)
            == (Some(operator), &own.declared, &own.parameters, own.flags)
            && it.node.parent() == own.node.parent()
            && ![own.node, finder.member.node].contains(&it.node)
    };
    for other in Vec::from_iter(all().filter(is_alike).take(ALTERNATIVES)) {
        finder.add(Change::replacing(operator, name, other.name()), call);
    }
    Some(())
}

fn accessor(function: &Member) -> Option<Operator> {
    let first = statements(function.body()?).next();
    let given = first.map(|it| {
        it.child("value")
            .filter(|_| it.kind() == "reference_expression")
            .unwrap_or(it)
    });
    let gives_field = given.is_some_and(|it| it.kind() == "field_expression");
    match function.parameters.len() {
        _ if function
            .flags
            .intersects(Flags::STATIC | Flags::CONSUMES_RECEIVER) =>
        {
            None
        }
        0 if gives_field
            || function.name().starts_with("get_")
            || function.name().starts_with("is_") =>
        {
            Some(Operator::Eam)
        }
        1 if function.name().starts_with("set_") => Some(Operator::Emm),
        _ => None,
    }
}

/// IOD, for a method that a trait of the project provides.
fn delete_override(finder: &mut Finder) -> Option<()> {
    let own = finder.member;
    let implemented = super::types::base_name(own.node.parent().parent().child("trait")?.text());
    let is_provided =
        |it: &&Member| it.name() == own.name() && it.node.parent().parent().kind() == "trait_item";
    let provided = finder
        .project
        .members_of(implemented)
        .find(is_provided)?
        .body()?;
    if provided.spelling() != own.body()?.spelling() {
        let comments = own.node.syntax().comments.iter().rev();
        let mut start = super::attributes(own.node)
            .last()
            .unwrap_or(own.node)
            .start();
        // A doc comment must have an item after it.
        for comment in comments.filter(|it| it.end <= own.node.start()) {
            if threadchart_ir::Span::new(comment.end, start)
                .text(own.node.syntax().text)
                .trim()
                .is_empty()
            {
                start = start.min(comment.start);
            }
        }
        let edit = Edit::new(threadchart_ir::Span::new(start, own.node.end()), "");
        let words = format!("delete the override `{}`", own.name());
        finder.add_in(
            Change::new(Operator::Iod, own.name, words, vec![edit]),
            None,
        );
    }
    Some(())
}
