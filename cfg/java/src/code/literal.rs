//! Literals, and arithmetic on them.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node};
use crate::source::STRING;
use threadchart_ir::{Operand, Span};

/// Whether an expression has nothing but literals in it, so that lowering it emits nothing.
pub fn is_literal_only(node: Node) -> bool {
    std::iter::once(node)
        .chain(node.descendants())
        .all(|part| match part.kind() {
            Kind::Parenthesized | Kind::Unary | Kind::Binary | Kind::Cast | Kind::Primitive => true,
            Kind::And | Kind::Or => false,
            kind => kind.is_literal() || !part.is_named(),
        })
}

/// The result of an operator on two literals, where it may be a capacity or a count.
pub fn fold(operator: Kind, left: Operand, right: Operand) -> Operand {
    let (Operand::Integer(left), Operand::Integer(right)) = (left, right) else {
        return Operand::Other;
    };
    let result = match operator {
        Kind::Plus => left.checked_add(right),
        Kind::Minus => left.checked_sub(right),
        Kind::Times => left.checked_mul(right),
        Kind::ShiftLeft if (0..31).contains(&right) => left.checked_mul(1 << right),
        _ => None,
    };
    result.map_or(Operand::Other, Operand::Integer)
}

fn integer(literal: &str) -> Option<i32> {
    let digits = literal.trim_end_matches(['l', 'L']).as_bytes();
    let (radix, digits) = match digits {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    digits
        .iter()
        .filter(|&&digit| digit != b'_')
        .try_fold(0i32, |value, &digit| {
            let digit = char::from(digit).to_digit(radix)?;
            value.checked_mul(radix as i32)?.checked_add_unsigned(digit)
        })
}

impl<'t> Lowerer<'t> {
    pub(super) fn literal(&mut self, node: Node<'t>) -> Operand {
        match node.kind() {
            Kind::Integer => integer(node.text()).map_or(Operand::Other, Operand::Integer),
            Kind::True => Operand::Boolean(true),
            Kind::False => Operand::Boolean(false),
            Kind::Null => Operand::Null,
            Kind::Quoted if node.text() == STRING => {
                let Span { start, end } = node.span();
                let is_block = self.text.as_bytes()[start as usize..].starts_with(b"\"\"\"");
                let quotes = if is_block { 3 } else { 1 };
                let inside = Span::new(
                    start + quotes,
                    end.saturating_sub(quotes).max(start + quotes),
                );
                Operand::Text(self.ir.texts.push(inside))
            }
            _ => Operand::Other,
        }
    }
}
