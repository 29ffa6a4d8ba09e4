//! The variables in scope, and the types of expressions as far as declarations tell.

use super::method;
use crate::expressions::{COMPARISONS, Sort, operands};
use crate::finder::Finder;
use crate::syntax::Node;

/// How many operators and `let`s are followed.
const REACH: u32 = 8;

/// A `let`, a parameter, a `for`, an arm or a `let` condition whose pattern has a name.
#[derive(Clone, Copy)]
pub struct Binding<'a>(Node<'a>);

impl<'a> Binding<'a> {
    pub fn of(name: Node<'a>) -> Option<Self> {
        let scopes = name.ancestors().take_while(|it| {
            it.parent().kind() != "declaration_list" || it.kind() == "function_item"
        });
        scopes
            .filter_map(|scope| {
                let binders: Vec<_> = match scope.kind() {
                    "block" | "let_chain" => (scope.parts_of("let_declaration"))
                        .chain(scope.parts_of("let_condition"))
                        .filter(|it| it.end() <= name.start())
                        .collect(),
                    "function_item" | "closure_expression" => {
                        scope.child("parameters")?.children().collect()
                    }
                    "if_expression" | "while_expression" => {
                        let condition = scope
                            .child("condition")
                            .filter(|it| it.end() <= name.start())?;
                        condition
                            .children()
                            .chain([condition])
                            .filter(|it| it.kind() == "let_condition")
                            .collect()
                    }
                    "for_expression" if scope.child("value")?.end() <= name.start() => vec![scope],
                    "match_arm" => vec![scope],
                    _ => return None,
                };
                let pattern = |it: Node<'a>| {
                    it.child("pattern")
                        .or((it.parent().kind() == "closure_parameters").then_some(it))
                };
                binders.into_iter().rfind(|it| {
                    pattern(*it).is_some_and(|it| it.mentions(name.text()).next().is_some())
                })
            })
            .next()
            .map(Self)
    }

    /// Whether it has no written type, and a value such as `Vec::new()` or `None` that may not give one.
    pub fn may_be_inferred_later(self) -> bool {
        let is_open =
            |it: Node| it.is(&["scoped_identifier", "macro_invocation"]) || it.text() == "None";
        self.0.kind() == "let_declaration"
            && self.0.child("type").is_none()
            && self
                .0
                .child("value")
                .is_none_or(|it| it.subtree().any(is_open))
    }

    /// What follows its pattern, if that is just a name.
    fn part(self, field: &'static str) -> Option<Node<'a>> {
        self.0
            .child("pattern")
            .filter(|it| it.kind() == "identifier")?;
        self.0.child(field).filter(|_| self.0.kind() != "match_arm")
    }
}

/// `Node` for `&'a mut tree::Node<K>`.
pub fn base_name(written: &str) -> &str {
    let raw = written.split('<').next().unwrap_or(written);
    let last = raw
        .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
        .next()
        .unwrap_or(raw);
    last.strip_prefix("mut")
        .filter(|_| raw.starts_with('&'))
        .unwrap_or(last)
}

/// The written type of a variable, a field or a call, without spaces.
pub fn type_of<'a>(finder: &Finder<'a>, node: Node<'a>) -> Option<String> {
    let (node, project) = (node.bare(), finder.project);
    match node.kind() {
        "self" => Some(finder.member.owner.to_owned()),
        "identifier" => match Binding::of(node) {
            Some(binding) => binding.part("type").map(Node::spelling),
            None => project.declared(node.text(), "", false).map(str::to_owned),
        },
        "field_expression" => {
            let owner = owner_of(finder, node.child("value")?).unwrap_or_default();
            project
                .declared(node.text_of("field"), &owner, false)
                .map(str::to_owned)
        }
        "type_cast_expression" => node.child("type").map(Node::spelling),
        "call_expression" => {
            let (owner, name) = match method(node) {
                Some((receiver, name)) => (owner_of(finder, receiver)?, name.text()),
                None => match node.text_of("function").split_once("::") {
                    Some(("Self", name)) => (finder.member.owner.to_owned(), name),
                    _ => (String::new(), node.text_of("function")),
                },
            };
            project.named_in(&owner, name).next()?;
            project.declared(name, &owner, true).map(str::to_owned)
        }
        _ => None,
    }
}

/// The name of the type whose members a receiver has.
pub fn owner_of<'a>(finder: &Finder<'a>, receiver: Node<'a>) -> Option<String> {
    let written = type_of(finder, receiver)?;
    let mut inner = written.as_str();
    while matches!(base_name(inner), "Box" | "Rc" | "Arc") {
        inner = inner.split_once('<')?.1.strip_suffix('>')?;
    }
    Some(base_name(inner).replace("Self", finder.member.owner))
}

pub fn sort<'a>(finder: &Finder<'a>, node: Node<'a>) -> Sort {
    sort_within(finder, node, REACH)
}

fn sort_within<'a>(finder: &Finder<'a>, node: Node<'a>, reach: u32) -> Sort {
    let node = node.bare();
    let of = |it: Option<Node<'a>>| {
        it.filter(|_| reach > 0)
            .map_or(Sort::Unknown, |it| sort_within(finder, it, reach - 1))
    };
    if let Some(written) = type_of(finder, node) {
        return sort_of_type(&written);
    }
    match node.kind() {
        "integer_literal" | "char_literal" => Sort::Number,
        "float_literal" => Sort::Float,
        "boolean_literal" => Sort::Boolean,
        "string_literal" | "raw_string_literal" => Sort::Text,
        "struct_expression" | "tuple_expression" | "array_expression" => Sort::Other,
        "unary_expression" if !node.text().starts_with('*') => of(node.children().next()),
        "identifier" => match Binding::of(node).and_then(|it| it.part("value")) {
            Some(range) if range.parent().kind() == "for_expression" => of(range
                .children()
                .last()
                .filter(|_| range.kind() == "range_expression")),
            value => of(value.filter(|it| it.parent().kind() == "let_declaration")),
        },
        "binary_expression" => match operands(node) {
            Some([_, token, _])
                if COMPARISONS.contains(&token.text()) || matches!(token.text(), "&&" | "||") =>
            {
                Sort::Boolean
            }
            Some([left, token, right]) => match of(Some(left)) {
                Sort::Number if !matches!(token.text(), "<<" | ">>") => of(Some(right)),
                Sort::Other => Sort::Unknown,
                sort => sort,
            },
            None => Sort::Unknown,
        },
        _ => match method(node).map(|(receiver, name)| (receiver, name.text())) {
            Some((
                _,
                "len" | "count" | "capacity" | "leading_zeros" | "trailing_zeros" | "count_ones",
            )) => Sort::Unsigned,
            Some((_, "to_string" | "as_str")) => Sort::Text,
            Some((receiver, name))
                if matches!(name, "min" | "max" | "abs" | "pow")
                    || name.starts_with("wrapping_")
                    || name.starts_with("saturating_") =>
            {
                Some(of(Some(receiver)))
                    .filter(|it| it.is_numeric())
                    .unwrap_or(Sort::Unknown)
            }
            _ => Sort::Unknown,
        },
    }
}

fn sort_of_type(written: &str) -> Sort {
    match written {
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Sort::Signed,
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Sort::Unsigned,
        "f32" | "f64" => Sort::Float,
        "char" => Sort::Number,
        "bool" => Sort::Boolean,
        "String" | "&str" => Sort::Text,
        _ if written.starts_with('&') && sort_of_type(base_name(written)).is_numeric() => {
            Sort::Unknown
        }
        _ => Sort::Other,
    }
}
