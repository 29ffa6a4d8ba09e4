//! The variables in scope, and the types of expressions as far as declarations tell.

use super::{CLASS_BODIES, modifier, parameters};
use crate::expressions::{COMPARISONS, Sort, operands};
use crate::finder::Finder;
use crate::syntax::Node;

/// A declarator, a parameter, a resource or an enhanced `for`; for a lambda's parameter, its name.
#[derive(Clone, Copy, PartialEq)]
pub struct Variable<'a>(pub Node<'a>);

impl<'a> Variable<'a> {
    /// The declaration that a simple name means, if it is in the file.
    pub fn named(name: &str, at: Node<'a>) -> Option<Self> {
        Self::visible(at).find(|it| it.name() == name)
    }

    /// The nearest first. A hidden one is listed too.
    pub fn visible(at: Node<'a>) -> impl Iterator<Item = Self> {
        at.ancestors().flat_map(move |scope| {
            let mut own: Vec<_> = declarations(scope, at).into_iter().map(Self).collect();
            own.reverse();
            own
        })
    }

    pub fn name(self) -> &'a str {
        let named = self.0.part("variable_declarator").unwrap_or(self.0);
        named.child("name").unwrap_or(named).text()
    }

    pub fn declared(self) -> String {
        declared(self.0)
    }

    pub fn is_field(self) -> bool {
        self.0
            .parent()
            .is(&["field_declaration", "constant_declaration"])
            || self.is_component()
    }

    pub fn is_final(self) -> bool {
        self.has("final") || self.0.parent().kind() == "constant_declaration" || self.is_component()
    }

    pub fn has(self, keyword: &'static str) -> bool {
        modifier(self.0, keyword).is_some()
    }

    /// What a local is visible in.
    pub fn scope(self) -> Node<'a> {
        match self.0.kind() {
            "enhanced_for_statement" => self.0,
            _ => self.0.parent().parent(),
        }
    }

    /// Whether a lambda or an inner class uses this local, which then may not change.
    pub fn is_captured(self) -> bool {
        self.scope().mentions(self.name()).any(|mention| {
            let mut between = mention.ancestors().take_while(|it| *it != self.scope());
            between.any(|it| it.is(&["lambda_expression", "class_body"]))
        })
    }

    fn is_component(self) -> bool {
        self.0.parent().parent().kind() == "record_declaration"
    }
}

fn declarations<'a>(scope: Node<'a>, at: Node<'a>) -> Vec<Node<'a>> {
    let declarators = |it: Node<'a>| it.children().filter(|it| it.field() == "declarator");
    let children = scope.children();
    match scope.kind() {
        "lambda_expression"
            if scope
                .child("parameters")
                .is_some_and(|it| it.kind() == "identifier") =>
        {
            children.take(1).collect()
        }
        "lambda_expression"
        | "method_declaration"
        | "constructor_declaration"
        | "record_declaration" => parameters(scope).collect(),
        "enhanced_for_statement"
            if scope
                .child("value")
                .is_some_and(|it| it.end() <= at.start()) =>
        {
            vec![scope]
        }
        "catch_clause" => children.take(1).collect(),
        "try_with_resources_statement" => children.take(1).flat_map(Node::children).collect(),
        _ if scope.is(CLASS_BODIES) || scope.kind() == "enum_body_declarations" => {
            let fields = ["field_declaration", "constant_declaration"].into_iter();
            (fields
                .flat_map(|it| scope.parts_of(it))
                .flat_map(declarators))
            .collect()
        }
        _ => {
            let locals = scope.parts_of("local_variable_declaration");
            locals
                .flat_map(declarators)
                .filter(|it| it.end() <= at.start())
                .collect()
        }
    }
}

/// The type that a variable or a method is declared with, without spaces. Empty if there is none.
pub fn declared(node: Node) -> String {
    let written = match node.kind() {
        "spread_parameter" => {
            return node
                .children()
                .find(|it| it.kind() != "modifiers")
                .map_or(String::new(), |it| it.spelling() + "[]");
        }
        "variable_declarator" => node.parent().child("type"),
        _ => node.child("type"),
    };
    let written = written.filter(|it| it.text() != "var").into_iter();
    written
        .chain(node.child("dimensions"))
        .map(Node::spelling)
        .collect()
}

/// Whether the declarator looks like that of a constant, whose value the compiler puts in its uses.
pub fn is_constant(declarator: Node) -> bool {
    let made = [
        "method_invocation",
        "object_creation_expression",
        "array_creation_expression",
        "array_initializer",
        "lambda_expression",
    ];
    let is_variable = |it: Node| {
        it.kind() == "identifier"
            && it.field() != "object"
            && it.text().contains(char::is_lowercase)
    };
    // Final locals are common, and few are constants; a field that is taken for one costs little.
    let is_field = Variable(declarator).is_field();
    let is_fixed =
        |value: Node| !value.holds(&made) && (is_field || !value.subtree().any(is_variable));
    Variable(declarator).is_final() && declarator.child("value").is_some_and(is_fixed)
}

