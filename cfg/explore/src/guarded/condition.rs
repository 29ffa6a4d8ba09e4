//! Conditions on variables, with each negation pushed down to a comparison.

use std::ops::Not;
use threadchart_machine::VariableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Is(VariableId, i64),
    IsNot(VariableId, i64),
    AtLeast(VariableId, i64),
    AtMost(VariableId, i64),
    NotNegative(Sum),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A constant plus multiples of distinct variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub constant: i64,
    pub terms: Vec<(VariableId, i64)>,
}

impl Condition {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => kept.extend(inner),
                part if part == Self::FALSE => return part,
                part => kept.push(part),
            }
        }
        <[Self; 1]>::try_from(kept).map_or_else(Self::All, |[only]| only)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(Not::not))
    }

    pub fn not_negative(sum: Sum) -> Self {
        match sum.terms[..] {
            [] if sum.constant >= 0 => Self::TRUE,
            [] => Self::FALSE,
            [(variable, 1)] => Self::AtLeast(variable, sum.constant.saturating_neg()),
            [(variable, -1)] => Self::AtMost(variable, sum.constant),
            _ => Self::NotNegative(sum),
        }
    }

    pub fn zero(sum: Sum) -> Self {
        match sum.terms[..] {
            [(variable, 1)] => Self::Is(variable, sum.constant.saturating_neg()),
            [(variable, -1)] => Self::Is(variable, sum.constant),
            _ => Self::all([Sum::default().minus(&sum), sum].map(Self::not_negative)),
        }
    }

    pub fn holds(&self, value: &impl Fn(VariableId) -> i64) -> bool {
        match self {
            Self::Is(variable, it) => value(*variable) == *it,
            Self::IsNot(variable, it) => value(*variable) != *it,
            Self::AtLeast(variable, it) => value(*variable) >= *it,
            Self::AtMost(variable, it) => value(*variable) <= *it,
            Self::NotNegative(sum) => sum.value(value) >= 0,
            Self::All(parts) => parts.iter().all(|it| it.holds(value)),
            Self::Any(parts) => parts.iter().any(|it| it.holds(value)),
        }
    }

    /// The variable and the constant, if it compares just those.
    pub fn with_constant(&self) -> Option<(VariableId, i64)> {
        match *self {
            Self::Is(it, value)
            | Self::IsNot(it, value)
            | Self::AtLeast(it, value)
            | Self::AtMost(it, value) => Some((it, value)),
            Self::NotNegative(_) | Self::All(_) | Self::Any(_) => None,
        }
    }

    /// What must all hold for it to hold.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn each_comparison(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|it| it.each_comparison(visit))
            }
            _ => visit(self),
        }
    }

    pub fn each_variable(&self, visit: &mut impl FnMut(VariableId)) {
        self.each_comparison(&mut |comparison| match comparison {
            Self::NotNegative(sum) => sum.variables().for_each(&mut *visit),
            _ => comparison
                .with_constant()
                .into_iter()
                .for_each(|(it, _)| visit(it)),
        });
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Is(variable, it) => Self::IsNot(variable, it),
            Self::IsNot(variable, it) => Self::Is(variable, it),
            Self::AtLeast(variable, it) => Self::AtMost(variable, it.saturating_sub(1)),
            Self::AtMost(variable, it) => Self::AtLeast(variable, it.saturating_add(1)),
            Self::NotNegative(sum) => Self::NotNegative(Sum::of_constant(-1).minus(&sum)),
            Self::All(parts) => Self::Any(parts.into_iter().map(Not::not).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Not::not).collect()),
        }
    }
}

impl Sum {
    pub fn of_constant(constant: i64) -> Self {
        let terms = Vec::new();
        Self { constant, terms }
    }

    pub fn of_variable(variable: VariableId) -> Self {
        let terms = vec![(variable, 1)];
        Self { constant: 0, terms }
    }

    pub fn plus(self, other: &Self) -> Self {
        self.combined(other, i64::saturating_add)
    }

    pub fn minus(self, other: &Self) -> Self {
        self.combined(other, i64::saturating_sub)
    }

    pub fn times(mut self, factor: i64) -> Self {
        self.constant = self.constant.saturating_mul(factor);
        for (_, own) in &mut self.terms {
            *own = own.saturating_mul(factor);
        }
        self
    }

    fn combined(mut self, other: &Self, combine: fn(i64, i64) -> i64) -> Self {
        self.constant = combine(self.constant, other.constant);
        for &(variable, factor) in &other.terms {
            match self.terms.iter_mut().find(|it| it.0 == variable) {
                Some((_, own)) => *own = combine(*own, factor),
                None => self.terms.push((variable, combine(0, factor))),
            }
        }
        self.terms.retain(|it| it.1 != 0);
        self
    }

    pub fn value(&self, value: &impl Fn(VariableId) -> i64) -> i64 {
        let terms = self
            .terms
            .iter()
            .map(|&(it, factor)| value(it).saturating_mul(factor));
        terms.fold(self.constant, i64::saturating_add)
    }

    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.terms.iter().map(|it| it.0)
    }
}
