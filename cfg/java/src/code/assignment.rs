//! Assignments, compound assignments, `++` and `--`.

use super::expression::operator;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// Which value of its target an update stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Old,
    New,
}

impl<'t> Lowerer<'t> {
    pub(super) fn assignment(&mut self, node: Node<'t>) -> Operand {
        let Some(target) = node.child(Role::Left) else {
            return Operand::Other;
        };
        let (place, name) = self.place(target, node);
        let (token, right) = (node.operator(), node.child(Role::Right));
        let value = if token == Kind::Assign {
            self.value_or_other(right)
        } else {
            let old = self.read(place, target.span(), name.start());
            let old = Operand::Local(self.preserved(old, target, node));
            let operands = [old, self.value_or_other(right)];
            self.compute(operator(token), operands, node)
        };
        self.store(place, value, node.span(), name.start())
    }

    pub(super) fn update_for_value(&mut self, node: Node<'t>) -> Operand {
        let is_postfix = node.children().next().is_some_and(|first| first.is_named());
        self.update(
            node,
            if is_postfix {
                Outcome::Old
            } else {
                Outcome::New
            },
        )
    }

    pub(super) fn update(&mut self, node: Node<'t>, outcome: Outcome) -> Operand {
        let Some(target) = node.first_part().map(Node::without_parentheses) else {
            return Operand::Other;
        };
        let (place, name) = self.place(target, target);
        let mut old = Operand::Local(self.read(place, target.span(), name.start()));
        if outcome == Outcome::Old && matches!(place, Place::Local(_)) {
            old = Operand::Local(self.copy(old, target.span()));
        }
        let token = node
            .children()
            .find(|child| !child.is_named())
            .map_or(Kind::Other, Node::kind);
        let new = self.compute(operator(token), [old, Operand::Integer(1)], node);
        self.store(place, new, node.span(), name.start());
        if outcome == Outcome::Old { old } else { new }
    }

    /// Returns the value that the assignment has as an expression.
    fn store(&mut self, place: Place, value: Operand, span: Span, at: u32) -> Operand {
        let op = match place {
            Place::Local(dest) => Op::Assign { dest, value },
            _ => Op::Write { place, value },
        };
        self.code().emit(op, span, at);
        value
    }
}
