//! Finds few runs of one program that meet many goals.

use super::goal::Goals;
use super::map::Map;
use super::pursuit::{Pursuit, estimate};
use super::run::Run;
use super::stage::Stage;
use super::sweep::sweep;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use threadchart_explore::Exceptions;

/// Attempts at a goal from the start, and from the end of a run that has met others.
const FRESH_ATTEMPTS: usize = 20;
const LATER_ATTEMPTS: usize = 4;
/// A run is complete once it has failed at so many goals.
const PATIENCE: usize = 24;
/// It takes on no further goal that would make it longer than this.
const LONGEST_RUN: usize = 400;

/// Takes the goals that it meets out of `open`.
pub fn cover(stage: &Stage, goals: &Goals, open: &mut BTreeSet<usize>) -> Vec<Run> {
    // An exception is hard to bring about, so only the cases that need one have one.
    let maps = [Exceptions::LeftOut, Exceptions::Taken].map(|exceptions| Map { stage, exceptions });
    maps.iter()
        .flat_map(|map| cover_on(map, goals, open))
        .collect()
}

fn cover_on(map: &Map, goals: &Goals, open: &mut BTreeSet<usize>) -> Vec<Run> {
    let stage = map.stage;
    let mut pursuit = Pursuit::new(map, goals);
    let start = Run::new(stage);
    let outlook = map.outlook(&start.position);
    let estimated = open
        .iter()
        .filter_map(|&it| Some((estimate(stage, &outlook, goals.get(it)?)?, it)));
    // What is far away passes much on its way.
    let mut wanted: Vec<_> = estimated
        .map(|(cost, goal)| (Reverse(cost), goal))
        .collect();
    wanted.sort_unstable();
    let mut wanted: Vec<_> = wanted.into_iter().rev().map(|it| it.1).collect();
    let charted: BTreeSet<_> = wanted.iter().copied().collect();
    let mut runs = Vec::new();
    while let Some(goal) = wanted.pop() {
        if let Some(run) = pursuit.extend(&start, &outlook, goal, FRESH_ATTEMPTS) {
            let run = prolong(map, &mut pursuit, goals, run, &wanted);
            wanted.retain(|it| !run.met.contains_key(it));
            open.retain(|it| !run.met.contains_key(it));
            runs.push(run);
        }
    }
    if stage.program.is_whole && map.exceptions == Exceptions::LeftOut {
        for run in sweep(map, goals, &charted & open) {
            open.retain(|it| !run.met.contains_key(it));
            runs.push(run);
        }
    }
    runs
}

/// Goes on to the nearest of the wanted goals, again and again.
fn prolong(map: &Map, pursuit: &mut Pursuit, goals: &Goals, mut run: Run, wanted: &[usize]) -> Run {
    let mut failed = Vec::new();
    while failed.len() < PATIENCE && run.path.len() < LONGEST_RUN {
        let outlook = map.outlook(&run.position);
        let left = wanted
            .iter()
            .filter(|it| !run.met.contains_key(it) && !failed.contains(*it));
        let left =
            left.filter_map(|&it| Some((estimate(map.stage, &outlook, goals.get(it)?)?, it)));
        let mut left: Vec<_> = left.collect();
        left.sort_unstable();
        let longer = left
            .into_iter()
            .take(PATIENCE - failed.len())
            .find_map(|(_, goal)| {
                let longer = pursuit.extend(&run, &outlook, goal, LATER_ATTEMPTS);
                let longer = longer.filter(|it| it.path.len() <= LONGEST_RUN);
                failed.extend(longer.is_none().then_some(goal));
                longer
            });
        match longer {
            Some(longer) => run = longer,
            None => break,
        }
    }
    run
}
