//! Calls of functions, methods and values.

use super::Lowering;
use super::expression::Access;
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
        let Some(written) = node.child(Role::Function) else {
            return Operand::Other;
        };
        let function = without_turbofish(written);
        let (callee, name) = match (function.form(), function.first()) {
            (Kind::Field, Some(receiver)) => {
                let method = function.child(Role::Field).unwrap_or(function);
                let receiver = self.place_in_local(receiver, Access::Shared);
                // `self.0(x)` calls a field.
                let callee = match method.form() {
                    Kind::Integer => {
                        let place = Place::Field {
                            base: receiver,
                            name: method.name(),
                        };
                        Callee::Value(self.local_for(place, Access::Shared, function.span()))
                    }
                    _ => Callee::Method {
                        receiver,
                        name: method.name(),
                    },
                };
                (callee, method)
            }
            _ => {
                // A macro's argument has parentheses around it.
                let bare = without_turbofish(function.unparenthesized());
                let is_path = matches!(bare.form(), Kind::Identifier | Kind::Scoped);
                match is_path && self.local_named_by(bare).is_none() {
                    true => (Callee::Named(self.item_path(bare)), bare),
                    false => (
                        Callee::Value(self.place_in_local(bare, Access::Shared)),
                        bare,
                    ),
                }
            }
        };
        let arguments = self.values(node.list(Role::Arguments));
        let dest = self.set_at(Holds::Anything, node.span(), name_offset(name), |dest| {
            Op::Call {
                dest,
                callee,
                arguments,
            }
        });
        if let Callee::Method { name, .. } = callee
            && (matches!(name.as_str(), "collect" | "parse") || name.starts_with("downcast"))
            && let Some(result) = written.list(Role::TypeArguments).next()
        {
            self.frame.builder.body.locals[dest].declared = Some(self.written_type(result));
        }
        Operand::Local(dest)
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
