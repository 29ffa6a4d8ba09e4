//! Makes a suite adequate, and measures what a reduced set of mutants saves and misses.

use crate::{Analysis, Notation, Status, Verdict};
use serde::Serialize;
use std::cmp::Reverse;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many adequate suites a mean is taken over.
const ROUNDS: u64 = 5;

/// C1 to C3 are percentages, and `None` where they would divide by nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measures {
    /// The inputs that an adequate suite saves.
    pub c1: Option<f64>,
    /// The same in tests.
    pub c1_in_tests: Option<f64>,
    /// The mutants that are not examined.
    pub c2: Option<f64>,
    /// The score, on all mutants, of a suite that is adequate for the reduced set.
    pub c3: Option<f64>,
    pub reduced: Effort,
    pub full: Effort,
    pub rounds: u64,
}

/// The mutants of a criterion, and the mean size of a suite that is adequate for them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Effort {
    pub mutants: usize,
    pub tests: f64,
    pub inputs: f64,
}

impl<N: Notation> Analysis<'_, N> {
    /// Adds tests until each mutant that has a killing test is dead, or marked.
    pub fn complete(&mut self) {
        let given = self.suite.len();
        let mut order = self.mutants_with(&[Status::Live]);
        // A long test often kills the mutants of shorter ones too.
        order.sort_by_key(|&it| Reverse(self.verdicts[it].witness().map(|it| it.inputs.len())));
        self.add_tests(&order);
        for index in self.mutants_with(&[Status::Live, Status::Unknown, Status::Marked]) {
            let killer = self
                .population
                .with_rival(index, |it| self.suite.first_killer(it, given));
            if let Some(test) = killer {
                self.verdicts[index] = Verdict::Killed(test);
            }
        }
    }

    /// Both must be judged, with one suite. An adequate suite is that suite, with a test for each
    /// mutant that still lives when its turn comes in a seeded order.
    pub fn measures(&mut self, full: &mut Self, seed: u64) -> Measures {
        let given = self.suite.len();
        let alive = full.mutants_with(&[Status::Live, Status::Unknown]);
        let killable = full.tally().score().killable;
        let mut killed = 0;
        let reduced = self.effort(seed, |it| {
            killed += killable - alive.len() + full.killed_among(&alive, &it.suite, given);
        });
        let full = full.effort(seed, |_| {});
        let saved = |part: f64, whole: f64| percent(whole - part, whole);
        Measures {
            c1: saved(reduced.inputs, full.inputs),
            c1_in_tests: saved(reduced.tests, full.tests),
            c2: saved(reduced.mutants as f64, full.mutants as f64),
            c3: percent(killed as f64, killable as f64 * ROUNDS as f64),
            reduced,
            full,
            rounds: ROUNDS,
        }
    }

    /// Shows each adequate suite to `visit`, and leaves the suite as it was.
    fn effort(&mut self, seed: u64, mut visit: impl FnMut(&Self)) -> Effort {
        let given = self.suite.len();
        let mut order = self.mutants_with(&[Status::Live]);
        let (mut tests, mut inputs) = (0, 0);
        for round in 0..ROUNDS {
            let rank =
                |&it: &usize| xxh3_64_with_seed(&(it as u64 * ROUNDS + round).to_le_bytes(), seed);
            order.sort_by_cached_key(rank);
            self.add_tests(&order);
            visit(self);
            tests += self.suite.len();
            inputs += self.suite.total_inputs();
            self.suite.truncate(given);
        }
        Effort {
            mutants: self.population.len(),
            tests: tests as f64 / ROUNDS as f64,
            inputs: inputs as f64 / ROUNDS as f64,
        }
    }

    fn add_tests(&mut self, order: &[usize]) {
        let given = self.suite.len();
        for &index in order {
            let killer = self
                .population
                .with_rival(index, |it| self.suite.first_killer(it, given));
            if let (None, Some(witness)) = (killer, self.verdicts[index].witness()) {
                // The model runs every witness; one from an edited session is merely left out.
                let _ = self.suite.push(&witness.inputs);
            }
        }
    }
}

/// With two decimals.
fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| (part / whole * 10_000.0).round() / 100.0)
}
