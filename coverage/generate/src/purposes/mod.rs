//! Test purposes from CTL formulas (Silva), and conformance tests from purposes (as TGV makes them).
//!
//! A formula is a chain of [`phases`]. Run beside the model's [`behaviour`], they give the [`paths`]
//! that are its examples and counter-examples, from which [`synthesis`] makes a [`Purpose`]. The
//! [`product`] of a purpose and the behaviour is determinised in [`graph`], where one [`Test`] is
//! chosen; [`run`] takes an implementation through it.

mod behaviour;
mod graph;
mod interface;
mod paths;
mod phases;
mod product;
mod purpose;
mod run;
mod synthesis;
mod test;

pub use interface::{Interface, unmarked};
pub use purpose::{Fate, Purpose, PurposeState};
pub use run::{Conclusion, Heard, Implementation, Judgement, Turn, run};
pub use test::{Observation, Test, TestState, TestVerdict};

use crate::properties::{Checkable, Outcome, Verdict, check};
use behaviour::Behaviour;
use paths::Paths;
use phases::Phases;
use serde::Serialize;
use threadchart_explore::ctl::{
    Formula, PATTERNS, Property, Question, Settings, Truth, label, verify,
};
use threadchart_explore::{Limit, Limits};

const ONE_RUN: &str = "The model has too many states to follow them all, so the purpose is one example, and no counter-example is known.";
const PART: &str =
    "The model has too many states to follow them all, so the test keeps to the first of them.";
const UNDECIDED: &str = "A limit keeps it unknown whether the formula holds. The example is a run of the model all the same.";
const AT_ONCE: &str = "The purpose is met in the initial state, so the test only listens.";

pub struct Request<'a> {
    pub interface: &'a Interface,
    /// For deciding the formula.
    pub settings: Settings<'a>,
    /// How many states of the model, and of the test graph, are followed.
    pub most_states: usize,
}

pub struct Derivation {
    pub origin: Origin,
    /// The labels along each. There may be more than are listed.
    pub examples: Listed,
    pub counter_examples: Listed,
    pub purpose: Purpose,
    /// Of the complete test graph.
    pub graph: Size,
    pub test: Test,
    pub notes: Vec<&'static str>,
    /// No limit had a part in it.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// It accepts and refuses exactly where the formula does.
    Synthesised,
    /// No purpose over the relevant actions alone does so, and it spells the paths out.
    PathGraph,
    Given,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Listed {
    pub count: usize,
    pub paths: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Size {
    pub states: usize,
    pub transitions: usize,
}

pub enum Refusal {
    /// The formula is false, so there is nothing to test for.
    False(Box<Verdict>),
    /// The model itself went wrong. The text starts with its line.
    Fault(String),
    Unusable(String),
    Limit(String),
}

impl Request<'_> {
    fn following(&self) -> Settings<'_> {
        let limits = Limits {
            states: self.most_states,
            ..self.settings.limits
        };
        Settings {
            limits,
            ..self.settings
        }
    }
}

pub fn from_formula(
    model: &dyn Checkable,
    question: &Question,
    request: &Request,
) -> Result<Derivation, Refusal> {
    let questions = std::slice::from_ref(question);
    let verdict = check(model, questions, request.settings)
        .map_err(Refusal::Fault)?
        .remove(0);
    if verdict.outcome == Outcome::False {
        return Err(Refusal::False(Box::new(verdict)));
    }
    let phases = Phases::of(&question.property)?;
    let labelled = label(
        model.model(),
        question,
        &phases.formulas(),
        request.following(),
    )
    .map_err(Refusal::Fault)?;
    let (behaviour, paths, mut notes) = match labelled.counts.limit {
        None => {
            let behaviour = Behaviour::new(model, &labelled, request.interface)?;
            let paths = Paths::new(&behaviour, &phases, &labelled.sets);
            (behaviour, paths, Vec::new())
        }
        Some(limit) => {
            let behaviour = one_example(model, question, phases.example(), request, limit)?;
            let paths = Paths::along(&behaviour);
            (behaviour, paths, vec![ONE_RUN])
        }
    };
    let (examples, counter_examples) = (
        paths.listed(&behaviour, Fate::Accept),
        paths.listed(&behaviour, Fate::Refuse),
    );
    if examples.count == 0 {
        let cause = "the formula holds, but no run is an example of it: it may be vacuous, which `verify` says";
        return Err(Refusal::Unusable(cause.to_owned()));
    }
    let synthesised = notes
        .is_empty()
        .then(|| synthesis::synthesise(&behaviour, &paths))
        .flatten();
    let (origin, purpose) = match synthesised {
        Some(purpose) => (Origin::Synthesised, purpose),
        None => (
            Origin::PathGraph,
            synthesis::path_graph(&behaviour, &paths, request.most_states)?,
        ),
    };
    let is_complete = verdict.outcome == Outcome::True;
    notes.extend((!is_complete).then_some(UNDECIDED));
    Ok(Derivation {
        origin,
        examples,
        counter_examples,
        is_complete,
        ..Derivation::new(&behaviour, purpose, notes, request)?
    })
}

pub fn from_purpose(
    model: &dyn Checkable,
    purpose: Purpose,
    request: &Request,
) -> Result<Derivation, Refusal> {
    let anything = Property::parse("true", PATTERNS).and_then(|it| Question::new(&it, model));
    let anything = anything.map_err(|it| Refusal::Unusable(it.cause))?;
    let labelled =
        label(model.model(), &anything, &[], request.following()).map_err(Refusal::Fault)?;
    let behaviour = Behaviour::new(model, &labelled, request.interface)?;
    let Some(limit) = labelled.counts.limit else {
        behaviour.check_labels(&purpose)?;
        return Derivation::new(&behaviour, purpose, Vec::new(), request);
    };
    // Where inputs alone drive the model, a state that was not followed only has none to offer.
    model
        .signals(&[])
        .filter(|_| request.interface.is_empty())
        .ok_or_else(|| too_large(limit))?;
    Derivation::new(&behaviour, purpose, vec![PART], request).map_err(|_| too_large(limit))
}

/// A model of just one run that is an example.
fn one_example(
    model: &dyn Checkable,
    question: &Question,
    example: Formula,
    request: &Request,
    limit: Limit,
) -> Result<Behaviour, Refusal> {
    // A step that is not an input can come unasked, off the one run.
    if !request.interface.is_empty() {
        return Err(too_large(limit));
    }
    let mut question = question.clone();
    question.property.formula = example;
    let answer = verify(model.model(), &[question], request.settings)
        .map_err(Refusal::Fault)?
        .remove(0);
    let evidence = answer.evidence.filter(|_| answer.truth == Truth::True);
    let signals = evidence
        .and_then(|it| model.signals(&it.steps))
        .ok_or_else(|| too_large(limit))?;
    Ok(Behaviour::of_run(model, &signals, request.interface))
}

fn too_large(limit: Limit) -> Refusal {
    Refusal::Limit(format!(
        "{limit} was reached before the purpose was met; raise --max-states"
    ))
}

impl Derivation {
    fn new(
        behaviour: &Behaviour,
        purpose: Purpose,
        mut notes: Vec<&'static str>,
        request: &Request,
    ) -> Result<Self, Refusal> {
        let (graph, test) = graph::derive(behaviour, &purpose, request.most_states, &mut notes)?;
        notes.extend((purpose.fate(0) == Some(Fate::Accept)).then_some(AT_ONCE));
        Ok(Self {
            origin: Origin::Given,
            examples: Listed::default(),
            counter_examples: Listed::default(),
            purpose,
            graph,
            test,
            notes,
            is_complete: true,
        })
    }
}
