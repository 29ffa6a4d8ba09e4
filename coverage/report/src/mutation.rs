//! The page on the mutants of a model. It has the report's style, and can be read without scripts.

use askama::Template;
use std::io::{self, Write};
use threadchart_mutate::{Counts, Outcome, Status};
use threadchart_pcfg::grouped;

const STYLE_SHEETS: [&str; 4] = [
    include_str!("../page/base.css"),
    include_str!("../page/tables.css"),
    include_str!("../page/status.css"),
    include_str!("../templates/mutation.css"),
];
const SCRIPT: &str = include_str!("../templates/mutation.js");
const MOST_TESTS: usize = 2000;

#[derive(Template)]
#[template(path = "mutation.html")]
struct Page<'a> {
    title: &'a str,
    noun: &'a str,
    outcome: &'a Outcome,
    total: Counts,
}

/// `noun` is the kind of model: "a Petri net".
pub fn write_mutation_html(
    title: &str,
    noun: &str,
    outcome: &Outcome,
    mut out: impl Write,
) -> io::Result<()> {
    let total = outcome.tally.total();
    Page {
        title,
        noun,
        outcome,
        total,
    }
    .write_into(&mut out)
}

impl Page<'_> {
    fn number(&self, count: impl std::borrow::Borrow<usize>) -> String {
        grouped(count.borrow())
    }

    /// Those that a listed mutant has, and how many.
    fn statuses(&self) -> Vec<(Status, usize)> {
        let count = |status| {
            self.outcome
                .mutants
                .iter()
                .filter(|it| it.status == status)
                .count()
        };
        let counts = Status::ALL
            .into_iter()
            .map(|status| (status, count(status)));
        counts.filter(|it| it.1 > 0).collect()
    }

    /// The class and the sign that the report gives its like.
    fn badge(&self, status: impl std::borrow::Borrow<Status>) -> (&'static str, char) {
        match status.borrow() {
            Status::Live => ("open", '✗'),
            Status::Unknown => ("partly", '?'),
            Status::Marked => ("justified", '§'),
            Status::Equivalent => ("infeasible", '='),
            Status::Killed => ("covered", '✓'),
        }
    }

    fn shown_tests(&self) -> usize {
        self.outcome.tests.len().min(MOST_TESTS)
    }
}
