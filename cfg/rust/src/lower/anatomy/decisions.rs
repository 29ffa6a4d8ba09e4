//! Decisions, their conditions, and assertions.

use super::Setting;
use crate::lower::Lowering;
use crate::lower::condition::lazy_operands;
use crate::lower::kinds::{Kind, Syntax};
use crate::scan::Builtin;
use threadchart_ir::{BlockId, Braces, Connective, HookForm, Obstacle, Progress, Span};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    /// Lowers the test of an `if`, a `while` or a guard.
    pub(in crate::lower) fn in_test(&mut self, test: Node, lower: impl FnOnce(&mut Self)) {
        let span = self.extent_after(test, &["if", "while"]).map(|it| it.span);
        self.in_decision(span.is_some(), span, lower);
    }

    /// Lowers an `a && b`, an `a || b` or a `matches!` whose value is wanted.
    pub(in crate::lower) fn in_truth(&mut self, node: Node<'t>, lower: impl FnOnce(&mut Self)) {
        let is_own = lazy_operands(node).is_none_or(|it| self.has_own_token(node, it.1));
        let span = self.extent(node).filter(|_| is_own).map(|it| it.span);
        self.in_decision(span.is_some(), span, lower);
    }

    /// Lowers the condition of an `assert!` or an `ensure!`. No test is asked to fail an assertion.
    pub(in crate::lower) fn in_check(
        &mut self,
        builtin: Builtin,
        test: Node,
        lower: impl FnOnce(&mut Self),
    ) {
        let found = self.verbatim.zip(self.extent_after(test, &["("]));
        let Some((verbatim, extent)) = found else {
            return self.in_decision(false, None, lower);
        };
        let span = Some(extent.span).filter(|_| builtin == Builtin::Ensure);
        if verbatim.after(extent, 0) == "," && verbatim.after(extent, 1) != ")" {
            return self.in_decision(true, span, lower);
        }
        // With no message of its own, the macro would quote the probes.
        let is_quotable = !extent.span.text(self.source).contains(['"', '{', '}']);
        if span.is_some() || !is_quotable || !self.takes_probes(extent.span) {
            return self
                .without_probes(Obstacle::MacroBody, |it| it.in_decision(true, span, lower));
        }
        self.frame.builder.note_braces(extent.span, Braces::Message);
        self.in_decision(true, None, lower);
    }

    fn in_decision(
        &mut self,
        is_deciding: bool,
        span: Option<Span>,
        lower: impl FnOnce(&mut Self),
    ) {
        let setting = Setting {
            is_deciding,
            ..self.frame.setting
        };
        self.frame.builder.begin_decision();
        self.in_setting(setting, lower);
        self.frame.builder.end_decision(span);
    }

    pub(in crate::lower) fn note_connective(&mut self, connective: Connective) {
        if self.frame.setting.is_deciding {
            self.frame.builder.note_connective(connective);
        }
    }

    /// Whether `node` is a condition of the decision that is being noted. A `!` before it is part
    /// of it, since its operand need not be a `bool`.
    pub(in crate::lower) fn is_condition(&self, mut node: Node<'t>) -> bool {
        if !self.frame.setting.is_deciding {
            return false;
        }
        loop {
            let goes_on = match node.form() {
                Kind::Parenthesized => self.has_own_token(node, "("),
                Kind::Unary => node.has_token("!"),
                _ => false,
            };
            match node.first().filter(|_| goes_on) {
                Some(inner) => node = inner,
                None => return lazy_operands(node).is_none(),
            }
        }
    }

    /// Lowers a condition, which leads to `targets` when true and when false.
    pub(in crate::lower) fn in_condition(
        &mut self,
        node: Node,
        targets: [BlockId; 2],
        lower: impl FnOnce(&mut Self),
    ) {
        let since = self.frame.builder.progress();
        let setting = Setting {
            is_deciding: false,
            ..self.frame.setting
        };
        self.in_setting(setting, lower);
        let spots = [targets[1], targets[0]].map(|it| self.frame.builder.edges_into(it, since));
        let span = self.extent(node).map(|it| it.span);
        if let Some(span) = span {
            self.hook_at(&spots[0], span, HookForm::Outcome(false));
            self.hook_at(&spots[1], span, HookForm::Outcome(true));
        }
        (self.frame.builder).note_condition(span.unwrap_or(node.span()), spots);
    }

    /// Notes a `let` in a test. Its pattern was tested `since`, and has just matched.
    pub(in crate::lower) fn note_let(&mut self, link: Node, failure: BlockId, since: Progress) {
        let Some(extent) = self.extent(link).filter(|_| self.frame.setting.is_deciding) else {
            return;
        };
        let builder = &mut self.frame.builder;
        let spots = [
            builder.edges_into(failure, since),
            Vec::from_iter(builder.spot()),
        ];
        builder.note_condition(extent.span, spots);
        // Only a chain, which older editions lack, can take one more link.
        if (self.verbatim)
            .is_some_and(|it| it.before(extent) == "&&" || it.after(extent, 0) == "&&")
        {
            self.hook(extent.span, HookForm::Matched);
        }
    }

    /// Notes the test of a `let … else`, in the same way.
    pub(in crate::lower) fn note_let_else(
        &mut self,
        statement: Node,
        span: Span,
        failure: BlockId,
        since: Progress,
    ) {
        if self.has_own_token(statement, "else") {
            let builder = &mut self.frame.builder;
            let spots = [
                builder.edges_into(failure, since),
                Vec::from_iter(builder.spot()),
            ];
            builder.begin_decision();
            builder.note_condition(span, spots);
            builder.end_decision(Some(span));
        }
    }

    /// Notes a `?` that was tested `since`, and leads to `targets` when it returns and when it goes on.
    pub(in crate::lower) fn note_try(
        &mut self,
        operand: Node,
        span: Span,
        targets: [BlockId; 2],
        since: Progress,
    ) {
        let Some((verbatim, extent)) = self.verbatim.zip(self.extent(operand)) else {
            return;
        };
        if verbatim.after(extent, 0) != "?"
            || span.end <= extent.span.end
            || !span.text(self.source).ends_with('?')
        {
            return;
        }
        self.frame
            .builder
            .note_simple_decision(span, targets, since);
        for (target, goes_on) in targets.into_iter().zip([false, true]) {
            let spots = self.frame.builder.edges_into(target, since);
            self.hook_at(&spots, extent.span, HookForm::Tried { goes_on });
        }
    }

    /// Notes an `assert_eq!` or its like that was tested `since`, and leads to `targets` when it
    /// fails and when it holds. Only as a statement does it drop its operands at once.
    pub(in crate::lower) fn note_comparison(
        &mut self,
        call: Node,
        right: Node,
        targets: [BlockId; 2],
        since: Progress,
    ) {
        let is_statement = (self
            .verbatim
            .zip(self.extent_after(call, &["{", "}", ";", "]"])))
        .is_some_and(|(verbatim, extent)| verbatim.after(extent, 0) == ";");
        if let Some(extent) = self.extent_after(right, &[","]).filter(|_| is_statement) {
            for (target, holds) in targets.into_iter().zip([false, true]) {
                let spots = self.frame.builder.edges_into(target, since);
                self.hook_at(&spots, extent.span, HookForm::Compared { holds });
            }
        }
    }
}
