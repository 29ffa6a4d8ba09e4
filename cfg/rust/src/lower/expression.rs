//! Expressions as values and as places.
//!
//! A value is moved to whoever asked for it, so nothing drops its temporary. Where a place is needed
//! and the expression is none, its value is put in a temporary that its temporary scope drops.

use super::Lowering;
use super::condition::lazy_operands;
use super::kinds::{Kind, Role, Syntax};
use super::variables::Holds;
use crate::deeper;
use crate::scan::STRING;
use threadchart_ir::{
    LocalId, Obstacle, Op, Operand, Operator, Pattern, Place, SequenceKind, Span,
};
use threadchart_syntax::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Shared,
    Mutable,
}

impl<'t> Lowering<'t> {
    pub(super) fn value(&mut self, node: Node<'t>) -> Operand {
        deeper(|| self.evaluate(node.unparenthesized()))
    }

    /// An operand that a syntax error took away reads as `Other`.
    pub(super) fn value_of(&mut self, node: Option<Node<'t>>) -> Operand {
        node.map_or(Operand::Other, |node| self.value(node))
    }

    /// A value that no later drop or assignment of a variable can change.
    pub(super) fn moved_value(&mut self, node: Node<'t>) -> Operand {
        let value = self.value(node);
        match value.local().filter(|&local| self.is_variable(local)) {
            Some(_) => Operand::Local(self.copy(value, node.span())),
            None => value,
        }
    }

    pub(super) fn value_in_local(&mut self, node: Node<'t>) -> LocalId {
        let value = self.value(node);
        self.in_local(value, node.span())
    }

    pub(super) fn in_local(&mut self, value: Operand, span: Span) -> LocalId {
        value.local().unwrap_or_else(|| self.copy(value, span))
    }

    fn copy(&mut self, value: Operand, span: Span) -> LocalId {
        self.set(self.holds(value), span, |dest| Op::Assign { dest, value })
    }

