//! Calls of methods and constructors.

use crate::declarations::constructor_call_keyword;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn call(&mut self, node: Node<'t>) -> LocalId {
        let (callee, reported) = self.callee(node);
        let arguments = self.arguments(node);
        self.emit_call(callee, arguments, node.span(), reported.start())
    }

    fn callee(&mut self, call: Node<'t>) -> (Callee, Node<'t>) {
        let object = call.child(Role::Object);
        if let Some(keyword) = constructor_call_keyword(call) {
            self.value_or_other(object);
            return match keyword.kind() {
                Kind::This => (Callee::OwnConstructor, keyword),
                _ => (Callee::SuperConstructor, keyword),
            };
        }
        let reported = call.child(Role::Name).unwrap_or(call);
        let name = reported.name();
        let callee = if object.is_none() {
            Callee::Named(ItemPath {
                qualifier: None,
                name,
            })
        } else if call.child_of_kind(Kind::Super).is_some() {
            Callee::SuperMethod(name)
        } else {
            let receiver = self.base(object, call);
            Callee::Method { receiver, name }
        };
        (callee, reported)
    }

    pub(super) fn new_object(&mut self, node: Node<'t>) -> LocalId {
        let first = node
            .children()
            .next()
            .filter(|first| first.kind() != Kind::NewKeyword);
        let outer = first.map(|outer| self.base(Some(outer), node));
        let arguments = self.arguments(node);
        let written = node.child(Role::Type);
        let plain = Class::Written(self.written_or_unknown(written));
        let class = self.class_made_by(node, plain, written.unwrap_or(node).span());
        let keyword = node.child_of_kind(Kind::NewKeyword).unwrap_or(node);
        self.emit_new(class, outer, arguments, node.span(), keyword.start())
    }

    pub fn arguments(&mut self, call: Node<'t>) -> Box<[Operand]> {
        let Some(list) = call.child(Role::Arguments) else {
            return Box::default();
        };
        let mut arguments = Vec::with_capacity(list.sound_parts().count());
        for part in list.parts() {
            match part.kind() {
                Kind::Error => self.statement(part),
                _ => arguments.push(self.operand(Some(part), list)),
            }
        }
        arguments.into()
    }

    pub fn emit_call(
        &mut self,
        callee: Callee,
        arguments: Box<[Operand]>,
        span: Span,
        at: u32,
    ) -> LocalId {
        self.produce(span, at, |dest| Op::Call {
            dest,
            callee,
            arguments,
        })
    }

    pub fn emit_new(
        &mut self,
        class: Class,
        outer: Option<LocalId>,
        arguments: Box<[Operand]>,
        span: Span,
        at: u32,
    ) -> LocalId {
        self.produce(span, at, |dest| Op::New {
            dest,
            class,
            outer,
            arguments,
        })
    }
}
