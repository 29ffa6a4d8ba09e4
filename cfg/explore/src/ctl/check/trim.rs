//! Takes the needless steps out of a run that a reduced search or a random walk found.
//!
//! Both let threads run ahead that have no part in the verdict.

use super::{Ending, Evidence};
use crate::Label;
use crate::ctl::{EventSpan, Observation, Subject, Verifiable};
use crate::system::take;
use std::collections::BTreeSet;

/// Each step that is tried costs a replay.
const MOST_STEPS: usize = 2000;

/// Drops an actor's last step for as long as the rest can still be run, and looks the same to the
/// observer. That is right only for a finite run that shows the verdict by itself.
pub(super) fn trim(evidence: &mut Evidence, model: &dyn Verifiable, observation: &Observation) {
    let (subject, span) = (&mut *model.subject(), model.event_span());
    if evidence.ending != Ending::Open
        || !evidence.is_sufficient
        || evidence.steps.len() > MOST_STEPS
    {
        return;
    }
    let Some((seen, _)) = replay(subject, &evidence.steps, observation) else {
        return;
    };
    if span == EventSpan::UntilNextStep && !observation.signals.is_clear() {
        return;
    }
    let mut needed = BTreeSet::new();
    for index in (0..evidence.steps.len()).rev() {
        let actor = subject.actor(evidence.steps[index]);
        if needed.contains(&actor) {
            continue;
        }
        let mut steps = evidence.steps.clone();
        steps.remove(index);
        match replay(subject, &steps, observation) {
            Some((own, state)) if own == seen => {
                (evidence.steps, evidence.values) = (steps, subject.values(&state));
                let later = evidence.milestones.iter_mut().filter(|it| it.after > index);
                later.for_each(|it| it.after -= 1);
            }
            _ => _ = needed.insert(actor),
        }
    }
}

/// The truth of each condition, with the step if it is an event, whenever there is news.
type Sights = Vec<(Vec<bool>, Option<Label>)>;

/// Also returns the last state. `None` if a step is not possible.
fn replay(
    subject: &mut dyn Subject,
    steps: &[Label],
    observation: &Observation,
) -> Option<(Sights, Vec<u64>)> {
    let look = |subject: &dyn Subject, state: &[u64]| {
        Vec::from_iter(
            observation
                .conditions
                .iter()
                .map(|it| subject.holds(state, it)),
        )
    };
    let mut state = subject.initial();
    let mut sights = vec![(look(subject, &state), None)];
    for &label in steps {
        let next = take(subject, &mut state, label)?;
        let mut is_event = false;
        subject.each_signal(&state, label, &mut |it| {
            is_event |= observation.signals.contains(it)
        });
        state = next;
        let truths = look(subject, &state);
        let event = is_event.then_some(label);
        if event.is_some() || sights.last().is_none_or(|it| it.0 != truths) {
            sights.push((truths, event));
        }
    }
    Some((sights, state))
}
