//! Gathers what the HTML report shows, for `analyze --out` and for `--format html`.

mod revision;

use crate::findings::Findings;
use clap::Args;
use std::io::{self, Write};
use std::path::Path;
use threadchart_evidence::{Check, Coverage, Preset, Scope};
use threadchart_machine::{Charter, TracedChart};
use threadchart_report::{Report, write_html};
use threadchart_session::{Analysis, resolve};

pub const FILE_NAME: &str = "index.html";

#[derive(Args)]
pub struct HtmlOptions {
    /// Generate test cases for this many open hand-overs in the HTML report [default: 200; 0 in a large program]
    #[arg(long, value_name = "N")]
    cases: Option<usize>,
}

pub struct Contents<'a> {
    pub analysis: &'a Analysis,
    pub scope: &'a Scope,
    pub coverage: &'a Coverage<'a>,
    pub checks: &'a [Check],
    pub presets: &'a [Preset],
    pub findings: &'a Findings<'a>,
    pub charter: &'a Charter<'a>,
    pub chart: &'a TracedChart,
}

impl Contents<'_> {
    pub fn write(&self, options: &HtmlOptions, out: impl Write) -> io::Result<()> {
        let project = self.coverage.listing.project;
        let revision = revision::find(&self.analysis.pcfg.workspace);
        let report = Report {
            title: &title(project, self.scope),
            scope: self.scope,
            revision: revision.as_ref(),
            coverage: self.coverage,
            checks: self.checks,
            presets: self.presets,
            file_gaps: &self.analysis.file_gaps(),
            findings: &Vec::from_iter(self.findings.reported()),
            suppressed: &Vec::from_iter(self.findings.silenced()),
            charter: self.charter,
            chart: self.chart,
            cases: options.cases,
        };
        write_html(&report, out)
    }
}

/// The last name of each path, or the one before it in place of a `src`, which says nothing.
fn title(project: &Path, scope: &Scope) -> String {
    let names = scope.paths.iter().map(|path| {
        let path = resolve(project, Path::new(path));
        let name = path.iter().rev().find(|&it| it != "src");
        name.unwrap_or_default().to_string_lossy().into_owned()
    });
    Vec::from_iter(names).join(", ")
}
