//! Notes statements, decisions and the places for probes, when the lowering is asked to.
//!
//! Only what stands in the file is noted. What a macro writes has no text to put a probe into.

use super::Lowering;
use super::condition::lazy_operands;
use super::kinds::{Kind, Role, Syntax};
use crate::scan::{Builtin, Extent, Group};
use threadchart_ir::{
    BlockId, Braces, Connective, Function, FunctionKind, HookForm, Obstacle, Progress, Span, Spot,
};
use threadchart_syntax::Node;

/// Where in its function the lowering is.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// Those of the innermost block, if the file has them.
    braces: Option<Group>,
    /// A decision that stands in the file is being lowered, and not yet one of its conditions.
    is_deciding: bool,
    /// Why nothing can be put here, although the rest of the function may take probes.
    obstacle: Option<Obstacle>,
}

impl<'t> Lowering<'t> {
    pub(super) fn extent(&self, node: Node) -> Option<Extent> {
        self.verbatim?.extent(node.span())
    }

    /// The same, if the token before it is one of these.
    fn extent_after(&self, node: Node, tokens: &[&str]) -> Option<Extent> {
        let extent = self.extent(node)?;
        (tokens.contains(&self.verbatim?.before(extent))).then_some(extent)
    }

    /// Whether `node` has this token, and has it from the file.
    pub(super) fn has_own_token(&self, node: Node, text: &str) -> bool {
        let is_own = |it: Node| it.text() == text && it.span().text(self.source) == text;
        self.verbatim.is_some() && node.children().any(is_own)
    }

    fn braces_of(&self, block: Node) -> Option<Group> {
        let opener = block.children().find(|it| it.text() == "{");
        (self.verbatim?).braces(opener.filter(|_| block.form() == Kind::Block)?.span())
    }

    fn hook(&mut self, span: Span, form: HookForm) {
        self.hook_at(self.frame.builder.spot().as_slice(), span, form);
    }

    fn hook_at(&mut self, spots: &[Spot], span: Span, form: HookForm) {
        if self.frame.setting.obstacle.is_none() {
            self.frame.builder.note_hook_at(spots, span, form);
        }
    }

