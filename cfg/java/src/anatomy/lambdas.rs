//! Where a probe can go in a lambda whose body is one expression.
//!
//! A call, an assignment or a `new` fits both a functional interface that gives a value and one that
//! gives none. Braces would have to say which, so the probe goes into the expression.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub fn note_expression_body(&mut self, body: Node<'t>) {
        if !self.records {
            return;
        }
        let span = body.span();
        self.code().note_statement(span);
        let (place, form) = match body.kind() {
            Kind::Call => (self.first_operand(body)).unwrap_or((span, HookForm::BeforeCall)),
            Kind::New | Kind::Assignment | Kind::Update => (span, HookForm::BeforeValue),
            _ => {
                self.code().note_braces(span, Braces::Return);
                return self.note_scope(span);
            }
        };
        self.code().note_hook(place, form);
    }

    /// What is evaluated first in a call, if a probe can join it without changing its type.
    fn first_operand(&self, mut node: Node<'t>) -> Option<(Span, HookForm)> {
        loop {
            node = match node.kind() {
                Kind::Call => match node.child(Role::Object) {
                    Some(receiver)
                        if self.is_value(receiver) && node.child_of_kind(Kind::Super).is_none() =>
                    {
                        return Some((receiver.span(), HookForm::BeforeValue));
                    }
                    _ => node.child(Role::Arguments)?.first_part()?,
                },
                Kind::New if node.children().next()?.kind() == Kind::NewKeyword => {
                    node.child(Role::Arguments)?.first_part()?
                }
                Kind::Binary if !matches!(node.operator(), Kind::And | Kind::Or) => {
                    node.child(Role::Left)?
                }
                Kind::Identifier | Kind::This | Kind::Integer | Kind::True | Kind::False => break,
                Kind::Quoted | Kind::FieldAccess
                    if !node.span().text(self.text).contains(['\n', '\r']) =>
                {
                    let mut parts = node.descendants();
                    let is_path = parts.all(|it| !it.is_named() || is_path_part(it));
                    is_path.then_some(())?;
                    break;
                }
                _ => return None,
            };
        }
        // A variable that is written twice has two types, if its own has a wildcard.
        let form = match node.kind() {
            Kind::Identifier | Kind::FieldAccess => HookForm::BeforeValue,
            _ => HookForm::BeforeArgument,
        };
        Some((node.span(), form))
    }

    /// Whether what stands before a method's name is no type. Unknown names go by their case.
    fn is_value(&self, receiver: Node<'t>) -> bool {
        let is_lower = |name: Node| name.text().starts_with(char::is_lowercase);
        match receiver.kind() {
            Kind::Identifier => self.names_value(receiver.name()) || is_lower(receiver),
            Kind::FieldAccess => (receiver.child(Role::Field))
                .is_some_and(|name| is_lower(name) && name.text() != "super"),
            Kind::This | Kind::Call | Kind::New | Kind::Parenthesized | Kind::ArrayAccess => true,
            _ => false,
        }
    }
}

fn is_path_part(node: Node) -> bool {
    matches!(
        node.kind(),
        Kind::Identifier | Kind::This | Kind::FieldAccess
    )
}
