//! `while`, `do`, `for` and for-each.

use super::condition::{Fork, Matched};
use super::exits::{Breakable, Landings};
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn while_or_for(&mut self, node: Node<'t>) {
        let matched = self.scoped(|this| {
            node.all(Role::Init).for_each(|init| this.statement(init));
            let (head, mut exit) = (this.start_new_block(), None);
            let mut matched = Matched::default();
            if let Some(test) = real_test(node) {
                let fork = this.new_fork();
                matched = this.keeping_constant(test, |this| this.decision(Some(test), fork));
                this.code().start(fork.then);
                exit = Some(fork.otherwise);
            }
            this.bind(&matched.when_true);
            let has_updates = node.child(Role::Update).is_some();
            let landings = this.loop_body(
                node,
                Landings {
                    exit,
                    next: (!has_updates).then_some(head),
                },
            );
            if has_updates {
                this.resume(landings.next);
                node.all(Role::Update)
                    .for_each(|update| this.statement(update));
            }
            this.code().jump(head);
            this.resume(landings.exit);
            matched
        });
        self.bind(&matched.when_false);
    }

    pub(super) fn do_while(&mut self, node: Node<'t>) {
        let top = self.start_new_block();
        let Landings { mut exit, next } = self.loop_body(node, Landings::default());
        self.resume(next);
        match real_test(node) {
            None => self.code().jump(top),
            Some(test) if test.kind() == Kind::False => {}
            Some(test) => {
                let otherwise = *exit.get_or_insert_with(|| self.code().new_block());
                let fork = Fork {
                    then: top,
                    otherwise,
                };
                let matched = self.keeping_constant(test, |this| this.decision(Some(test), fork));
                self.bind(&matched.when_false);
            }
        }
        self.resume(exit);
    }

    pub(super) fn for_each(&mut self, node: Node<'t>) {
        let (Some(name), Some(items)) = (node.child(Role::Name), node.child(Role::Value)) else {
            return;
        };
        let source = self.base(Some(items), node);
        self.scoped(|this| {
            let declared = this.type_of_variable(node);
            let dest = this.declare(name, declared);
            let (head, fork) = (this.start_new_block(), this.new_fork());
            let span = name.span().to(items.span());
            let more = this.produce(span, node.start(), |more| Op::Next { dest, more, source });
            let since = this.code().progress();
            this.branch(Operand::Local(more), fork, span, span);
            (this.code()).note_simple_decision(span, [fork.otherwise, fork.then], since);
            this.code().start(fork.then);
            this.loop_body(
                node,
                Landings {
                    exit: Some(fork.otherwise),
                    next: Some(head),
                },
            );
            this.code().jump(head);
            this.code().start(fork.otherwise);
        });
    }

    fn loop_body(&mut self, node: Node<'t>, landings: Landings) -> Landings {
        self.breakable(Breakable::Loop, landings, |this| {
            this.body(node.child(Role::Body), &[])
        })
    }
}

/// The condition of a loop, unless it is `true` or left out.
fn real_test(node: Node) -> Option<Node> {
    let test = node.child(Role::Condition)?.without_parentheses();
    (test.kind() != Kind::True).then_some(test)
}
