//! The report: one HTML file that needs nothing else. [`coverage`] has the formats for other tools.

pub mod coverage;
mod findings;
mod page;
mod requirements;
mod sharing;

use askama::Template;
use std::io::{self, Write};
use threadchart_criteria::{Criterion, Requirement};
use threadchart_pcfg::{Finding, Pcfg, Selection, ShownGap};

/// What one run of the analysis found.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    /// What was analysed, such as the paths that the user gave.
    pub title: &'a str,
    pub pcfg: &'a Pcfg,
    pub selection: &'a Selection,
    /// Those of files that are not in the graph.
    pub file_gaps: &'a [ShownGap<'a>],
    pub findings: &'a [&'a Finding],
    /// How many more findings a comment silences.
    pub suppressed: usize,
    /// The criteria that `requirements` were listed for.
    pub criteria: &'a [Criterion],
    pub requirements: &'a [Requirement],
}

/// Long tables are cut, and the page says where. Give it a buffered `out`.
pub fn write_html(report: &Report, mut out: impl Write) -> io::Result<()> {
    page::Page::new(report).write_into(&mut out)
}
