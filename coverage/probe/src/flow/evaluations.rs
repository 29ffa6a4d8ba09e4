//! Tells the evaluations of a decision apart, for MC/DC.
//!
//! Where one way leads to a condition, its outcome names the evaluation. Where several do, as to `c`
//! in `(a || b) && c`, they are numbered, and a slot adds that number up on the way.

use super::Credit;
use super::actions::{Program, Slot, Step};
use super::lanes::{PointId, Points};
use super::targets::Targets;
use rustc_hash::FxHashSet;
use threadchart_criteria::{Arrival, Evaluation, Goal, Logic, Requirement};
use threadchart_ir::{HookForm, Sequel, Span};

/// The ways that lead to one condition, in the order of their numbers.
#[derive(Clone, Default)]
struct Ways {
    evaluations: Vec<Evaluation>,
    /// One of several has no probe to say its number.
    is_blurred: bool,
    /// What each outcome that leads here does to the slot.
    numberings: Vec<(PointId, Numbering)>,
}

#[derive(Clone, Copy)]
enum Numbering {
    Is(u32),
    GrowsBy(u32),
}

pub fn track(
    requirements: &[&Requirement],
    points: &Points,
    targets: &mut Targets,
    program: &mut Program,
) {
    let mut done = FxHashSet::default();
    for (logic, _) in requirements.iter().filter_map(|it| it.condition()) {
        if done.insert(logic.id) && logic.evaluations().is_some() {
            track_one(logic, points, targets, program);
        }
    }
}

fn track_one(logic: &Logic, points: &Points, targets: &mut Targets, program: &mut Program) {
    let count = logic.conditions.len();
    let mut ways = vec![Ways::default(); count];
    ways[0].evaluations.push(Evaluation(vec![None; count]));
    let mut slot: Option<Slot> = None;
    for (index, condition) in logic.conditions.iter().enumerate() {
        let own = std::mem::take(&mut ways[index]);
        let is_single = own.evaluations.len() == 1;
        let counter = (!is_single && !own.is_blurred)
            .then(|| *slot.get_or_insert_with(|| program.new_slot()));
        for (point, numbering) in own.numberings {
            match (counter, numbering) {
                (Some(slot), Numbering::Is(number)) => {
                    program.push(point, None, Step::Set(slot, number))
                }
                (Some(slot), Numbering::GrowsBy(more @ 1..)) => {
                    program.push(point, None, Step::Add(slot, more))
                }
                _ => {}
            }
        }
        for (value, outcome) in [false, true].into_iter().zip(&condition.outcomes) {
            if outcome.spots.is_empty() {
                continue;
            }
            let mut evaluations = own.evaluations.clone();
            evaluations
                .iter_mut()
                .for_each(|it| it.0[index] = Some(value));
            let point = point_of(points, condition.span, value);
            let credit = |it: &Evaluation| Credit::Evaluation(logic.id, it.clone());
            match outcome.sequel {
                Sequel::Condition(next) => {
                    let next = &mut ways[next];
                    let first = next.evaluations.len() as u32;
                    match point {
                        Some(point) if is_single => {
                            next.numberings.push((point, Numbering::Is(first)))
                        }
                        Some(point) if counter.is_some() => {
                            next.numberings.push((point, Numbering::GrowsBy(first)))
                        }
                        _ => next.is_blurred = true,
                    }
                    next.evaluations.append(&mut evaluations);
                }
                Sequel::Verdict(_) if is_single => {
                    let goal = Goal {
                        spots: outcome.spots.clone(),
                        arrival: Arrival::Exact,
                    };
                    targets.add(&goal, credit(&evaluations[0]));
                }
                Sequel::Verdict(_) => {
                    if let Some((point, slot)) = point.zip(counter) {
                        let table = evaluations.iter().map(|it| vec![credit(it)]);
                        program.push(point, None, Step::HitOneOf(slot, table.collect()));
                    }
                }
            }
        }
    }
}

/// The point at that outcome, if there is one that sees the slots.
fn point_of(points: &Points, condition: Span, value: bool) -> Option<PointId> {
    let matched = || points.find(condition, HookForm::Matched).filter(|_| value);
    let point = points
        .find(condition, HookForm::Outcome(value))
        .or_else(matched);
    point.filter(|&it| points.all[it].scope.is_some())
}
