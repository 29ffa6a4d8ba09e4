//! ECMAScript's infix operators, and how tightly each binds.

use crate::{Comparison, Operator};

/// How tightly an operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Choice,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Power,
    Prefix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Infix {
    Or,
    And,
    Compare(Comparison),
    Add,
    Subtract,
    Apply(Operator),
}

/// The first symbol of each operator is the one that is written.
pub(super) const INFIXES: [(&str, Infix, Level); 21] = [
    ("||", Infix::Or, Level::Or),
    ("&&", Infix::And, Level::And),
    ("|", Infix::Apply(Operator::BitOr), Level::BitOr),
    ("^", Infix::Apply(Operator::BitXor), Level::BitXor),
    ("&", Infix::Apply(Operator::BitAnd), Level::BitAnd),
    ("==", Infix::Compare(Comparison::Equal), Level::Equality),
    ("===", Infix::Compare(Comparison::Equal), Level::Equality),
    ("!=", Infix::Compare(Comparison::NotEqual), Level::Equality),
    ("!==", Infix::Compare(Comparison::NotEqual), Level::Equality),
    ("<", Infix::Compare(Comparison::Less), Level::Order),
    ("<=", Infix::Compare(Comparison::LessOrEqual), Level::Order),
    (">", Infix::Compare(Comparison::Greater), Level::Order),
    (
        ">=",
        Infix::Compare(Comparison::GreaterOrEqual),
        Level::Order,
    ),
    ("<<", Infix::Apply(Operator::ShiftLeft), Level::Shift),
    (">>", Infix::Apply(Operator::ShiftRight), Level::Shift),
    ("+", Infix::Add, Level::Sum),
    ("-", Infix::Subtract, Level::Sum),
    ("*", Infix::Apply(Operator::Multiply), Level::Product),
    ("/", Infix::Apply(Operator::Divide), Level::Product),
    ("%", Infix::Apply(Operator::Remainder), Level::Product),
    ("**", Infix::Apply(Operator::Power), Level::Power),
];

impl Infix {
    pub fn of(symbol: &str) -> Option<(Self, Level)> {
        INFIXES
            .iter()
            .find(|it| it.0 == symbol)
            .map(|it| (it.1, it.2))
    }
}

impl Level {
    /// The loosest operator that the right operand can hold without brackets.
    pub fn of_right_operand(self) -> Self {
        let tighter = INFIXES.iter().map(|it| it.2).find(|&it| it > self);
        tighter.unwrap_or(Self::Power)
    }
}