    pub(super) fn values(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[Operand]> {
        let built = self.built(nodes);
        built.into_iter().map(|node| self.value(node)).collect()
    }

    fn evaluate(&mut self, node: Node<'t>) -> Operand {
        let dest = match node.form() {
            _ if is_place(node) => match self.place(node, Access::Shared) {
                Place::Local(local) => local,
                place => self.read_at(place, node.span(), named_at(node)),
            },
            kind if kind.is_literal() => return self.literal(node),
            Kind::Call | Kind::CallWithoutArguments => return self.call(node),
            Kind::Macro => return self.opaque(node),
            Kind::Closure | Kind::AsyncBlock => return self.closure(node),
            Kind::Block
            | Kind::KeywordBlock
            | Kind::If
            | Kind::Match
            | Kind::Loop
            | Kind::While
            | Kind::For => {
                return self.block_value(node);
            }
            Kind::Try if let Some(operand) = node.first() => {
                return self.unwrap_or_return(operand, Pattern::Success, node.span());
            }
            Kind::Await => {
                let future = self.value_of(node.first());
                let at = node.children().last().unwrap_or(node).start();
                self.set_at(Holds::Anything, node.span(), at, |dest| Op::Await {
                    dest,
                    future,
                })
            }
            Kind::Reference if let Some(operand) = node.child(Role::Value) => {
                let access = node
                    .child_of(Kind::Mutable)
                    .map_or(Access::Shared, |_| Access::Mutable);
                self.borrow(operand, access, node.span())
            }
            Kind::Unary if let Some(number) = integer(node) => return Operand::Integer(number),
            Kind::Unary => {
                let operator = if node.has_token("!") {
                    Operator::Not
                } else {
                    Operator::Other
                };
                let operand = self.value_of(node.first());
                self.compute(operator, [operand, Operand::Other], node.span())
            }
            Kind::Binary if lazy_operands(node).is_some() => return self.truth(node),
            Kind::Binary => self.binary(node),
            Kind::Cast => {
                let value = self.value_of(node.child(Role::Value));
                let to = self.type_or_unknown(node, Role::Type);
                let holds = if self.holds(value) == Holds::Plain {
                    Holds::Plain
                } else {
                    self.holds_of_type(to)
                };
                self.set(holds, node.span(), |dest| Op::Cast { dest, value, to })
            }
            Kind::Range => self.range(node),
            Kind::Tuple => {
                let items = self.values(node.named_children());
                self.sequence(SequenceKind::Tuple, items, node.span())
            }
            Kind::Array => self.array(node, node.span()),
            Kind::StructValue => self.struct_value(node),
            _ => {
                self.effect(node);
                return Operand::Other;
            }
        };
        Operand::Local(dest)
    }

    /// An expression whose value is `()`, or that has none.
    fn effect(&mut self, node: Node<'t>) {
        match node.form() {
            Kind::Assignment => self.assignment(node),
            Kind::CompoundAssignment => self.compound_assignment(node),
            Kind::Break => self.break_expression(node),
            Kind::Continue => self.continue_expression(node),
            Kind::Return => {
                let value = self.value_of(node.first());
                self.return_value(value, node.span());
            }
            Kind::Yield => {
                self.value_of(node.first());
            }
            Kind::Error => self.salvage(node),
            _ => {}
        }
    }

    pub(super) fn literal(&mut self, node: Node<'t>) -> Operand {
        match node.form() {
            Kind::Boolean => Operand::Boolean(node.text() == "true"),
            _ if node.text() == STRING => {
                let Span { start, end } = node.span();
                let inside = if start + 2 <= end {
                    Span::new(start + 1, end - 1)
                } else {
                    Span::new(start, start)
                };
                Operand::Text(self.ir.texts.push(inside))
            }
            _ => integer(node).map_or(Operand::Other, Operand::Integer),
        }
    }

    pub(super) fn place(&mut self, node: Node<'t>, access: Access) -> Place {
        let node = node.unparenthesized();
        if let Some(local) = self.local_named_by(node) {
            return Place::Local(local);
        }
        if !is_place(node) {
            let value = self.moved_value(node);
            let local = self.in_local(value, node.span());
            match self.extended.get(&node.id()) {
                Some(&region) => self.drop_with(region, local),
                None => self.drop_temporary(local),
            }
            return Place::Local(local);
        }
        let Some(base) = projected_from(node) else {
            return Place::Named(self.item_path(node));
        };
        let base = deeper(|| self.place_in_local(base, access));
        match node.form() {
            Kind::Field => {
                let name = node.child(Role::Field).unwrap_or(node).name();
                Place::Field { base, name }
            }
            Kind::Index => {
                let index = self.value_of(node.named_children().nth(1));
                Place::Element { base, index }
            }
            _ => Place::Deref(base),
        }
    }

    /// The local that an expression names, or a temporary that borrows or holds it.
    pub(super) fn place_in_local(&mut self, node: Node<'t>, access: Access) -> LocalId {
        match self.place(node, access) {
            Place::Local(local) => local,
            place => self.stand_in(place, access, node.span(), named_at(node)),
        }
    }

    pub(super) fn local_for(&mut self, place: Place, access: Access, span: Span) -> LocalId {
        match place {
            Place::Local(local) => local,
            _ => self.stand_in(place, access, span, span.start),
        }
    }

    /// A borrow that nobody wrote. What is taken from it is taken from the place, and may be owned.
    fn stand_in(&mut self, place: Place, access: Access, span: Span, at: u32) -> LocalId {
        let mutable = access == Access::Mutable;
        self.set_at(self.holds_of_place(place), span, at, |dest| Op::Borrow {
            dest,
            place,
            mutable,
        })
    }

    pub(super) fn borrow(&mut self, operand: Node<'t>, access: Access, span: Span) -> LocalId {
        let (place, mutable) = (self.place(operand, access), access == Access::Mutable);
        self.set_at(Holds::Plain, span, named_at(operand), |dest| Op::Borrow {
            dest,
            place,
            mutable,
        })
    }

    pub(super) fn read(&mut self, place: Place, span: Span) -> LocalId {
        self.read_at(place, span, span.start)
    }

    pub(super) fn read_at(&mut self, place: Place, span: Span, at: u32) -> LocalId {
        self.set_at(self.holds_of_place(place), span, at, |dest| Op::Read {
            dest,
            place,
        })
    }

    pub(super) fn holds_of_place(&self, place: Place) -> Holds {
        place
            .base()
            .map_or(Holds::Anything, |base| self.frame.holds[base])
    }

    /// The operand of a comparison, which looks at it without moving it.
    pub(super) fn compared(&mut self, node: Option<Node<'t>>) -> Operand {
        let Some(node) = node.map(Node::unparenthesized) else {
            return Operand::Other;
        };
        let value = self.value(node);
        if let Some(local) = value
            .local()
            .filter(|&local| !is_place(node) && !self.is_variable(local))
        {
            self.drop_temporary(local);
        }
        value
    }

    pub(super) fn compute(
        &mut self,
        operator: Operator,
        operands: [Operand; 2],
        span: Span,
    ) -> LocalId {
        self.set(Holds::Plain, span, |dest| Op::Compute {
            dest,
            operator,
            operands,
        })
    }

    fn binary(&mut self, node: Node<'t>) -> LocalId {
        let operator = operator(node.child(Role::Operator).map_or("", Node::text));
        let operands = [Role::Left, Role::Right].map(|side| match operator {
            Operator::Add | Operator::Subtract | Operator::Other => self.value_of(node.child(side)),
            _ => self.compared(node.child(side)),
        });
        self.compute(operator, operands, node.span())
    }

    fn range(&mut self, node: Node<'t>) -> LocalId {
        let (mut ends, mut side) = ([Operand::Other; 2], 0);
        for child in node.children() {
            match child.is_named() {
                true => ends[side] = self.value(child),
                false => side = 1,
            }
        }
        let kind = SequenceKind::Range {
            inclusive: !node.has_token(".."),
        };
        self.set(Holds::Plain, node.span(), |dest| Op::Sequence {
            dest,
            kind,
            items: ends.into(),
        })
    }

    pub(super) fn array(&mut self, node: Node<'t>, span: Span) -> LocalId {
        let items = self.values(node.named_children().filter(|it| it.role() != Role::Length));
        let length = |this: &mut Self| this.value_of(node.child(Role::Length));
        // Only the length of a `vec!` is worked out at run time.
        match node.span() == span && !span.text(self.source).starts_with("vec") {
            true => self.without_probes(Obstacle::ConstContext, length),
            false => length(self),
        };
        self.sequence(SequenceKind::Array(None), items, span)
    }

    pub(super) fn sequence(
        &mut self,
        kind: SequenceKind,
        items: Box<[Operand]>,
        span: Span,
    ) -> LocalId {
        // An empty `vec![]` is filled later, and an array of numbers is no number.
        let is_plain =
            kind == SequenceKind::Tuple && items.iter().all(|&it| self.holds(it) == Holds::Plain);
        let holds = if is_plain {
            Holds::Plain
        } else {
            Holds::Anything
        };
        self.set(holds, span, |dest| Op::Sequence { dest, kind, items })
    }

    fn struct_value(&mut self, node: Node<'t>) -> LocalId {
        let path = self.item_path(node.child(Role::Name).unwrap_or(node));
        let (mut fields, mut rest) = (Vec::new(), None);
        for field in self.built(node.list(Role::Body)) {
            match (field.form(), field.first()) {
                (Kind::BaseValue, Some(base)) => {
                    rest = Some(self.place_in_local(base, Access::Shared))
                }
                (Kind::FieldValue | Kind::ShorthandValue, Some(name)) => {
                    let value = self.value(field.child(Role::Value).unwrap_or(name));
                    fields.push((name.name(), value));
                }
                _ => self.effect(field),
            }
        }
        let fields = fields.into();
        self.set(Holds::Anything, node.span(), |dest| Op::Struct {
            dest,
            path,
            fields,
            rest,
        })
    }
}

pub fn is_place(node: Node) -> bool {
    let node = node.unparenthesized();
    matches!(
        node.form(),
        Kind::Identifier | Kind::SelfValue | Kind::Scoped | Kind::Turbofish
    ) || projected_from(node).is_some()
}

/// The `base` of `base.field`, `base[index]`, `*base` and `(base)`.
pub fn projected_from(node: Node) -> Option<Node> {
    match node.form() {
        Kind::Field | Kind::Index | Kind::Parenthesized => node.first(),
        Kind::Unary if node.has_token("*") => node.first(),
        _ => None,
    }
}

/// Where the use of a place is reported: at the name of a field, so that a chain of several lines
/// names the right one.
pub fn named_at(place: Node) -> u32 {
    place.child(Role::Field).unwrap_or(place).start()
}

pub fn operator(text: &str) -> Operator {
    match text {
        "+" | "+=" => Operator::Add,
        "-" | "-=" => Operator::Subtract,
        "==" => Operator::Equal,
        "!=" => Operator::NotEqual,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        _ => Operator::Other,
    }
}

/// The value of an integer literal, negated or not, if it fits.
pub fn integer(node: Node) -> Option<i32> {
    let is_negated = matches!(node.form(), Kind::Unary | Kind::Negative) && node.has_token("-");
    let literal = if is_negated { node.first()? } else { node };
    let text = (literal.form() == Kind::Integer).then(|| literal.text())?;
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    let mut digits = digits
        .chars()
        .filter(|&it| it != '_')
        .map_while(|it| it.to_digit(radix));
    let magnitude = digits.try_fold(0i32, |sum, digit| {
        sum.checked_mul(radix as i32)?.checked_add(digit as i32)
    })?;
    Some(if is_negated { -magnitude } else { magnitude })
}
