//! `generate --method`: a suite for a flat machine.

use super::Generate;
use crate::commands::Answer;
use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use threadchart_generate::Method;

#[derive(Args)]
#[command(next_help_heading = "By method")]
pub struct ByMethod {
    /// Test the flat machine by this method
    #[arg(long, group = "aim", value_parser = method_parser())]
    method: Option<Method>,
    /// How many more states than the model the implementation may have [default: 0]
    #[arg(long, value_name = "K", requires = "method")]
    extra_states: Option<u32>,
}

pub fn run(options: &Generate) -> Result<Answer> {
    bail!("{} is not a flat machine", options.source.title())
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    let values = Method::ALL.map(|method| PossibleValue::new(method.name()).help(method.summary()));
    PossibleValuesParser::new(values).try_map(|name| Method::named(&name).ok_or("no such method"))
}
