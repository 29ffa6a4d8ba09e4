//! Which expressions may be constant. A probe would change what the compiler makes of those.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use rustc_hash::FxHashSet;
use threadchart_ir::Name;

/// What the file has declared so far, by name alone.
#[derive(Default)]
pub struct Constants {
    /// Final variables and fields whose value may be constant.
    possible: FxHashSet<Name>,
    fields: FxHashSet<Name>,
    /// Set while such an expression is lowered.
    pub is_inside: bool,
}

impl<'t> Lowerer<'t> {
    pub fn note_field(&mut self, name: Name) {
        if self.records {
            self.constants.fields.insert(name);
        }
    }

    pub fn note_final(&mut self, declarator: Node<'t>) {
        if let (Some(name), Some(value)) =
            (declarator.child(Role::Name), declarator.child(Role::Value))
            && self.may_be_constant(value)
        {
            self.constants.possible.insert(name.name());
        }
    }

    /// Whether the name is that of a variable or a field, as far as this file shows.
    pub(super) fn names_value(&self, name: Name) -> bool {
        self.bindings.has(name) || self.constants.fields.contains(&name)
    }

    /// Always false unless the anatomy is wanted. A name from another file may be a constant.
    pub fn may_be_constant(&self, node: Node<'t>) -> bool {
        let is_variable =
            |name: Name| self.names_value(name) && !self.constants.possible.contains(&name);
        let mut parts = std::iter::once(node).chain(node.descendants());
        self.records
            && parts.all(|part| match part.kind() {
                Kind::Identifier => part.role() == Role::Field || !is_variable(part.name()),
                Kind::Parenthesized
                | Kind::Unary
                | Kind::Binary
                | Kind::Ternary
                | Kind::Cast
                | Kind::FieldAccess
                | Kind::Primitive
                | Kind::TypeName
                | Kind::ScopedName => true,
                Kind::Null => false,
                kind => kind.is_literal() || !part.is_named(),
            })
    }

    /// Lowers `node`, which gets no probes if it may be constant.
    pub fn keeping_constant<T>(&mut self, node: Node<'t>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.constants.is_inside;
        self.constants.is_inside = outer || self.may_be_constant(node);
        let result = lower(self);
        self.constants.is_inside = outer;
        result
    }
}
