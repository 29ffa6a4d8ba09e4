//! The `mutate` command, and what its forms for models and for source share.

mod common;
mod model;
#[cfg(unix)]
mod source;

use crate::arguments::Source;
use crate::commands::Answer;
use crate::output::spare_inputs;
use anyhow::Result;
use clap::Args;
use common::Common;
use std::path::PathBuf;
use threadchart_mutate::Marks;
use threadchart_mutate::session::Roster;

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

impl Mutate {
    /// What it reads, but for a model's tests.
    fn inputs(&self) -> Vec<PathBuf> {
        let names = [Roster::FILE_NAME, Marks::FILE_NAME];
        let stored =
            (self.common.session.iter()).flat_map(|folder| names.map(|it| folder.join(it)));
        self.source.paths.iter().cloned().chain(stored).collect()
    }
}

pub fn run(options: &Mutate) -> Result<Answer> {
    spare_inputs("--out", options.common.out.as_deref(), &options.inputs())?;
    #[cfg(unix)]
    if options.for_source.list || !options.for_source.command.is_empty() {
        return source::run(&options.for_source, &options.common, &options.source);
    }
    model::run(options)
}
