//! Integer expressions, guards and assignments.

use crate::{EventId, StateId, VariableId};
use std::ops::Not;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Constant(i64),
    Variable(VariableId),
    Add(Box<[Expression; 2]>),
    Subtract(Box<[Expression; 2]>),
    /// Never in a plain chart.
    Apply(Operator, Box<[Expression; 2]>),
    /// The first if the guard holds, else the second. Never in a plain chart.
    Choose(Box<Guard>, Box<[Expression; 2]>),
    /// Its value so far in this step. Only in LES.
    Current(Box<Expression>),
}

/// Each means what it does in ECMAScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    /// A fault if it leaves a remainder.
    Divide,
    DivideDown,
    DivideUp,
    DivideTowardZero,
    Remainder,
    Power,
    Minimum,
    Maximum,
    /// The absolute value of the difference.
    Distance,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    Constant(bool),
    Compare(Expression, Comparison, Expression),
    /// The state is active.
    In(StateId),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
    /// Its truth so far in this step. Only in LES.
    Current(Box<Guard>),
    /// It has not happened so far in this step. Only in LES.
    NotYet(Box<Trigger>),
}

/// What has to happen in a step for a transition of a LES chart to fire.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Happens in every step.
    Null,
    Event(EventId),
    /// The guard has this value now, and had the other before the step.
    Becomes(bool, Guard),
    Changed(Expression),
    Exit(StateId),
    Entered(StateId),
    Guarded(Box<Trigger>, Guard),
    All(Vec<Trigger>),
    Any(Vec<Trigger>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Assign(VariableId, Expression),
    If {
        guard: Guard,
        then: Vec<Action>,
        otherwise: Vec<Action>,
    },
    /// Never in a plain chart.
    Send(EventId, Recipient),
    /// Erases the history of the state, and if `is_deep` of all within it. Only in LES.
    Clear {
        state: StateId,
        is_deep: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    /// The chart itself, within this macrostep: SCXML's `raise`.
    Internal,
    /// The chart itself, after this macrostep and before the next input.
    Own,
    /// Whatever has this address.
    Other(Box<str>),
}

impl Guard {
    pub const TRUE: Self = Self::Constant(true);

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::combine(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::combine(parts, false)
    }

    /// `neutral` is the constant that changes nothing: true for a conjunction.
    fn combine(parts: impl IntoIterator<Item = Self>, neutral: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (part, neutral) {
                (Self::Constant(value), _) if value == neutral => {}
                (decisive @ Self::Constant(_), _) => return decisive,
                (Self::All(inner), true) | (Self::Any(inner), false) => kept.extend(inner),
                (part, _) => kept.push(part),
            }
        }
        match (kept.len(), neutral) {
            (0 | 1, _) => kept.pop().unwrap_or(Self::Constant(neutral)),
            (_, true) => Self::All(kept),
            (_, false) => Self::Any(kept),
        }
    }
}

impl Expression {
    /// 1 if the guard holds, else 0.
    pub fn of_truth(guard: Guard) -> Self {
        match guard {
            Guard::Constant(value) => Self::Constant(value.into()),
            _ => Self::Choose(Box::new(guard), Box::new([1, 0].map(Self::Constant))),
        }
    }

    /// The guard that [`Self::of_truth`] made it of, unless that was a constant.
    pub fn as_truth(&self) -> Option<&Guard> {
        match self {
            Self::Choose(guard, both) if **both == [1, 0].map(Self::Constant) => Some(guard),
            _ => None,
        }
    }
}

impl Not for Guard {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Compare(left, comparison, right) => Self::Compare(left, !comparison, right),
            Self::In(_) | Self::Current(_) | Self::NotYet(_) => Self::Not(Box::new(self)),
            Self::Not(inner) => *inner,
            Self::All(parts) => Self::any(parts.into_iter().map(Not::not)),
            Self::Any(parts) => Self::all(parts.into_iter().map(Not::not)),
        }
    }
}

impl Comparison {
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Not for Comparison {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }
}

impl Action {
    pub fn when(guard: Guard, then: Vec<Self>) -> Self {
        Self::If {
            guard,
            then,
            otherwise: Vec::new(),
        }
    }
}

impl VariableId {
    pub fn is(self, value: i64) -> Guard {
        self.compare(Comparison::Equal, value)
    }

    pub fn below(self, value: i64) -> Guard {
        self.compare(Comparison::Less, value)
    }

    pub fn above(self, value: i64) -> Guard {
        self.compare(Comparison::Greater, value)
    }

    pub fn set(self, value: i64) -> Action {
        Action::Assign(self, Expression::Constant(value))
    }

    pub fn increment(self) -> Action {
        let operands = [Expression::Variable(self), Expression::Constant(1)];
        Action::Assign(self, Expression::Add(Box::new(operands)))
    }

    pub fn decrement(self) -> Action {
        self.reduce_by(Expression::Constant(1))
    }

    pub fn reduce_by(self, amount: Expression) -> Action {
        let operands = [Expression::Variable(self), amount];
        Action::Assign(self, Expression::Subtract(Box::new(operands)))
    }

    fn compare(self, comparison: Comparison, value: i64) -> Guard {
        let left = Expression::Variable(self);
        Guard::Compare(left, comparison, Expression::Constant(value))
    }
}
