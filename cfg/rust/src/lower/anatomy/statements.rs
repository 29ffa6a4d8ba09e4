//! Functions, blocks and statements.

use super::Setting;
use crate::lower::Lowering;
use crate::lower::kinds::{Kind, Role, Syntax};
use crate::scan::Extent;
use threadchart_ir::{Braces, Function, FunctionKind, HookForm, Obstacle, Span};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    /// Starts the anatomy of the function that was just entered, whose syntax is `item`.
    pub(in crate::lower) fn note_function(
        &mut self,
        function: &Function,
        item: Node,
        body: Option<Node>,
    ) {
        let body = body.filter(|_| !function.flags.contains(threadchart_ir::Flags::GENERATED));
        let (Some(verbatim), Some(body)) = (self.verbatim, body) else {
            return;
        };
        self.frame.builder.record();
        let outer = self.outer_frames.last().and_then(|it| it.setting.obstacle);
        let mut obstacle = outer.filter(|&it| it == Obstacle::MacroBody);
        if self.is_untouchable(function.span) {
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
            // All that one macro writes counts as one statement, so that it is not missing from the totals.
            let whole = verbatim.invocation(function.span.start);
            let whole = whole.unwrap_or(function.span);
            if self.counted_macros.insert(whole) {
                self.frame.builder.note_statement(whole);
            }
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
        if self.takes_probes(extent.span) {
            self.frame.builder.note_braces(extent.span, Braces::Value);
            self.hook(extent.span, HookForm::Before);
        }
    }

    /// Notes the body of an arm of a `match` or a `select!` that stands in the file.
    pub(in crate::lower) fn note_arm_body(&mut self, body: Option<Node>) {
        let lone = body.filter(|&it| self.braces_of(it).is_none());
        if let Some(extent) = lone.and_then(|it| self.extent_after(it, &["=>"])) {
            self.note_lone_expression(extent);
        }
    }

    /// Lowers the statements of a block, of which `last` is the last.
    pub(in crate::lower) fn in_block<R>(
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
    pub(in crate::lower) fn in_statement<R>(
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

    /// Notes the `if` after an `else`, whose own condition can take the probes.
    pub(in crate::lower) fn note_else_if(&mut self, alternative: Node) {
        let chained = alternative.first().filter(|it| it.form() == Kind::If);
        if let Some(extent) = chained.and_then(|it| self.extent_after(it, &["else"])) {
            self.frame.builder.note_statement(extent.span);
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
