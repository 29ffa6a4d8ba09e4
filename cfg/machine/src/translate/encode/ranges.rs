//! The values that each slot of one program's chart can take.

use super::Region;
use crate::translate::data::{Assignment, Data, Slot, Sum, Term};
use std::collections::BTreeMap;

/// A counter is followed up to so many times the greatest number that the chart names, within bounds.
const HEADROOM: i64 = 4;
const CEILINGS: (i64, i64) = (8, 254);

/// A variable holds the value less `least`, so that it is never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i64,
    pub most: i64,
    /// It can be unknown, which its variable shows by one more than the greatest value.
    pub is_open: bool,
}

#[derive(Default)]
pub(super) struct Ranges {
    /// Sorted by slot.
    ranges: Vec<(Slot, Range)>,
}

impl Range {
    pub fn unknown(self) -> i64 {
        self.most - self.least + 1
    }

    fn include(&mut self, other: Self) {
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
        self.is_open |= other.is_open;
    }

    fn of_value(value: Option<i64>) -> Self {
        Self {
            least: value.unwrap_or(0).min(0),
            most: value.unwrap_or(0).max(0),
            is_open: value.is_none(),
        }
    }
}

impl Ranges {
    pub fn new(data: &Data, regions: &[Region]) -> Self {
        let members = regions
            .iter()
            .filter(|it| it.instance == 0)
            .map(|it| it.member);
        let acts = || {
            members
                .clone()
                .flat_map(|it| &it.track.arcs)
                .map(|it| &it.act)
        };
        let assignments: Vec<_> = acts().flat_map(|it| &it.assignments).collect();
        let terms = || {
            acts()
                .flat_map(|it| &it.test)
                .chain(assignments.iter().map(|it| &it.value))
        };
        let slots = terms()
            .flat_map(Term::slots)
            .chain(assignments.iter().map(|it| &it.slot));
        let first = |slot| {
            data.shared(slot)
                .map_or_else(Range::default, |it| Range::of_value(it.initial))
        };
        let mut ranges: BTreeMap<_, _> = slots.map(|it| (it, first(it))).collect();
        let constants = terms().flat_map(Term::sums).map(|it| it.constant.abs());
        let greatest = constants
            .chain(ranges.values().map(|it| it.most))
            .max()
            .unwrap_or(0);
        let ceiling = (HEADROOM * greatest).clamp(CEILINGS.0, CEILINGS.1);
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for assignment in &assignments {
                let assigned = range_of(assignment, &ranges, ceiling);
                let range = ranges.entry(&assignment.slot).or_default();
                let before = *range;
                range.include(assigned);
                is_growing |= before != *range;
            }
        }
        let ranges = ranges
            .into_iter()
            .map(|(slot, range)| (slot.clone(), range));
        Self {
            ranges: ranges.collect(),
        }
    }

    /// With the slot's number; `None` for one that no step reads or assigns.
    pub fn of(&self, slot: &Slot) -> Option<(usize, Range)> {
        let index = self.ranges.binary_search_by(|it| it.0.cmp(slot)).ok()?;
        Some((index, self.ranges[index].1))
    }

    pub fn get(&self, index: usize) -> &(Slot, Range) {
        &self.ranges[index]
    }
}

fn range_of(
    Assignment { slot, value }: &Assignment,
    ranges: &BTreeMap<&Slot, Range>,
    ceiling: i64,
) -> Range {
    let mut range = Range {
        is_open: value.slots().any(|it| ranges[it].is_open),
        ..Range::default()
    };
    for leaf in value.leaves() {
        range.include(match leaf {
            None => Range::of_value(None),
            Some(Sum { constant, parts }) if parts.is_empty() => Range::of_value(Some(*constant)),
            Some(Sum { constant: 0, parts }) if matches!(parts[..], [(_, 1)]) => {
                ranges[&parts[0].0]
            }
            // A loop that counts down ends at -1.
            Some(Sum { constant, parts }) => Range {
                least: parts
                    .iter()
                    .map(|it| ranges[&it.0].least)
                    .fold(-i64::from(*constant < 0 && slot.is_private()), i64::min),
                most: ceiling,
                is_open: true,
            },
        });
    }
    range
}
