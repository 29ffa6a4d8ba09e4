//! Bounds the places of a net by its invariants, which Farkas' elimination finds.

use super::{Net, PlaceId};
use std::collections::BTreeMap;
use threadchart_ir::IndexVec;

/// There can be exponentially many invariants, so the search ends after this many steps.
const BUDGET: usize = 300_000;
/// Of the sums that one transition raises, and of those that it lowers, so many are combined.
const MOST_COMBINED: usize = 12;

/// A weighted sum of places, and what each transition adds to it.
struct Row {
    weights: BTreeMap<usize, i64>,
    changes: BTreeMap<usize, i64>,
}

impl Net {
    /// The most tokens that each place can hold, where a sum that no firing raises shows it.
    pub fn bounds(&self) -> IndexVec<PlaceId, Option<i64>> {
        let mut rows: Vec<_> = (0..self.places.len())
            .map(|place| Row {
                weights: BTreeMap::from([(place, 1)]),
                changes: BTreeMap::new(),
            })
            .collect();
        for (index, transition) in self.transitions.iter().enumerate() {
            for (place, change) in transition.changes() {
                rows[place.index()].changes.insert(index, change);
            }
        }
        let mut bounds: IndexVec<PlaceId, _> = self.places.iter().map(|_| None).collect();
        let mut steps = 0;
        loop {
            for row in rows.extract_if(.., |row| row.changes.values().all(|&it| it <= 0)) {
                self.tighten(&mut bounds, &row);
            }
            steps += rows
                .iter()
                .map(|it| it.changes.len() + it.weights.len())
                .sum::<usize>();
            match cheapest(&rows) {
                Some(transition) if steps < BUDGET => eliminate(&mut rows, transition),
                _ => return bounds,
            }
        }
    }

    fn tighten(&self, bounds: &mut IndexVec<PlaceId, Option<i64>>, row: &Row) {
        let total = row
            .weights
            .iter()
            .try_fold(0_i64, |total, (&place, weight)| {
                total.checked_add(weight.checked_mul(self.places[place].tokens.into())?)
            });
        for (&place, weight) in &row.weights {
            let found = total.map(|total| total / weight);
            bounds[place] = bounds[place].into_iter().chain(found).min();
        }
    }
}

/// The transition whose elimination adds the fewest rows.
fn cheapest(rows: &[Row]) -> Option<usize> {
    let mut counts: BTreeMap<usize, [i64; 2]> = BTreeMap::new();
    for (&transition, &change) in rows.iter().flat_map(|it| &it.changes) {
        counts.entry(transition).or_default()[usize::from(change > 0)] += 1;
    }
    let cheapest = counts
        .into_iter()
        .min_by_key(|(_, [down, up])| down * up - down - up);
    cheapest.map(|(transition, _)| transition)
}

fn eliminate(rows: &mut Vec<Row>, transition: usize) {
    let changed = rows.extract_if(.., |row| row.changes.contains_key(&transition));
    let (mut raised, mut lowered): (Vec<_>, Vec<_>) =
        changed.partition(|it| it.changes[&transition] > 0);
    for side in [&mut raised, &mut lowered] {
        side.sort_by_key(|it| it.weights.len());
        side.truncate(MOST_COMBINED);
    }
    for up in &raised {
        rows.extend(lowered.iter().filter_map(|down| {
            let factors = [
                down.changes[&transition].checked_neg()?,
                up.changes[&transition],
            ];
            let factors = if factors[0] == factors[1] {
                [1, 1]
            } else {
                factors
            };
            Some(Row {
                weights: combined([&up.weights, &down.weights], factors)?,
                changes: combined([&up.changes, &down.changes], factors)?,
            })
        }));
    }
}

/// `None` if a number grows too large.
fn combined(both: [&BTreeMap<usize, i64>; 2], factors: [i64; 2]) -> Option<BTreeMap<usize, i64>> {
    let mut sum = BTreeMap::new();
    for (entries, factor) in both.into_iter().zip(factors) {
        for (&key, value) in entries {
            let total: &mut i64 = sum.entry(key).or_default();
            *total = total.checked_add(value.checked_mul(factor)?)?;
        }
    }
    sum.retain(|_, value| *value != 0);
    Some(sum)
}
