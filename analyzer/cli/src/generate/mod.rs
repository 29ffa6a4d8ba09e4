//! The `generate` command: its arguments, and the choice of what to aim at.

mod cases;
mod criterion;
mod method;
mod purpose;

pub use cases::text::sign as reliance_sign;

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
    by_purpose: purpose::ByPurpose,
    #[command(flatten)]
    source: Source,
}

pub fn run(options: &Generate) -> Result<Answer> {
    match (options.by_criterion.criterion, &options.by_purpose.purpose) {
        (Some(criterion), _) => criterion::run(options, criterion),
        (None, Some(aim)) => purpose::run(options, aim),
        (None, None) => method::run(options),
    }
}
