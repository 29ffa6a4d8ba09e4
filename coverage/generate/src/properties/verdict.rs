//! The answer to a question, ready to be shown.

use super::{Checkable, Run};
use serde::Serialize;
use threadchart_explore::ctl::{Answer, Fairness, Formula, Question, Settings, Truth, verify};
use threadchart_explore::{Limit, Limits, Reduction};

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub name: Option<String>,
    /// As it was written.
    pub property: String,
    /// With its patterns and definitions expanded.
    pub formula: String,
    pub fair: bool,
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    /// `None` if it is unknown.
    pub holds: Option<bool>,
    #[serde(flatten)]
    pub scope: Option<Scope>,
    pub states: u64,
    pub transitions: u64,
    pub reduced: bool,
    /// What keeps it unknown.
    pub limit: Option<Stop>,
    pub vacuous: bool,
    pub vacuity: Vacuous,
    /// A witness if it is true, a counter-example if it is false.
    pub witness: Option<Run>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    True,
    False,
    Unknown,
}

/// What a verdict on the model of a program is about, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "scope", content = "reason")]
pub enum Scope {
    Program(String),
    Model(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Stop {
    States,
    Memory,
    Count { counter: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct Vacuous {
    /// The parts of the formula that make no difference.
    pub needless: Vec<String>,
    /// The conditions that never hold.
    pub never: Vec<String>,
    /// Each part was tried.
    pub complete: bool,
}

/// The error is the model's own fault, and starts with its line.
pub fn check(
    model: &dyn Checkable,
    questions: &[Question],
    settings: Settings,
) -> Result<Vec<Verdict>, String> {
    let states = settings.limits.states.min(model.states_before_proof());
    let first = Settings {
        limits: Limits {
            states,
            ..settings.limits
        },
        ..settings
    };
    let answers = verify(model.model(), questions, first)?;
    let verdicts = questions.iter().zip(answers).map(|(question, mut answer)| {
        if answer.truth == Truth::Unknown {
            if let Some((truth, scope)) = model.prove(question, settings) {
                answer.truth = truth.into();
                answer.vacuity.is_partial = truth;
                return Ok(Verdict::new(model, question, &answer, Some(scope)));
            }
            if answer.counts.limit == Some(Limit::States) && states < settings.limits.states {
                answer = verify(model.model(), std::slice::from_ref(question), settings)?.remove(0);
            }
        }
        let scope =
            (answer.truth != Truth::Unknown).then(|| model.scope(question, &answer, settings));
        Ok(Verdict::new(model, question, &answer, scope.flatten()))
    });
    verdicts.collect()
}

impl Verdict {
    pub(super) fn forget_vacuity(&mut self) {
        self.vacuous = false;
        self.vacuity = Vacuous {
            needless: Vec::new(),
            never: Vec::new(),
            complete: true,
        };
    }

    fn new(
        model: &dyn Checkable,
        question: &Question,
        answer: &Answer,
        scope: Option<Scope>,
    ) -> Self {
        let property = &question.property;
        let (outcome, holds) = match answer.truth {
            Truth::True => (Outcome::True, Some(true)),
            Truth::False => (Outcome::False, Some(false)),
            Truth::Unknown => (Outcome::Unknown, None),
        };
        let shown = |parts: &[Formula]| parts.iter().map(|it| property.show(it)).collect();
        let limit = answer.counts.limit.filter(|_| holds.is_none());
        Self {
            name: property.name.clone(),
            property: property.text.clone(),
            formula: property.show(&property.formula),
            fair: property.fairness == Fairness::Weak,
            outcome,
            holds,
            scope,
            states: answer.counts.states,
            transitions: answer.counts.transitions,
            reduced: answer.reduction == Reduction::On,
            limit: limit.map(|limit| match limit {
                Limit::States => Stop::States,
                Limit::Memory => Stop::Memory,
                Limit::Count(it) => Stop::Count {
                    counter: model.variable_name(it).unwrap_or("a counter").to_owned(),
                },
            }),
            vacuous: !answer.vacuity.needless.is_empty(),
            vacuity: Vacuous {
                needless: shown(&answer.vacuity.needless),
                never: shown(&answer.vacuity.never),
                complete: !answer.vacuity.is_partial,
            },
            witness: (answer.evidence.as_ref()).map(|it| Run::new(model, property, it)),
        }
    }
}
