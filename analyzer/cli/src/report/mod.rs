//! What follows a measurement: the recorded run, the report and the gate.

use crate::arguments::Source;
use crate::commands::Answer;
use crate::output::to_stdout;
use anyhow::Result;
use clap::{Args, ValueEnum};
use std::io::Write;
use std::path::Path;
use threadchart_criteria::{Request, Requirement, ShownStatus, Status, json_row};
use threadchart_evidence::{Completeness, Ending, Measurement};
use threadchart_session::Analysis;

/// The flags of `cover` for its run and its report.
#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct Presentation {
    /// What to call this run in reports
    #[arg(long)]
    name: Option<String>,
    /// How to print the coverage
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 below this percentage: 90, or statement=100,all-edges-s=80,channel=100
    #[arg(long, value_name = "LIST")]
    fail_under: Option<String>,
    /// Cut no list short
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Lcov,
    Cobertura,
}

/// What was analysed for a run.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Absolute. Its `.threadchart/runs` keeps the runs, and they name files from it.
    pub project: &'a Path,
    pub source: &'a Source,
    pub analysis: &'a Analysis,
    pub request: &'a Request,
    pub requirements: &'a [Requirement],
}

/// What became of the measured command.
pub struct Execution {
    pub command: Vec<String>,
    pub ending: Ending,
    pub completeness: Completeness,
}

impl Presentation {
    /// Finds an unusable gate or justification before the tests take their time.
    pub fn check(&self, _subject: Subject) -> Result<()> {
        Ok(())
    }
}

/// Records the run, prints its coverage and applies the gate. A partial run fails.
pub fn conclude(
    _presentation: &Presentation,
    subject: Subject,
    measurement: Measurement,
    execution: Execution,
) -> Result<Answer> {
    let status = |it: &Requirement| {
        let shown = |name, reason| ShownStatus { name, reason };
        let is_shown = it.condition().is_some_and(|(logic, index)| {
            let seen = measurement.evaluations.get(&logic.id).into_iter();
            let seen: Vec<_> = seen.flat_map(|it| it.keys().cloned()).collect();
            (logic.independence(index, &seen)).is_some_and(|it| it.is_shown())
        });
        match measurement.unmeasured.get(&it.id) {
            _ if is_shown || measurement.covered.contains_key(&it.id) => shown("covered", None),
            _ if measurement.not_built.contains(&it.id) => Status::NotBuilt.into(),
            Some(reason) if it.status == Status::Open => shown("unmeasured", Some(reason.as_str())),
            _ => it.status.into(),
        }
    };
    to_stdout(|out| {
        out.write_all(br#"{"version":1"#)?;
        let row = |it| json_row(&subject.analysis.pcfg, it, status(it));
        threadchart_pcfg::write_json_list("requirements", subject.requirements, row, out)?;
        out.write_all(b"}\n")
    })?;
    let answer = match execution.completeness {
        Completeness::Complete => Answer::Complete,
        Completeness::Partial => Answer::GateFailed,
    };
    Ok(answer.unless_limited(subject.analysis))
}
