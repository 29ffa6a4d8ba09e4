//! Random conditions, and MC/DC by brute force over their truth tables.

use fastrand::Rng;
use std::collections::HashSet;

pub enum Formula {
    Leaf(usize),
    Not(Box<Formula>),
    And(Box<[Formula; 2]>),
    Or(Box<[Formula; 2]>),
    Conditional(Box<[Formula; 3]>),
}

/// The leaves that were evaluated, in order, with their values.
pub type Evaluation = Vec<(usize, bool)>;

impl Formula {
    /// With leaves that count from `first`.
    pub fn random(rng: &mut Rng, first: usize, count: usize, has_ternary: bool) -> Self {
        let part = |rng: &mut Rng, first, count| Self::random(rng, first, count, has_ternary);
        let whole = if count == 1 {
            Self::Leaf(first)
        } else if count >= 3 && has_ternary && rng.u8(..5) == 0 {
            let parts = [(0, 1), (1, 1), (2, count - 2)];
            Self::Conditional(Box::new(parts.map(|it| part(rng, first + it.0, it.1))))
        } else {
            let left = rng.usize(1..count);
            let parts = [(0, left), (left, count - left)];
            let parts = Box::new(parts.map(|it| part(rng, first + it.0, it.1)));
            if rng.bool() {
                Self::And(parts)
            } else {
                Self::Or(parts)
            }
        };
        if rng.u8(..5) == 0 {
            Self::Not(Box::new(whole))
        } else {
            whole
        }
    }

    pub fn text(&self, leaf: &mut dyn FnMut(usize) -> String) -> String {
        match self {
            Self::Leaf(index) => leaf(*index),
            Self::Not(inner) => format!("!{}", inner.text(leaf)),
            Self::And(it) => format!("({} && {})", it[0].text(leaf), it[1].text(leaf)),
            Self::Or(it) => format!("({} || {})", it[0].text(leaf), it[1].text(leaf)),
            Self::Conditional(it) => {
                let [test, then, otherwise] = [0, 1, 2].map(|part| it[part].text(leaf));
                format!("({test} ? {then} : {otherwise})")
            }
        }
    }

    /// Bit `n` of `values` is the value of leaf `n`.
    pub fn evaluate(&self, values: u32) -> (bool, Evaluation) {
        let mut evaluation = Vec::new();
        (self.value(values, &mut evaluation), evaluation)
    }

    fn value(&self, values: u32, seen: &mut Evaluation) -> bool {
        match self {
            Self::Leaf(index) => seen.push_mut((*index, values >> index & 1 == 1)).1,
            Self::Not(inner) => !inner.value(values, seen),
            Self::And(it) => it[0].value(values, seen) && it[1].value(values, seen),
            Self::Or(it) => it[0].value(values, seen) || it[1].value(values, seen),
            Self::Conditional(it) => {
                it[2 - usize::from(it[0].value(values, seen))].value(values, seen)
            }
        }
    }

    /// Whether two rows of the truth table that differ only in `leaf` give different verdicts, and
    /// were both seen as far as short circuits let them be.
    pub fn is_shown(&self, leaves: usize, leaf: usize, seen: &HashSet<Evaluation>) -> bool {
        (0..1 << leaves).any(|row| {
            let [one, other] = [row, row ^ 1 << leaf].map(|it| self.evaluate(it));
            one.0 != other.0 && seen.contains(&one.1) && seen.contains(&other.1)
        })
    }
}
