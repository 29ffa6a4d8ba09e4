//! What every page needs: the lists that the others refer to, and the totals.

use super::cases::Cases;
use super::evidence::{self, JustificationRow, PresetRow, RunRow};
use super::findings::{self, FindingRow};
use super::objects::{self, ObjectRow};
use super::records::Context;
use super::threads::{self, ThreadRow};
use super::{Revision, index};
use serde::Serialize;
use threadchart_draw::Status;
use threadchart_evidence::{Check, EdgeTotals, Percent, Scope, Tally};
use threadchart_pcfg::ShownGap;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Catalogue<'a> {
    pub title: &'a str,
    tool: &'static str,
    scope: &'a Scope,
    revision: Option<&'a Revision>,
    presets: Vec<PresetRow>,
    /// The name and the glyph of each status. Parts number them in this order.
    statuses: [[&'static str; 2]; Status::ALL.len()],
    rows_per_part: usize,
    pub summary: Vec<Line>,
    /// How many operations have an object, and how many there are.
    resolved: [u32; 2],
    files: Vec<FileRow<'a>>,
    threads: Vec<ThreadRow<'a>>,
    test_threads: usize,
    objects: Vec<ObjectRow<'a>>,
    /// The locks and signals that never leave their thread, which have no page.
    unshared: usize,
    pub findings: Vec<FindingRow<'a>>,
    suppressed: Vec<FindingRow<'a>>,
    pub gaps: Vec<ShownGap<'a>>,
    cases: Cases<'a>,
    runs: Vec<RunRow<'a>>,
    tests: &'a [&'a str],
    justifications: Vec<JustificationRow<'a>>,
    exercised: EdgeTotals,
}

/// A criterion, or a kind of edge.
#[derive(Serialize)]
pub struct Line {
    pub name: &'static str,
    criterion: &'static str,
    requires: Option<&'static str>,
    pub tally: Tally,
    coverage: Option<String>,
    gated: Option<String>,
    bound: Option<Percent>,
    passes: bool,
}

#[derive(Serialize)]
struct FileRow<'a> {
    path: &'a str,
    /// `None` if nothing is required in it.
    tally: Option<Tally>,
    coverage: Option<String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(context: &'a Context, cases: Cases<'a>) -> Self {
        let (report, coverage, pcfg) = (context.report, context.coverage, context.pcfg);
        let tallies = coverage.files();
        let files = pcfg.workspace.files.iter_enumerated().map(|(id, file)| {
            let tally = tallies.get(&id).copied();
            FileRow {
                path: &file.shown_path,
                tally,
                coverage: shown(tally.and_then(Tally::coverage)),
            }
        });
        let groups = context.groups.iter();
        let selected = groups.filter(|it| context.selection.has_group(it));
        let suppressed = report.suppressed.iter();
        Self {
            title: report.title,
            tool: env!("CARGO_PKG_VERSION"),
            scope: report.scope,
            revision: report.revision,
            presets: evidence::presets(context),
            statuses: Status::ALL.map(|it| [it.name(), it.glyph()]),
            rows_per_part: index::ROWS_PER_PART,
            summary: report.checks.iter().map(Line::new).collect(),
            resolved: [pcfg.resolution.resolved, pcfg.resolution.operations],
            files: files.collect(),
            threads: threads::rows(context),
            test_threads: selected.count() - context.threads.len(),
            objects: objects::rows(context),
            unshared: context.overview.unshared.len(),
            findings: Vec::from_iter(
                (report.findings.iter()).map(|it| findings::row(context, it, None)),
            ),
            suppressed: Vec::from_iter(
                suppressed.map(|&(it, reason)| findings::row(context, it, Some(reason))),
            ),
            gaps: pcfg.shown_gaps(report.file_gaps).collect(),
            cases,
            runs: evidence::runs(context),
            tests: &coverage.tests.raw,
            justifications: evidence::justifications(context),
            exercised: coverage.edge_totals(),
        }
    }
}

impl Line {
    fn new(check: &Check) -> Self {
        let criterion = check.topic.criterion();
        Self {
            name: check.topic.name(),
            criterion: criterion.name(),
            requires: (!check.topic.is_part()).then(|| criterion.summary()),
            tally: check.tally,
            coverage: shown(check.tally.coverage()),
            gated: shown(check.tally.gated()),
            bound: check.bound,
            passes: check.passes,
        }
    }
}

fn shown(share: Option<Percent>) -> Option<String> {
    share.map(|it| it.to_string())
}
