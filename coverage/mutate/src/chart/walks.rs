//! Finds killing tests that lie too deep for a breadth-first search.
//!
//! The original takes some long walks, which prefer what they have done least. A mutant follows
//! those that pass its change until it looks different, and the test is then cut down.

use super::inputs::Step;
use super::mutant::Mutant;
use super::original::{Original, Standing};
use super::sight::Moments;
use crate::Halt;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use threadchart_machine::{Interpreter, StateId};

const WALKS: usize = 64;
const LONGEST_WALK: usize = 400;
/// How many walks a mutant of a program follows. It has very many siblings.
const WALKS_IN_A_PROGRAM: usize = 8;

pub struct Walks {
    walks: Vec<Walk>,
    /// For each state, where it is first active on each walk, and that walk; the earliest first.
    arrivals: FxHashMap<StateId, Vec<(usize, usize)>>,
}

struct Walk {
    steps: Vec<Step>,
    /// Before each step, and after the last.
    states: Vec<Standing>,
}

/// The original's configuration, and the mutant's.
type Pair = [Standing; 2];

enum Outcome {
    Killed,
    /// Neither side has moved.
    Idle,
    Alike(Pair),
    /// No test can go on from here.
    Stuck,
}

impl Walks {
    pub fn new(original: &Original) -> Self {
        let mut taken = FxHashMap::default();
        let start = Mutant::none(original).first();
        let walks = start
            .iter()
            .flat_map(|start| (0..WALKS).map(move |it| (start, it)));
        let walks =
            Vec::from_iter(walks.map(|(start, seed)| Walk::new(original, start, seed, &mut taken)));
        let mut arrivals = FxHashMap::<_, Vec<(usize, usize)>>::default();
        for (index, walk) in walks.iter().enumerate() {
            for (position, standing) in walk.states.iter().enumerate() {
                for state in original.interpreter.active(&standing.configuration) {
                    let list = arrivals.entry(state).or_default();
                    if list.last().is_none_or(|it| it.1 != index) {
                        list.push((position, index));
                    }
                }
            }
        }
        arrivals.values_mut().for_each(|it| it.sort_unstable());
        Self { walks, arrivals }
    }

    pub fn killing_test(&self, mutant: &Mutant) -> Option<Vec<Step>> {
        let start = [self.walks.first()?.states[0].clone(), mutant.first().ok()?];
        let mut arrivals = match &mutant.locus {
            Some(locus) => locus
                .sources
                .iter()
                .filter_map(|it| self.arrivals.get(it))
                .flatten()
                .copied()
                .collect(),
            None => Vec::from_iter((0..self.walks.len()).map(|it| (0, it))),
        };
        arrivals.sort_unstable();
        if mutant.original.anatomy.is_program {
            arrivals.truncate(WALKS_IN_A_PROGRAM);
        }
        let mut seen = [false; WALKS];
        arrivals.retain(|it| !std::mem::replace(&mut seen[it.1], true));
        let test = arrivals.into_iter().find_map(|(from, walk)| {
            let walk = &self.walks[walk];
            let pair = if from == 0 {
                start.clone()
            } else {
                [0; 2].map(|_| walk.states[from].clone())
            };
            walk.follow(mutant, from, pair)
        })?;
        Some(shortened(mutant, start, test))
    }
}

impl Walk {
    /// `taken` counts how often all walks have taken each step into each state.
    fn new(
        original: &Original,
        start: &Standing,
        seed: usize,
        taken: &mut FxHashMap<(Step, Option<StateId>), usize>,
    ) -> Self {
        let mut walk = Self {
            steps: Vec::new(),
            states: vec![start.clone()],
        };
        for position in 0..LONGEST_WALK.min(5 * original.anatomy.sites.len()) {
            let (from, interpreter) = (&walk.states[position], &original.interpreter);
            let moves = cues(original, interpreter, from, |_| true)
                .into_iter()
                .filter_map(|step| {
                    let target = original.step(from, &step).target.clone().ok()??;
                    let entered = interpreter
                        .leaves(&target.configuration)
                        .find(|&it| !interpreter.is_active(&from.configuration, it));
                    Some(((step, entered), target))
                });
            // Chance decides among those that are about as worn, so that the walks differ.
            let wear = |key: &(Step, _)| {
                let chance = FxBuildHasher
                    .hash_one((seed, position, key))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    >> 54;
                (1 + taken.get(key).map_or(0, |it| it.isqrt())) * (1 + chance as usize)
            };
            let Some((key, target)) = moves.min_by_key(|it| wear(&it.0)) else {
                break;
            };
            walk.steps.push(key.0.clone());
            walk.states.push(target);
            *taken.entry(key).or_default() += 1;
        }
        walk
    }

