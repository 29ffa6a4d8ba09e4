//! Verdicts on the properties of a model or a program, in its own terms.
//!
//! Each kind of model is a [`Checkable`]. Formulas, checking and vacuity are the engine's.

mod built_in;
mod chart;
mod flat;
pub(crate) mod names;
mod net;
mod program;
mod run;
mod verdict;

pub use built_in::check_built_in;
pub use program::{Programs, SourceProgram};
pub use run::{End, Mark, Run, Standing, Step};
pub use verdict::{Outcome, Scope, Stop, Vacuous, Verdict, check};

use threadchart_explore::ctl::{
    Actor, Answer, Evidence, Question, Settings, Signal, Verifiable, Vocabulary,
};
use threadchart_explore::{ChartError, Exceptions, Graph, Label};
use threadchart_machine::{Model, VariableId};

/// A model that properties can be asked of.
pub trait Checkable: Vocabulary {
    fn model(&self) -> &dyn Verifiable;

    /// One for each step of the evidence, and where things stand after the last.
    fn tell(&self, evidence: &Evidence) -> (Vec<Step>, Vec<Standing>);

    fn actor_name(&self, actor: Actor) -> String;

    fn variable_name(&self, variable: VariableId) -> Option<&str>;

    /// What a step with these signals takes and gives.
    fn exchange(&self, signals: &[Signal]) -> Exchange;

    /// The signals of each step of a run from the start. `None` unless inputs alone drive the model,
    /// so that one run is a model of it too.
    fn signals(&self, steps: &[Label]) -> Option<Vec<Vec<Signal>>> {
        Some(steps.iter().map(|it| vec![it.index()]).collect())
    }

    /// What is asked of it when the user names no property, beside freedom from deadlock: each a
    /// name and a formula.
    fn built_in(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Formulas that its author probably means to hold, each with what to say if it does not.
    fn expectations(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Decides a question on something coarser than the model, once the model's first
    /// [`Self::states_before_proof`] states have not.
    fn prove(&self, _question: &Question, _settings: Settings) -> Option<(bool, Scope)> {
        None
    }

    fn states_before_proof(&self) -> usize {
        usize::MAX
    }

    /// How far a verdict reaches, if the model stands for something else.
    fn scope(&self, _question: &Question, _answer: &Answer, _settings: Settings) -> Option<Scope> {
        None
    }
}

/// A step, as the world outside sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    /// An input, and the outputs that it causes.
    Reaction(String, Vec<String>),
    /// A transition system's label, which need not say whether it is an input.
    Action(String),
    /// A net's transition, which is an input unless the user says otherwise.
    Firing(String),
}

/// How charts of regions are run.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// How far a counter with no bound may grow.
    pub headroom: i64,
    pub exceptions: Exceptions,
}

pub fn checkable(model: &Model, bounds: Bounds) -> Result<Box<dyn Checkable + '_>, ChartError> {
    Ok(match model {
        Model::Net(net) => Box::new(net::NetModel::new(net)),
        Model::Mealy(mealy) => Box::new(flat::FlatModel(Graph::Mealy(mealy))),
        Model::Lts(lts) => Box::new(flat::FlatModel(Graph::Lts(lts))),
        Model::Statechart(chart) => Box::new(chart::ChartModel::new(chart, bounds)?),
    })
}

impl Exchange {
    /// `a/x,y`, as in the files of flat machines.
    pub fn label(&self) -> String {
        match self {
            Self::Reaction(input, outputs) => format!("{input}/{}", outputs.join(",")),
            Self::Action(label) | Self::Firing(label) => label.clone(),
        }
    }
}
