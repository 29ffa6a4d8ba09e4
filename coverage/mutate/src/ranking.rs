//! Ranks suites by the mutants that they kill, and then by their cost.

use crate::{Analysis, Notation, Score, Status, Suite};
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    /// The best first.
    pub suites: Vec<Entrant>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entrant {
    pub name: String,
    pub tests: usize,
    pub inputs: usize,
    pub killed: usize,
    pub live: usize,
    pub score: Score,
    /// No other suite has both a score as high and as few inputs, and is better in one.
    pub is_best_value: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

impl Ranking {
    /// `tests` has the names of each test's inputs, or says why there is no suite.
    pub fn enter<N: Notation>(
        &mut self,
        analysis: &Analysis<N>,
        name: String,
        tests: Result<Vec<Vec<String>>, String>,
    ) {
        match tests.and_then(|tests| suite_of(analysis, &tests)) {
            Ok(suite) => self.enter_suite(analysis, name, &suite),
            Err(reason) => self.left_out.push(LeftOut { name, reason }),
        }
    }

    pub fn enter_suite<N: Notation>(
        &mut self,
        analysis: &Analysis<N>,
        name: String,
        suite: &Suite<N>,
    ) {
        let killable = analysis.mutants_with(&[Status::Killed, Status::Live, Status::Unknown]);
        let killed = analysis.killed_among(&killable, suite, 0);
        self.suites.push(Entrant {
            name,
            tests: suite.len(),
            inputs: suite.total_inputs(),
            killed,
            live: killable.len() - killed,
            score: Score {
                killed,
                killable: killable.len(),
            },
            is_best_value: false,
        });
        self.suites
            .sort_by_key(|it| (Reverse(it.killed), it.inputs, it.tests));
        let mut best: Option<(usize, usize)> = None;
        for it in &mut self.suites {
            let own = (it.killed, it.inputs);
            it.is_best_value = best.is_none_or(|best| own == best || own.1 < best.1);
            best = if it.is_best_value { Some(own) } else { best };
        }
    }
}

fn suite_of<'a, N: Notation>(
    analysis: &Analysis<'a, N>,
    tests: &[Vec<String>],
) -> Result<Suite<'a, N>, String> {
    let model = analysis.population.model;
    let mut suite = Suite::new(analysis.original).map_err(|halt| format!("the model {halt}"))?;
    for test in tests {
        let inputs = test.iter().map(|it| model.read_input(it));
        let pushed = suite.push(&inputs.collect::<Result<Vec<_>, _>>()?);
        pushed.map_err(|(_, halt)| format!("the model {halt}"))?;
    }
    Ok(suite)
}
