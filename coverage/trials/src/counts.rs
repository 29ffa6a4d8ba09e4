//! Mutants counted by operator, by file and by first observer.

use crate::{MutantRow, Observer, Sighting, Status};
use serde::Serialize;
use threadchart_mutate::{Counts, Fate, Score};

/// The mutants of one operator or file that were judged, and how many were not.
#[derive(Default, Serialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub killed_without_assertions: usize,
    /// Among the live.
    pub unreached: usize,
    pub not_compiled: usize,
    pub not_built: usize,
    pub not_run: usize,
    score: Option<f64>,
    score_without_assertions: Option<f64>,
}

#[derive(Serialize)]
pub struct ObserverRow {
    pub observer: Observer,
    pub label: &'static str,
    pub with_assertions: usize,
    pub without_assertions: usize,
}

impl Group {
    pub(crate) fn of<'r>(name: &str, mutants: impl Iterator<Item = &'r MutantRow<'r>>) -> Self {
        let mut group = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        for mutant in mutants {
            match mutant.status {
                Status::Killed => group.counts.add(Fate::Killed),
                Status::Survived | Status::Unreached => group.counts.add(Fate::Live),
                Status::Equivalent => group.counts.add(Fate::Equivalent),
                Status::NotCompiled => group.not_compiled += 1,
                Status::NotBuilt => group.not_built += 1,
                Status::NotRun => group.not_run += 1,
            }
            group.unreached += usize::from(mutant.status == Status::Unreached);
            group.killed_without_assertions += usize::from(mutant.is_killed_without_assertions());
        }
        group.score = group.counts.score().rounded();
        group.score_without_assertions = group.score_without_assertions().rounded();
        group
    }

    pub fn score_without_assertions(&self) -> Score {
        Score {
            killed: self.killed_without_assertions,
            ..self.counts.score()
        }
    }
}

impl ObserverRow {
    pub(crate) fn of(observer: Observer, mutants: &[MutantRow]) -> Self {
        let counted = mutants.iter().filter(|it| it.status != Status::Equivalent);
        let is_it = |it: Option<&Sighting>| it.is_some_and(|it| it.observer == observer);
        Self {
            observer,
            label: observer.label(),
            with_assertions: counted
                .clone()
                .filter(|it| is_it(it.with_assertions))
                .count(),
            without_assertions: counted.filter(|it| is_it(it.without_assertions)).count(),
        }
    }
}
