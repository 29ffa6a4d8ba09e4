//! The class-level operators on methods and their calls.

use super::types::{Variable, owner_of, simple_name};
use super::{arguments, class_body, is_caught, modifier, parameters};
use crate::finder::{ALTERNATIVES, Change, Finder, quoted};
use crate::project::Project;
use crate::source::Member;
use crate::syntax::Node;
use crate::{Edit, Operator};
use threadchart_ir::{Flags, Span};

/// Ends a walk up classes that share names, and so seem to extend each other.
const TALLEST_HIERARCHY: usize = 16;

pub fn mutate(finder: &mut Finder) {
    for call in finder.nodes.clone() {
        if call.kind() == "method_invocation" {
            other_accessor(finder, call);
            fewer_arguments(finder, call);
            super_keyword(finder, call);
        }
    }
    if finder.member.node.kind() == "method_declaration" {
        call_overload(finder);
        delete_override(finder);
    }
    delete_constructor(finder);
}

/// The method that a call names, and the test of whether it could name another in its place.
fn called<'a>(
    finder: &Finder<'a>,
    call: Node<'a>,
) -> Option<(&'a Member<'a>, impl Fn(&&Member<'a>) -> bool + use<'a>)> {
    let owner = owner_of(finder, call).filter(|it| !it.is_empty())?;
    let is_method = |it: &Member| it.node.kind() == "method_declaration";
    let count = arguments(call).len();
    let named = finder.project.named_in(&owner, call.text_of("name"));
    let mut named = named.filter(|it| is_method(it) && it.parameters.len() == count);
    let own = named.next().filter(|_| named.next().is_none())?;
    let (access, caller) = (
        Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE,
        finder.member,
    );
    let is_alike = move |it: &&Member<'a>| {
        is_method(it)
            && (own.owner == caller.owner
                || it.flags.contains(Flags::PUBLIC)
                || it.flags & access == own.flags & access)
            && class_body(it.node) == class_body(own.node)
            && (it.is_static(), &it.declared, thrown(it))
                == (own.is_static(), &own.declared, thrown(own))
            && ![own.node, caller.node].contains(&it.node)
    };
    Some((own, is_alike))
}

fn thrown(method: &Member) -> Option<String> {
    method.node.part("throws").map(Node::spelling)
}

/// EAM and EMM.
fn other_accessor<'a>(finder: &mut Finder<'a>, call: Node<'a>) -> Option<()> {
    let (own, is_alike) = called(finder, call)?;
    let operator = accessor(own)?;
    let alike = (finder.project.members_of(own.owner).filter(is_alike))
        .filter(|it| accessor(it) == Some(operator) && it.parameters == own.parameters);
    for other in alike.take(ALTERNATIVES) {
        finder.add(
            Change::replacing(operator, call.child("name")?, other.name()),
            call,
        );
    }
    Some(())
}

fn accessor(method: &Member) -> Option<Operator> {
    let begins = |prefix| {
        method
            .name()
            .strip_prefix(prefix)
            .is_some_and(|it| it.starts_with(char::is_uppercase))
    };
    let first = method.body().and_then(|it| it.children().next());
    let given = first
        .filter(|it| it.kind() == "return_statement")
        .and_then(|it| it.children().next());
    let gives_field = given.is_some_and(|it| it.is(&["identifier", "field_access"]));
    match method.parameters.len() {
        0 if begins("get") || begins("is") || gives_field => Some(Operator::Eam),
        1 if begins("set") => Some(Operator::Emm),
        _ => None,
    }
}

/// OAN.
fn fewer_arguments<'a>(finder: &mut Finder<'a>, call: Node<'a>) -> Option<()> {
    let (own, is_alike) = called(finder, call)?;
    let (arguments, fewer) = (arguments(call), own.parameters.split_last()?.1);
    siblings(finder.project, own, own.name()).find(|it| is_alike(it) && it.parameters == fewer)?;
    let (last, earlier) = arguments.split_last()?;
    let dropped = Span::new(
        earlier.last().map_or(last.start(), |it| it.end()),
        last.end(),
    );
    let words = format!("drop the argument {} of `{}`", quoted(*last), own.name());
    finder.add(
        Change::new(Operator::Oan, *last, words, vec![Edit::new(dropped, "")]),
        call,
    );
    Some(())
}

