//! Keeps Java's left-to-right order where a later operand assigns an earlier one: `f(i, i++)`.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node};
use rustc_hash::FxHashMap;
use threadchart_ir::*;

/// For each name, the offsets in the excerpt at which it is assigned, in order.
pub struct Assignments<'t>(FxHashMap<&'t str, Vec<u32>>);

impl<'t> Assignments<'t> {
    pub fn under(root: Node<'t>) -> Self {
        let mut offsets = FxHashMap::<_, Vec<_>>::default();
        let targets = root
            .descendants()
            .filter(|node| matches!(node.kind(), Kind::Assignment | Kind::Update))
            .filter_map(|node| node.first_part().map(Node::without_parentheses));
        for target in targets.filter(|target| target.kind() == Kind::Identifier) {
            offsets
                .entry(target.text())
                .or_default()
                .push(target.range().start);
        }
        Self(offsets)
    }

    fn any_within(&self, name: &str, range: Span) -> bool {
        self.0.get(name).is_some_and(|offsets| {
            let first = offsets.partition_point(|&offset| offset < range.start);
            offsets.get(first).is_some_and(|&offset| offset < range.end)
        })
    }
}

impl<'t> Lowerer<'t> {
    /// The value of `part`, in a form that the rest of `whole` cannot change.
    pub(super) fn operand(&mut self, part: Option<Node<'t>>, whole: Node<'t>) -> Operand {
        let Some(part) = part else {
            return Operand::Other;
        };
        match self.value(part) {
            Operand::Local(local) => Operand::Local(self.preserved(local, part, whole)),
            literal => literal,
        }
    }

    /// The same, where an instruction needs a local.
    pub(super) fn base(&mut self, part: Option<Node<'t>>, whole: Node<'t>) -> LocalId {
        let value = self.operand(part, whole);
        value
            .local()
            .unwrap_or_else(|| self.copy(value, part.unwrap_or(whole).span()))
    }

    pub(super) fn preserved(&mut self, local: LocalId, part: Node<'t>, whole: Node<'t>) -> LocalId {
        let rest = Span::new(part.range().end, whole.range().end);
        let name = self.code().body.locals[local].name;
        match name {
            Some(name) if self.assignments.any_within(&name, rest) => {
                self.copy(Operand::Local(local), part.span())
            }
            _ => local,
        }
    }

    pub(super) fn copy(&mut self, value: Operand, span: Span) -> LocalId {
        self.produce(span, span.start, |dest| Op::Assign { dest, value })
    }
}
