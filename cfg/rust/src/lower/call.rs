//! Calls of functions, methods and values.

use super::Lowering;
use super::expression::{Access, named_at};
use super::kinds::{Kind, Role, Syntax};
use super::types::{last_part, last_segment};
use super::variables::Holds;
use threadchart_ir::{Callee, Op, Operand, Place};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    pub(super) fn call(&mut self, node: Node<'t>) -> Operand {
        if let Some(builtin) = self.builtin_of(node) {
            return self.builtin(node, builtin);
        }
        let written = node.child(Role::Function).unwrap_or(node);
        let function = without_turbofish(written);
        let is_method = function.form() == Kind::Field || node.form() == Kind::CallWithoutArguments;
        let (callee, at) = match function.first() {
            Some(receiver) if is_method => self.method(receiver, function),
            _ if node.id() == written.id() => return Operand::Other,
            // A macro's argument has parentheses around it.
            _ => self.callee(without_turbofish(function.unparenthesized())),
        };
        let arguments = self.values(node.list(Role::Arguments));
        let dest = self.set_at(Holds::Anything, node.span(), at, |dest| Op::Call {
            dest,
            callee,
            arguments,
        });
        if let Callee::Method { name, .. } = callee
            && (matches!(name.as_str(), "collect" | "parse") || name.starts_with("downcast"))
            && let Some(result) = written.list(Role::TypeArguments).next()
        {
            self.frame.builder.body.locals[dest].declared = Some(self.written_type(result));
        }
        Operand::Local(dest)
    }

    /// The callee of `receiver.name(…)`, and where it is reported.
    fn method(&mut self, receiver: Node<'t>, access: Node<'t>) -> (Callee, u32) {
        let member = access.child(Role::Field).unwrap_or(access);
        let (receiver, name) = (self.place_in_local(receiver, Access::Shared), member.name());
        let callee = match member.form() {
            // `self.0(x)` calls a field.
            Kind::Integer => {
                let field = Place::Field {
                    base: receiver,
                    name,
                };
                Callee::Value(self.local_for(field, Access::Shared, access.span()))
            }
            _ => Callee::Method { receiver, name },
        };
        (callee, member.start())
    }

    fn callee(&mut self, function: Node<'t>) -> (Callee, u32) {
        let is_path = matches!(function.form(), Kind::Identifier | Kind::Scoped);
        if is_path && self.local_named_by(function).is_none() {
            return (
                Callee::Named(self.item_path(function)),
                name_offset(function),
            );
        }
        (
            Callee::Value(self.place_in_local(function, Access::Shared)),
            named_at(function),
        )
    }
}

/// Whether a call makes a tuple struct or a variant, going by the case of its name.
pub fn constructs(call: Node) -> bool {
    let function = call.child(Role::Function).map(without_turbofish);
    let path = function.filter(|it| matches!(it.form(), Kind::Identifier | Kind::Scoped));
    path.is_some_and(|path| last_segment(path).starts_with(char::is_uppercase))
}

fn without_turbofish(function: Node) -> Node {
    function
        .first()
        .filter(|_| function.form() == Kind::Turbofish)
        .unwrap_or(function)
}

/// Where the last name of a path is in the file.
fn name_offset(path: Node) -> u32 {
    let start = last_part(path).range().end - last_segment(path).len() as u32;
    path.tree().excerpt().origin_of(start)
}
