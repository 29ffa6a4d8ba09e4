//! Notes statements, decisions and the places for probes, when the lowering is asked to.
//!
//! Only what stands in the file is noted. What a macro writes has no text to put a probe into.

mod decisions;
mod statements;

use super::Lowering;
use super::kinds::{Kind, Syntax};
use crate::scan::{Extent, Group};
use threadchart_ir::{HookForm, Obstacle, Span, Spot};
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

    fn is_untouchable(&self, span: Span) -> bool {
        self.notes
            .untouchable
            .iter()
            .any(|it| it.contains(span) && *it != span)
    }

    fn takes_probes(&self, span: Span) -> bool {
        self.frame.setting.obstacle.is_none() && !self.is_untouchable(span)
    }

    fn hook_at(&mut self, spots: &[Spot], span: Span, form: HookForm) {
        if self.takes_probes(span) {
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
}
