//! The outcomes of `confirm` as JSON: the findings of `check`, each with more fields.

use super::confirm::{Fate, Tried};
use super::scene::Position;
use crate::findings::Findings;
use crate::findings::json::Record;
use crate::output::write_json;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_pcfg::ShownGap;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    runs: usize,
    findings: Vec<Entry<'a>>,
    gaps: Vec<ShownGap<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    finding: Record<'a>,
    outcome: Fate,
    reason: &'a str,
    run: Option<usize>,
    threads: &'a [Position<'a>],
    schedule: Option<&'a str>,
}

pub fn write<'a>(
    all: &'a [Tried<'a>],
    runs: usize,
    findings: &'a Findings<'a>,
    out: &mut impl Write,
) -> io::Result<()> {
    let entry = |tried: &'a Tried| Entry {
        finding: findings.record(tried.judged),
        outcome: tried.outcome,
        reason: &tried.reason,
        run: tried.run,
        threads: &tried.threads,
        schedule: tried.schedule.as_deref(),
    };
    let document = Document {
        version: 1,
        runs,
        findings: all.iter().map(entry).collect(),
        gaps: findings.gaps().collect(),
    };
    write_json(&document, out)
}
