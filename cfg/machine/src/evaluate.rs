//! The values of expressions and guards, as ECMAScript has them for whole numbers.

use crate::{Expression, Guard, Operator, StateId, Trigger, VariableId};

/// Beyond this, ECMAScript's numbers skip integers.
pub(crate) const LARGEST_INTEGER: i64 = (1 << 53) - 1;

/// An operation whose result is not a whole number that can be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Undefined {
    #[error("a division by zero")]
    DivisionByZero,
    #[error("a result that is not a whole number; round a quotient with Math.floor")]
    Fraction,
    #[error("a number beyond 2^53")]
    TooLarge,
}

/// What an expression reads. Recursion is as deep as the expression, which its reader bounds.
pub(crate) trait Valuation {
    type Error: From<Undefined>;

    fn variable(&self, variable: VariableId) -> Result<i64, Self::Error>;

    fn is_active(&self, state: StateId) -> Result<bool, Self::Error>;

    /// The three that follow differ only within a step of a LES chart.
    fn current_value(&self, expression: &Expression) -> Result<i64, Self::Error> {
        self.value(expression)
    }

    fn holds_currently(&self, guard: &Guard) -> Result<bool, Self::Error> {
        self.holds(guard)
    }

    fn has_happened(&self, _trigger: &Trigger) -> Result<bool, Self::Error> {
        Ok(false)
    }

    fn value(&self, expression: &Expression) -> Result<i64, Self::Error> {
        let value = match expression {
            Expression::Constant(value) => *value,
            Expression::Variable(variable) => self.variable(*variable)?,
            Expression::Add(both) => self.value(&both[0])? + self.value(&both[1])?,
            Expression::Subtract(both) => self.value(&both[0])? - self.value(&both[1])?,
            Expression::Apply(operator, both) => {
                operator.apply(self.value(&both[0])?, self.value(&both[1])?)?
            }
            Expression::Choose(guard, both) => {
                self.value(&both[usize::from(!self.holds(guard)?)])?
            }
            Expression::Current(inner) => self.current_value(inner)?,
        };
        match value.unsigned_abs() <= LARGEST_INTEGER as u64 {
            true => Ok(value),
            false => Err(Undefined::TooLarge.into()),
        }
    }

    fn holds(&self, guard: &Guard) -> Result<bool, Self::Error> {
        let some_part_is = |parts: &[Guard], wanted: bool| {
            let mut verdicts = parts.iter().map(|part| self.holds(part));
            let decisive = verdicts.find(|it| !matches!(it, Ok(verdict) if *verdict != wanted));
            decisive.transpose().map(|it| it.is_some())
        };
        Ok(match guard {
            Guard::Constant(value) => *value,
            Guard::Compare(left, comparison, right) => {
                comparison.holds(self.value(left)?, self.value(right)?)
            }
            Guard::In(state) => self.is_active(*state)?,
            Guard::Not(inner) => !self.holds(inner)?,
            Guard::All(parts) => !some_part_is(parts, false)?,
            Guard::Any(parts) => some_part_is(parts, true)?,
            Guard::Current(inner) => self.holds_currently(inner)?,
            Guard::NotYet(trigger) => !self.has_happened(trigger)?,
        })
    }
}

struct Supposed<'a>(&'a dyn Fn(VariableId) -> i64, &'a [StateId]);

impl Valuation for Supposed<'_> {
    type Error = Undefined;

    fn variable(&self, variable: VariableId) -> Result<i64, Undefined> {
        Ok(self.0(variable))
    }

    fn is_active(&self, state: StateId) -> Result<bool, Undefined> {
        Ok(self.1.contains(&state))
    }
}

impl Guard {
    /// With these values and active states, before anything has happened. A fault is no truth.
    pub fn holds_with(&self, values: &dyn Fn(VariableId) -> i64, active: &[StateId]) -> bool {
        Supposed(values, active).holds(self) == Ok(true)
    }
}

impl Operator {
    fn apply(self, left: i64, right: i64) -> Result<i64, Undefined> {
        let division = || match right {
            0 => Err(Undefined::DivisionByZero),
            _ => Ok((left / right, left % right)),
        };
        // The sign of what a division toward zero drops.
        let dropped = |remainder: i64| remainder.signum() * right.signum();
        let (left_bits, right_bits) = (left as i32, right as i32);
        Ok(match self {
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => match division()? {
                (quotient, 0) => quotient,
                _ => return Err(Undefined::Fraction),
            },
            Self::DivideDown => {
                division().map(|(quotient, rest)| quotient + dropped(rest).min(0))?
            }
            Self::DivideUp => division().map(|(quotient, rest)| quotient + dropped(rest).max(0))?,
            Self::DivideTowardZero => division()?.0,
            Self::Remainder => division()?.1,
            Self::Power if right < 0 && left.abs() != 1 => return Err(Undefined::Fraction),
            // Past 64 only the exponent's parity matters.
            Self::Power => left.saturating_pow(right.abs().min(64 + (right & 1)) as u32),
            Self::Minimum => left.min(right),
            Self::Maximum => left.max(right),
            Self::Distance => (left - right).abs(),
            Self::BitAnd => (left_bits & right_bits).into(),
            Self::BitOr => (left_bits | right_bits).into(),
            Self::BitXor => (left_bits ^ right_bits).into(),
            Self::ShiftLeft => left_bits.wrapping_shl(right_bits as u32).into(),
            Self::ShiftRight => left_bits.wrapping_shr(right_bits as u32).into(),
        })
    }
}
