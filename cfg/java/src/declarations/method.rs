//! Methods, their signatures and their parameters.

use super::modifiers::Modifiers;
use crate::anatomy::inside;
use crate::lowerer::{Heading, Lowerer};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// A parameter or a record component.
pub(super) struct Parameter<'t> {
    pub node: Node<'t>,
    pub name: Node<'t>,
    pub declared: Option<TypeRefId>,
}

impl<'t> Lowerer<'t> {
    pub(super) fn method(&mut self, class: TypeDeclId, node: Node<'t>) {
        let (mut modifiers, body) = (Modifiers::of(node), node.child(Role::Body));
        modifiers.flags.set(Flags::ABSTRACT, body.is_none());
        if self.ir.types[class].kind == TypeKind::Interface
            && !modifiers.flags.contains(Flags::PRIVATE)
        {
            modifiers.flags |= Flags::PUBLIC;
        }
        self.mark_test(class, node, &mut modifiers);
        let heading = self.heading(class, node, FunctionKind::Named, modifiers.flags);
        self.member(heading, |this| {
            this.signature(node, modifiers.annotations);
            match (body, modifiers.synchronized) {
                (Some(body), Some(keyword)) => {
                    let monitor = this.own_monitor(class);
                    this.holding(monitor, keyword, body, |this| this.note_scope(inside(body)));
                }
                (Some(body), None) => {
                    this.note_scope(inside(body));
                    this.statement(body);
                }
                (None, _) => {}
            }
        });
    }

    pub(super) fn heading(
        &self,
        class: TypeDeclId,
        node: Node<'t>,
        kind: FunctionKind,
        flags: Flags,
    ) -> Heading {
        let name = node.child(Role::Name);
        Heading {
            name: name.map(Node::name).unwrap_or_default(),
            kind,
            scope: self.ir.types[class].inner,
            flags,
            span: node.span(),
            name_span: name.unwrap_or(node).span(),
        }
    }

    pub(super) fn signature(&mut self, node: Node<'t>, annotations: Vec<Name>) {
        self.current().attributes = annotations;
        if let Some(list) = node.child(Role::TypeParameters) {
            let scope = self.own_scope();
            self.ir.scopes[scope].generics = self.generics(list);
        }
        if let Some(result) = node.child(Role::Type) {
            let result = self.written(result);
            self.current().result = Some(self.with_dimensions(result, node));
        }
        if let Some(list) = node.child(Role::Parameters) {
            self.parameters(list);
        }
    }

    /// Declares the parameters of the current function. A lambda's may be one bare name.
    pub fn parameters(&mut self, list: Node<'t>) {
        let bare = (list.kind() == Kind::Identifier).then_some(list);
        for node in bare.into_iter().chain(list.parts()) {
            if let Some(Parameter { name, declared, .. }) = self.parameter(node) {
                let local = self.declare(name, declared);
                self.code().body.parameters.push(local);
                self.current()
                    .flags
                    .set(Flags::VARIADIC, node.kind() == Kind::SpreadParameter);
            }
        }
    }

    pub(super) fn parameter(&mut self, node: Node<'t>) -> Option<Parameter<'t>> {
        let (name, declared) = match node.kind() {
            Kind::Identifier => (node, None),
            Kind::Parameter => (node.child(Role::Name)?, self.type_of_variable(node)),
            Kind::SpreadParameter => {
                let element =
                    self.written_or_unknown(node.parts().find(|part| part.kind().is_type()));
                let name = node.child_of_kind(Kind::Declarator)?.child(Role::Name)?;
                (name, Some(self.array_of(element)))
            }
            _ => return None,
        };
        Some(Parameter {
            node,
            name,
            declared,
        })
    }

    /// For a node that holds both the type and the name of one variable.
    pub fn type_of_variable(&mut self, node: Node<'t>) -> Option<TypeRefId> {
        let declared = self.declared(node.child(Role::Type))?;
        Some(self.with_dimensions(declared, node))
    }

    fn own_monitor(&mut self, class: TypeDeclId) -> LocalId {
        self.code().body.receiver.unwrap_or_else(|| {
            let (span, class) = (self.current().name_span, Class::Declared(class));
            self.produce(span, span.start, |dest| Op::ClassLiteral { dest, class })
        })
    }
}
