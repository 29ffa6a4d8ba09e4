//! Conditions as branches, and the expressions that choose between two values.

use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// Where a condition leads.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub then: BlockId,
    pub otherwise: BlockId,
}

/// The pattern variables that a condition has set when it holds, and when it does not.
#[derive(Default)]
pub(super) struct Matched {
    pub when_true: Vec<LocalId>,
    pub when_false: Vec<LocalId>,
}

impl Fork {
    fn negated(self) -> Self {
        Self {
            then: self.otherwise,
            otherwise: self.then,
        }
    }
}

impl Matched {
    fn negated(self) -> Self {
        Self {
            when_true: self.when_false,
            when_false: self.when_true,
        }
    }
}

impl<'t> Lowerer<'t> {
    pub(super) fn new_fork(&mut self) -> Fork {
        Fork {
            then: self.code().new_block(),
            otherwise: self.code().new_block(),
        }
    }

    /// Lowers a whole test. It leaves no block open.
    pub(super) fn decision(&mut self, node: Option<Node<'t>>, fork: Fork) -> Matched {
        let (matched, whole) = self.whole_test(node, fork);
        self.code().end_decision(Some(whole));
        matched
    }

    /// The same for an `assert`, which no test is asked to make false.
    pub(super) fn assertion(&mut self, node: Option<Node<'t>>, fork: Fork) {
        self.whole_test(node, fork);
        self.code().end_decision(None);
    }

    fn whole_test(&mut self, node: Option<Node<'t>>, fork: Fork) -> (Matched, Span) {
        let whole = node
            .map(|node| node.without_parentheses().span())
            .unwrap_or_default();
        self.code().begin_decision();
        (self.condition(node, fork, whole), whole)
    }

    fn condition(&mut self, node: Option<Node<'t>>, fork: Fork, decision: Span) -> Matched {
        let Some(node) = node.map(Node::without_parentheses) else {
            self.branch(Operand::Other, fork, decision, decision);
            return Matched::default();
        };
        let (matched, connective) = nested(|| match (node.kind(), node.operator()) {
            (Kind::Unary, Kind::Not) => {
                let operand = self.condition(node.child(Role::Operand), fork.negated(), decision);
                (operand.negated(), Some(Connective::Not))
            }
            (Kind::Binary, Kind::And) => (
                self.short_circuit(node, fork, decision),
                Some(Connective::And),
            ),
            (Kind::Binary, Kind::Or) => (
                self.short_circuit(node, fork, decision),
                Some(Connective::Or),
            ),
            (Kind::Ternary, _) => {
                self.choose(node, Some(decision), |this, arm| {
                    drop(this.condition(arm, fork, decision))
                });
                (Matched::default(), Some(Connective::Conditional))
            }
            _ => (self.simple_condition(node, fork, decision), None),
        });
        if let Some(connective) = connective {
            self.code().note_connective(connective);
        }
        matched
    }

    fn simple_condition(&mut self, node: Node<'t>, fork: Fork, decision: Span) -> Matched {
        let since = self.code().progress();
        let matched = if node.kind() == Kind::InstanceOf {
            self.instance_of(node, fork, decision)
        } else {
            let value = self.value(node);
            self.branch(value, fork, node.span(), decision);
            Matched::default()
        };
        self.note_condition(node, [fork.otherwise, fork.then], since);
        matched
    }

    fn short_circuit(&mut self, node: Node<'t>, fork: Fork, decision: Span) -> Matched {
        let (is_and, second) = (node.operator() == Kind::And, self.code().new_block());
        let first_fork = if is_and {
            Fork {
                then: second,
                ..fork
            }
        } else {
            Fork {
                otherwise: second,
                ..fork
            }
        };
        // `a || b` binds as `!(!a && !b)` does.
        let as_and = |matched: Matched| if is_and { matched } else { matched.negated() };
        let mut when_true =
            as_and(self.condition(node.child(Role::Left), first_fork, decision)).when_true;
        self.code().start(second);
        let right = self.seeing(&when_true, |this| {
            this.condition(node.child(Role::Right), fork, decision)
        });
        when_true.extend(as_and(right).when_true);
        as_and(Matched {
            when_true,
            when_false: Vec::new(),
        })
    }

    pub(super) fn branch(&mut self, condition: Operand, fork: Fork, span: Span, decision: Span) {
        let Fork { then, otherwise } = fork;
        self.code().terminate(
            Terminator::Branch {
                condition,
                then,
                otherwise,
                decision,
            },
            span,
        );
    }

    /// Lowers something with pattern variables in scope.
    pub(super) fn seeing<T>(
        &mut self,
        variables: &[LocalId],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|this| {
            this.bind(variables);
            lower(this)
        })
    }

    /// Lowers the test of `a ? b : c`, as part of `decision` if there is one, and then each arm.
    fn choose(
        &mut self,
        node: Node<'t>,
        decision: Option<Span>,
        mut arm: impl FnMut(&mut Self, Option<Node<'t>>),
    ) {
        let (fork, test) = (self.new_fork(), node.child(Role::Condition));
        let matched = match decision {
            Some(decision) => self.condition(test, fork, decision),
            None => self.decision(test, fork),
        };
        self.code().start(fork.then);
        self.seeing(&matched.when_true, |this| {
            arm(this, node.child(Role::Consequence))
        });
        self.code().start(fork.otherwise);
        self.seeing(&matched.when_false, |this| {
            arm(this, node.child(Role::Alternative))
        });
    }

    pub(super) fn ternary(&mut self, node: Node<'t>) -> LocalId {
        let result = self.code().temporary(node.span());
        let mut after = None;
        self.choose(node, None, |this, arm| {
            let value = this.value_or_other(arm);
            this.assign(result, value, arm.unwrap_or(node).span());
            this.join(&mut after);
        });
        self.resume(after);
        result
    }

    /// A condition that needs branches, where its value is wanted.
    pub(super) fn truth_value(&mut self, node: Node<'t>) -> LocalId {
        let (span, fork) = (node.span(), self.new_fork());
        let result = self.code().temporary(span);
        self.decision(Some(node), fork);
        let mut after = None;
        for (block, value) in [(fork.then, true), (fork.otherwise, false)] {
            self.code().start(block);
            self.assign(result, Operand::Boolean(value), span);
            self.join(&mut after);
        }
        self.resume(after);
        result
    }
}
