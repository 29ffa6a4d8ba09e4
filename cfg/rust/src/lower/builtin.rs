//! The macros that the scanner rewrote as calls, and those that it could not read.

use super::Lowering;
use super::drops::Lifetime;
use super::expression::{Access, is_place};
use super::kinds::{Kind, Role, Syntax};
use super::variables::Holds;
use crate::scan::Builtin;
use threadchart_ir::{
    BlockId, Callee, ItemPath, LocalId, Name, Obstacle, Op, Operand, Operator, Pattern,
    SequenceKind, Span, Terminator,
};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    pub(super) fn builtin_of(&self, call: Node<'t>) -> Option<Builtin> {
        let name = call
            .first()
            .filter(|name| call.form() == Kind::Call && name.form() == Kind::Identifier)?;
        self.notes.builtins.get(&name.range().start).copied()
    }

    /// Whether this is `pin!(a, b)` on variables, which leaves them where they are.
    pub(super) fn is_pinning(&self, call: Node<'t>) -> bool {
        self.builtin_of(call) == Some(Builtin::Pin)
            && call
                .list(Role::Arguments)
                .all(|it| it.unparenthesized().form() == Kind::Identifier)
    }

    pub(super) fn builtin(&mut self, node: Node<'t>, builtin: Builtin) -> Operand {
        let (span, name) = (node.span(), node.first().map_or("", Node::word));
        let arguments = self.built(node.list(Role::Arguments));
        let dest = match (builtin, arguments.as_slice()) {
            (Builtin::Matches, _) => return self.truth(node),
            (Builtin::Select, _) => return self.block_value(node),
            (Builtin::Print | Builtin::Panic | Builtin::Bail, _) => {
                self.report(builtin, &arguments, span);
                return Operand::Other;
            }
            (Builtin::Assert | Builtin::Ensure, [condition, message @ ..]) => {
                let targets = [self.new_block(), self.new_block()];
                self.in_check(builtin, *condition, |this| {
                    this.branch(*condition, targets, condition.span())
                });
                return self.fail_unless(targets, builtin, message, span);
            }
            (Builtin::AssertComparison(operator), [left, right, message @ ..]) => {
                let operands = [left, right].map(|&side| self.compared(Some(side)));
                let decision = left.span().to(right.span());
                let condition = Operand::Local(self.compute(operator, operands, decision));
                let (then, otherwise) = (self.new_block(), self.new_block());
                let since = self.frame.builder.progress();
                self.terminate(
                    Terminator::Branch {
                        condition,
                        then,
                        otherwise,
                        decision,
                    },
                    decision,
                );
                self.note_comparison(node, *right, [otherwise, then], since);
                // That probe has the function's slots until the macro ends.
                return self.without_probes(Obstacle::MacroBody, |this| {
                    this.fail_unless([then, otherwise], builtin, message, span)
                });
            }
            (Builtin::Try, [operand]) => {
                return self.unwrap_or_return(*operand, Pattern::Success, span);
            }
            (Builtin::Ready, [operand]) => {
                let ready = ItemPath {
                    qualifier: Some(self.ir.type_refs.simple("Poll".into())),
                    name: "Ready".into(),
                };
                return self.unwrap_or_return(*operand, Pattern::Named(ready), span);
            }
            (Builtin::Debug | Builtin::Pin, [operand]) => return self.value(*operand),
            (Builtin::Debug, [_, ..]) => {
                let items = self.values(arguments.iter().copied());
                self.sequence(SequenceKind::Tuple, items, span)
            }
            (Builtin::Unwrap, [operand, ..]) => {
                let value = self.value_in_local(*operand);
                self.set(Holds::Anything, span, |dest| Op::Unwrap { dest, value })
            }
            (Builtin::AddressOf, [place]) => {
                let access = if name.ends_with("mut") {
                    Access::Mutable
                } else {
                    Access::Shared
                };
                self.borrow(*place, access, span)
            }
            (Builtin::Vec, [items]) => self.array(*items, span),
            (Builtin::Join, _) => self.join(&arguments, span),
            (Builtin::Write, [target, message @ ..]) => {
                let receiver = self.place_in_local(*target, Access::Mutable);
                let arguments = Box::new([Operand::Local(self.format(message, span))]);
                let callee = Callee::Method {
                    receiver,
                    name: "write_fmt".into(),
                };
                self.set(Holds::Anything, span, |dest| Op::Call {
                    dest,
                    callee,
                    arguments,
                })
            }
            (Builtin::Format, _) if name == "format" => {
                self.region(Lifetime::Temporaries, span, |this| {
                    this.format(&arguments, span)
                })
            }
            (Builtin::Format | Builtin::Constant, _) => self.format(&arguments, span),
            _ => {
                // Nobody knows what the macro makes of its arguments.
                let mentions = self.without_probes(Obstacle::MacroBody, |this| {
                    arguments.iter().filter_map(|&it| this.lent(it)).collect()
                });
                self.unread(name.into(), mentions, span)
            }
        };
        Operand::Local(dest)
    }

    /// Formats a message, and then panics or returns if the macro does.
    fn report(&mut self, builtin: Builtin, message: &[Node<'t>], span: Span) {
        self.region(Lifetime::Temporaries, span, |this| {
            if message.iter().any(|it| !it.form().is_literal()) {
                this.format(message, span);
            }
            match builtin {
                Builtin::Print => drop(this.set(Holds::Plain, span, |dest| Op::Opaque {
                    dest,
                    name: "print".into(),
                    mentions: Box::default(),
                })),
                Builtin::Bail | Builtin::Ensure => this.return_value(Operand::Other, span),
                _ => this.terminate(Terminator::Throw(Operand::Other), span),
            }
        });
    }

    fn fail_unless(
        &mut self,
        [holds, fails]: [BlockId; 2],
        builtin: Builtin,
        message: &[Node<'t>],
        span: Span,
    ) -> Operand {
        self.start(fails);
        self.report(builtin, message, span);
        self.start(holds);
        Operand::Other
    }

    fn formatted(&mut self, argument: Node<'t>) -> Option<LocalId> {
        let is_literal = argument.form().is_literal();
        (!is_literal).then(|| self.borrow(argument, Access::Shared, argument.span()))
    }

    /// A value that depends on all the arguments.
    fn format(&mut self, arguments: &[Node<'t>], span: Span) -> LocalId {
        let borrowed: Vec<_> = arguments
            .iter()
            .filter_map(|&it| self.formatted(it))
            .collect();
        let mut operands = borrowed.into_iter().map(Operand::Local);
        let first = [(); 2].map(|()| operands.next().unwrap_or(Operand::Other));
        let text = self.compute(Operator::Other, first, span);
        operands.fold(text, |text, next| {
            self.compute(Operator::Other, [Operand::Local(text), next], span)
        })
    }

    fn join(&mut self, futures: &[Node<'t>], span: Span) -> LocalId {
        let values = self.values(futures.iter().copied());
        let awaited = futures.iter().zip(values).map(|(node, future)| {
            Operand::Local(self.set(Holds::Anything, node.span(), |dest| Op::Await {
                dest,
                future,
            }))
        });
        let items = awaited.collect();
        self.sequence(SequenceKind::Tuple, items, span)
    }

    /// The argument of an unknown macro, which may or may not move it.
    fn lent(&mut self, argument: Node<'t>) -> Option<LocalId> {
        let argument = argument.unparenthesized();
        // `key = value` is more often a named argument than an assignment.
        let value = argument
            .child(Role::Right)
            .filter(|_| argument.form() == Kind::Assignment);
        let argument = value.unwrap_or(argument);
        match is_place(argument) {
            true => Some(self.place_in_local(argument, Access::Shared)),
            false => self.compared(Some(argument)).local(),
        }
    }

    pub(super) fn opaque(&mut self, node: Node<'t>) -> Operand {
        let words = self
            .notes
            .mentions
            .get(&node.range().start)
            .map_or(&[][..], Vec::as_slice);
        let mut mentions: Vec<_> = words
            .iter()
            .filter_map(|&word| self.local_spelled(word))
            .collect();
        mentions.sort_unstable();
        mentions.dedup();
        let name = node.child(Role::Macro).map_or("", Node::word);
        Operand::Local(self.unread(name.into(), mentions.into(), node.span()))
    }

    fn unread(&mut self, name: Name, mentions: Box<[LocalId]>, span: Span) -> LocalId {
        self.set(Holds::Anything, span, |dest| Op::Opaque {
            dest,
            name,
            mentions,
        })
    }
}