/// OMR, towards an overload that takes the first parameters and does not call back.
fn call_overload(finder: &mut Finder) -> Option<()> {
    let (own, body) = (finder.member, finder.member.body()?);
    let overload = siblings(finder.project, own, own.name()).find(|it| {
        (it.is_static(), &it.declared, thrown(it)) == (own.is_static(), &own.declared, thrown(own))
            && it.parameters.len() < own.parameters.len()
            && own.parameters.starts_with(&it.parameters)
            && it
                .body()
                .is_some_and(|it| it.mentions(own.name()).next().is_none())
    })?;
    let names = parameters(own.node).map(|it| Variable(it).name());
    let call = format!(
        "{}({})",
        own.name(),
        Vec::from_iter(names.take(overload.parameters.len())).join(", ")
    );
    let keyword = if own.declared == "void" {
        ""
    } else {
        "return "
    };
    let edit = Edit::replace(body, format!("{{ {keyword}{call}; }}"));
    let words = format!("replace the body with a call of `{call}`");
    finder.add(
        Change::new(Operator::Omr, own.name, words, vec![edit]),
        body,
    );
    Some(())
}

/// IOD.
fn delete_override(finder: &mut Finder) -> Option<()> {
    let own = finder.member;
    let statements: Vec<_> = own.body()?.children().collect();
    let only_passes_on = matches!(statements[..], [only] if only.spelling().trim_start_matches("return").starts_with(&format!("super.{}(", own.name())));
    let class = class_body(own.node)?.parent();
    let is_of_object = class.kind() == "class_declaration"
        && class.child("superclass").is_none()
        && matches!(
            (own.name(), own.parameters.join(",").as_str()),
            ("toString" | "hashCode", "") | ("equals", "Object")
        );
    if !only_passes_on && (is_of_object || overridden(finder, own).is_some()) {
        let words = format!("delete the override `{}`", own.name());
        finder.add_in(
            Change::new(Operator::Iod, own.name, words, vec![Edit::delete(own.node)]),
            None,
        );
    }
    Some(())
}

/// ISI and ISD, for a method that this class overrides.
fn super_keyword<'a>(finder: &mut Finder<'a>, call: Node<'a>) -> Option<()> {
    let (name, count) = (call.child("name")?, arguments(call).len());
    let own = siblings(finder.project, finder.member, name.text())
        .find(|it| it.parameters.len() == count)?;
    let change = match call.child("object") {
        // A `catch` may need what only the inherited method throws.
        Some(keyword) if keyword.kind() == "super" && !is_caught(call) => {
            let edit = Edit::new(Span::new(keyword.start(), name.start()), "");
            Change::new(
                Operator::Isd,
                call,
                format!("delete the `super.` of {}", quoted(call)),
                vec![edit],
            )
        }
        None if !finder.member.is_static() && overridden(finder, own).is_some() => {
            let words = format!("insert `super.` before {}", quoted(call));
            Change::new(Operator::Isi, call, words, Edit::around(call, "super.", ""))
        }
        _ => return None,
    };
    finder.add(change, call);
    Some(())
}

/// JDC.
fn delete_constructor(finder: &mut Finder) -> Option<()> {
    let own = finder.member;
    let is_constructor = |it: &Member| it.node.kind() == "constructor_declaration";
    let needs_one = |it: &Member| {
        !it.is_function
            && !it.is_static()
            && it.flags.contains(Flags::FINAL)
            && it.node.child("value").is_none()
    };
    let first = own.body()?.children().next()?;
    if is_constructor(own)
        && own.parameters.is_empty()
        && (first.kind() != "explicit_constructor_invocation" && first.kind() != "throw_statement")
        && modifier(own.node, "private").is_none()
        && !(finder.project.members_of(own.owner))
            .filter(|it| class_body(it.node) == class_body(own.node))
            .any(|it| needs_one(it) || is_constructor(it) && it.node != own.node)
    {
        let words = format!("delete the constructor `{}()`", own.name());
        finder.add_in(
            Change::new(Operator::Jdc, own.name, words, vec![Edit::delete(own.node)]),
            None,
        );
    }
    Some(())
}

/// The members of this name in the class that `member` is in.
pub fn siblings<'a>(
    project: &'a Project<'a>,
    member: &Member<'a>,
    name: &'a str,
) -> impl Iterator<Item = &'a Member<'a>> + use<'a> {
    let class = class_body(member.node);
    (project.named_in(member.owner, name)).filter(move |it| class_body(it.node) == class)
}

/// The method of a superclass in the project that would run without this one.
fn overridden<'a>(finder: &Finder<'a>, method: &Member<'a>) -> Option<&'a Member<'a>> {
    let mut class = class_body(method.node)?.parent();
    for _ in 0..TALLEST_HIERARCHY {
        let name = simple_name(class.child("superclass")?.children().next()?.text());
        let members = || finder.project.members_of(name);
        if let Some(found) = members().find(|it| {
            it.name() == method.name() && it.parameters == method.parameters && it.is_function
        }) {
            let is_inherited = !found.flags.intersects(Flags::PRIVATE | Flags::STATIC);
            let is_alike = found.declared == method.declared && thrown(found) == thrown(method);
            return Some(found).filter(|_| found.body().is_some() && is_inherited && is_alike);
        }
        class = class_body(members().next()?.node)?.parent();
    }
    None
}
