//! Gathers what the HTML report shows, for `analyze --out` and for `--format html`.

pub mod revision;

use crate::arguments::{Criteria, Source};
use crate::commands;
use crate::findings::Findings;
use crate::report::Subject;
use clap::Args;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use threadchart_criteria::Criterion;
use threadchart_evidence::{Check, Coverage, Gate, Preset, Scope};
use threadchart_machine::{Charter, TracedChart};
use threadchart_pcfg::Selection;
use threadchart_report::{Report, write_html};
use threadchart_session::{Analysis, resolve};
use threadchart_trials::Summary;

pub const FILE_NAME: &str = "index.html";

#[derive(Args, Default)]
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
    pub mutants: Option<&'a Summary<'a>>,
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
            mutants: self.mutants,
        };
        write_html(&report, out)
    }
}

/// The report of the analysis, which opens at its page of mutants.
pub fn write_mutants(
    mutants: &Summary,
    analysis: &Analysis,
    source: &Source,
    selection: Selection,
    out: impl Write,
) -> io::Result<()> {
    let criteria = Criteria::of(&Criterion::DEFAULT, &Scope::default());
    let request = &commands::request(&criteria, selection);
    let (charter, verdict) = (&Charter::new(&analysis.pcfg), analysis.check(None));
    let subject = Subject {
        project: &std::env::current_dir()?,
        source,
        presets: &[],
        analysis,
        request,
        requirements: &threadchart_criteria::requirements(&analysis.pcfg, request),
    };
    let coverage = &Coverage::before_any_run(subject.listing());
    let contents = Contents {
        analysis,
        scope: &subject.scope(),
        coverage,
        checks: &Gate::default().check(coverage),
        presets: &[],
        findings: &Findings::new(analysis, &verdict, &request.selection),
        charter,
        chart: &charter.whole(&request.selection),
        mutants: Some(mutants),
    };
    contents.write(&HtmlOptions::default(), out)
}

pub fn refuse_terminal(out: Option<&Path>) -> anyhow::Result<()> {
    let is_terminal = out.is_none() && io::stdout().is_terminal();
    anyhow::ensure!(
        !is_terminal,
        "the HTML report is not for a terminal; name its file with --out"
    );
    Ok(())
}

/// The report's file for `--out PATH`, which may name a folder.
pub fn file_at(path: &Path) -> PathBuf {
    match path.is_dir() || !path.exists() && path.extension().is_none() {
        true => path.join(FILE_NAME),
        false => path.to_owned(),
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
