//! The ways to evaluate a decision, and the pairs of them that MC/DC asks for.

use crate::RequirementId;
use std::fmt;
use threadchart_ir::{Condition, FunctionRef, Sequel, Span};

/// The most ways through one decision that are told apart.
pub const MAX_EVALUATIONS: usize = 4096;

/// One decision, as its conditions lead to each other.
#[derive(Clone, Debug)]
pub struct Logic {
    /// Made as a requirement's is, and as stable.
    pub id: RequirementId,
    pub function: FunctionRef,
    pub span: Span,
    pub conditions: Vec<Condition>,
}

/// The value of each condition; `None` where a short circuit skipped it. It displays as `TF-`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Evaluation(pub Vec<Option<bool>>);

/// What the evaluations that were seen say of one condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Independence {
    /// A pair in which the condition is false and true; the one of which most was seen.
    pub pair: [Evaluation; 2],
    pub seen: [bool; 2],
}

impl Independence {
    pub fn is_shown(&self) -> bool {
        self.seen == [true; 2]
    }
}

impl Logic {
    /// `None` if no run can give this evaluation.
    pub fn verdict(&self, evaluation: &Evaluation) -> Option<bool> {
        let (mut next, mut left) = (0, evaluation.0.iter().flatten().count());
        loop {
            let value = (*evaluation.0.get(next)?)?;
            left -= 1;
            match self.conditions.get(next)?.outcomes[usize::from(value)].sequel {
                Sequel::Condition(later) => next = later,
                Sequel::Verdict(verdict) => return (left == 0).then_some(verdict),
            }
        }
    }

    /// All of them, unless there are over [`MAX_EVALUATIONS`].
    pub fn evaluations(&self) -> Option<Vec<Evaluation>> {
        let mut found = Vec::new();
        let mut pending = vec![(0, vec![None; self.conditions.len()])];
        while let Some((index, before)) = pending.pop() {
            for (value, outcome) in [false, true]
                .into_iter()
                .zip(&self.conditions[index].outcomes)
            {
                let mut values = before.clone();
                values[index] = Some(value);
                match outcome.sequel {
                    _ if outcome.spots.is_empty() => {}
                    Sequel::Condition(next) => pending.push((next, values)),
                    Sequel::Verdict(_) if found.len() == MAX_EVALUATIONS => return None,
                    Sequel::Verdict(_) => found.push(Evaluation(values)),
                }
            }
        }
        Some(found)
    }

    /// `None` if the condition has no pair among the evaluations that can be listed.
    pub fn independence(&self, condition: usize, seen: &[Evaluation]) -> Option<Independence> {
        let found = |sides: [&[Evaluation]; 2], seen| {
            let pair = self.pair(condition, sides)?;
            Some(Independence { pair, seen })
        };
        found([seen, seen], [true, true]).or_else(|| {
            let all = self.evaluations()?;
            found([seen, &all], [true, false])
                .or_else(|| found([&all, seen], [false, true]))
                .or_else(|| found([&all, &all], [false, false]))
        })
    }

    /// The verdict and this condition differ, and no other that both evaluate.
    fn pair(&self, condition: usize, sides: [&[Evaluation]; 2]) -> Option<[Evaluation; 2]> {
        let [falses, trues] = [false, true].map(|value| {
            let side = sides[usize::from(value)].iter();
            side.filter(|it| it.0.get(condition) == Some(&Some(value)))
                .filter_map(|it| Some((it, self.verdict(it)?)))
                .collect::<Vec<_>>()
        });
        falses.iter().find_map(|&(one, verdict)| {
            let (other, _) = trues.iter().find(|(other, other_verdict)| {
                let values = one.0.iter().zip(&other.0);
                let mut differences =
                    values.filter(|(a, b)| a.zip(**b).is_some_and(|(a, b)| a != b));
                verdict != *other_verdict && differences.nth(1).is_none()
            })?;
            Some([one.clone(), (*other).clone()])
        })
    }
}

impl Evaluation {
    /// The reverse of how it displays.
    pub fn parse(text: &str) -> Option<Self> {
        let value = |letter| match letter {
            'T' => Some(Some(true)),
            'F' => Some(Some(false)),
            '-' => Some(None),
            _ => None,
        };
        text.chars().map(value).collect::<Option<_>>().map(Self)
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |value: &Option<bool>| value.map_or('-', |it| if it { 'T' } else { 'F' });
        out.pad(&self.0.iter().map(letter).collect::<String>())
    }
}
