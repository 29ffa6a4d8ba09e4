//! Shows a net to be unbounded, by a run that comes back to a marking with tokens to spare.

use super::{Net, NetArc, NetTransition};
use rustc_hash::FxHashSet;

/// The search ends after it has looked at about so many places.
const BUDGET: usize = 1_000_000;

struct Visit {
    marking: Vec<i64>,
    parent: Option<usize>,
}

impl Net {
    /// False if it is bounded, and also if a short search cannot tell.
    pub fn is_surely_unbounded(&self) -> bool {
        let marking = Vec::from_iter(self.places.iter().map(|it| i64::from(it.tokens)));
        let mut seen = FxHashSet::from_iter([marking.clone()]);
        let parent = None;
        let mut visits = vec![Visit { marking, parent }];
        let (mut next, mut spent) = (0, 0);
        while next < visits.len() {
            for transition in &self.transitions {
                spent += 1 + transition.inputs.len();
                if spent > BUDGET {
                    return false;
                }
                let Some(marking) = transition.fire(&visits[next].marking) else {
                    continue;
                };
                spent += marking.len();
                if !seen.insert(marking.clone()) {
                    continue;
                }
                // It is new, so one that it covers is smaller, and the run between them can repeat.
                for earlier in std::iter::successors(Some(next), |&it| visits[it].parent) {
                    spent += marking.len();
                    if (marking.iter().zip(&visits[earlier].marking)).all(|it| it.0 >= it.1) {
                        return true;
                    }
                }
                let parent = Some(next);
                visits.push(Visit { marking, parent });
            }
            next += 1;
        }
        false
    }
}

impl NetTransition {
    fn fire(&self, marking: &[i64]) -> Option<Vec<i64>> {
        let is_there = |arc: &NetArc| marking[arc.place.index()] >= i64::from(arc.weight);
        let mut marking = self.inputs.iter().all(is_there).then(|| marking.to_vec())?;
        for (place, change) in self.changes() {
            marking[place.index()] += change;
        }
        Some(marking)
    }
}