pub fn type_of<'a>(finder: &Finder<'a>, node: Node<'a>) -> Option<String> {
    let (node, project) = (node.bare(), finder.project);
    let member = |field, is_function| {
        let owner = owner_of(finder, node).unwrap_or_default();
        let is_known = project
            .named_in(&owner, node.text_of(field))
            .next()
            .is_some();
        let declared = project.declared(node.text_of(field), &owner, is_function);
        let may_inherit = !is_function && project.members_of(&owner).next().is_some();
        declared
            .filter(|_| is_known || may_inherit)
            .map(str::to_owned)
    };
    let found = match node.kind() {
        "identifier" => match Variable::named(node.text(), node) {
            Some(variable) => variable.declared(),
            None => project.declared(node.text(), "", false)?.to_owned(),
        },
        "this" => finder.member.owner.to_owned(),
        "field_access" => member("field", false)?,
        "method_invocation" => member("name", true)?,
        "array_access" => type_of(finder, node.child("array")?)?
            .strip_suffix("[]")?
            .to_owned(),
        "cast_expression" | "object_creation_expression" => node.child("type")?.spelling(),
        _ => return None,
    };
    Some(found).filter(|it| !it.is_empty())
}

/// The simple name of the class whose member a call or a field access means.
pub fn owner_of<'a>(finder: &Finder<'a>, access: Node<'a>) -> Option<String> {
    let Some(object) = access.child("object") else {
        return Some(finder.member.owner.to_owned());
    };
    let is_class = object.kind() == "identifier" && object.text().starts_with(char::is_uppercase);
    let written = type_of(finder, object).or(is_class.then(|| object.text().to_owned()))?;
    Some(simple_name(&written).to_owned())
}

pub fn simple_name(written: &str) -> &str {
    let raw = written.split('<').next().unwrap_or(written);
    raw.rsplit('.').next().unwrap_or(raw)
}

pub fn sort<'a>(finder: &Finder<'a>, node: Node<'a>) -> Sort {
    let node = node.bare();
    let of_child = |child: Option<Node<'a>>| child.map_or(Sort::Unknown, |it| sort(finder, it));
    match node.kind() {
        "string_literal" => Sort::Text,
        "null_literal" | "class_literal" => Sort::Other,
        "true" | "false" | "instanceof_expression" => Sort::Boolean,
        kind if kind.ends_with("_literal") => Sort::Number,
        "unary_expression" | "update_expression" | "assignment_expression" => {
            of_child(node.children().next())
        }
        "ternary_expression" => of_child(node.child("consequence")),
        "field_access" if node.text_of("field") == "length" && type_of(finder, node).is_none() => {
            Sort::Unsigned
        }
        "method_invocation"
            if matches!(node.text_of("name"), "size" | "length")
                && type_of(finder, node).is_none() =>
        {
            Sort::Unsigned
        }
        "method_invocation" if node.text_of("object") == "Math" => Sort::Number,
        "method_invocation"
            if ["String", "Name", "substring", "format"]
                .iter()
                .any(|it| node.text_of("name").ends_with(it)) =>
        {
            Sort::Text
        }
        "binary_expression" => operands(node).map_or(Sort::Unknown, |[left, operator, right]| {
            let sorts = || [sort(finder, left), sort(finder, right)];
            match operator.text() {
                "+" => match sorts() {
                    both if both.contains(&Sort::Text) => Sort::Text,
                    both if both.iter().all(|it| it.is_numeric()) => Sort::Number,
                    _ => Sort::Unknown,
                },
                "&" | "|" | "^" if sorts().contains(&Sort::Boolean) => Sort::Boolean,
                token if COMPARISONS.contains(&token) || matches!(token, "&&" | "||") => {
                    Sort::Boolean
                }
                _ => Sort::Number,
            }
        }),
        _ => match type_of(finder, node).as_deref() {
            None => Sort::Unknown,
            Some("int" | "long") => Sort::Signed,
            Some("float" | "double") => Sort::Float,
            Some("boolean" | "Boolean") => Sort::Boolean,
            Some("String") => Sort::Text,
            Some(name) if matches!(name, "byte" | "short" | "char") || is_box(name) => Sort::Number,
            Some(_) => Sort::Other,
        },
    }
}

pub fn is_box(name: &str) -> bool {
    [
        "Boolean",
        "Byte",
        "Character",
        "Double",
        "Float",
        "Integer",
        "Long",
        "Short",
    ]
    .contains(&simple_name(name))
}

/// Whether the node is a variable or a field that is read for its value.
pub fn is_read(node: Node) -> bool {
    let place = node.parenthesized();
    node.is(&["identifier", "field_access"])
        && match place.parent().kind() {
            "binary_expression" | "argument_list" | "return_statement" | "dimensions_expr" => true,
            "assignment_expression" => place.field() == "right",
            "array_access" => place.field() == "index",
            "ternary_expression" => place.field() != "condition",
            "variable_declarator" | "cast_expression" => place.field() == "value",
            _ => false,
        }
}
