//! The statements that act on exceptions: `try` in all its forms, and `synchronized`.

use super::exits::CleanUp;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

impl<'t> Lowerer<'t> {
    pub(super) fn synchronized(&mut self, node: Node<'t>) {
        let lock = node.first_part();
        let monitor = self.base(lock, node);
        if let Some(body) = node.child(Role::Body) {
            let header = Span::new(node.start(), lock.unwrap_or(node).span().end);
            self.holding(monitor, header, body, |_| {});
        }
    }

    /// Lowers `body` as a critical section that opens at `header`. `entered` runs in between.
    pub fn holding(
        &mut self,
        monitor: LocalId,
        header: Span,
        body: Node<'t>,
        entered: impl FnOnce(&mut Self),
    ) {
        self.code()
            .emit(Op::MonitorEnter { monitor }, header, header.start);
        self.begin_region();
        entered(self);
        self.statement(body);
        let end = body.span().end;
        // A body that lacks its brace can end in any character.
        let last = self
            .text
            .floor_char_boundary(end.saturating_sub(1) as usize);
        self.end_region(CleanUp::LeaveMonitor(monitor, Span::new(last as u32, end)));
    }

    pub(super) fn try_statement(&mut self, node: Node<'t>) {
        let finally = node.child_of_kind(Kind::Finally).and_then(Node::first_part);
        if finally.is_some() {
            self.begin_region();
        }
        if node.child_of_kind(Kind::Catch).is_some() {
            self.try_and_catch(node);
        } else {
            self.try_body(node);
        }
        if let Some(block) = finally {
            self.note_finally(node, block);
            self.end_region(CleanUp::Finally(block));
        }
    }

    fn try_body(&mut self, node: Node<'t>) {
        self.scoped(|this| {
            let mut opened = Vec::new();
            for resource in node.all(Role::Resources).flat_map(Node::sound_parts) {
                let local = match resource.child(Role::Name) {
                    Some(name) => {
                        let declared = this.type_of_variable(resource);
                        this.local_variable(name, declared, resource)
                    }
                    None => this.base(resource.first_part(), resource),
                };
                this.begin_region();
                opened.push(CleanUp::Close(local, resource.span()));
            }
            this.body(node.child(Role::Body), &[]);
            for close in opened.into_iter().rev() {
                this.end_region(close);
            }
        });
    }

    fn try_and_catch(&mut self, node: Node<'t>) {
        let (dispatch, mut after) = (self.code().new_block(), None);
        let outer_handler = self.code().set_unwind(Some(dispatch));
        self.try_body(node);
        self.join(&mut after);
        self.code().set_unwind(outer_handler);

        let clauses = node.all_of_kind(Kind::Catch);
        let mut arms: Vec<_> = clauses
            .clone()
            .map(|clause| self.catch_arm(clause))
            .collect();
        let caught: Vec<_> = arms
            .iter()
            .map(|arm| arm.patterns.first().copied())
            .collect();
        if !caught
            .iter()
            .flatten()
            .any(|&pattern| self.catches_everything(pattern))
        {
            let target = self.code().new_block();
            arms.push(Arm {
                patterns: Box::default(),
                target,
                span: Span::default(),
            });
        }
        self.code().start(dispatch);
        let keyword = clauses
            .clone()
            .flat_map(Node::children)
            .next()
            .unwrap_or(node);
        let mut targets = self
            .emit_switch(
                SwitchKind::Catch,
                Operand::Other,
                arms.into(),
                keyword.span(),
            )
            .into_iter();
        for ((clause, caught), target) in clauses.zip(caught).zip(&mut targets) {
            self.code().start(target);
            self.scoped(|this| this.catch_body(clause, caught));
            self.join(&mut after);
        }
        if let Some(pass_on) = targets.next() {
            self.code().start(pass_on);
            self.code()
                .terminate(Terminator::Throw(Operand::Other), Span::default());
        }
        self.resume(after);
    }

    fn catch_arm(&mut self, clause: Node<'t>) -> Arm {
        let parameter = clause.child_of_kind(Kind::CatchParameter).unwrap_or(clause);
        let types = self.all_written(parameter.child_of_kind(Kind::CatchType));
        Arm {
            patterns: types.into_iter().map(Pattern::Type).collect(),
            target: self.code().new_block(),
            span: parameter.span(),
        }
    }

    /// The parameter of a multi-catch has the first of its types, which has their common methods.
    fn catch_body(&mut self, clause: Node<'t>, caught: Option<Pattern>) {
        if let Some(parameter) = clause.child_of_kind(Kind::CatchParameter)
            && let (Some(name), Some(Pattern::Type(to))) = (parameter.child(Role::Name), caught)
        {
            let (dest, value) = (self.declare(name, Some(to)), Operand::Other);
            self.code()
                .emit(Op::Cast { dest, value, to }, parameter.span(), name.start());
        }
        self.body(clause.child(Role::Body), &[]);
    }

    fn catches_everything(&self, pattern: Pattern) -> bool {
        matches!(pattern, Pattern::Type(caught) if matches!(
            &self.ir.type_refs[caught],
            TypeRef::Named { path, .. } if path.last().is_some_and(|name| *name == "Throwable")
        ))
    }
}
