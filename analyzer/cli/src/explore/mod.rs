//! The `explore` command: the size of a state space, and its deadlocks.

mod json;
mod limits;
mod macrosteps;
mod text;

use crate::arguments::{Source, SummaryFormat};
use crate::commands::{Accesses, Answer};
use crate::input::Input;
use crate::output::spinner::Spinner;
use crate::output::{Length, to_stdout};
use anyhow::Result;
use clap::Args;
pub use limits::LimitOptions;
use threadchart_explore::{
    Commands, Compiled, Counts, DEFAULT_HEADROOM, Exceptions, Graph, Limit, Limits, Reduction,
    Regions, Until, Witness, deadlocks, survey,
};
use threadchart_generate::story::Story;
use threadchart_machine::{Approximation, Model, Statechart};

const DEFAULT_STATES: usize = 100_000_000;
/// No limit would make the answer complete, so a low one spares the wait.
const DEFAULT_ENDLESS_STATES: usize = 2_000_000;
/// A real program's state space seldom ends, and a project can have many programs.
pub const DEFAULT_PROGRAM_STATES: usize = 5_000_000;

#[derive(Args)]
pub struct Explore {
    /// Count every reachable state and every firing, with no partial-order reduction
    #[arg(long)]
    no_reduce: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    /// Let a call throw wherever a `catch` covers it; a thread that can throw is never stuck
    #[arg(long)]
    exceptions: bool,
    /// Show every step of a witness
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: LimitOptions,
    /// How far a program's unbounded queues and semaphores may grow
    #[arg(long, value_name = "N", default_value_t = DEFAULT_HEADROOM as u32, help_heading = "Limits")]
    max_count: u32,
    #[command(flatten)]
    source: Source,
}

struct Report {
    reduction: Reduction,
    /// One for each program.
    parts: Vec<Part>,
    /// Set if the model stands for source code: how it departs from that.
    notes: Option<Vec<String>>,
    /// Programs that did not fit in the statechart.
    left_out: usize,
    /// Whether --max-count applies.
    limits_counts: bool,
}

struct Part {
    name: String,
    counts: Counts,
    /// The name of the counter that `counts.limit` is about.
    counter: Option<String>,
    story: Option<Story>,
}

pub fn run(options: &Explore) -> Result<Answer> {
    let input = Input::load(&options.source, Accesses::Synchronising)?;
    let model = input.model();
    let spinner = Spinner::new();
    let mut report = Report {
        reduction: if options.no_reduce {
            Reduction::Off
        } else {
            Reduction::On
        },
        parts: Vec::new(),
        notes: None,
        left_out: 0,
        limits_counts: matches!(&*model, Model::Statechart(chart) if chart.is_plain()),
    };
    let limits = options.limits.or_states(default_states(&model));
    let name = options.source.title();
    match &*model {
        Model::Statechart(chart) if chart.is_plain() => {
            report.add_programs(chart, options, &spinner)
        }
        Model::Statechart(chart) => report.add_macrosteps(name, chart, limits, &spinner)?,
        Model::Net(net) => {
            let story = |witness| Story::of_net(net, &witness);
            report.add_commands(name, &Commands::of_net(net), limits, &spinner, story);
        }
        Model::Mealy(mealy) => report.add_graph(name, Graph::Mealy(mealy), limits, &spinner),
        Model::Lts(lts) => report.add_graph(name, Graph::Lts(lts), limits, &spinner),
    }
    drop(spinner);
    to_stdout(|out| match options.format {
        SummaryFormat::Text => text::write(&report, Length::of(options.verbose), out),
        SummaryFormat::Json => json::write(&report, out),
    })?;
    Ok(input.qualify(match report.total(|it| it.deadlocks) {
        0 if report.is_complete() => Answer::Complete,
        0 => Answer::LimitReached,
        _ => Answer::GateFailed,
    }))
}

pub fn default_states(model: &Model) -> usize {
    match model.seems_endless() {
        true => DEFAULT_ENDLESS_STATES,
        false => DEFAULT_STATES,
    }
}

impl Report {
    fn add_programs(&mut self, chart: &Statechart, options: &Explore, spinner: &Spinner) {
        let programs = chart.programs();
        let is_source =
            chart.states.iter().any(|it| it.source.is_some()) || chart.states.len() == 1;
        self.notes = is_source.then(|| chart.notes().collect());
        self.left_out = chart
            .approximations
            .get(&Approximation::ProgramLeftOut)
            .map_or(0, |it| *it);
        let limits = options.limits.or_states(match self.reduction {
            Reduction::On if is_source => DEFAULT_PROGRAM_STATES / programs.len().max(1),
            _ => DEFAULT_STATES,
        });
        let exceptions = if options.exceptions {
            Exceptions::Taken
        } else {
            Exceptions::LeftOut
        };
        for program in programs {
            let mut regions = Regions::new(chart, program, exceptions);
            regions.commands.limit_counters(options.max_count.into());
            let name = match &*chart.states[program].description {
                "" => options.source.title(),
                name => name.to_owned(),
            };
            let story = |witness| Story::of_regions(&regions, &witness);
            self.add_commands(name, &regions.commands, limits, spinner, story);
        }
    }

    fn add_commands(
        &mut self,
        name: String,
        commands: &Commands,
        limits: Limits,
        spinner: &Spinner,
        story: impl Fn(Witness) -> Story,
    ) {
        let found = deadlocks(commands, self.reduction, limits, &|states| {
            spinner.show(&name, states)
        });
        let counter = match found.counts.limit {
            Some(Limit::Count(counter)) => Some(commands.variables[counter].name.clone()),
            _ => None,
        };
        let (counts, story) = (found.counts, found.witness.map(story));
        self.parts.push(Part {
            name,
            counts,
            counter,
            story,
        });
    }

    fn add_graph(&mut self, name: String, mut graph: Graph, limits: Limits, spinner: &Spinner) {
        let found = survey(&mut graph, limits, Until::Exhausted, &|states| {
            spinner.show(&name, states)
        });
        let story = found.to_deadlock.map(|trace| {
            let events = trace
                .labels
                .iter()
                .map(|&it| Compiled::Graph(graph).event_text(it));
            Story::of_events(events, graph.name_of(&trace.state))
        });
        // One machine has no steps that commute.
        self.reduction = Reduction::Off;
        self.parts.push(Part {
            name,
            counts: found.counts,
            counter: None,
            story,
        });
    }

    fn total(&self, figure: fn(&Counts) -> u64) -> u64 {
        self.parts
            .iter()
            .map(|it| figure(&it.counts))
            .fold(0, u64::saturating_add)
    }

    fn is_complete(&self) -> bool {
        self.left_out == 0 && self.parts.iter().all(|it| it.counts.limit.is_none())
    }
}
