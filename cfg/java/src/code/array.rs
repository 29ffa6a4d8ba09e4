//! Array creations and initialisers.

use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    /// The value after the `=` of a declaration, where braces alone make an array.
    pub fn initial_value(&mut self, node: Node<'t>, declared: Option<TypeRefId>) -> Operand {
        if node.kind() != Kind::ArrayInitializer {
            return self.value(node);
        }
        Operand::Local(self.array(node, declared))
    }

    pub(super) fn array(&mut self, node: Node<'t>, declared: Option<TypeRefId>) -> LocalId {
        let (element, items) = self.array_contents(node, declared);
        self.emit_array(element, items, node.span())
    }

    pub fn emit_array(
        &mut self,
        element: Option<TypeRefId>,
        items: Box<[Operand]>,
        span: Span,
    ) -> LocalId {
        let kind = SequenceKind::Array(element);
        self.produce(span, span.start, |dest| Op::Sequence { dest, kind, items })
    }

    /// The element type and the items of `{…}` or of `new T[…]`.
    fn array_contents(
        &mut self,
        node: Node<'t>,
        declared: Option<TypeRefId>,
    ) -> (Option<TypeRefId>, Box<[Operand]>) {
        if node.kind() == Kind::ArrayInitializer {
            let element = self.element_of(declared);
            return (element, self.items(node, element));
        }
        let innermost = self.written_or_unknown(node.child(Role::Type));
        let array = self.with_dimensions(innermost, node);
        if let Some(initializer) = node.child(Role::Value) {
            return self.array_contents(initializer, Some(array));
        }
        let mut elements = Vec::new();
        let mut element = Some(array);
        for length in node.all_of_kind(Kind::Length) {
            // A sequence has no length, yet the variable that gives it is used here.
            if let value @ Operand::Local(_) = self.value_or_other(length.sound_parts().last()) {
                self.compute(Operator::Other, [value, Operand::Other], length);
            }
            element = self.element_of(element);
            elements.push(element);
        }
        // `new T[a][b]` makes its rows too.
        let mut items = Box::default();
        for &element in elements.iter().skip(1).rev() {
            items = Box::from([Operand::Local(self.emit_array(element, items, node.span()))]);
        }
        (self.element_of(Some(array)), items)
    }

    /// Literals are left out, and of the rows that hold only literals one stands for all.
    fn items(&mut self, initializer: Node<'t>, element: Option<TypeRefId>) -> Box<[Operand]> {
        let mut items = Vec::new();
        let mut has_literal_row = false;
        for item in initializer.sound_parts() {
            match item.kind() {
                kind if kind.is_literal() => {}
                Kind::ArrayInitializer | Kind::NewArray => {
                    let (inner, row) = nested(|| self.array_contents(item, element));
                    let is_literal_row =
                        row.is_empty() && item.child_of_kind(Kind::Length).is_none();
                    if !(is_literal_row && has_literal_row) {
                        items.push(Operand::Local(self.emit_array(inner, row, item.span())));
                    }
                    has_literal_row |= is_literal_row;
                }
                _ => items.extend(
                    self.operand(Some(item), initializer)
                        .local()
                        .map(Operand::Local),
                ),
            }
        }
        items.into()
    }

    fn element_of(&self, array: Option<TypeRefId>) -> Option<TypeRefId> {
        match self.ir.type_refs[array?] {
            TypeRef::Array(element) => Some(element),
            _ => None,
        }
    }
}
