//! Plain, compound and destructuring assignment.

use super::Lowering;
use super::drops::Lifetime;
use super::expression::{Access, is_place, named_at, operator};
use super::kinds::{Kind, Role, Syntax};
use super::pattern::Step;
use super::variables::Holds;
use crate::deeper;
use threadchart_ir::{ItemPath, LocalId, Op, Operand, Place, Span};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    pub(super) fn assignment(&mut self, node: Node<'t>) {
        let (Some(left), Some(right)) = (node.child(Role::Left), node.child(Role::Right)) else {
            return;
        };
        if is_place(left) && !is_ignored(left) {
            let value = self.value(right);
            self.store(left, value, node.span());
        } else {
            // What no target takes is dropped before the first assignment.
            let mut parts = Vec::new();
            self.region(Lifetime::Temporaries, node.span(), |this| {
                let whole = this.place_in_local(right, Access::Shared);
                this.destructure(left.unparenthesized(), whole, &mut parts);
            });
            for (target, part) in parts {
                self.store(target, Operand::Local(part), node.span());
            }
        }
    }

    pub(super) fn compound_assignment(&mut self, node: Node<'t>) {
        let Some(left) = node.child(Role::Left) else {
            return;
        };
        let (span, at) = (node.span(), named_at(left));
        let operator = operator(node.child(Role::Operator).map_or("", Node::text));
        let operand = self.value_of(node.child(Role::Right));
        let op = match self.place(left, Access::Mutable) {
            Place::Local(dest) => {
                let operands = [Operand::Local(dest), operand];
                Op::Compute {
                    dest,
                    operator,
                    operands,
                }
            }
            place => {
                let old = Operand::Local(self.read_at(place, left.span(), at));
                let value = Operand::Local(self.compute(operator, [old, operand], span));
                Op::Write { place, value }
            }
        };
        self.frame.builder.emit(op, span, at);
    }

    fn store(&mut self, left: Node<'t>, value: Operand, span: Span) {
        let op = match self.place(left, Access::Mutable) {
            Place::Local(dest) => {
                if self.frame.holds[dest] == Holds::Anything && !self.frame.set_once.contains(&dest)
                {
                    self.emit(Op::Drop { local: dest }, span);
                }
                Op::Assign { dest, value }
            }
            place => Op::Write { place, value },
        };
        self.frame.builder.emit(op, span, named_at(left));
    }

    fn destructure(
        &mut self,
        left: Node<'t>,
        whole: LocalId,
        parts: &mut Vec<(Node<'t>, LocalId)>,
    ) {
        let components = match left.form() {
            Kind::Tuple | Kind::Array => positional(left, None),
            Kind::Call => {
                let path = left
                    .child(Role::Function)
                    .map(|function| self.item_path(function));
                positional(left.child(Role::Arguments).unwrap_or(left), path)
            }
            Kind::StructValue => {
                let path = self.item_path(left.child(Role::Name).unwrap_or(left));
                let fields = left
                    .list(Role::Body)
                    .filter(|field| field.form() != Kind::BaseValue);
                let component = |field: Node<'t>| {
                    let name = field.first()?;
                    Some((
                        Step::Variant(path, name.name()),
                        field.child(Role::Value).unwrap_or(name),
                    ))
                };
                fields.filter_map(component).collect()
            }
            _ => Vec::new(),
        };
        for (step, target) in components
            .into_iter()
            .filter(|&(_, target)| !is_ignored(target))
        {
            let component = self.read(step.from(whole), target.span());
            match is_place(target) {
                true => parts.push((target, component)),
                false => deeper(|| self.destructure(target.unparenthesized(), component, parts)),
            }
        }
    }
}

fn is_ignored(target: Node) -> bool {
    target.text() == "_"
}

fn positional(list: Node, path: Option<ItemPath>) -> Vec<(Step, Node)> {
    let (mut components, mut is_after_rest) = (Vec::new(), false);
    for (position, target) in list.named_children().enumerate() {
        if target.form() == Kind::Range {
            is_after_rest = true;
        } else {
            let position = (!is_after_rest).then_some(position);
            components.push((
                Step::positional(position, list.form() == Kind::Array, path),
                target,
            ));
        }
    }
    components
}
