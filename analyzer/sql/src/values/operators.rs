//! The one evaluator of scalar operators, for folding, solving and replaying alike.

use super::{DatePart, Type, Value};
use chrono::TimeDelta;
use rust_decimal::Decimal;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    And,
    Or,
    Not,
    /// False or NULL.
    NotTrue,
    IsNull,
    /// Equal, or both NULL.
    Same,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// Conditions and results in turn, then the result if none is true.
    Case,
    Coalesce,
    Cast(Type),
    Aggregate(Aggregate, bool),
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Upper,
    Lower,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    Round,
    Floor,
    Ceiling,
    Append,
    Like,
    Length,
    Left,
    Right,
    Substring,
    TrimStart,
    TrimEnd,
    Replace,
    Find,
    Character,
    DateAdd(DatePart),
    DateDiff(DatePart),
    DatePart(DatePart),
}

/// With the flag of [`Op::Aggregate`], over distinct values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aggregate {
    Count,
    Sum,
    Average,
    Least,
    Greatest,
}

impl Op {
    /// The orders of its operands for which a comparison is true.
    pub fn orders(self) -> Option<&'static [Ordering]> {
        use Ordering::{Equal, Greater, Less};
        Some(match self {
            Self::Equal => &[Equal],
            Self::NotEqual => &[Less, Greater],
            Self::Less => &[Less],
            Self::AtMost => &[Less, Equal],
            Self::Greater => &[Greater],
            Self::AtLeast => &[Greater, Equal],
            _ => return None,
        })
    }

    pub fn is_condition(self) -> bool {
        use Op::{And, IsNull, Like, Not, NotTrue, Or, Same};
        self.orders().is_some() || matches!(self, And | Or | Not | NotTrue | IsNull | Same | Like)
    }

    /// NULL in any operand makes it NULL.
    pub fn is_strict(self) -> bool {
        use Op::{Aggregate, And, Case, Coalesce, IsNull, NotTrue, Or, Same};
        !matches!(
            self,
            And | Or | NotTrue | IsNull | Same | Case | Coalesce | Aggregate(..)
        )
    }

    /// Values drawn from the literals need not give each of its results that matters.
    pub fn is_irregular(self) -> bool {
        use Op::{Abs, Add, Cast, Divide, Lower, Multiply, Negate, Not, Subtract, Upper};
        let is_plain = matches!(
            self,
            Not | Cast(_) | Add | Subtract | Multiply | Divide | Negate | Abs | Upper | Lower
        );
        self.is_strict() && !is_plain && self.orders().is_none()
    }

    pub fn apply(self, operands: &[Value]) -> Value {
        use Value::{Anything, Null, Something};
        let has = |value: &Value| operands.contains(value);
        match (self, operands) {
            (Self::And | Self::Or, _) => {
                let decisive = Value::from(self == Self::Or);
                match () {
                    () if has(&decisive) => decisive,
                    () if operands.iter().any(Value::is_vague) => Anything,
                    () if has(&Null) => Null,
                    () => (self == Self::And).into(),
                }
            }
            (Self::NotTrue, [it]) if !it.is_vague() => (*it != Value::TRUE).into(),
            (Self::IsNull, [it]) if *it != Anything => (*it == Null).into(),
            (Self::Same, [Null, it] | [it, Null]) => Self::IsNull.apply(std::slice::from_ref(it)),
            (Self::Same, [left, right]) => left
                .compare(right)
                .map_or(Something, |it| it.is_eq().into()),
            (Self::NotTrue | Self::IsNull | Self::Same, _) => Something,
            (Self::Case, _) => {
                let open =
                    |arm: &&[Value]| arm.len() == 1 || !matches!(arm[0], Null | Value::FALSE);
                match operands.chunks(2).find(open) {
                    Some([value] | [Value::TRUE, value]) => value.clone(),
                    _ => Anything,
                }
            }
            (Self::Coalesce, _) => match operands.iter().find(|it| **it != Null) {
                Some(Anything) if operands.iter().any(|it| !matches!(it, Null | Anything)) => {
                    Something
                }
                first => first.cloned().unwrap_or(Null),
            },
            (Self::Aggregate(function, is_distinct), _) => function.over(operands, is_distinct),
            _ if has(&Null) => Null,
            _ if has(&Anything) => Anything,
            _ if has(&Something) => Something,
            _ => self.strictly(operands).unwrap_or(Something),
        }
    }

    fn strictly(self, operands: &[Value]) -> Option<Value> {
        use Value::{Integer, Moment, Text};
        Some(match (self, operands) {
            (_, [left, right]) if let Some(orders) = self.orders() => {
                orders.contains(&left.compare(right)?).into()
            }
            (Self::Not, [it]) => (*it == Value::FALSE).into(),
            (Self::Cast(target), [it]) => target.convert(it)?,
            (Self::Negate, [it]) => Self::Subtract.strictly(&[Integer(0), it.clone()])?,
            (Self::Abs, [Integer(it)]) => Integer(it.checked_abs()?),
            (Self::Abs, [it]) => Value::Decimal(it.number()?.abs()),
            (Self::Add, [Text(_), Text(_)]) => Self::Append.call(operands)?,
            (Self::Add, [Moment(it), Integer(days)]) => {
                Moment(it.checked_add_signed(TimeDelta::try_days(*days)?)?)
            }
            (Self::Subtract, [Moment(it), Integer(days)]) => {
                Moment(it.checked_sub_signed(TimeDelta::try_days(*days)?)?)
            }
            (
                Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder,
                [left, right],
            ) => self.arithmetic(left, right)?,
            (Self::BitAnd, [Integer(left), Integer(right)]) => Integer(left & right),
            (Self::BitOr, [Integer(left), Integer(right)]) => Integer(left | right),
            (Self::BitXor, [Integer(left), Integer(right)]) => Integer(left ^ right),
            _ => self.call(operands)?,
        })
    }

    fn arithmetic(self, left: &Value, right: &Value) -> Option<Value> {
        type Whole = fn(i64, i64) -> Option<i64>;
        type Fractional = fn(Decimal, Decimal) -> Option<Decimal>;
        let (whole, fractional): (Whole, Fractional) = match self {
            Self::Add => (i64::checked_add, Decimal::checked_add),
            Self::Subtract => (i64::checked_sub, Decimal::checked_sub),
            Self::Multiply => (i64::checked_mul, Decimal::checked_mul),
            Self::Divide => (i64::checked_div, Decimal::checked_div),
            _ => (i64::checked_rem, Decimal::checked_rem),
        };
        match (left, right) {
            (Value::Integer(left), Value::Integer(right)) => {
                whole(*left, *right).map(Value::Integer)
            }
            (Value::Decimal(_), _) | (_, Value::Decimal(_)) => {
                fractional(left.number()?, right.number()?).map(Value::Decimal)
            }
            _ => self.arithmetic(&Type::INT.convert(left)?, &Type::INT.convert(right)?),
        }
    }
}

impl Aggregate {
    fn over(self, operands: &[Value], is_distinct: bool) -> Value {
        let mut values: Vec<&Value> = Vec::new();
        for value in operands.iter().filter(|it| **it != Value::Null) {
            if *value == Value::Anything || value.is_vague() && (is_distinct || self != Self::Count)
            {
                return if self == Self::Count {
                    Value::Something
                } else {
                    value.clone()
                };
            }
            if !is_distinct
                || !values
                    .iter()
                    .any(|it| it.compare(value) == Some(Ordering::Equal))
            {
                values.push(value);
            }
        }
        let count = Value::Integer(values.len() as i64);
        let combine = |left: Value, right: Value| match (self, left.compare(&right)) {
            (Self::Sum | Self::Average, _) => Op::Add.apply(&[left, right]),
            (Self::Least, Some(Ordering::Greater)) | (Self::Greatest, Some(Ordering::Less)) => {
                right
            }
            _ => left,
        };
        let total = values
            .into_iter()
            .cloned()
            .reduce(combine)
            .unwrap_or(Value::Null);
        match self {
            Self::Count => count,
            Self::Average => Op::Divide.apply(&[total, count]),
            _ => total,
        }
    }
}
