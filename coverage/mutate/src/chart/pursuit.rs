//! Finds killing tests that lie too deep for a breadth-first search.
//!
//! A mutant follows the original's walks that pass its change until it looks different, and the
//! test is then cut down.

use super::inputs::Step;
use super::mutant::Mutant;
use super::original::Standing;
use super::sight::Moments;
use super::walks::{Walk, cues};
use crate::Halt;

/// How many walks a mutant of a program follows. It has very many siblings.
const WALKS_IN_A_PROGRAM: usize = 8;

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

pub fn killing_test(mutant: &Mutant) -> Option<Vec<Step>> {
    let original = mutant.original;
    let start = [Mutant::none(original).first().ok()?, mutant.first().ok()?];
    let most = if original.anatomy.is_program {
        WALKS_IN_A_PROGRAM
    } else {
        usize::MAX
    };
    let mut walks = original.walks().passing(mutant.locus.as_ref()).take(most);
    let test =
        walks.find_map(
            |walk| match walk.states.iter().position(|it| mutant.is_near(it))? {
                0 => walk.follow(mutant, 0, start.clone()),
                from => walk.follow(mutant, from, [0; 2].map(|_| walk.states[from].clone())),
            },
        )?;
    Some(shortened(mutant, start, test))
}

impl Walk {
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
