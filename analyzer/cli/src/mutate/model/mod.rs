//! `mutate INPUT --tests FILE`: its flags, and the notation that a model needs.

mod chart;
mod job;
mod rank;
mod session;
mod tally;
mod tests;
mod text;

pub use chart::ForCharts;

use super::Mutate;
use crate::commands::{Accesses, Answer};
use crate::input::Input;
use crate::output::spare_inputs;
use anyhow::{Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use job::Job;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use threadchart_machine::{Mealy, Model};
use threadchart_mutate::{Choice, FreeInputs, Machine, PetriNet, Status};

#[derive(Args)]
#[command(next_help_heading = "On a model")]
#[cfg_attr(unix, group(conflicts_with = "ForSource"))]
pub struct ForModels {
    /// A sequence of inputs on each line, or the JSON of `generate`; a session imports it; may be repeated
    #[arg(long, value_name = "FILE")]
    tests: Vec<PathBuf>,
    /// One more test, as a,b,c; may be repeated
    #[arg(long, value_name = "INPUTS")]
    add_test: Vec<String>,
    /// Add tests until no mutant that can be killed lives
    #[arg(long)]
    complete: bool,
    /// Write the suite here, with the added tests, as plain text; one of the --tests files is added to
    #[arg(long, value_name = "FILE")]
    save_tests: Option<PathBuf>,
    /// Mutate these mutants again: operators, classes, `default`, or ids
    #[arg(long, value_name = "BASES", value_delimiter = ',')]
    second_order: Vec<String>,
    /// Hold the chosen mutants against full mutation, by the measures C1 to C3
    #[arg(long)]
    measures: bool,
    /// Rank the methods and criteria of `generate` by their score and cost
    #[arg(long)]
    rank: bool,
    /// List every mutant that has one of these statuses
    #[arg(long, value_name = "STATUSES", value_delimiter = ',', value_parser = status_parser())]
    status: Vec<Status>,
    /// Show only these mutants, beside the model and with all their killers
    #[arg(
        long,
        value_name = "IDS",
        value_delimiter = ',',
        conflicts_with = "status"
    )]
    show: Vec<String>,
    /// Keep these tests of the session, but do not run them; each is an id, or a line of its tests.txt
    #[arg(
        long,
        value_name = "TESTS",
        value_delimiter = ',',
        requires = "session"
    )]
    disable: Vec<String>,
    /// Run them again
    #[arg(
        long,
        value_name = "TESTS",
        value_delimiter = ',',
        requires = "session"
    )]
    enable: Vec<String>,
    /// Delete them
    #[arg(
        long,
        value_name = "TESTS",
        value_delimiter = ',',
        requires = "session"
    )]
    remove: Vec<String>,
    /// What a tester sees where a machine has no transition for an input [default: ignored, if it has outputs]
    #[arg(long, value_enum, value_name = "EFFECT")]
    free_inputs: Option<Free>,
    /// Call a mutant unknown when the search for a killing test has passed so many states [default: 100000; for a statechart, what fits its size]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    /// Refuse more mutants, counted before sampling [default: 5000000]
    #[arg(long, value_name = "N")]
    max_mutants: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Free {
    /// Nothing, as of a silent transition
    Ignored,
    /// The output `(refused)`
    Refused,
}

pub fn run(options: &Mutate) -> Result<Answer> {
    let (flags, title) = (&options.for_models, options.source.title());
    if !flags.asks_for_something() && options.common.session.is_none() {
        bail!(
            "give a model's tests with --tests FILE, or the command that tests source after `--`"
        );
    }
    spare_inputs("--out", options.common.out.as_deref(), &flags.tests)?;
    spare_inputs(
        "--save-tests",
        flags.save_tests.as_deref(),
        &options.inputs(),
    )?;
    let input = Input::load(&options.source, Accesses::Synchronising)?;
    let model = input.model();
    if flags.free_inputs.is_some() && !matches!(*model, Model::Mealy(_) | Model::Lts(_)) {
        bail!(
            "--free-inputs applies to machines, and {title} is {}",
            model.noun()
        );
    }
    if options.for_charts != ForCharts::default() && !matches!(*model, Model::Statechart(_)) {
        bail!(
            "--strategy, --component, --kill and --observe apply to statecharts, and {title} is {}",
            model.noun()
        );
    }
    let mut job = Job::new(options, &input, &model);
    match &*model {
        Model::Mealy(mealy) => run_machine(job, mealy.clone()),
        Model::Lts(system) => {
            let (mealy, note) = system.to_mealy_with_note();
            job.notes.extend(note);
            run_machine(job, mealy)
        }
        Model::Net(net) => {
            job.shows_refusals = true;
            let net = PetriNet::new(net.clone());
            job.run(&net, &net)
        }
        Model::Statechart(chart) => chart::run(job, chart),
    }
}

fn run_machine(mut job: Job, mealy: Mealy) -> Result<Answer> {
    let free_inputs = match job.options.for_models.free_inputs {
        Some(Free::Refused) => FreeInputs::Refused,
        None if mealy.outputs.is_empty() => {
            let note = "The machine has no outputs, so a test sees which inputs it refuses.";
            job.notes.push(note.to_owned());
            FreeInputs::Refused
        }
        Some(Free::Ignored) | None => FreeInputs::Ignored,
    };
    job.shows_refusals = free_inputs == FreeInputs::Refused;
    let machine = Machine::new(mealy, free_inputs);
    let machine = machine.map_err(|it| anyhow!(job.input.explain(&job.title, &it)))?;
    job.run(&machine, &machine)
}

impl Mutate {
    /// Whether a run on a model has all the first-order mutants of its operators.
    fn keeps_every_mutant(&self) -> bool {
        self.common.sample.is_none()
            && self.for_models.second_order.is_empty()
            && self.for_charts.takes_whole_chart()
    }
}

impl ForModels {
    /// Whether there are tests, or an aim that needs none.
    fn asks_for_something(&self) -> bool {
        let lists = [
            self.tests.len(),
            self.add_test.len(),
            self.status.len(),
            self.show.len(),
        ];
        self.complete || self.rank || self.measures || lists != [0; 4]
    }

    fn most_mutants(&self) -> usize {
        self.max_mutants.map_or(Choice::MOST_MUTANTS, usize::from)
    }
}

fn status_parser() -> impl TypedValueParser<Value = Status> {
    PossibleValuesParser::new(Status::ALL.map(Status::name)).try_map(|name| {
        let found = Status::ALL.into_iter().find(|it| it.name() == name);
        found.ok_or("no such status")
    })
}
