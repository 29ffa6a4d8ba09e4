//! What the page's template reads.

use crate::Report;
use crate::findings::{self, FindingRow};
use crate::requirements::{self, RequirementRow};
use crate::sharing::{self, ObjectRow, ThreadRow};
use askama::Template;
use threadchart_criteria::Counts;
use threadchart_pcfg::{Resolution, ShownGap, ThreadGroups};

/// The most rows in a table of findings, threads, objects or gaps.
pub const ROWS: usize = 1_000;

#[derive(Template)]
#[template(path = "index.html")]
pub struct Page<'a> {
    title: &'a str,
    narrowed: bool,
    files: usize,
    resolution: Resolution,
    findings: Table<FindingRow<'a>>,
    suppressed: usize,
    threads: Table<ThreadRow<'a>>,
    /// The threads that only tests start, which the table leaves out.
    test_threads: usize,
    objects: Table<ObjectRow<'a>>,
    /// The locks and signals that never leave their thread, which the table leaves out.
    unshared: usize,
    counts: Counts,
    requirements: Table<RequirementRow<'a>>,
    gaps: Table<ShownGap<'a>>,
}

/// The first rows of a list.
pub struct Table<Row> {
    pub rows: Vec<Row>,
    pub total: usize,
}

impl<Row> Table<Row> {
    pub fn first(limit: usize, rows: impl ExactSizeIterator<Item = Row>) -> Self {
        Self {
            total: rows.len(),
            rows: rows.take(limit).collect(),
        }
    }

    pub fn left_out(&self) -> usize {
        self.total - self.rows.len()
    }
}

/// A sentence in pieces, each of them code or not.
fn pieces(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    sentence.split('`').zip([false, true].into_iter().cycle())
}

impl<'a> Page<'a> {
    pub fn new(report: &Report<'a>) -> Self {
        let Report {
            pcfg, selection, ..
        } = *report;
        let groups = ThreadGroups::new(pcfg);
        let threads = groups.leaders(selection.shown_threads(pcfg));
        let selected = groups.iter().filter(|it| selection.has_group(it));
        let overview = pcfg.overview(selection);
        let objects = overview.shared.iter();
        let gaps: Vec<_> = pcfg.shown_gaps(report.file_gaps).collect();
        Self {
            title: report.title,
            narrowed: !selection.is_all(),
            files: pcfg
                .workspace
                .files
                .iter()
                .filter(|file| file.in_scope)
                .count(),
            resolution: pcfg.resolution,
            findings: findings::table(pcfg, report.findings),
            suppressed: report.suppressed,
            threads: Table::first(
                ROWS,
                threads
                    .iter()
                    .map(|&it| sharing::thread_row(pcfg, groups.of(it))),
            ),
            test_threads: selected.count() - threads.len(),
            objects: Table::first(
                ROWS,
                objects.map(|it| sharing::object_row(pcfg, &groups, it)),
            ),
            unshared: overview.unshared.len(),
            counts: Counts::of(report.criteria, report.requirements),
            requirements: requirements::table(pcfg, report.requirements),
            gaps: Table::first(ROWS, gaps.into_iter()),
        }
    }
}
