//! A witness or a counter-example, in the model's own steps.

use super::labelling::Labelling;
use super::plan::Plan;
use super::terms::{Claim, Node, Terms};
use super::witness;
use crate::ctl::watched::{PASSING, Watched};
use crate::ctl::{Actor, Formula, Question};
use crate::{Label, Successors};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub steps: Vec<Label>,
    pub ending: Ending,
    /// Of the last state, which for a loop is also its first.
    pub values: IndexVec<VariableId, i64>,
    pub milestones: Vec<Milestone>,
    pub is_shortest: bool,
    /// The run shows the whole verdict. Otherwise some part of that is about other runs too.
    pub is_sufficient: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// What comes next does not matter.
    Open,
    Deadlock,
    Terminated,
    Loop {
        /// The steps from this one on repeat for ever.
        start: usize,
        /// Those that can move throughout the loop, and never do.
        starved: Vec<Actor>,
        /// Those that can move at some of its states, and never do.
        overtaken: Vec<Actor>,
    },
}

/// A part of the formula, and its truth at a point of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// How many steps come before it.
    pub after: usize,
    pub formula: Formula,
    pub holds: bool,
}

/// `None` if the claim is about all runs, so that no one shows anything.
pub(super) fn evidence(labelling: &mut Labelling, claim: Claim) -> Option<Evidence> {
    witness::has_run(labelling, claim).then_some(())?;
    let path = witness::path(labelling, claim)?;
    let (space, terms) = (labelling.space, &labelling.terms);
    let subject = &space.system.subject;
    let (mut steps, mut positions) = (Vec::new(), vec![0]);
    for &label in &path.labels {
        if label != PASSING {
            subject.unfold(label, &mut steps);
        }
        positions.push(steps.len());
    }
    let state = space.state(path.end);
    let ending = match path.loop_start {
        Some(start) => endless(
            &space.system,
            state,
            &path.labels[start..],
            positions[start],
        ),
        None => finite(&space.system, state, space.is_dead(path.end)),
    };
    // An event holds before the steps that were merged into its own, and has passed by their end.
    let ends_in_event = space.system.split(space.run.store.get(path.end)).1 != 0;
    let moments = |after: usize| match path
        .labels
        .get(after)
        .map_or(ends_in_event, |&it| it == PASSING)
    {
        true => positions[after - 1] + 1,
        false => positions[after],
    };
    let mut milestones = milestones(labelling.judge.question, terms, &path.claims, claim);
    milestones
        .iter_mut()
        .for_each(|it| it.after = moments(it.after));
    Some(Evidence {
        steps,
        ending,
        values: subject.values(state),
        milestones,
        is_shortest: path.is_shortest,
        is_sufficient: path.claims.iter().all(|it| is_shown(terms, it.1)),
    })
}

/// For a run of the whole system that ends in the goal.
pub(super) fn of_walk(
    system: &Watched,
    plan: &Plan,
    goal: Claim,
    mut steps: Vec<Label>,
    end: &[u64],
) -> Evidence {
    steps.retain(|&it| it != PASSING);
    let state = system.split(end).0;
    Evidence {
        milestones: milestones(
            plan.question,
            &plan.terms,
            &[(steps.len(), goal)],
            plan.root,
        ),
        steps,
        ending: finite(system, state, system.is_dead(end)),
        values: system.subject.values(state),
        is_shortest: false,
        is_sufficient: true,
    }
}

fn finite(system: &Watched, state: &[u64], is_dead: bool) -> Ending {
    match is_dead {
        false => Ending::Open,
        true if system.subject.is_proper_end(state) => Ending::Terminated,
        true => Ending::Deadlock,
    }
}

/// Whether it needs nothing but the claim that the run goes on with.
fn is_shown(terms: &Terms, claim: Claim) -> bool {
    let is_plain = |it| !terms.is_temporal(it);
    match (terms.nodes[claim.node], claim.is_negated) {
        _ if is_plain(claim) => true,
        (Node::And(..), true) | (Node::Next(_), false) => true,
        (Node::And(left, right), false) => is_plain(left) || is_plain(right),
        (Node::Until(stay, _) | Node::Globally(stay), false) => is_plain(stay),
        _ => false,
    }
}

/// The claims along the path that the user wrote, or their parts.
fn milestones(
    question: &Question,
    terms: &Terms,
    claims: &[(usize, Claim)],
    root: Claim,
) -> Vec<Milestone> {
    // The same formula makes the same nodes, whatever was added to the terms after it.
    let mut written = FxHashMap::default();
    Terms::new().add_showing(&question.property.formula, &mut |formula, claim| {
        written.entry(claim.node).or_insert((formula, claim));
    });
    let (mut milestones, mut seen) = (Vec::new(), BTreeSet::new());
    for &(after, claim) in claims.iter().filter(|it| it.1 != root) {
        let mut pending = vec![claim];
        while let Some(claim) = pending.pop() {
            match (terms.nodes[claim.node], written.get(&claim.node)) {
                _ if claim == Claim::TRUE || !seen.insert((after, claim)) => {}
                (Node::And(left, right), _) if !claim.is_negated => pending.extend([right, left]),
                // The run goes on with one of its alternatives.
                (Node::And(..), _) if terms.is_temporal(claim) => {}
                (_, Some(&(formula, own))) => milestones.push(Milestone {
                    after,
                    formula: formula.clone(),
                    holds: own == claim,
                }),
                (_, None) => {}
            }
        }
    }
    milestones
}

fn endless(system: &Watched, first: &[u64], cycle: &[Label], start: usize) -> Ending {
    let subject = &system.subject;
    let (mut state, mut scratch) = (first.to_vec(), Successors::default());
    let cycle: Vec<_> = cycle.iter().copied().filter(|&it| it != PASSING).collect();
    // For each actor, in how many of the states it can move.
    let mut chances: BTreeMap<Actor, usize> = BTreeMap::new();
    for &label in &cycle {
        let mut ready = BTreeSet::new();
        subject.each_ready(&state, &mut scratch, &mut |it| _ = ready.insert(it));
        ready
            .into_iter()
            .for_each(|it| *chances.entry(it).or_default() += 1);
        scratch.clear();
        subject.successors(&state, &mut scratch);
        if let Some((_, next)) = scratch.iter().find(|it| it.0 == label) {
            state = next.to_vec();
        }
    }
    for actor in cycle.iter().filter_map(|&it| subject.actor(it)) {
        chances.remove(&actor);
    }
    let (starved, overtaken) = chances.keys().partition(|it| chances[it] == cycle.len());
    Ending::Loop {
        start,
        starved,
        overtaken,
    }
}
