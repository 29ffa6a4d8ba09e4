//! `generate --method`: a suite for a flat machine.

use super::Generate;
use crate::arguments::SummaryFormat;
use crate::commands::{Accesses, Answer};
use crate::flat::Flattener;
use crate::input::Input;
use crate::output::{printable, to_stderr, to_stdout};
use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};
use std::num::NonZeroUsize;
use threadchart_explore::{Limit, Limits};
use threadchart_generate::{FreeInputs, Method, Request, legend, suite};
use threadchart_machine::Model;

#[derive(Args)]
#[command(next_help_heading = "By method")]
pub struct ByMethod {
    /// Test the flat machine by this method
    #[arg(long, group = "aim", value_parser = method_parser())]
    method: Option<Method>,
    /// How many more states than the minimal machine the implementation may have [default: 0]
    #[arg(long, value_name = "K", requires = "method")]
    extra_states: Option<u32>,
    /// What an input does in a state that has no transition for it
    #[arg(long, value_enum, value_name = "EFFECT", requires = "method", default_value_t = Free::Avoided)]
    free_inputs: Free,
    /// Refuse a suite of more inputs
    #[arg(long, value_name = "N", requires = "method", default_value_t = Request::MOST_INPUTS, value_parser = value_parser!(u32).range(1..=1_000_000_000))]
    max_inputs: u32,
    /// Flatten a chart, a net or a program to this many states at most; also for --purpose
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "criterion",
        default_value = "100000"
    )]
    pub max_states: NonZeroUsize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Free {
    /// It is unknown, so no test tries
    Avoided,
    /// Nothing: no output, and the same state
    Ignored,
    /// The output `(refused)`, and the same state
    Refused,
}

pub fn run(options: &Generate) -> Result<Answer> {
    let request = options.by_method.request()?;
    let input = Input::load(&options.source, Accesses::Synchronising)?;
    let model = input.model();
    let flattener = Flattener {
        model: &model,
        title: options.source.title(),
        limits: Limits::of_states(options.by_method.max_states.into()),
    };
    let (flat, note) = flattener.within_limits()?;
    let note = note.or(flat.limit.map(incomplete));
    let mut suite = match suite(&flat.machine, &request) {
        Ok(suite) => suite,
        Err(refusal) => {
            let message = input.explain(&options.source.title(), &refusal);
            if !refusal.is_limit() {
                bail!(message);
            }
            to_stderr("error", message);
            return Ok(Answer::LimitReached);
        }
    };
    suite.notes.splice(..0, note);
    if let (Input::Program(..), Model::Statechart(chart)) = (&input, &*model) {
        suite.legend = legend(chart);
    }
    to_stdout(|out| match options.format {
        SummaryFormat::Text => suite.write_text(printable, out),
        SummaryFormat::Json => suite.write_json(out),
    })?;
    let Some(limit) = flat.limit else {
        return Ok(input.qualify(Answer::Complete));
    };
    to_stderr("warning", incomplete(limit));
    Ok(Answer::LimitReached)
}

fn incomplete(limit: Limit) -> String {
    let remedy = if limit == Limit::States {
        " (--max-states)"
    } else {
        ""
    };
    format!("Flattening reached {limit}{remedy}, so the suite is for a part of the model only.")
}

impl ByMethod {
    fn request(&self) -> Result<Request> {
        Ok(Request {
            method: self.method.context("--method is missing")?,
            extra_states: self.extra_states,
            free_inputs: match self.free_inputs {
                Free::Avoided => FreeInputs::Avoided,
                Free::Ignored => FreeInputs::Ignored,
                Free::Refused => FreeInputs::Refused,
            },
            most_inputs: self.max_inputs,
        })
    }
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    let values = Method::ALL.map(|method| PossibleValue::new(method.name()).help(method.summary()));
    PossibleValuesParser::new(values).try_map(|name| Method::named(&name).ok_or("no such method"))
}
