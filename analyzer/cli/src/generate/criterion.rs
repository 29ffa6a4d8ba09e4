//! `generate --criterion`: cases for a source program.

use super::Generate;
use super::cases::Report;
use crate::arguments::{SummaryFormat, criterion_parser};
use crate::commands::{Accesses, Answer};
use crate::input::Input;
use crate::output::{Length, to_file, to_stdout};
use anyhow::{Result, bail};
use clap::Args;
use std::path::PathBuf;
use threadchart_criteria::{self as criteria, Criterion, LockPairs, Request};
use threadchart_generate::cases::{cases, is_supported, prove};
use threadchart_machine::{Charter, write_scxml};

#[derive(Args)]
#[command(next_help_heading = "By criterion")]
pub struct ByCriterion {
    /// Meet this criterion on a source program
    #[arg(long, group = "aim", value_parser = criterion_parser())]
    pub criterion: Option<Criterion>,
    /// Try to prove each requirement that gets no case infeasible
    #[arg(long, requires = "criterion")]
    prove: bool,
    /// Require only the lock pairs in which one section writes what the other touches
    #[arg(long, requires = "criterion")]
    conflicts_only: bool,
    /// Write each chart that the cases run on here, as chart-N.scxml
    #[arg(long, value_name = "DIR", requires = "criterion")]
    charts: Option<PathBuf>,
    /// List all requirements that have no case
    #[arg(short, long, requires = "criterion")]
    verbose: bool,
}

pub fn run(options: &Generate, criterion: Criterion) -> Result<Answer> {
    if !is_supported(criterion) {
        let supported = Criterion::ALL.into_iter().filter(|&it| is_supported(it));
        let supported: Vec<_> = supported.map(Criterion::name).collect();
        bail!(
            "there are no cases for `{criterion}`: a chart does not show what it asks for; \
             the criteria with cases are {}",
            supported.join(", ")
        );
    }
    let own = &options.by_criterion;
    let input = Input::load(&options.source, Accesses::Plain)?;
    let Input::Program(analysis, selection, tracking) = &input else {
        bail!(
            "--criterion applies to source; for a model such as {}, use --method",
            options.source.title()
        );
    };
    let request = Request {
        criteria: vec![criterion],
        selection: selection.clone(),
        per_object: false,
        lock_pairs: LockPairs::of(own.conflicts_only),
    };
    analysis.ensure_few_pairs(&request)?;
    let pcfg = &analysis.pcfg;
    let mut requirements = criteria::requirements(pcfg, &request);
    let charter = Charter::tracking(pcfg, *tracking);
    let suite = cases(&charter, &requirements);
    if own.prove {
        prove(&charter, &mut requirements, &suite.covered());
    }
    if let Some(folder) = &own.charts {
        for index in 0..suite.charts.len() {
            let chart = suite.chart(index, &charter).chart;
            to_file(&folder.join(format!("chart-{}.scxml", index + 1)), |out| {
                write_scxml(&chart, out)
            })?;
        }
    }
    let report = Report {
        pcfg,
        criterion,
        requirements: &requirements,
        suite: &suite,
        flat: suite.flat_visits(&charter),
    };
    to_stdout(|out| match options.format {
        SummaryFormat::Text => report.write_text(Length::of(own.verbose), out),
        SummaryFormat::Json => report.write_json(out),
    })?;
    Ok(input.qualify(Answer::Complete))
}
