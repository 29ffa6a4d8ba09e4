//! The rows for findings.

use crate::page::{ROWS, Table};
use std::cmp::Reverse;
use threadchart_pcfg::{Finding, Pcfg, ShownLocation, Step};

pub struct FindingRow<'a> {
    pub finding: &'a Finding,
    pub at: ShownLocation<'a>,
    /// Each thread's title and steps, and then the notes.
    pub parts: Vec<(String, Vec<(&'a Step, ShownLocation<'a>)>)>,
}

/// The most severe come first.
pub fn table<'a>(pcfg: &'a Pcfg, findings: &[&'a Finding]) -> Table<FindingRow<'a>> {
    let mut findings = findings.to_vec();
    findings.sort_by_key(|it| Reverse(it.severity));
    Table::first(ROWS, findings.into_iter().map(|it| row(pcfg, it)))
}

fn row<'a>(pcfg: &'a Pcfg, finding: &'a Finding) -> FindingRow<'a> {
    let placed = |steps: &'a [Step]| {
        steps
            .iter()
            .map(|it| (it, pcfg.show(it.location)))
            .collect()
    };
    let notes = &finding.witness.notes;
    let traces = pcfg.titled_traces(&finding.witness).into_iter();
    let parts = traces
        .map(|(title, trace)| (title, placed(&trace.steps)))
        .chain((!notes.is_empty()).then(|| ("notes".to_owned(), placed(notes))));
    FindingRow {
        finding,
        at: pcfg.show(finding.location),
        parts: parts.collect(),
    }
}
