//! Measured coverage for other tools. Give each writer a buffered `out`.

mod cobertura;
mod csv;
mod json;
mod lcov;
mod lines;

pub use cobertura::write_cobertura;
pub use csv::write_csv;
pub use json::write_json;
pub use lcov::write_lcov;

use threadchart_evidence::{Coverage, Credit};

/// Thousands of tests can each run most of the code.
const BRIEF_TESTS: usize = 24;

/// How many tests a row names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestNames {
    First,
    All,
}

impl TestNames {
    /// The names that a row has room for, and how many more there are.
    fn of<'a>(self, coverage: &Coverage<'a>, credit: &Credit) -> (Vec<&'a str>, Option<usize>) {
        let room = match self {
            Self::First => BRIEF_TESTS,
            Self::All => usize::MAX,
        };
        let names: Vec<_> = coverage.tests_in(credit).take(room).collect();
        let more = credit.test_count() - names.len();
        (names, (more > 0).then_some(more))
    }
}
