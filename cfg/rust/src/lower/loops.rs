//! Loops, labelled blocks, and the expressions that jump: `break`, `continue`, `return` and `?`.

use super::Lowering;
use super::block::Sink;
use super::drops::{Destination, Lifetime};
use super::kinds::{Kind, Role, Syntax};
use super::variables::{Holds, Spelling};
use threadchart_ir::{BlockId, Op, Operand, Pattern, Span, Terminator};
use threadchart_syntax::Node;

/// A loop or a labelled block.
pub struct JumpTarget<'t> {
    label: Option<Spelling<'t>>,
    /// Made by the first `break`.
    after: Option<BlockId>,
    /// The number of regions that are open after it.
    depth: usize,
    /// Where `continue` goes; a block has none.
    head: Option<Destination>,
    sink: Sink,
}

impl<'t> Lowering<'t> {
    pub(super) fn breakable_block(
        &mut self,
        block: Node<'t>,
        sink: Sink,
        inside: impl FnOnce(&mut Self),
    ) {
        if block
            .first()
            .is_none_or(|first| first.form() != Kind::Label)
        {
            return inside(self);
        }
        self.push_target(block, None, None, sink);
        inside(self);
        self.pop_target();
    }

    pub(super) fn loop_expression(&mut self, node: Node<'t>, sink: Sink) {
        if node.form() == Kind::For {
            self.region(Lifetime::Temporaries, node.span(), |this| {
                this.for_loop(node)
            });
        } else {
            let condition = node.child(Role::Condition);
            let (head, repeat) = self.new_destination();
            let exit = condition.map(|_| self.new_destination());
            let sink = if condition.is_some() {
                Sink::Unit
            } else {
                sink
            };
            self.push_target(node, Some(repeat), exit.map(|(after, _)| after), sink);
            self.start(head);
            self.region(Lifetime::Temporaries, node.span(), |this| {
                if let Some((_, destination)) = exit {
                    this.require(condition, destination);
                }
                this.scoped_flow(node.child(Role::Body), Sink::Unit);
            });
            self.frame.builder.jump(head);
            self.pop_target();
        }
        if node.form() != Kind::Loop {
            self.deliver(Operand::Other, sink, self.last_character(node.span()));
        }
    }

    fn for_loop(&mut self, node: Node<'t>) {
        let Some(iterated) = node.child(Role::Value) else {
            return;
        };
        let value = self.moved_value(iterated);
        let source = self.in_local(value, iterated.span());
        self.drop_temporary(source);
        let pattern = self.pattern(node.child(Role::Pattern));
        let (head, repeat) = self.new_destination();
        let (then, after) = (self.new_block(), self.new_block());
        self.push_target(node, Some(repeat), Some(after), Sink::Unit);
        self.start(head);

        let counts = iterated.unparenthesized().form() == Kind::Range;
        let holds = if counts {
            Holds::Plain
        } else {
            Holds::Anything
        };
        let dest = self.receiving_local(pattern, holds, self.patterns[pattern].span);
        let at = node
            .children()
            .find(|it| !it.is_named() && it.text() == "for")
            .unwrap_or(node)
            .start();
        let span = Span::new(at, iterated.span().end.max(at));
        let more = self.set(Holds::Plain, span, |more| Op::Next { dest, more, source });
        let branch = Terminator::Branch {
            condition: Operand::Local(more),
            then,
            otherwise: after,
            decision: span,
        };
        let since = self.frame.builder.progress();
        self.terminate(branch, span);
        if self.has_own_token(node, "for") {
            (self.frame.builder).note_simple_decision(span, [after, then], since);
        }

        self.start(then);
        self.region(Lifetime::Temporaries, node.span(), |this| {
            this.receive(pattern, dest);
            this.scoped_flow(node.child(Role::Body), Sink::Unit);
        });
        self.frame.builder.jump(head);
        self.pop_target();
    }

    fn push_target(
        &mut self,
        node: Node<'t>,
        head: Option<Destination>,
        after: Option<BlockId>,
        sink: Sink,
    ) {
        let target = JumpTarget {
            label: self.label(node),
            after,
            depth: self.frame.regions.depth(),
            head,
            sink,
        };
        self.frame.targets.push(target);
    }

    fn pop_target(&mut self) {
        let after = self.frame.targets.pop().and_then(|target| target.after);
        self.resume(after);
    }

    fn label(&self, node: Node<'t>) -> Option<Spelling<'t>> {
        let label = node.first().filter(|first| first.form() == Kind::Label)?;
        Some(self.spelling(label))
    }

    /// The index of the target of a `break` or a `continue`.
    fn target_of(&self, jump: Node<'t>) -> Option<usize> {
        let mut targets = self.frame.targets.iter();
        match self.label(jump) {
            Some(label) => {
                let exact = targets.clone().rposition(|it| it.label == Some(label));
                exact.or_else(|| targets.rposition(|it| it.label.is_some_and(|it| it.0 == label.0)))
            }
            None => targets.rposition(|target| target.head.is_some()),
        }
    }

    pub(super) fn break_expression(&mut self, node: Node<'t>) {
        let target = self.target_of(node);
        let sink = target.map_or(Sink::Unit, |index| self.frame.targets[index].sink);
        match node.named_children().find(|it| it.form() != Kind::Label) {
            Some(value) => self.flow(value, sink),
            None => self.deliver(Operand::Other, sink, node.span()),
        }
        if let Some(index) = target.filter(|_| self.frame.builder.is_open()) {
            let target = &mut self.frame.targets[index];
            let after = *target
                .after
                .get_or_insert_with(|| self.frame.builder.new_block());
            let destination = Destination::Block(after, target.depth);
            self.leave(destination, node.span());
        }
    }

    pub(super) fn continue_expression(&mut self, node: Node<'t>) {
        if let Some(head) = self
            .target_of(node)
            .and_then(|index| self.frame.targets[index].head)
        {
            self.leave(head, node.span());
        }
    }

    pub(super) fn return_value(&mut self, value: Operand, span: Span) {
        if !self.frame.regions.has_drops() {
            return self.terminate(Terminator::Return(value), span);
        }
        let result = (value != Operand::Other).then(|| {
            let result = self
                .frame
                .result
                .unwrap_or_else(|| self.temporary(Holds::Plain, span));
            self.deliver(value, Sink::Local(result), span);
            *self.frame.result.insert(result)
        });
        self.leave(Destination::Return(result), span);
    }

    /// `operand?`, or a macro that returns in the same way unless the operand fits `pattern`.
    pub(super) fn unwrap_or_return(
        &mut self,
        operand: Node<'t>,
        pattern: Pattern,
        span: Span,
    ) -> Operand {
        let value = self.value_in_local(operand);
        let at = self.last_character(span).start;
        let fits = self.set_at(Holds::Plain, span, at, |dest| Op::Test {
            dest,
            value,
            pattern,
        });
        let (then, otherwise) = (self.new_block(), self.new_block());
        let branch = Terminator::Branch {
            condition: Operand::Local(fits),
            then,
            otherwise,
            decision: span,
        };
        let since = self.frame.builder.progress();
        self.terminate(branch, span);
        self.note_try(operand, span, [otherwise, then], since);
        self.start(otherwise);
        self.return_value(Operand::Other, self.last_character(span));
        self.start(then);
        Operand::Local(self.set_at(Holds::Anything, span, at, |dest| Op::Unwrap { dest, value }))
    }
}
