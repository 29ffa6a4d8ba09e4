//! Lambdas and method references.

use crate::anatomy::inside;
use crate::declarations::path_of;
use crate::lowerer::{Heading, Lowerer};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn lambda(&mut self, node: Node<'t>) -> LocalId {
        self.closure(node, FunctionKind::Closure, |this| {
            if let Some(parameters) = node.child(Role::Parameters) {
                this.parameters(parameters);
            }
            match node.child(Role::Body) {
                Some(body) if body.kind() == Kind::Block => {
                    this.note_scope(inside(body));
                    this.statement(body);
                }
                Some(body) => {
                    this.note_expression_body(body);
                    let value = this.value(body);
                    this.code()
                        .terminate(Terminator::Return(value), body.span());
                }
                None => {}
            }
        })
    }

    pub(super) fn method_reference(&mut self, node: Node<'t>) -> LocalId {
        let (subject, member) = (
            node.first_part().unwrap_or(node),
            node.children().last().unwrap_or(node),
        );
        let is_bound = member.kind() != Kind::NewKeyword && !is_super(subject);
        let bound = is_bound.then(|| (self.frames.len() - 1, self.bound_receiver(subject, node)));
        self.closure(node, FunctionKind::MethodReference, |this| {
            let (span, at, name) = (node.span(), member.start(), member.name());
            let result = if let Some((owner, local)) = bound {
                let receiver = this.capture(owner, local);
                this.emit_call(Callee::Method { receiver, name }, Box::default(), span, at)
            } else if is_super(subject) {
                this.emit_call(Callee::SuperMethod(name), Box::default(), span, at)
            } else {
                let made = this.written(subject);
                match this.ir.type_refs[made] {
                    TypeRef::Array(element) => this.emit_array(Some(element), Box::default(), span),
                    _ => this.emit_new(Class::Written(made), None, Box::default(), span, at),
                }
            };
            this.code()
                .terminate(Terminator::Return(Operand::Local(result)), span);
        })
    }

    /// Evaluates what stands before `::`, which the grammar may have taken for a type.
    fn bound_receiver(&mut self, subject: Node<'t>, reference: Node<'t>) -> LocalId {
        let span = subject.span();
        let path = if subject.kind().is_type() {
            path_of(subject)
        } else {
            Vec::new()
        };
        let local = match path.split_first() {
            Some((&first, fields)) => {
                let place = self.place_of_name(first);
                let first = self.read(place, span, span.start);
                fields.iter().fold(first, |base, &name| {
                    self.read(Place::Field { base, name }, span, span.start)
                })
            }
            None => self.base(Some(subject), reference),
        };
        if !self.frame().copies.is_copying() {
            return local;
        }
        // Every copy of a `finally` makes the same closure, which can capture only one local.
        let shared = self.once(
            reference,
            |copies| &mut copies.locals,
            |this| this.code().temporary(span),
        );
        self.assign(shared, Operand::Local(local), span);
        shared
    }

    fn closure(
        &mut self,
        node: Node<'t>,
        kind: FunctionKind,
        write: impl FnOnce(&mut Self),
    ) -> LocalId {
        let span = node.span();
        let function = self.once(
            node,
            |copies| &mut copies.closures,
            |this| {
                let first_token = node
                    .descendants()
                    .find(|part| part.children().next().is_none());
                let heading = Heading {
                    name: Name::default(),
                    kind,
                    scope: this.current().inner,
                    flags: Flags::empty(),
                    span,
                    name_span: first_token.unwrap_or(node).span(),
                };
                let (owner, receiver) = (this.frames.len() - 1, this.code().body.receiver);
                this.function(heading, |this| {
                    this.code().body.receiver =
                        receiver.map(|receiver| this.capture(owner, receiver));
                    write(this);
                })
            },
        );
        self.produce(span, span.start, |dest| Op::Closure {
            dest,
            function,
            moves: false,
        })
    }
}

/// `super`, or `Type.super`, whose last word the grammar reads as a name.
fn is_super(subject: Node) -> bool {
    let last = subject.sound_parts().last().unwrap_or(subject);
    last.text() == "super"
}
