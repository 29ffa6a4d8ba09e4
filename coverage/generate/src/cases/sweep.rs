//! Searches a small chart breadth first, for the goals that steering has missed.

use super::goal::Goals;
use super::map::Map;
use super::pairing::Pairing;
use super::position::Position;
use super::run::Run;
use super::stage::Move;
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, VecDeque};

/// Bounds the number of states times their size.
const MOST_WORDS: usize = 1_200_000;

/// A shortest run to each wanted goal that it gets to, the longest first.
pub fn sweep(map: &Map, goals: &Goals, mut wanted: BTreeSet<usize>) -> Vec<Run> {
    let (stage, start) = (map.stage, Run::new(map.stage));
    let most_states = MOST_WORDS / (16 + start.position.states.len() + start.position.values.len());
    let mut seen: FxHashSet<(Position, Pairing)> = FxHashSet::default();
    // Each state's last step, and the state before that.
    let mut steps: Vec<(Move, Option<usize>)> = Vec::new();
    let mut pending = VecDeque::from([(start.position.clone(), start.pairing.clone(), None)]);
    let mut runs = Vec::new();
    while let Some((position, pairing, last)) = pending
        .pop_front()
        .filter(|_| seen.len() < most_states && !wanted.is_empty())
    {
        let moves = position.states.iter().flat_map(|&it| stage.moves_from(it));
        for step in moves.filter(|&it| map.is_ordinary(it) && position.allows(stage, it)) {
            let mut next = (position.clone(), pairing.clone());
            let mut hits: Vec<usize> = stage
                .marks(step)
                .into_iter()
                .flat_map(|it| goals.with_mark(it))
                .copied()
                .collect();
            next.1.watch(stage, &position, step, |it| {
                hits.extend(goals.with_meeting(it))
            });
            next.0.fire(stage, step);
            if hits.iter().any(|it| wanted.contains(it)) {
                let earlier =
                    std::iter::successors(last, |&it: &usize| steps[it].1).map(|it| steps[it].0);
                let path: Vec<_> = [step].into_iter().chain(earlier).collect();
                let mut run = start.clone();
                path.into_iter()
                    .rev()
                    .for_each(|it| run.fire(stage, goals, it));
                let is_useful = run.met.keys().filter(|it| wanted.remove(it)).count() > 0;
                runs.extend(is_useful.then_some(run));
            }
            if seen.insert(next.clone()) {
                pending.push_back((next.0, next.1, Some(steps.len())));
                steps.push((step, last));
            }
        }
    }
    runs.reverse();
    runs
}