    fn in_setting<R>(&mut self, setting: Setting, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.frame.setting, setting);
        let result = lower(self);
        self.frame.setting = outer;
        result
    }

    pub(super) fn without_probes<R>(
        &mut self,
        obstacle: Obstacle,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let mut setting = self.frame.setting;
        setting.obstacle = setting.obstacle.or(Some(obstacle));
        self.in_setting(setting, lower)
    }

    /// Starts the anatomy of the function that was just entered, whose syntax is `item`.
    pub(super) fn note_function(&mut self, function: &Function, item: Node, body: Option<Node>) {
        let (Some(verbatim), Some(body)) = (self.verbatim, body) else {
            return;
        };
        self.frame.builder.record();
        let outer = self.outer_frames.last().and_then(|it| it.setting.obstacle);
        let mut obstacle = outer.filter(|&it| it == Obstacle::MacroBody);
        if (self.notes.unexpanded.iter()).any(|it| it.contains(function.span)) {
            obstacle = Some(Obstacle::MacroBody);
        }
        if is_const(function, item) {
            obstacle = Some(Obstacle::ConstContext);
        }
        self.frame.setting.obstacle = obstacle;
        let is_written_closure = function.kind == FunctionKind::Closure
            && (item.child(Role::Parameters)).is_some_and(|it| self.has_own_token(it, "|"));
        if let Some(braces) = self.braces_of(body) {
            self.note_scope(verbatim.inside(braces));
        } else if let Some(extent) = self.extent(body).filter(|_| is_written_closure) {
            self.note_scope(extent.span);
            self.note_lone_expression(extent);
        } else if function.kind == FunctionKind::Named {
            // It counts as one statement, so that it is not missing from the totals.
            self.frame.builder.note_statement(function.span);
            obstacle = obstacle.or(Some(Obstacle::MacroBody));
        } else if function.kind != FunctionKind::StaticInitializer {
            obstacle = obstacle.or(Some(Obstacle::MacroBody));
        }
        if let Some(anatomy) = self.frame.builder.anatomy() {
            anatomy.obstacle = obstacle;
        }
    }

    fn note_scope(&mut self, span: Span) {
        if self.frame.setting.obstacle.is_none() {
            self.frame.builder.note_scope(span);
            self.hook(span, HookForm::Before);
        }
    }

    fn note_lone_expression(&mut self, extent: Extent) {
        self.frame.builder.note_statement(extent.span);
        if self.frame.setting.obstacle.is_none() {
            self.frame.builder.note_braces(extent.span, Braces::Value);
            self.hook(extent.span, HookForm::Before);
        }
    }

    /// Notes the body of an arm of a `match` or a `select!` that stands in the file.
    pub(super) fn note_arm_body(&mut self, body: Option<Node>) {
        let lone = body.filter(|&it| self.braces_of(it).is_none());
        if let Some(extent) = lone.and_then(|it| self.extent_after(it, &["=>"])) {
            self.note_lone_expression(extent);
        }
    }

    /// Lowers the statements of a block, of which `last` is the last.
    pub(super) fn in_block<R>(
        &mut self,
        block: Node,
        last: Option<Node>,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let Some(verbatim) = self.verbatim else {
            return lower(self);
        };
        let braces = self.braces_of(block);
        let setting = Setting {
            braces,
            ..self.frame.setting
        };
        let result = self.in_setting(setting, lower);
        match (braces.map(|it| verbatim.inside(it)), last) {
            (Some(inside), None) => self.hook(inside, HookForm::Before),
            // Where a `cfg` takes the last statement away, the one before may give the value.
            (Some(inside), Some(last))
                if let Some(extent) = self.extent(last)
                    && (extent.span.end, verbatim.last(extent)) == (inside.end, ";")
                    && verbatim.with_attributes(extent).1.is_empty() =>
            {
                self.hook(inside, HookForm::After);
            }
            _ => {}
        }
        result
    }

    /// Lowers one statement of the innermost block.
    pub(super) fn in_statement<R>(
        &mut self,
        node: Node<'t>,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let is_idle = node.form() == Kind::Empty
            || node.form() == Kind::Let && node.child(Role::Value).is_none();
        let (Some(verbatim), Some(braces), Some(extent), false) = (
            self.verbatim,
            self.frame.setting.braces,
            self.extent(node),
            is_idle,
        ) else {
            return lower(self);
        };
        if !verbatim.is_directly_in(extent, braces) {
            return lower(self);
        }
        self.frame.builder.note_statement(extent.span);
        let (span, conditions) = verbatim.with_attributes(extent);
        self.hook(span, HookForm::Before);
        let hooks = self.frame.builder.anatomy().map(|it| &mut it.hooks);
        if let Some(hook) = hooks.and_then(|it| it.last_mut().filter(|it| it.span == span)) {
            hook.attributes = conditions;
        }
        lower(self)
    }

    /// Notes an `assert_eq!` or its like that was tested `since`, and leads to `targets` when it
    /// fails and when it holds. Only as a statement does it drop its operands at once.
    pub(super) fn note_comparison(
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

    /// Notes the `if` after an `else`, whose own condition can take the probes.
    pub(super) fn note_else_if(&mut self, alternative: Node) {
        let chained = alternative.first().filter(|it| it.form() == Kind::If);
        if let Some(extent) = chained.and_then(|it| self.extent_after(it, &["else"])) {
            self.frame.builder.note_statement(extent.span);
        }
    }

    /// Lowers the test of an `if`, a `while` or a guard.
    pub(super) fn in_test(&mut self, test: Node, lower: impl FnOnce(&mut Self)) {
        let span = self.extent_after(test, &["if", "while"]).map(|it| it.span);
        self.in_decision(span.is_some(), span, lower);
    }

    /// Lowers an `a && b`, an `a || b` or a `matches!` whose value is wanted.
    pub(super) fn in_truth(&mut self, node: Node<'t>, lower: impl FnOnce(&mut Self)) {
        let is_own = lazy_operands(node).is_none_or(|it| self.has_own_token(node, it.1));
        let span = self.extent(node).filter(|_| is_own).map(|it| it.span);
        self.in_decision(span.is_some(), span, lower);
    }

    /// Lowers the condition of an `assert!` or an `ensure!`. No test is asked to fail an assertion.
    pub(super) fn in_check(&mut self, builtin: Builtin, test: Node, lower: impl FnOnce(&mut Self)) {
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
        if span.is_some() || !is_quotable || self.frame.setting.obstacle.is_some() {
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

    pub(super) fn note_connective(&mut self, connective: Connective) {
        if self.frame.setting.is_deciding {
            self.frame.builder.note_connective(connective);
        }
    }

    /// Whether `node` is a condition of the decision that is being noted. A `!` before it is part
    /// of it, since its operand need not be a `bool`.
    pub(super) fn is_condition(&self, mut node: Node<'t>) -> bool {
        while self.frame.setting.is_deciding {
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
        false
    }

    /// Lowers a condition, which leads to `targets` when true and when false.
    pub(super) fn in_condition(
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
    pub(super) fn note_let(&mut self, link: Node, failure: BlockId, since: Progress) {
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
    pub(super) fn note_let_else(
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
    pub(super) fn note_try(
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
}

/// Attribute macros such as `#[const_fn]` make a function `const` too.
fn is_const(function: &Function, item: Node) -> bool {
    let makes_const = |name: &str| name.starts_with("const") || matches!(name, "attr" | "naked");
    function.kind == FunctionKind::StaticInitializer
        || (item.child_of(Kind::Modifiers)).is_some_and(|it| it.has_token("const"))
        || function.attributes.iter().any(|it| makes_const(it))
}