    /// On the way, it also tries the steps that the changed transitions wait for.
    fn follow(&self, mutant: &Mutant, from: usize, mut pair: Pair) -> Option<Vec<Step>> {
        let test = |position: usize, last: &Step| {
            [&self.steps[..position], std::slice::from_ref(last)].concat()
        };
        let is_changed = |state| {
            mutant
                .locus
                .as_ref()
                .is_some_and(|it| it.sources.contains(&state))
        };
        for position in from..self.states.len() {
            let is_near = mutant.is_near(&pair[1]);
            if is_near {
                let mut asides =
                    cues(mutant.original, &mutant.interpreter, &pair[1], is_changed).into_iter();
                if let Some(step) =
                    asides.find(|it| matches!(advance(mutant, &pair, it), Outcome::Killed))
                {
                    return Some(test(position, &step));
                }
            }
            let step = self.steps.get(position)?;
            if !is_near && pair[0] == pair[1] {
                pair = [0; 2].map(|_| self.states[position + 1].clone());
                continue;
            }
            match advance(mutant, &pair, step) {
                Outcome::Killed => return Some(test(position, step)),
                Outcome::Idle => {}
                Outcome::Alike(next) => pair = next,
                Outcome::Stuck => return None,
            }
        }
        None
    }
}

/// The steps that the transitions of the chosen active states wait for. In LES these are each of a
/// trigger's inputs, all of them together, and each of those with the environment's conditions.
fn cues(
    original: &Original,
    interpreter: &Interpreter,
    from: &Standing,
    is_chosen: impl Fn(StateId) -> bool,
) -> Vec<Step> {
    let active = interpreter
        .active(&from.configuration)
        .filter(|&it| is_chosen(it));
    let mut steps = Vec::new();
    for transition in active.flat_map(|it| interpreter.leaving(it)) {
        let is_input = |event: &_| original.alphabet.events.contains(event);
        if transition.trigger.is_none() {
            steps.extend(
                transition
                    .inputs
                    .iter()
                    .copied()
                    .filter(is_input)
                    .map(|it| Step::of([it])),
            );
            continue;
        }
        let label = original.anatomy.terms().of_transition(transition);
        let nodes = label.parts[0].nodes();
        let events = Vec::from_iter(
            nodes
                .iter()
                .filter_map(|it| it.term.event())
                .filter(is_input),
        );
        let sensed = Vec::from_iter(
            nodes
                .iter()
                .filter_map(|it| interpreter.sensor(it.term.flag()?)),
        );
        for set in events.chunks(1).chain([&events[..]]) {
            steps.extend([set, &[set, &sensed].concat()].map(|it| Step::of(it.iter().copied())));
        }
    }
    steps.sort_unstable();
    steps.dedup();
    steps
}

fn advance(mutant: &Mutant, [ours, its]: &Pair, step: &Step) -> Outcome {
    let original = mutant.original;
    let (our_move, its_move) = (original.step(ours, step), mutant.take(its, step));
    let (our_target, its_target) = match (&our_move.target, &its_move.target) {
        (Ok(None), Ok(None)) => return Outcome::Idle,
        (Ok(a), Ok(b)) => (a.as_ref().unwrap_or(ours), b.as_ref().unwrap_or(its)),
        (Ok(_), Err(Halt::Fault(_))) => return Outcome::Killed,
        _ => return Outcome::Stuck,
    };
    let is_told_apart =
        original.plan.moments == Moments::Steps && our_move.outputs != its_move.outputs;
    match is_told_apart || mutant.looks_apart(our_target, its_target) {
        true => Outcome::Killed,
        false => Outcome::Alike([our_target.clone(), its_target.clone()]),
    }
}

/// Leaves out each run of steps, and then each event of a set, that the test kills without.
fn shortened(mutant: &Mutant, start: Pair, mut test: Vec<Step>) -> Vec<Step> {
    // A thread that has missed a step seldom gets back on its way, so such a try ends at once.
    let is_program = mutant.original.anatomy.is_program;
    let run = |from: &Pair, steps: &[Step]| {
        let (mut pair, mut kept) = (from.clone(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            match advance(mutant, &pair, step) {
                Outcome::Killed => {
                    return Some(
                        kept.into_iter()
                            .chain([at])
                            .map(|it| steps[it].clone())
                            .collect::<Vec<_>>(),
                    );
                }
                Outcome::Idle if !is_program => continue,
                Outcome::Alike(next) => pair = next,
                Outcome::Idle | Outcome::Stuck => break,
            }
            kept.push(at);
        }
        None
    };
    let widths: &[usize] = if is_program {
        &[1]
    } else {
        &[64, 16, 8, 4, 3, 2, 1, 2, 1]
    };
    for &width in widths {
        let mut pairs = vec![start.clone()];
        for (at, step) in test.iter().enumerate() {
            pairs.push(match advance(mutant, &pairs[at], step) {
                Outcome::Alike(next) => next,
                _ => pairs[at].clone(),
            });
        }
        for at in (0..test.len()).rev().step_by(width.div_ceil(4)) {
            if let Some(rest) = test.get(at + width..).and_then(|it| run(&pairs[at], it)) {
                test.splice(at.., rest);
            }
        }
    }
    for at in (0..test.len()).rev() {
        let set = test.get(at).filter(|it| it.0.len() > 1).cloned();
        for event in set.unwrap_or_default().0 {
            let mut smaller = test.clone();
            smaller
                .iter_mut()
                .skip(at)
                .take(1)
                .for_each(|step| step.0.retain(|it| *it != event));
            test = run(&start, &smaller).unwrap_or(test);
        }
    }
    test
}
