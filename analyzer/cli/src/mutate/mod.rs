//! The `mutate` command, and what its forms for models and for source share.

mod common;
mod model;
#[cfg(unix)]
mod source;
mod table;

use crate::arguments::Source;
use crate::commands::Answer;
use anyhow::Result;
use clap::Args;
use common::Common;

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    for_models: model::ForModels,
    #[command(flatten)]
    for_charts: model::ForCharts,
    #[command(flatten)]
    source: Source,
    #[cfg(unix)]
    #[command(flatten)]
    for_source: source::ForSource,
}

pub fn run(options: &Mutate) -> Result<Answer> {
    #[cfg(unix)]
    if !options.for_source.command.is_empty() {
        return source::run(&options.for_source, &options.common, &options.source);
    }
    model::run(options)
}
