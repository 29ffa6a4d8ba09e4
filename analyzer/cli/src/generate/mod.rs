//! The `generate` command: its arguments, and the choice of what to aim at.

mod cases;
mod criterion;
mod legend;
mod method;

use crate::arguments::{Source, SummaryFormat};
use crate::commands::Answer;
use anyhow::Result;
use clap::{ArgGroup, Args};

/// Each way to generate has its options in its own module, and one of them in the group `aim`.
#[derive(Args)]
#[command(group = ArgGroup::new("aim").required(true))]
pub struct Generate {
    /// How to print the test cases
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    #[command(flatten)]
    by_criterion: criterion::ByCriterion,
    #[command(flatten)]
    by_method: method::ByMethod,
    #[command(flatten)]
    source: Source,
}

pub fn run(options: &Generate) -> Result<Answer> {
    match options.by_criterion.criterion {
        Some(criterion) => criterion::run(options, criterion),
        None => method::run(options),
    }
}
