//! A witness or a counter-example, as people read it.

use super::Checkable;
use crate::cases::{self, Reliance};
use serde::Serialize;
use threadchart_explore::ctl::{Actor, Ending, Evidence, Property};

#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub steps: Vec<Step>,
    pub end: End,
    /// The steps after so many repeat for ever.
    pub loop_start: Option<usize>,
    /// Those that can move throughout the loop, and never do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub starved: Vec<String>,
    /// Those that can move at some of its states, and never do. Weak fairness allows that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overtaken: Vec<String>,
    pub marks: Vec<Mark>,
    /// After the last step.
    pub state: Vec<Standing>,
    pub shortest: bool,
    /// It shows the whole verdict. Otherwise a part of that is about other runs too.
    pub sufficient: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    /// What comes next does not matter.
    Open,
    Deadlock,
    Terminated,
    Loop,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Step {
    /// An input, a label or a net's transition.
    pub event: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What a thread does; for other models, the state that the step leads to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub does: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relies_on: Option<Reliance>,
    /// The thread only moves on, or calls.
    #[serde(skip)]
    pub is_routine: bool,
    /// Its deed and its branches, as a test case tells them.
    #[serde(skip)]
    pub parts: Vec<cases::Step>,
}

/// A part of the formula, and its truth at a point of the run.
#[derive(Clone, Debug, Serialize)]
pub struct Mark {
    /// How many steps come before it.
    pub after: usize,
    pub formula: String,
    pub holds: bool,
}

/// Where a thread is; or the state of a model that has no threads.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Standing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: String,
    #[serde(rename = "blocked", skip_serializing_if = "std::ops::Not::not")]
    pub is_blocked: bool,
}

impl Run {
    pub fn new(model: &dyn Checkable, property: &Property, evidence: &Evidence) -> Self {
        let (steps, state) = model.tell(evidence);
        let names = |actors: &[Actor]| actors.iter().map(|&it| model.actor_name(it)).collect();
        let (end, (loop_start, starved, overtaken)) = match &evidence.ending {
            Ending::Open => (End::Open, Default::default()),
            Ending::Deadlock => (End::Deadlock, Default::default()),
            Ending::Terminated => (End::Terminated, Default::default()),
            Ending::Loop {
                start,
                starved,
                overtaken,
            } => (End::Loop, (Some(*start), names(starved), names(overtaken))),
        };
        let marks = evidence.milestones.iter().map(|it| Mark {
            after: it.after,
            formula: property.show(&it.formula),
            holds: it.holds,
        });
        Self {
            steps,
            end,
            loop_start,
            starved,
            overtaken,
            marks: marks.collect(),
            state,
            shortest: evidence.is_shortest,
            sufficient: evidence.is_sufficient,
        }
    }

    /// What is to be said once so many steps are done.
    pub fn remarks(&self, after: usize) -> impl Iterator<Item = String> {
        let marks = self.marks.iter().filter(move |it| it.after == after);
        let marks = marks.map(|it| format!("here {} is {}", it.formula, it.holds));
        let begins = self.loop_start == Some(after);
        marks.chain(begins.then(|| "from here on, again and again:".to_owned()))
    }

    pub fn end_sentence(&self) -> Option<&'static str> {
        match self.end {
            End::Open => None,
            End::Deadlock => Some("The run ends in a deadlock."),
            End::Terminated => Some("The run has come to its proper end."),
            End::Loop => Some("The loop repeats for ever."),
        }
    }
}

impl Standing {
    pub fn of_model(text: String) -> Vec<Self> {
        vec![Self {
            text,
            ..Self::default()
        }]
    }
}
