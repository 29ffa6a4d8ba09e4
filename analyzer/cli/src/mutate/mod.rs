//! The `mutate` command, and what its forms for models and for source share.

mod common;
mod table;

use crate::arguments::Source;
use crate::commands::Answer;
use anyhow::{Result, bail};
use clap::Args;
use common::Common;

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    source: Source,
}

pub fn run(options: &Mutate) -> Result<Answer> {
    bail!("{}: it cannot be mutated", options.source.title())
}
