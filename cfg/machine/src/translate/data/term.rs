//! Small numbers that a chart may know, as decision trees over sums.

use super::slot::Slot;
use crate::Comparison;

/// A term with more leaves than this counts as unknown.
const MOST_LEAVES: usize = 12;

/// A truth value is 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Unknown,
    Sum(Sum),
    /// The first if the sum compares so with 0, else the second.
    If(Sum, Comparison, Box<[Term; 2]>),
}

/// A constant, plus multiples of distinct slots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub constant: i64,
    pub parts: Vec<(Slot, i64)>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub slot: Slot,
    pub value: Term,
}

impl From<i64> for Term {
    fn from(constant: i64) -> Self {
        let parts = Vec::new();
        Self::Sum(Sum { constant, parts })
    }
}

impl From<bool> for Term {
    fn from(holds: bool) -> Self {
        i64::from(holds).into()
    }
}

impl From<Slot> for Term {
    fn from(slot: Slot) -> Self {
        let parts = vec![(slot, 1)];
        Self::Sum(Sum { constant: 0, parts })
    }
}

impl std::ops::Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        self.choose(&false.into(), &true.into())
    }
}

impl Term {
    pub fn constant(&self) -> Option<i64> {
        match self {
            Self::Sum(sum) if sum.parts.is_empty() => Some(sum.constant),
            _ => None,
        }
    }

    /// Itself if it is a constant, else unknown.
    pub fn settled(self) -> Self {
        self.constant().map_or(Self::Unknown, Self::from)
    }

    /// The one constant that all of them are.
    pub fn common(terms: impl IntoIterator<Item = Self>) -> Self {
        let agreed = terms
            .into_iter()
            .reduce(|a, b| if a == b { a } else { Self::Unknown });
        agreed.map_or(Self::Unknown, Self::settled)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combine(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, -1)
    }

    pub fn compare(&self, comparison: Comparison, other: &Self) -> Self {
        self.minus(other)
            .bind(&|sum| Self::branch(sum, comparison, true.into(), false.into()))
    }

    /// `then` unless this is 0.
    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        self.bind(&|sum| Self::branch(sum, Comparison::NotEqual, then.clone(), otherwise.clone()))
    }

    /// Puts a term in place of each slot for which `value` gives one.
    pub fn substitute(&self, value: &impl Fn(&Slot) -> Option<Self>) -> Self {
        let replaced = |sum: &Sum| {
            sum.parts
                .iter()
                .fold(Self::from(sum.constant), |total, (slot, factor)| {
                    total.combine(&value(slot).unwrap_or_else(|| slot.clone().into()), *factor)
                })
        };
        match self {
            Self::Unknown => Self::Unknown,
            Self::Sum(sum) => replaced(sum),
            Self::If(sum, comparison, arms) => {
                let holds = replaced(sum).compare(*comparison, &0.into());
                holds.choose(&arms[0].substitute(value), &arms[1].substitute(value))
            }
        }
    }

    /// What it will be after the assignments, in terms of the values before them.
    pub fn before(&self, assignments: &[Assignment]) -> Self {
        assignments
            .iter()
            .rev()
            .fold(self.clone(), |term, assignment| {
                term.substitute(&|slot| {
                    (*slot == assignment.slot).then(|| assignment.value.clone())
                })
            })
    }

    /// The sums that it compares, and those that it can be.
    pub fn sums(&self) -> Vec<&Sum> {
        match self {
            Self::Unknown => Vec::new(),
            Self::Sum(sum) => vec![sum],
            Self::If(sum, _, arms) => arms.iter().flat_map(Self::sums).chain([sum]).collect(),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.sums()
            .into_iter()
            .flat_map(|sum| &sum.parts)
            .map(|it| &it.0)
    }

    /// What it can be; `None` for an unknown value.
    pub fn leaves(&self) -> Vec<Option<&Sum>> {
        match self {
            Self::Unknown => vec![None],
            Self::Sum(sum) => vec![Some(sum)],
            Self::If(_, _, arms) => arms.iter().flat_map(Self::leaves).collect(),
        }
    }

    fn combine(&self, other: &Self, factor: i64) -> Self {
        self.bind(&|left| other.bind(&|right| Self::Sum(left.plus(right, factor))))
    }

    fn bind(&self, leaf: &dyn Fn(&Sum) -> Self) -> Self {
        match self {
            Self::Unknown => Self::Unknown,
            Self::Sum(sum) => leaf(sum),
            Self::If(sum, comparison, arms) => {
                Self::branch(sum, *comparison, arms[0].bind(leaf), arms[1].bind(leaf))
            }
        }
    }

    fn branch(sum: &Sum, comparison: Comparison, then: Self, otherwise: Self) -> Self {
        if sum.parts.is_empty() || then == otherwise {
            return if comparison.holds(sum.constant, 0) {
                then
            } else {
                otherwise
            };
        }
        match then.leaves().len() + otherwise.leaves().len() {
            ..=MOST_LEAVES => Self::If(sum.clone(), comparison, Box::new([then, otherwise])),
            _ => Self::Unknown,
        }
    }
}

impl Sum {
    fn plus(&self, other: &Self, factor: i64) -> Self {
        let mut sum = self.clone();
        let add = |total: i64, more: i64| total.saturating_add(more.saturating_mul(factor));
        sum.constant = add(sum.constant, other.constant);
        for (slot, times) in &other.parts {
            match sum.parts.iter_mut().find(|it| it.0 == *slot) {
                Some(own) => own.1 = add(own.1, *times),
                None => sum.parts.push((slot.clone(), add(0, *times))),
            }
        }
        sum.parts.retain(|it| it.1 != 0);
        sum
    }
}

/// Appends assignments, each of which then reads what went into a local and not the local, so that
/// most temporaries need no variable.
pub fn append(assignments: &mut Vec<Assignment>, later: &[Assignment]) {
    for Assignment { slot, value } in later {
        let value = value.substitute(&|read| {
            let place = assignments.iter().rposition(|it| it.slot == *read)?;
            let source = &assignments[place].value;
            let is_stale = source
                .slots()
                .any(|slot| assignments[place..].iter().any(|it| it.slot == *slot));
            (read.is_private() && !is_stale).then(|| source.clone())
        });
        let slot = slot.clone();
        assignments.push(Assignment { slot, value });
    }
}
