//! Statements, and among them the simple ones: blocks, declarations, `if`, `assert`, `return`.

use super::assignment::Outcome;
use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub fn statement(&mut self, node: Node<'t>) {
        nested(|| match node.kind() {
            Kind::Block => self.block(node),
            // What the parser skipped still holds whole statements and expressions.
            Kind::Error => self.statements(node),
            Kind::ExpressionStatement => self.expression_statement(node),
            Kind::Variables => self.local_variables(node),
            Kind::If => self.if_statement(node),
            Kind::While | Kind::For => self.while_or_for(node),
            Kind::Do => self.do_while(node),
            Kind::ForEach => self.for_each(node),
            Kind::Switch => self.switch_statement(node),
            Kind::Labeled => self.labeled(node),
            Kind::Break => self.break_statement(node),
            Kind::Continue => self.continue_statement(node),
            Kind::Yield => self.yield_value(node.first_part(), node.span()),
            Kind::Return => self.return_statement(node),
            Kind::Throw => {
                let exception = self.value_or_other(node.first_part());
                self.code()
                    .terminate(Terminator::Throw(exception), node.span());
            }
            Kind::Try => self.try_statement(node),
            Kind::Synchronized => self.synchronized(node),
            Kind::Assert => self.assert(node),
            Kind::Update => drop(self.update(node, Outcome::New)),
            Kind::Identifier => {}
            kind if kind.declares_type() => self.local_type(node),
            _ => drop(self.value(node)),
        });
    }

    /// The body of another statement, with pattern variables in scope.
    pub(super) fn body(&mut self, node: Option<Node<'t>>, variables: &[LocalId]) {
        if let Some(node) = node {
            self.seeing(variables, |this| this.lone_statement(node));
        }
    }

    fn statements(&mut self, parent: Node<'t>) {
        parent.parts().for_each(|part| self.statement(part));
    }

    fn expression_statement(&mut self, node: Node<'t>) {
        // The grammar may take `yield (x);` for a call.
        if let Some(call) = node.first_part()
            && call.kind() == Kind::Call
            && call.first_part().is_some_and(|name| name.text() == "yield")
            && let Some(value) = call.child(Role::Arguments).and_then(Node::first_part)
            && self.frame().exits.can_yield()
        {
            return self.yield_value(Some(value), node.span());
        }
        self.statements(node);
    }

    fn local_variables(&mut self, node: Node<'t>) {
        let written = self.declared(node.child(Role::Type));
        for declarator in node.parts() {
            match (declarator.kind(), declarator.child(Role::Name)) {
                (Kind::Declarator, Some(name)) => {
                    let declared = written.map(|written| self.with_dimensions(written, declarator));
                    self.local_variable(name, declared, declarator);
                    if self.records && is_final(node) {
                        self.note_final(declarator);
                    }
                }
                (Kind::Error, _) => self.statement(declarator),
                _ => {}
            }
        }
    }

    pub(super) fn local_variable(
        &mut self,
        name: Node<'t>,
        declared: Option<TypeRefId>,
        declarator: Node<'t>,
    ) -> LocalId {
        let local = self.declare(name, declared);
        if let Some(value) = declarator.child(Role::Value) {
            let value = self.initial_value(value, declared);
            self.assign(local, value, declarator.span());
        }
        local
    }

    fn if_statement(&mut self, node: Node<'t>) {
        let (fork, alternative) = (self.new_fork(), node.child(Role::Alternative));
        let matched = self.decision(node.child(Role::Condition), fork);
        let mut after = alternative.is_none().then_some(fork.otherwise);
        self.code().start(fork.then);
        self.body(node.child(Role::Consequence), &matched.when_true);
        let then_completes = self.code().is_open();
        self.join(&mut after);
        if alternative.is_some() {
            self.code().start(fork.otherwise);
            self.body(alternative, &matched.when_false);
            if !self.code().is_open() {
                self.bind(&matched.when_true);
            }
        }
        if !then_completes {
            self.bind(&matched.when_false);
        }
        self.resume(after);
    }

    fn assert(&mut self, node: Node<'t>) {
        let (fork, mut parts) = (self.new_fork(), node.sound_parts());
        self.assertion(parts.next(), fork);
        self.code().start(fork.otherwise);
        self.value_or_other(parts.next());
        self.code()
            .terminate(Terminator::Throw(Operand::Other), node.span());
        self.code().start(fork.then);
    }
}

fn is_final(variables: Node) -> bool {
    let modifiers = variables.child_of_kind(Kind::Modifiers);
    modifiers.is_some_and(|it| it.child_of_kind(Kind::Final).is_some())
}
