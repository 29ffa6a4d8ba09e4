//! Totals of requirements.

use crate::{Criterion, Kind, Requirement, Status};
use serde::Serialize;
use std::ops::AddAssign;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Sorted by criterion.
    pub criteria: Vec<CriterionCount>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CriterionCount {
    pub criterion: Criterion,
    pub tally: Tally,
    /// The kinds that it has any of, sorted.
    pub kinds: Vec<(Kind, Tally)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub open: usize,
    pub infeasible: usize,
    pub not_built: usize,
    /// Those of the open ones that no entry reaches.
    pub unreached: usize,
}

impl Tally {
    /// All but those that are not built.
    pub fn total(self) -> usize {
        self.open + self.infeasible
    }

    pub(crate) fn of(count: usize, status: Status, unreached: bool) -> Self {
        let all_if = |holds| if holds { count } else { 0 };
        Self {
            open: all_if(status == Status::Open),
            infeasible: all_if(matches!(status, Status::Infeasible(_))),
            not_built: all_if(status == Status::NotBuilt),
            unreached: all_if(status == Status::Open && unreached),
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.open += other.open;
        self.infeasible += other.infeasible;
        self.not_built += other.not_built;
        self.unreached += other.unreached;
    }
}

impl Counts {
    pub fn open(&self) -> usize {
        self.criteria.iter().map(|count| count.tally.open).sum()
    }

    /// Counts a list, with an entry for each of `criteria` even if the list has nothing for it.
    pub fn of(criteria: &[Criterion], requirements: &[Requirement]) -> Self {
        let mut counts = Self::default();
        for &criterion in criteria {
            counts.entry(criterion);
        }
        for it in requirements {
            counts.add(it.criterion, it.kind, Tally::of(1, it.status, it.unreached));
        }
        counts
    }

    pub fn get(&self, criterion: Criterion) -> Option<&CriterionCount> {
        self.criteria.iter().find(|it| it.criterion == criterion)
    }

    pub(crate) fn add(&mut self, criterion: Criterion, kind: Kind, tally: Tally) {
        let count = self.entry(criterion);
        count.tally += tally;
        match count.kinds.binary_search_by_key(&kind, |it| it.0) {
            Ok(index) => count.kinds[index].1 += tally,
            Err(index) => count.kinds.insert(index, (kind, tally)),
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        for count in other.criteria {
            for (kind, tally) in count.kinds {
                self.add(count.criterion, kind, tally);
            }
        }
    }

    fn entry(&mut self, criterion: Criterion) -> &mut CriterionCount {
        let found = self
            .criteria
            .binary_search_by_key(&criterion, |it| it.criterion);
        let index = found.unwrap_or_else(|index| {
            let empty = CriterionCount {
                criterion,
                tally: Tally::default(),
                kinds: Vec::new(),
            };
            self.criteria.insert(index, empty);
            index
        });
        &mut self.criteria[index]
    }
}
