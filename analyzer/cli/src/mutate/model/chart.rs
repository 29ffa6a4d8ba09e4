//! The flags for statecharts, and a run on one.

use super::job::{Job, Level};
use crate::commands::Answer;
use crate::output::printable;
use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};
use threadchart_machine::{StateId, Statechart};
use threadchart_mutate::chart::{Chart, Moments, Plan, Reach, Strategy};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "On a statechart")]
pub struct ForCharts {
    /// Mutate the components that this selects, level by level
    #[arg(long, value_enum)]
    strategy: Option<Selection>,
    /// Only these levels of the strategy; the innermost is 1
    #[arg(
        long,
        value_name = "LEVELS",
        value_delimiter = ',',
        requires = "strategy"
    )]
    level: Vec<usize>,
    /// The order of the levels [default: bottom-up]
    #[arg(long, value_enum, requires = "strategy")]
    direction: Option<Direction>,
    /// Mutate only these states, each as a machine of its children
    #[arg(long, value_name = "STATES", value_delimiter = ',')]
    component: Vec<String>,
    /// Whose active states must differ for a kill [default: chart]
    #[arg(long, value_enum)]
    kill: Option<Kill>,
    /// When they are compared [default: end]
    #[arg(long, value_enum)]
    observe: Option<Observe>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Selection {
    /// The OR states
    Basic,
    /// The AND states
    Orthogonality,
    /// The OR states that have a history
    History,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Direction {
    BottomUp,
    TopDown,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kill {
    /// Those of the whole chart
    Chart,
    /// Those within the mutated component
    Component,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Observe {
    /// After a test's last step
    End,
    /// After each step, together with its outputs
    Steps,
}

pub fn run(mut job: Job, chart: &Statechart) -> Result<Answer> {
    let plan = job
        .options
        .for_charts
        .plan(chart)
        .map_err(|it| anyhow!(printable(&format!("{}: {it}", job.title))))?;
    let levels = plan.stages(chart).into_iter().map(|(level, states)| Level {
        level,
        components: states
            .iter()
            .map(|&it| chart.states[it].name.clone())
            .collect(),
    });
    job.levels = levels.collect();
    job.notes
        .extend(job.levels.iter().map(|it| match &it.components[..] {
            [] => format!("Level {}: no component.", it.level),
            names => format!("Level {}: {}.", it.level, names.join(", ")),
        }));
    // A component's mutants may be judged by more states under one strategy than under another.
    let judged_by = (plan.reach == Reach::Component).then_some((plan.strategy, &plan.components));
    job.rules = format!("{judged_by:?} {:?}", plan.moments);
    let whole = Plan {
        reach: plan.reach,
        moments: plan.moments,
        ..Plan::default()
    };
    let whole = job
        .options
        .for_models
        .measures
        .then(|| Chart::new(chart, whole));
    let model = Chart::new(chart, plan);
    if model.ignores_outputs() {
        let note = "Only the last active states kill; --observe steps also compares the outputs.";
        job.notes.push(note.to_owned());
    }
    job.run(&model, whole.as_ref().unwrap_or(&model))
}

impl ForCharts {
    pub fn takes_whole_chart(&self) -> bool {
        self.strategy.is_none() && self.component.is_empty()
    }

    fn plan(&self, chart: &Statechart) -> Result<Plan> {
        let mut plan = Plan {
            strategy: self.strategy.map(|it| match it {
                Selection::Basic => Strategy::Basic,
                Selection::Orthogonality => Strategy::Orthogonality,
                Selection::History => Strategy::History,
            }),
            is_top_down: self.direction == Some(Direction::TopDown),
            reach: if self.kill == Some(Kill::Component) {
                Reach::Component
            } else {
                Reach::Chart
            },
            moments: if self.observe == Some(Observe::Steps) {
                Moments::Steps
            } else {
                Moments::End
            },
            ..Plan::default()
        };
        let highest = plan.stages(chart).len();
        if let Some(level) = self.level.iter().find(|&it| !(1..=highest).contains(it)) {
            bail!("there is no level {level}; the levels go from 1 to {highest}");
        }
        plan.levels = self.level.clone();
        let components = self
            .component
            .iter()
            .map(|name| plan.component(chart, name.trim()));
        plan.components = components
            .collect::<Result<Vec<StateId>, _>>()
            .map_err(|it| anyhow!(it))?;
        Ok(plan)
    }
}
