//! What the page's template reads.

use crate::Report;
use crate::requirements::{self, RequirementRow};
use crate::sharing::{self, ObjectRow, ThreadRow};
use askama::Template;
use threadchart_criteria::Counts;
use threadchart_pcfg::{Resolution, ShownLocation};

/// The most rows in a table of threads, objects or gaps.
pub const ROWS: usize = 1_000;

#[derive(Template)]
#[template(path = "index.html")]
pub struct Page<'a> {
    title: &'a str,
    narrowed: bool,
    files: usize,
    resolution: Resolution,
    threads: Table<ThreadRow<'a>>,
    /// The threads that only tests start, which the table leaves out.
    test_threads: usize,
    objects: Table<ObjectRow<'a>>,
    counts: Counts,
    requirements: Table<RequirementRow<'a>>,
    gaps: Table<GapRow<'a>>,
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

struct GapRow<'a> {
    location: ShownLocation<'a>,
    kind: &'static str,
    reason: &'a str,
}

impl<'a> Page<'a> {
    pub fn new(report: &Report<'a>) -> Self {
        let Report {
            pcfg, selection, ..
        } = *report;
        let threads = selection.shown_threads(pcfg);
        let selected = pcfg
            .threads
            .indices()
            .filter(|&it| selection.has_thread(it));
        let gaps = pcfg.gaps.iter().map(|gap| GapRow {
            location: pcfg.show(gap.location),
            kind: gap.kind.name(),
            reason: &gap.reason,
        });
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
            threads: Table::first(
                ROWS,
                threads.iter().map(|&it| sharing::thread_row(pcfg, it)),
            ),
            test_threads: selected.count() - threads.len(),
            objects: Table::first(
                ROWS,
                pcfg.shared_objects(selection)
                    .iter()
                    .map(|it| sharing::object_row(pcfg, it)),
            ),
            counts: Counts::of(report.criteria, report.requirements),
            requirements: requirements::table(pcfg, report.requirements),
            gaps: Table::first(ROWS, gaps),
        }
    }
}
