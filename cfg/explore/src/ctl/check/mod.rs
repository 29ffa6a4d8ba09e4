//! Decides questions, with as few states as will do.

mod cycles;
mod evidence;
mod fixpoints;
mod labelled;
mod labelling;
mod lasso;
mod plan;
mod space;
mod terms;
mod trim;
mod vacuity;
mod wander;
mod witness;

pub use evidence::{Ending, Evidence, Milestone};
pub use labelled::{Labelled, label};
pub use vacuity::Vacuity;

use super::{Formula, Proposition, Question, Verifiable};
use crate::system::replay;
use crate::{Counts, Deadlocks, Limit, Limits, Progress, Reduction};
use labelling::Labelling;
use plan::Plan;
use space::{Judge, Space};
use std::ops::Not;

/// So many states are tried with no reduction first: small models then get shortest runs.
const FIRST_STATES: usize = 100_000;
const FIRST_REDUCED_STATES: usize = 50_000;
/// A search that is not yet decisive goes on to so many times the states.
const GROWTH: usize = 8;

/// In the order of Kleene's logic, so that `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    /// It depends on states that a limit kept out of sight.
    Unknown,
    True,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub limits: Limits,
    pub reduction: Reduction,
    /// How many states are tried with no reduction first.
    pub first_states: usize,
    /// Without it, an answer has no run and no word on vacuity.
    pub finds_evidence: bool,
    pub progress: Progress<'a>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub truth: Truth,
    /// A witness if it is true, a counter-example if it is false.
    pub evidence: Option<Evidence>,
    pub vacuity: Vacuity,
    /// Of the search that gave the answer.
    pub counts: Counts,
    pub reduction: Reduction,
}

impl Settings<'_> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            reduction: Reduction::On,
            first_states: FIRST_STATES,
            finds_evidence: true,
            progress: &|_| (),
        }
    }

    fn up_to(&self, states: usize) -> Self {
        let states = states.min(self.limits.states);
        let limits = Limits {
            states,
            ..self.limits
        };
        Self { limits, ..*self }
    }
}

/// One answer for each question. The error is the model's own fault, such as a division by zero.
pub fn verify(
    model: &dyn Verifiable,
    questions: &[Question],
    settings: Settings,
) -> Result<Vec<Answer>, String> {
    let plans: Vec<_> = questions.iter().map(Plan::new).collect();
    let mut answers: Vec<Option<Answer>> = vec![None; plans.len()];
    // Questions that name the same events share the states that no reduction has thinned.
    while let Some(first) = answers.iter().position(Option::is_none) {
        let events = questions[first].events();
        let is_alike = |&index: &usize| questions[index].events() == events;
        let mut open: Vec<_> = (first..plans.len()).filter(is_alike).collect();
        let keep = Plan::keep(open.iter().map(|&it| &plans[it]));
        let mut space = Space::new(model, events, keep);
        let mut stage = settings.up_to(settings.first_states);
        let mut is_first = true;
        while !open.is_empty() {
            let own: Vec<_> = open.iter().map(|&it| &plans[it]).collect();
            let found = attempt(&mut space, &own, stage, Reduction::Off)?;
            let mut left = Vec::new();
            for (&index, answer) in open.iter().zip(found) {
                let may_reduce = is_first && settings.reduction == Reduction::On;
                if may_reduce && answer.truth == Truth::Unknown {
                    answers[index] = with_reduction(model, &plans[index], settings)?;
                }
                if answers[index].is_none() && is_final(&answer, stage, settings) {
                    answers[index] = Some(answer);
                }
                left.extend(answers[index].is_none().then_some(index));
            }
            (open, is_first) = (left, false);
            stage = settings.up_to(stage.limits.states.saturating_mul(GROWTH).max(GROWTH));
        }
    }
    let answers = answers.into_iter().flatten().zip(&plans);
    Ok(answers
        .map(|(answer, plan)| or_by_chance(answer, model, plan, settings))
        .collect())
}

/// A goal that the search did not come to may still be reached by a random walk.
fn or_by_chance(answer: Answer, model: &dyn Verifiable, plan: &Plan, settings: Settings) -> Answer {
    let is_open =
        answer.truth == Truth::Unknown && !matches!(answer.counts.limit, Some(Limit::Count(_)));
    let goal = plan.goal().filter(|_| is_open && settings.finds_evidence);
    let Some(mut evidence) =
        goal.and_then(|it| wander::wander(model, plan, it, settings.limits.states))
    else {
        return answer;
    };
    if let Some(observation) = plan.observation() {
        trim::trim(&mut evidence, model, &observation);
    }
    Answer {
        truth: (!plan.root.is_negated).into(),
        evidence: Some(evidence),
        vacuity: Vacuity::default(),
        ..answer
    }
}

