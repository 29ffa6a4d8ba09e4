//! Judges each mutant: the suite kills it, nothing can, or here is a test that would.

use crate::{Behaviour, Halt, Marked, Notation, Population, Product, Status, Suite};
use rayon::prelude::*;

/// The usual bound of a search.
pub const MOST_STATES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Input> {
    /// By the test at this position in the suite.
    Killed(usize),
    Equivalent,
    Live(Witness<Input>),
    /// It lives, and the search for a test reached its bound.
    Unknown,
}

/// A test that kills a mutant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness<Input> {
    pub inputs: Box<[Input]>,
    /// Otherwise the search left out some steps, which might have given a shorter one.
    pub is_shortest: bool,
}

/// What an earlier run found of a mutant.
pub struct Recollection<Input> {
    /// It outlived so many of the first tests.
    pub survived: usize,
    pub verdict: Option<Verdict<Input>>,
}

pub struct Analysis<'a, N: Notation> {
    pub population: Population<'a, N>,
    pub original: &'a dyn Behaviour<N>,
    pub suite: Suite<'a, N>,
    /// Of the first mutants, as far as they are judged.
    pub verdicts: Vec<Verdict<N::Input>>,
    /// A mark counts only while its mutant lives.
    pub marked: Marked,
    product: Product<'a, N>,
}

impl<'a, N: Notation> Analysis<'a, N> {
    pub fn new(population: Population<'a, N>, suite: Suite<'a, N>, most_states: usize) -> Self {
        Self {
            verdicts: Vec::with_capacity(population.len()),
            population,
            marked: Marked::new(),
            original: suite.original,
            product: Product::new(suite.original, most_states),
            suite,
        }
    }

    /// With the same suite and bound.
    pub fn of_others(&self, population: Population<'a, N>) -> Self {
        Self::new(population, self.suite.rerun(), self.most_states())
    }

    pub fn most_states(&self) -> usize {
        self.product.most_states()
    }

    /// A failure of the model itself that a search has met.
    pub fn fault_of_model(&self) -> Option<Halt> {
        self.product.fault_of_model()
    }

    pub fn is_judged(&self) -> bool {
        self.verdicts.len() == self.population.len()
    }

    pub fn judge_all(&mut self) {
        self.judge(self.population.len(), |_| None);
    }

    /// Judges the next `count` mutants.
    pub fn judge(
        &mut self,
        count: usize,
        recall: impl Fn(usize) -> Option<Recollection<N::Input>> + Sync,
    ) {
        let start = self.verdicts.len();
        let next = start..self.population.len().min(start + count);
        let mut verdicts = std::mem::take(&mut self.verdicts);
        verdicts.par_extend(next.into_par_iter().map(|index| {
            let known = recall(index).map_or((0, None), |it| (it.survived, it.verdict));
            match known {
                (_, Some(last @ (Verdict::Killed(_) | Verdict::Equivalent))) => last,
                (survived, Some(known)) if survived == self.suite.len() => known,
                (survived, known) => self.population.with_rival(index, |rival| {
                    let killed = self
                        .suite
                        .first_killer(rival, survived)
                        .map(Verdict::Killed);
                    killed
                        .or(known)
                        .unwrap_or_else(|| self.product.separate(rival))
                }),
            }
        }));
        self.verdicts = verdicts;
    }

    /// Every test that kills the mutant.
    pub fn killers(&self, index: usize) -> Vec<usize> {
        self.population.with_rival(index, |rival| {
            let first = self.suite.first_killer(rival, 0);
            std::iter::successors(first, |it| self.suite.first_killer(rival, it + 1)).collect()
        })
    }

    /// How many of these mutants `suite` kills, if so many of its tests are skipped.
    pub(crate) fn killed_among(
        &self,
        mutants: &[usize],
        suite: &Suite<N>,
        skipped: usize,
    ) -> usize {
        let dies = |&&index: &&usize| {
            let killer = self
                .population
                .with_rival(index, |it| suite.first_killer(it, skipped));
            killer.is_some()
        };
        mutants.par_iter().filter(dies).count()
    }

    pub(crate) fn mutants_with(&self, statuses: &[Status]) -> Vec<usize> {
        let judged = 0..self.verdicts.len();
        judged
            .filter(|&it| statuses.contains(&self.status(it)))
            .collect()
    }
}

impl<Input> Verdict<Input> {
    pub fn witness(&self) -> Option<&Witness<Input>> {
        match self {
            Self::Live(witness) => Some(witness),
            _ => None,
        }
    }
}
