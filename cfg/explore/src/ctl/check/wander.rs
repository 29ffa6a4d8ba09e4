//! Looks for a goal that lies deeper than a breadth-first search has come, by seeded random walks.
//!
//! A walk mostly stays with one actor, since what lies deep in a program is mostly one thread far
//! ahead of the others. It can only find a run, and never rules one out.

use super::plan::Plan;
use super::space::Judge;
use super::terms::Claim;
use super::{Evidence, evidence};
use crate::ctl::Verifiable;
use crate::ctl::watched::{PASSING, Watched};
use crate::{Label, Successors, System};
use fastrand::Rng;
use rustc_hash::FxHashMap;

const MOST_STEPS: usize = 300_000;
const LONGEST_WALK: usize = 1500;
/// A walk changes its actor once in so many steps; the walks take these in turn.
const STRETCHES: [u32; 4] = [64, 256, 16, 2];

/// The shortest run that the walks find, within so many steps in all.
pub(super) fn wander(
    model: &dyn Verifiable,
    plan: &Plan,
    goal: Claim,
    most_steps: usize,
) -> Option<Evidence> {
    let (judge, mut system) = (
        Judge::new(plan.question),
        Watched::new(model, plan.question.events()),
    );
    let mut walker = Walker {
        rng: Rng::with_seed(1),
        left: most_steps.min(MOST_STEPS),
        successors: Successors::default(),
    };
    let is_goal = |system: &Watched, state: &[u64]| {
        judge.holds_in(system, &plan.terms, goal, state, &|| system.is_dead(state))
    };
    let mut best: Option<Evidence> = None;
    for stretch in STRETCHES.into_iter().cycle() {
        let room = best.as_ref().map_or(LONGEST_WALK, |it| it.steps.len());
        if walker.left == 0 || room == 0 {
            break;
        }
        if let Some((labels, state)) = walker.walk(&mut system, stretch, room, &is_goal) {
            best = Some(evidence::of_walk(&system, plan, goal, labels, &state));
        }
    }
    best
}

struct Walker {
    rng: Rng,
    left: usize,
    successors: Successors,
}

impl Walker {
    /// Without its cycles, and with the last state.
    fn walk(
        &mut self,
        system: &mut Watched,
        stretch: u32,
        room: usize,
        is_goal: &dyn Fn(&Watched, &[u64]) -> bool,
    ) -> Option<(Vec<Label>, Vec<u64>)> {
        let (mut state, mut actor) = (system.initial(), None);
        let mut ways: FxHashMap<Vec<u64>, Option<(Label, Vec<u64>)>> =
            FxHashMap::from_iter([(state.clone(), None)]);
        for _ in 0..room {
            self.left = self.left.checked_sub(1)?;
            self.successors.clear();
            system.successors(&state, &mut self.successors);
            if !self.successors.overflows.is_empty() {
                // The next walk has the room.
                system.widen(&self.successors.overflows);
                return None;
            }
            let actor_of = |label| (label != PASSING).then(|| system.subject.actor(label))?;
            let mut choices: Vec<_> = self.successors.iter().collect();
            if self.rng.u32(..stretch) > 0 && choices.iter().any(|it| actor_of(it.0) == actor) {
                choices.retain(|it| actor_of(it.0) == actor);
            }
            let (label, next) = self.rng.choice(choices)?;
            actor = actor_of(label).or(actor);
            let before = std::mem::replace(&mut state, next.to_vec());
            ways.entry(state.clone()).or_insert(Some((label, before)));
            if is_goal(system, &state) {
                let back = std::iter::successors(ways[&state].as_ref(), |it| ways[&it.1].as_ref());
                let labels: Vec<_> = back.map(|it| it.0).collect();
                return Some((labels.into_iter().rev().collect(), state));
            }
        }
        None
    }
}
