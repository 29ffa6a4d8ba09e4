//! Finds few runs of one program that meet many goals.

use super::goal::Goals;
use super::map::Map;
use super::pursuit::{Pursuit, estimate};
use super::run::Run;
use super::stage::Stage;
use super::sweep::sweep;
use super::wanted::Wanted;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use threadchart_explore::Exceptions;

/// Attempts at a goal from the start, and from the end of a run that has met others.
const FRESH_ATTEMPTS: usize = 20;
const LATER_ATTEMPTS: usize = 4;
/// A run is complete once it has failed at so many goals.
const PATIENCE: usize = 24;
/// It takes on no further goal that would make it longer than this, and than twice its first part.
const LONGEST_RUN: usize = 400;
/// The [`Pursuit::work`] for one program: about ten seconds. Once an eighth is spent, a goal gets no
/// more attempts from the start than later, so that hopeless ones leave something for the rest.
const MOST_WORK: usize = 120_000_000;
/// The work of telling one step of a run that is kept.
const TELLING_WORK: usize = 40;

/// Takes the goals that it meets out of `open`.
pub fn cover(stage: &Stage, goals: &Goals, open: &mut BTreeSet<usize>) -> Vec<Run> {
    // An exception is hard to bring about, so only the cases that need one have one.
    let maps = [Exceptions::LeftOut, Exceptions::Taken].map(|exceptions| Map { stage, exceptions });
    let (mut runs, mut work) = (Vec::new(), 0);
    for map in &maps {
        let mut pursuit = Pursuit::new(map, goals, work);
        runs.extend(cover_on(map, &mut pursuit, goals, open));
        work = pursuit.work;
    }
    runs
}

fn cover_on(
    map: &Map,
    pursuit: &mut Pursuit,
    goals: &Goals,
    open: &mut BTreeSet<usize>,
) -> Vec<Run> {
    let stage = map.stage;
    let start = Run::new(stage);
    let outlook = map.outlook(&start.position);
    let estimated = open
        .iter()
        .filter_map(|&it| Some((estimate(stage, &outlook, goals.get(it)?)?, it)));
    // What is far away passes much on its way.
    let mut charted = Vec::from_iter(estimated.map(|(cost, goal)| (Reverse(cost), goal)));
    charted.sort_unstable();
    let mut charted = Vec::from_iter(charted.into_iter().map(|it| it.1));
    // But not many of a lock's pairs. A run takes those in turn, so it needs room after its first.
    if charted.len() > stage.slots().max(LONGEST_RUN) {
        charted.reverse();
    }
    let mut wanted = Wanted::new(stage, goals, &charted);
    let mut runs = Vec::new();
    for &goal in &charted {
        let attempts = match pursuit.work {
            MOST_WORK.. => break,
            work if work < MOST_WORK / 8 => FRESH_ATTEMPTS,
            _ => LATER_ATTEMPTS,
        };
        if wanted.take(goal)
            && let Some(run) = pursuit.extend(&start, &outlook, goal, attempts)
        {
            let run = prolong(map, pursuit, run, &mut wanted);
            pursuit.work += run.path.len() * TELLING_WORK;
            for met in run.met.keys() {
                wanted.take(*met);
                open.remove(met);
            }
            runs.push(run);
        }
    }
    if stage.program.is_whole && map.exceptions == Exceptions::LeftOut {
        let missed = charted.into_iter().filter(|it| open.contains(it));
        for run in sweep(map, goals, missed.collect()) {
            run.met.keys().for_each(|it| _ = open.remove(it));
            runs.push(run);
        }
    }
    runs
}

/// Goes on to the nearest of the wanted goals, again and again.
fn prolong(map: &Map, pursuit: &mut Pursuit, mut run: Run, wanted: &mut Wanted) -> Run {
    let (mut failed, longest) = (Vec::new(), LONGEST_RUN.max(2 * run.path.len()));
    while failed.len() < PATIENCE && run.path.len() < longest {
        let outlook = map.outlook(&run.position);
        let is_done = |goal| run.met.contains_key(&goal) || failed.contains(&goal);
        let (near, estimates) = wanted.near(&outlook, is_done);
        pursuit.work += estimates + outlook.len() / 2;
        let mut near = near.into_iter().take(PATIENCE - failed.len());
        let longer = near.find_map(|goal| {
            let longer = pursuit.extend(&run, &outlook, goal, LATER_ATTEMPTS);
            let longer = longer.filter(|it| it.path.len() <= longest);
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
