//! What each command does.

use crate::arguments::{Arguments, Command, Criteria, ListFormat, Requirements, Source};
use crate::output::{printable, to_stderr, to_stdout};
use crate::{check, explain};
use anyhow::Result;
use clap::CommandFactory;
use std::io::Write;
use threadchart_criteria::{self as criteria, LockPairs, Request};
use threadchart_machine as machine;
use threadchart_pcfg::Selection;
use threadchart_session::{Analysis, LinkOptions, Problem, Sources};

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
        Command::Analyze(options) => crate::analyze::run(&options)?,
        Command::Requirements(options) => requirements(&options)?,
        Command::Check(options) => return check::run(&options),
        Command::Explore(options) => return crate::explore::run(&options),
        Command::Verify(options) => return crate::verify::run(&options),
        Command::Generate(options) => return crate::generate::run(&options),
        #[cfg(unix)]
        Command::Conform(options) => return crate::conform::run(&options),
        #[cfg(unix)]
        Command::Cover(options) => return crate::cover::run(&options),
        #[cfg(unix)]
        Command::Confirm(options) => return crate::steering::confirm::run(&options),
        #[cfg(unix)]
        Command::Instrument(options) => return crate::instrument::run(&options),
        Command::Mutate(options) => return crate::mutate::run(&options),
        Command::Report(options) => return crate::report::run(&options),
        Command::Justify(options) => return crate::report::justify::run(&options),
        Command::Lsp(_) => return Ok(crate::lsp::run()),
        Command::Explain { rule } => return explain::run(rule.as_deref()),
        Command::Export(options) => return crate::export::run(&options),
        Command::Man(options) => return crate::manual::run(&options),
        Command::Schema { name } => return crate::schema::run(name),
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

pub fn load_for(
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
