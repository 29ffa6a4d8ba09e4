//! The constants of an enum, and its implied methods.

use super::modifiers::Modifiers;
use crate::code::named_place;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn enum_field(&mut self, class: TypeDeclId, constant: Node<'t>) {
        if let Some(name) = constant.child(Role::Name) {
            let declared = self.own_type(class);
            self.ir.types[class].fields.push(Field {
                name: name.name(),
                declared,
                flags: Flags::PUBLIC | Flags::STATIC | Flags::FINAL,
                literal: None,
                attributes: Modifiers::of(constant).annotations,
                name_span: name.span(),
            });
        }
    }

    pub(super) fn enum_constant(&mut self, class: TypeDeclId, constant: Node<'t>) {
        if let Some(name) = constant.child(Role::Name) {
            let arguments = self.arguments(constant);
            let class = self.class_made_by(constant, Class::Declared(class), name.span());
            let made = self.emit_new(class, None, arguments, constant.span(), name.start());
            self.write_own_field(name.name(), Operand::Local(made), name.span());
        }
    }

    pub(super) fn enum_methods(&mut self, class: TypeDeclId, members: &[Node<'t>]) {
        let (own, span) = (self.own_type(class), self.ir.types[class].name_span);
        let (flags, values) = (Flags::PUBLIC | Flags::STATIC, Name::from("values"));
        self.member(self.synthetic(class, values, flags, span), |this| {
            let constants = members
                .iter()
                .filter(|member| member.kind() == Kind::EnumConstant);
            let items = constants
                .filter_map(|constant| constant.child(Role::Name))
                .map(|name| {
                    Operand::Local(this.read(named_place(name.name()), name.span(), name.start()))
                })
                .collect();
            let (array, result) = (this.emit_array(Some(own), items, span), this.array_of(own));
            this.synthetic_return(array, result);
        });
        self.member(
            self.synthetic(class, Name::from("valueOf"), flags, span),
            |this| {
                let string = this.ir.type_refs.simple(Name::from("String"));
                let name = this.code().variable(Name::from("name"), Some(string), span);
                this.code().body.parameters.push(name);
                let callee = Callee::Named(ItemPath {
                    qualifier: None,
                    name: values,
                });
                let base = this.emit_call(callee, Box::default(), span, span.start);
                let constant = this.read(
                    Place::Element {
                        base,
                        index: Operand::Other,
                    },
                    span,
                    span.start,
                );
                this.synthetic_return(constant, own);
            },
        );
    }
}