/// Whether more states would be of no use, or are not to be had.
fn is_final(answer: &Answer, stage: Settings, settings: Settings) -> bool {
    answer.truth != Truth::Unknown
        || answer.counts.limit.is_some_and(|it| it != Limit::States)
        || stage.limits.states == settings.limits.states
}

/// `None` if no reduction keeps the formula.
fn with_reduction(
    model: &dyn Verifiable,
    plan: &Plan,
    settings: Settings,
) -> Result<Option<Answer>, String> {
    if plan.asks_for_deadlock()
        && let Some(found) = nearest_deadlock(model, settings)
    {
        return Ok(Some(of_deadlocks(plan, found)));
    }
    let Some(observation) = plan.observation() else {
        return Ok(None);
    };
    let Some(reduced) = model.reduced(&observation) else {
        return Ok(None);
    };
    let mut space = Space::new(&*reduced, plan.question.events(), Plan::keep([plan]));
    let mut stage = settings.up_to(FIRST_REDUCED_STATES);
    loop {
        let mut answer = attempt(&mut space, &[plan], stage, Reduction::On)?.remove(0);
        if is_final(&answer, stage, settings) {
            if let Some(evidence) = &mut answer.evidence {
                evidence.is_shortest = false;
                // The reduced states lack what was forgotten.
                let subject = &mut *model.subject();
                if let Some(last) = replay(subject, &evidence.steps) {
                    evidence.values = subject.values(&last);
                }
                trim::trim(evidence, model, &observation);
            }
            return Ok(Some(answer));
        }
        stage = settings.up_to(stage.limits.states.saturating_mul(GROWTH));
    }
}

/// Tries more states until there is a shortest way to one, or a second try has not found that.
fn nearest_deadlock(model: &dyn Verifiable, settings: Settings) -> Option<Deadlocks> {
    let (mut stage, mut was_found) = (settings.up_to(FIRST_REDUCED_STATES * GROWTH), false);
    loop {
        let found = model.deadlocks(stage.limits, settings.progress)?;
        let is_enough = match &found.witness {
            Some(witness) => witness.is_shortest || std::mem::replace(&mut was_found, true),
            None => found.counts.limit != Some(Limit::States),
        };
        if is_enough || stage.limits.states == settings.limits.states {
            return Some(found);
        }
        stage = settings.up_to(stage.limits.states.saturating_mul(GROWTH));
    }
}

fn attempt(
    space: &mut Space,
    plans: &[&Plan],
    settings: Settings,
    reduction: Reduction,
) -> Result<Vec<Answer>, String> {
    match plans {
        [only] if let Some(goal) = only.goal() => {
            let judge = Judge::new(only.question);
            let is_goal = |space: &Space, state| judge.holds(space, &only.terms, goal, state);
            space.grow(settings.limits, settings.progress, Some(&is_goal));
        }
        _ => space.grow(settings.limits, settings.progress, None),
    }
    if let Some(fault) = space.system.subject.fault(settings.limits) {
        return Err(fault);
    }
    Ok(plans
        .iter()
        .map(|it| answer(space, it.question, settings, reduction))
        .collect())
}

fn answer(space: &Space, question: &Question, settings: Settings, reduction: Reduction) -> Answer {
    let (mut labelling, formula) = (Labelling::new(space, question), &question.property.formula);
    let root = labelling.terms.add(formula);
    let truth = labelling.truth(root);
    Answer {
        truth,
        evidence: match truth {
            Truth::Unknown => None,
            _ if !settings.finds_evidence => None,
            _ => evidence::evidence(&mut labelling, root.is(truth == Truth::True)),
        },
        vacuity: match truth {
            Truth::True if settings.finds_evidence => vacuity::vacuity(&mut labelling, formula),
            _ => Vacuity::default(),
        },
        counts: space.run.counts(),
        reduction,
    }
}

fn of_deadlocks(plan: &Plan, found: Deadlocks) -> Answer {
    let is_reached = match (&found.witness, found.counts.limit) {
        (Some(_), _) => Truth::True,
        (None, Some(_)) => Truth::Unknown,
        (None, None) => Truth::False,
    };
    let deadlock = plan
        .question
        .propositions
        .position(|it| *it == Proposition::Deadlock);
    let evidence = found.witness.map(|witness| Evidence {
        milestones: Vec::from_iter(deadlock.map(|atom| Milestone {
            after: witness.labels.len(),
            formula: Formula::atom(atom),
            holds: true,
        })),
        steps: witness.labels,
        ending: Ending::Deadlock,
        values: witness.values,
        is_shortest: witness.is_shortest,
        is_sufficient: true,
    });
    Answer {
        truth: if plan.root.is_negated {
            !is_reached
        } else {
            is_reached
        },
        evidence,
        vacuity: Vacuity::default(),
        counts: found.counts,
        reduction: Reduction::On,
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Unknown => Self::Unknown,
            Self::True => Self::False,
        }
    }
}
