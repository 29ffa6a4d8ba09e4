//! The `analyze` command: the summary, and the folder of `--out`.

use crate::arguments::{Criteria, Source, SummaryFormat};
use crate::commands::{Accesses, Answer, load_for, request};
use crate::findings::Findings;
use crate::html;
use crate::output::{Length, to_file, to_stderr, to_stdout};
use crate::report::Subject;
use crate::summary::Summary;
use anyhow::{Context, Result};
use clap::Args;
use std::path::{Path, PathBuf};
use threadchart_criteria::{self as criteria, Counts, Criterion, Request};
use threadchart_draw as draw;
use threadchart_evidence::{Coverage, Gate};
use threadchart_machine::{self as machine, Charter};
use threadchart_session::Analysis;

#[derive(Args)]
pub struct Analyze {
    /// Also write pcfg.json, statechart.pcml, statechart.scxml, requirements.json and index.html here
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    /// Cut no list short
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    html: html::HtmlOptions,
    #[command(flatten)]
    criteria: Criteria,
    #[command(flatten)]
    source: Source,
}

pub fn run(options: &Analyze) -> Result<Answer> {
    let needs_plain_accesses = options.out.is_some()
        || !options.source.objects.is_empty()
        || options.criteria.conflicts_only
        || options.criteria.chosen().contains(&Criterion::AllCommUses);
    let accesses = if needs_plain_accesses {
        Accesses::Plain
    } else {
        Accesses::Synchronising
    };
    let (analysis, selection) = load_for(&options.criteria, &options.source, accesses)?;
    let request = request(&options.criteria, selection);
    let verdict = analysis.check(None);
    let findings = Findings::new(analysis, &verdict, &request.selection);
    let (counts, summary) = rayon::join(
        || match &options.out {
            Some(folder) => write_folder(folder, options, analysis, &findings, &request),
            None => Ok(criteria::counts(&analysis.pcfg, &request)),
        },
        || Summary::new(analysis, &findings, &request.selection),
    );
    let counts = counts?;
    let length = Length::of(options.verbose);
    to_stdout(|out| match options.format {
        SummaryFormat::Text => summary.write_text(&counts, length, out),
        SummaryFormat::Json => summary.write_json(&counts, out),
    })?;
    if let Some(folder) = &options.out {
        to_stderr("report", folder.join(html::FILE_NAME).display());
    }
    Ok(Answer::Complete.unless_limited(analysis))
}

fn write_folder(
    folder: &Path,
    options: &Analyze,
    analysis: &Analysis,
    findings: &Findings,
    request: &Request,
) -> Result<Counts> {
    let (pcfg, selection) = (&analysis.pcfg, &request.selection);
    analysis.ensure_few_edges()?;
    let charter = &Charter::new(pcfg);
    let (requirements, chart) = rayon::join(
        || &*criteria::requirements(pcfg, request).leak(),
        || &*Box::leak(Box::new(charter.whole(selection))),
    );
    let subject = Subject {
        project: &std::env::current_dir().context("the working directory is unusable")?,
        source: &options.source,
        presets: &options.criteria.presets.chosen,
        analysis,
        request,
        requirements,
    };
    let write_report = || {
        let coverage = &Coverage::before_any_run(subject.listing());
        let contents = html::Contents {
            analysis,
            scope: &subject.scope(),
            coverage,
            checks: &Gate::default().check(coverage),
            presets: subject.presets,
            findings,
            charter,
            chart,
            mutants: None,
        };
        to_file(&folder.join(html::FILE_NAME), |out| {
            contents.write(&options.html, out)
        })
    };
    let write_models = || {
        to_file(&folder.join("requirements.json"), |out| {
            criteria::write_json(pcfg, requirements, out)
        })?;
        to_file(&folder.join("pcfg.json"), |out| {
            draw::write_json(pcfg, selection, &analysis.file_gaps(), out)
        })?;
        to_file(&folder.join("statechart.pcml"), |out| {
            machine::write_pcml(&chart.chart, out)
        })?;
        to_file(&folder.join("statechart.scxml"), |out| {
            machine::write_scxml(&chart.chart, out)
        })
    };
    let (report, models) = rayon::join(write_report, write_models);
    models.and(report)?;
    Ok(Counts::of(&request.criteria, requirements))
}
