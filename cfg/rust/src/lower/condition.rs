//! Conditions as branches, and `if`.

use super::Lowering;
use super::block::Sink;
use super::drops::{Destination, Lifetime};
use super::kinds::{Kind, Role, Syntax};
use super::unpack::Failure;
use super::variables::Holds;
use crate::scan::Builtin;
use crate::{Edition, deeper};
use threadchart_ir::{BlockId, Connective, Op, Operand, Span, Terminator};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    pub(super) fn if_expression(&mut self, node: Node<'t>, sink: Sink) {
        let (otherwise, destination) = self.new_destination();
        // Before 2024, the temporaries of `if let` live on to the end of the statement.
        let lifetime = match self.edition {
            Edition::E2024 => Lifetime::Temporaries,
            _ => Lifetime::Variables,
        };
        let consequence = node.child(Role::Consequence);
        self.region(lifetime, consequence.unwrap_or(node).span(), |this| {
            this.require(node.child(Role::Condition), destination);
            this.scoped_flow(consequence, sink);
        });
        let Some(alternative) = node.child(Role::Alternative) else {
            self.start(otherwise);
            return self.deliver(Operand::Other, sink, self.last_character(node.span()));
        };
        let mut join = None;
        self.jump_to_join(&mut join);
        self.start(otherwise);
        self.note_else_if(alternative);
        self.scoped_flow(Some(alternative), sink);
        self.jump_to_join(&mut join);
        self.resume(join);
    }

    /// Goes on if the condition holds, with the variables of its `let`s in the innermost region.
    pub(super) fn require(&mut self, condition: Option<Node<'t>>, otherwise: Destination) {
        let Some(condition) = condition else { return };
        let decision = condition.span();
        self.in_test(condition, |this| match condition.form() {
            Kind::LetChain => {
                for (index, link) in condition.named_children().enumerate() {
                    this.require_link(link, otherwise, decision);
                    if index > 0 {
                        this.note_connective(Connective::And);
                    }
                }
            }
            _ => this.require_link(condition, otherwise, decision),
        });
    }

    fn require_link(&mut self, link: Node<'t>, otherwise: Destination, decision: Span) {
        if link.form() == Kind::LetCondition {
            let pattern = self.pattern(link.child(Role::Pattern));
            let Some(value) = link.child(Role::Value) else {
                return;
            };
            let subject = self.subject(value);
            let block = self.way_to(otherwise);
            let since = self.frame.builder.progress();
            self.test(pattern, subject.local, Failure { block, decision });
            self.note_let(link, block, since);
            self.bind_and_declare(pattern, subject);
        } else {
            let (then, otherwise) = (self.new_block(), self.way_to(otherwise));
            self.branch(link, [then, otherwise], decision);
            self.start(then);
        }
    }

    /// Ends the open block with the branches of a condition.
    pub(super) fn branch(
        &mut self,
        node: Node<'t>,
        [then, otherwise]: [BlockId; 2],
        decision: Span,
    ) {
        if self.is_condition(node) {
            let targets = [then, otherwise];
            return self.in_condition(node, targets, |this| this.branch(node, targets, decision));
        }
        let node = node.unparenthesized();
        deeper(|| {
            if let Some((left, operator, right)) = lazy_operands(node) {
                let second = self.new_block();
                let (targets, connective) = if operator == "&&" {
                    ([second, otherwise], Connective::And)
                } else {
                    ([then, second], Connective::Or)
                };
                self.branch(left, targets, decision);
                self.start(second);
                self.branch(right, [then, otherwise], decision);
                self.note_connective(connective);
            } else if let Some(operand) = node
                .first()
                .filter(|_| node.form() == Kind::Unary && node.has_token("!"))
            {
                self.branch(operand, [otherwise, then], decision);
                self.note_connective(Connective::Not);
            } else if self.builtin_of(node) == Some(Builtin::Matches) {
                let destination = Destination::Block(otherwise, self.frame.regions.depth());
                self.region(Lifetime::Temporaries, node.span(), |this| {
                    this.require_match(node, destination, decision);
                });
                self.frame.builder.jump(then);
            } else {
                let span = node.span();
                let condition = self.region(Lifetime::Temporaries, span, |this| this.value(node));
                self.terminate(
                    Terminator::Branch {
                        condition,
                        then,
                        otherwise,
                        decision,
                    },
                    span,
                );
            }
        });
    }

    /// The value of `a && b`, `a || b` or `matches!`.
    pub(super) fn truth(&mut self, node: Node<'t>) -> Operand {
        let span = node.span();
        let dest = self.temporary(Holds::Plain, span);
        let targets = [self.new_block(), self.new_block()];
        self.in_truth(node, |this| this.branch(node, targets, span));
        let mut join = None;
        for (target, holds) in targets.into_iter().zip([true, false]) {
            self.start(target);
            self.emit(
                Op::Assign {
                    dest,
                    value: Operand::Boolean(holds),
                },
                span,
            );
            self.jump_to_join(&mut join);
        }
        self.resume(join);
        Operand::Local(dest)
    }
}

/// The parts of `a && b` or `a || b`.
pub fn lazy_operands<'t>(node: Node<'t>) -> Option<(Node<'t>, &'t str, Node<'t>)> {
    let operator = node
        .child(Role::Operator)
        .map(Node::text)
        .filter(|it| matches!(*it, "&&" | "||"))?;
    Some((node.child(Role::Left)?, operator, node.child(Role::Right)?))
}
