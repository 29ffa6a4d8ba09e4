//! The `requirements` command.

use crate::arguments::{Criteria, Source};
use crate::commands::{Accesses, Answer, load_for, request};
use crate::output::to_stdout;
use anyhow::Result;
use clap::{Args, ValueEnum};
use threadchart_criteria as criteria;
use threadchart_machine::Charter;

#[derive(Args)]
pub struct Requirements {
    /// How to print them
    #[arg(long, value_enum, default_value_t = ListFormat::Text)]
    format: ListFormat,
    /// Explore each program's states, and mark what no run can meet as infeasible
    #[arg(long)]
    prove: bool,
    #[command(flatten)]
    criteria: Criteria,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
enum ListFormat {
    Text,
    Json,
    Csv,
}

pub fn run(options: &Requirements) -> Result<Answer> {
    let (analysis, selection) = load_for(&options.criteria, &options.source, Accesses::Plain)?;
    let pcfg = &analysis.pcfg;
    let request = request(&options.criteria, selection);
    analysis.ensure_few_pairs(&request)?;
    let listed = criteria::requirements(pcfg, &request).leak();
    if options.prove {
        threadchart_generate::cases::prove(&Charter::new(pcfg), listed, &Default::default());
    }
    to_stdout(|out| match options.format {
        ListFormat::Text => criteria::write_text(pcfg, listed, out),
        ListFormat::Json => criteria::write_json(pcfg, listed, out),
        ListFormat::Csv => criteria::write_csv(pcfg, listed, out),
    })?;
    Ok(Answer::Complete.unless_limited(analysis))
}
