//! `instanceof`, and the variables that type and record patterns bind.

use super::condition::{Fork, Matched};
use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// An evaluated `instanceof`.
pub(super) struct TypeTest {
    subject: LocalId,
    pub outcome: LocalId,
}

pub fn has_pattern(instance_of: Node) -> bool {
    instance_of
        .children()
        .any(|child| matches!(child.role(), Role::Name | Role::Pattern))
}

/// The parts of `Point(int x, int y)`.
pub(super) fn components(record: Node) -> impl Iterator<Item = Node> {
    record
        .sound_parts()
        .nth(1)
        .into_iter()
        .flat_map(Node::sound_parts)
}

impl<'t> Lowerer<'t> {
    pub(super) fn type_test(&mut self, node: Node<'t>) -> TypeTest {
        let value = self.base(node.child(Role::Left), node);
        let written = node
            .child(Role::Right)
            .or_else(|| node.child(Role::Pattern)?.first_part());
        let (pattern, span) = (Pattern::Type(self.written_or_unknown(written)), node.span());
        let outcome = self.produce(span, span.start, |dest| Op::Test {
            dest,
            value,
            pattern,
        });
        TypeTest {
            subject: value,
            outcome,
        }
    }

    pub(super) fn instance_of(&mut self, node: Node<'t>, fork: Fork, decision: Span) -> Matched {
        let TypeTest { subject, outcome } = self.type_test(node);
        let mut matched = Matched::default();
        if !has_pattern(node) {
            self.branch(Operand::Local(outcome), fork, node.span(), decision);
            return matched;
        }
        let then = self.code().new_block();
        self.branch(
            Operand::Local(outcome),
            Fork { then, ..fork },
            node.span(),
            decision,
        );
        self.code().start(then);
        match node.child(Role::Pattern) {
            Some(record) => self.destructure(record, subject, &mut matched.when_true),
            None => {
                let variable =
                    self.pattern_variable(node.child(Role::Right), node.child(Role::Name), subject);
                matched.when_true.extend(variable);
            }
        }
        self.code().jump(fork.then);
        matched
    }

    /// Sets the variables of a pattern that `subject` is known to fit, and adds them to `bound`.
    /// A record's components go by position, since their names may be in another file.
    pub(super) fn destructure(
        &mut self,
        pattern: Node<'t>,
        subject: LocalId,
        bound: &mut Vec<LocalId>,
    ) {
        let mut parts = pattern.sound_parts();
        if pattern.kind() != Kind::RecordPattern {
            return bound.extend(self.pattern_variable(parts.next(), parts.next(), subject));
        }
        let (to, span) = (self.written_or_unknown(parts.next()), pattern.span());
        let value = Operand::Local(subject);
        let base = self.produce(span, span.start, |dest| Op::Cast { dest, value, to });
        for (position, component) in components(pattern).enumerate() {
            if component.text() != "_" {
                let name = Name::from(&position.to_string());
                let part = self.read(
                    Place::Field { base, name },
                    component.span(),
                    component.start(),
                );
                nested(|| self.destructure(component, part, bound));
            }
        }
    }

    fn pattern_variable(
        &mut self,
        written: Option<Node<'t>>,
        name: Option<Node<'t>>,
        subject: LocalId,
    ) -> Option<LocalId> {
        let name = name.filter(|name| name.text() != "_")?;
        let declared = self.declared(written);
        let (dest, value) = (self.variable(name, declared), Operand::Local(subject));
        let op = match declared {
            Some(to) => Op::Cast { dest, value, to },
            None => Op::Assign { dest, value },
        };
        self.code().emit(op, name.span(), name.start());
        Some(dest)
    }
}
