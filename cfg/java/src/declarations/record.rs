//! The fields and accessors that a record's header implies.

use super::modifiers::Modifiers;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use rustc_hash::FxHashSet;
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn record_fields(&mut self, class: TypeDeclId, header: Node<'t>) {
        for node in header.parts() {
            if let Some(component) = self.parameter(node)
                && let Some(declared) = component.declared
            {
                self.ir.types[class].fields.push(Field {
                    name: component.name.name(),
                    declared,
                    flags: Flags::PRIVATE | Flags::FINAL | Flags::SYNTHETIC,
                    literal: None,
                    attributes: Modifiers::of(component.node).annotations,
                    name_span: component.name.span(),
                });
            }
        }
    }

    pub(super) fn record_accessors(&mut self, class: TypeDeclId, members: &[Node<'t>]) {
        let written: FxHashSet<Name> = members
            .iter()
            .filter(|member| member.kind() == Kind::Method)
            .filter(|method| {
                method
                    .child(Role::Parameters)
                    .and_then(Node::first_part)
                    .is_none()
            })
            .filter_map(|method| method.child(Role::Name).map(Node::name))
            .collect();
        for index in 0..self.ir.types[class].fields.len() {
            let Field {
                name,
                declared,
                flags,
                name_span,
                ..
            } = self.ir.types[class].fields[index];
            if flags.contains(Flags::SYNTHETIC) && !written.contains(&name) {
                let heading = self.synthetic(class, name, Flags::PUBLIC, name_span);
                self.member(heading, |this| {
                    let place = this.own_field(name);
                    let value = this.read(place, name_span, name_span.start);
                    this.synthetic_return(value, declared);
                });
            }
        }
    }

    pub(super) fn synthetic_return(&mut self, value: LocalId, result: TypeRefId) {
        self.current().result = Some(result);
        self.code()
            .terminate(Terminator::Return(Operand::Local(value)), Span::default());
    }
}
