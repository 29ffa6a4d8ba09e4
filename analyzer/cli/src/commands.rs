//! What each command does.

use crate::arguments::{
    Analyze, Arguments, Command, Criteria, ListFormat, Requirements, Source, SummaryFormat,
};
use crate::findings::Findings;
use crate::output::{Length, printable, to_file, to_stderr, to_stdout};
use crate::summary::Summary;
use crate::{check, explain};
use anyhow::Result;
use clap::CommandFactory;
use std::io::Write;
use std::path::Path;
use threadchart_criteria::{self as criteria, Counts, Criterion, LockPairs, Request};
use threadchart_draw as draw;
use threadchart_machine as machine;
use threadchart_pcfg::Selection;
use threadchart_report::{Report, write_html};
use threadchart_session::{Analysis, LinkOptions, Problem, Sources};

const REPORT_FILE: &str = "index.html";

pub enum Answer {
    Complete,
    GateFailed,
    LimitReached,
}

/// Whether linking also records the reads and writes of plain fields, which takes time.
#[derive(PartialEq, Eq)]
pub enum Accesses {
    Synchronising,
    Plain,
}

pub fn run(command: Command) -> Result<Answer> {
    let analysis = match command {
        Command::Analyze(options) => analyze(&options)?,
        Command::Requirements(options) => requirements(&options)?,
        Command::Check(options) => return check::run(&options),
        Command::Explore(options) => return crate::explore::run(&options),
        Command::Generate(options) => return crate::generate::run(&options),
        #[cfg(unix)]
        Command::Cover(options) => return crate::cover::run(&options),
        #[cfg(unix)]
        Command::Instrument(options) => return crate::instrument::run(&options),
        Command::Report(options) => return crate::report::run(&options),
        Command::Justify(options) => return crate::report::justify::run(&options),
        Command::Lsp(_) => return Ok(crate::lsp::run()),
        Command::Explain { rule } => return explain::run(rule.as_deref()),
        Command::Export(options) => return crate::export::run(&options),
        Command::Completions { shell } => {
            // Into memory first, because the generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Arguments::command(),
                env!("CARGO_BIN_NAME"),
                &mut script,
            );
            to_stdout(|out| out.write_all(&script))?;
            return Ok(Answer::Complete);
        }
    };
    Ok(Answer::Complete.unless_limited(analysis))
}

impl Answer {
    pub fn unless_limited(self, analysis: &Analysis) -> Self {
        if analysis.problems.iter().any(Problem::is_limit) {
            Self::LimitReached
        } else {
            self
        }
    }
}

fn analyze(options: &Analyze) -> Result<&'static Analysis> {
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
    let pcfg = &analysis.pcfg;
    let verdict = analysis.check(None);
    let findings = Findings::new(analysis, &verdict, &request.selection);
    let (counts, summary) = rayon::join(
        || match &options.out {
            Some(folder) => write_folder(
                folder,
                &options.source.title(),
                analysis,
                &findings,
                &request,
            ),
            None => Ok(criteria::counts(pcfg, &request)),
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
        to_stderr("report", folder.join(REPORT_FILE).display());
    }
    Ok(analysis)
}

fn write_folder(
    folder: &Path,
    title: &str,
    analysis: &Analysis,
    findings: &Findings,
    request: &Request,
) -> Result<Counts> {
    let (pcfg, selection) = (&analysis.pcfg, &request.selection);
    let file_gaps = &analysis.file_gaps();
    let write_requirements = || {
        let listed = criteria::requirements(pcfg, request).leak();
        to_file(&folder.join("requirements.json"), |out| {
            criteria::write_json(pcfg, listed, out)
        })?;
        let report = Report {
            title,
            pcfg,
            selection,
            file_gaps,
            findings: &Vec::from_iter(findings.reported()),
            suppressed: findings.suppressed(),
            criteria: &request.criteria,
            requirements: listed,
        };
        to_file(&folder.join(REPORT_FILE), |out| write_html(&report, out))?;
        Ok(Counts::of(&request.criteria, listed))
    };
    let write_models = || {
        to_file(&folder.join("pcfg.json"), |out| {
            draw::write_json(pcfg, selection, file_gaps, out)
        })?;
        let chart = machine::statechart(pcfg, selection);
        to_file(&folder.join("statechart.pcml"), |out| {
            machine::write_pcml(&chart, out)
        })?;
        to_file(&folder.join("statechart.scxml"), |out| {
            machine::write_scxml(&chart, out)
        })
    };
    let (counts, models) = rayon::join(write_requirements, write_models);
    models.and(counts)
}

fn requirements(options: &Requirements) -> Result<&'static Analysis> {
    let (analysis, selection) = load_for(&options.criteria, &options.source, Accesses::Plain)?;
    let pcfg = &analysis.pcfg;
    let listed = criteria::requirements(pcfg, &request(&options.criteria, selection)).leak();
    if options.prove {
        threadchart_generate::cases::prove(
            &machine::Charter::new(pcfg),
            listed,
            &Default::default(),
        );
    }
    to_stdout(|out| match options.format {
        ListFormat::Text => criteria::write_text(pcfg, listed, out),
        ListFormat::Json => criteria::write_json(pcfg, listed, out),
        ListFormat::Csv => criteria::write_csv(pcfg, listed, out),
    })?;
    Ok(analysis)
}

pub fn load(source: &Source, accesses: Accesses) -> Result<(&'static Analysis, Selection)> {
    link(Sources::load(&source.input())?, source, accesses)
}

fn load_for(
    criteria: &Criteria,
    source: &Source,
    accesses: Accesses,
) -> Result<(&'static Analysis, Selection)> {
    let mut input = source.input();
    input.anatomy = criteria.chosen().iter().any(|it| it.needs_anatomy());
    link(Sources::load(&input)?, source, accesses)
}

/// The analysis is never freed: taking it apart would only delay the exit.
pub fn link(
    sources: Sources,
    source: &Source,
    accesses: Accesses,
) -> Result<(&'static Analysis, Selection)> {
    for problem in &sources.problems {
        to_stderr("warning", printable(&problem.to_string()));
    }
    let analysis = Box::leak(Box::new(sources.link(&LinkOptions {
        entry: source.entry.clone(),
        plain_accesses: accesses == Accesses::Plain,
    })?));
    let selection = Selection::new(&analysis.pcfg, &source.threads, &source.objects)?;
    Ok((analysis, selection))
}

pub fn request(options: &Criteria, selection: Selection) -> Request {
    Request {
        criteria: options.chosen(),
        selection,
        per_object: options.per_object,
        lock_pairs: if options.conflicts_only {
            LockPairs::Conflicting
        } else {
            LockPairs::All
        },
    }
}
