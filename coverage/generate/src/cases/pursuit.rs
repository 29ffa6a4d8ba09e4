//! Extends a run until it meets one goal, by bringing the threads that matter to their places.

use super::goal::{Goal, Goals, Mark, Meeting};
use super::map::{Cost, Map, Target};
use super::run::Run;
use super::stage::{Move, Stage};
use super::steer::{Helm, Manner};
use threadchart_criteria::Stop;
use threadchart_machine::{Deed, RegionId};
use threadchart_pcfg::EdgeKind;

/// The most steps of one attempt, beyond the cost of the shortest way.
const LONGEST_ATTEMPT: usize = 2500;
/// How often an attempt goes through its phases.
const ROUNDS: usize = 3;
/// How many earlier messages or permits a receiver takes to get to the one that is meant.
const BACKLOG: usize = 16;
/// How many choices of threads and objects are weighed for one goal.
const MOST_CASTINGS: usize = 4096;

/// The [`Pursuit::work`] of choosing and taking one step.
const STEP_WORK: usize = 5;

/// The orders in which two threads are brought to their places.
const ORDERS: usize = 4;

pub struct Pursuit<'a> {
    map: &'a Map<'a>,
    goals: &'a Goals<'a>,
    helm: Helm<'a>,
    /// Counted in what it takes to estimate one goal's cost.
    pub work: usize,
}

/// Who does what for a goal.
struct Casting {
    cost: Cost,
    first: Option<Vec<Move>>,
    last: Vec<Move>,
    avoided: Vec<Move>,
}

#[derive(Clone, Copy)]
enum Phase<'t> {
    /// Stops just before one of its transitions.
    Approach(&'t Target),
    Fire(&'t Target),
    /// Fires the first, and meanwhile brings the second back to its place whenever it has left.
    FireAt(&'t Target, &'t Target),
}

impl<'a> Pursuit<'a> {
    pub fn new(map: &'a Map<'a>, goals: &'a Goals<'a>, work: usize) -> Self {
        let helm = Helm::new(map);
        Self {
            map,
            goals,
            helm,
            work,
        }
    }

    /// `outlook` is that of the run's position.
    pub fn extend(
        &mut self,
        run: &Run,
        outlook: &[Option<Cost>],
        goal: usize,
        attempts: usize,
    ) -> Option<Run> {
        let stage = self.map.stage;
        let mut castings = castings(stage, outlook, self.goals.get(goal)?);
        castings.sort_by_key(|it| it.cost);
        castings.first()?;
        (0..attempts).find_map(|attempt| {
            let (order, turn) = (attempt % ORDERS, attempt / ORDERS);
            let casting = &castings[turn % castings.len()];
            let target = |moves: &[Move], avoided: &[Move]| {
                self.map
                    .target(stage.mover(moves[0]), moves.to_vec(), avoided.to_vec())
            };
            let last = target(&casting.last, &casting.avoided);
            let first = casting.first.as_ref().map(|it| target(it, &[]));
            let is_pair = first.as_ref().is_some_and(|it| it.region != last.region);
            let phases = match (&first, order) {
                (None, _) => vec![Phase::Fire(&last)],
                (Some(first), 0) if is_pair => vec![
                    Phase::Approach(&last),
                    Phase::Fire(first),
                    Phase::Fire(&last),
                ],
                (Some(first), 2) if is_pair => vec![
                    Phase::Approach(first),
                    Phase::Approach(&last),
                    Phase::Fire(first),
                    Phase::Fire(&last),
                ],
                (Some(first), 3) if is_pair => {
                    vec![Phase::FireAt(first, &last), Phase::Fire(&last)]
                }
                (Some(first), _) => vec![Phase::Fire(first), Phase::Fire(&last)],
            };
            let variation = if is_pair { turn } else { attempt };
            self.helm.begin(Manner {
                whim: [0, 8, 40][variation.min(1 + variation % 2)],
                seed: attempt,
                is_lazy: variation % 3 == 1,
            });
            let searched = last.size() + first.as_ref().map_or(0, Target::size);
            self.work += searched / 2 + run.met.len() / 4;
            let limit = run.path.len() + LONGEST_ATTEMPT + casting.cost as usize;
            self.attempt(run.clone(), goal, &phases, limit)
        })
    }

    fn attempt(
        &mut self,
        mut run: Run,
        goal: usize,
        phases: &[Phase],
        limit: usize,
    ) -> Option<Run> {
        let queues = matches!(self.goals.get(goal), Some(Goal::Meet(it)) if matches!(it.kind, EdgeKind::Channel | EdgeKind::Signal | EdgeKind::Join));
        for _ in 0..ROUNDS {
            let again = phases
                .last()
                .into_iter()
                .cycle()
                .take(if queues { BACKLOG } else { 0 });
            for (index, &phase) in phases.iter().chain(again).enumerate() {
                let is_done = self.play(&mut run, goal, phase, limit);
                if run.met.contains_key(&goal) {
                    return Some(run);
                }
                match is_done {
                    false if index < phases.len() => return None,
                    false => break,
                    true => {}
                }
            }
        }
        None
    }

    /// Returns whether the phase came to its end. It stops as soon as the goal is met.
    fn play(&mut self, run: &mut Run, goal: usize, phase: Phase, limit: usize) -> bool {
        let (Phase::Approach(target) | Phase::Fire(target) | Phase::FireAt(target, _)) = phase;
        while run.path.len() < limit && !run.met.contains_key(&goal) {
            let is_there =
                |target: &Target| target.cost_from(run.position.states[target.region]) == Some(0);
            if is_there(target) && matches!(phase, Phase::Approach(_)) {
                return true;
            }
            let first = match phase {
                Phase::FireAt(_, other) if !is_there(other) => {
                    self.helm.next_alone(&run.position, other)
                }
                _ => None,
            };
            let Some(step) = first.or_else(|| self.helm.next(&run.position, target)) else {
                break;
            };
            self.work += STEP_WORK;
            run.fire(self.map.stage, self.goals, step);
            if target.has(step) {
                return true;
            }
        }
        false
    }
}

/// What it costs at least to meet the goal; `None` if a thread can no longer get to its place.
pub fn estimate(stage: &Stage, outlook: &[Option<Cost>], goal: &Goal) -> Option<Cost> {
    let last = cost_to_end(stage, outlook, goal)?;
    match goal {
        Goal::Meet(meeting) => {
            Some(last + cost_of(stage, outlook, stage.marked(Mark::Gives(meeting.from)))?)
        }
        _ => Some(last),
    }
}

/// The part of that for the thread which completes the goal.
pub fn cost_to_end(stage: &Stage, outlook: &[Option<Cost>], goal: &Goal) -> Option<Cost> {
    let cost = |mark| cost_of(stage, outlook, stage.marked(mark));
    goal.last_marks().into_iter().filter_map(cost).min()
}

fn cost_of(stage: &Stage, outlook: &[Option<Cost>], moves: &[Move]) -> Option<Cost> {
    let costs = moves
        .iter()
        .filter_map(|&it| outlook[stage.slot(stage.transition(it).source)]);
    costs.min()
}

fn castings(stage: &Stage, outlook: &[Option<Cost>], goal: &Goal) -> Vec<Casting> {
    let marked = |marks: &mut dyn Iterator<Item = Mark>| {
        let mut moves: Vec<_> = marks.flat_map(|it| stage.marked(it)).copied().collect();
        moves.sort_unstable();
        moves
    };
    let last = marked(&mut goal.last_marks().into_iter());
    let cast = |first: Option<Vec<Move>>, last: Vec<Move>, avoided| {
        let before = first
            .as_ref()
            .map_or(Some(0), |it| cost_of(stage, outlook, it))?;
        let cost = before + cost_of(stage, outlook, &last)?;
        Some(Casting {
            cost,
            first,
            last,
            avoided,
        })
    };
    let lasts = by_region(stage, &last);
    match *goal {
        Goal::Reach(_) => lasts
            .filter_map(|it| cast(None, it.to_vec(), Vec::new()))
            .collect(),
        Goal::Carry(_, function, carrying) => {
            let [gained, lost] = [&carrying.gained, &carrying.lost].map(|edges| {
                marked(&mut edges.iter().map(|&it| Mark::Stop(function, Stop::Edge(it))))
            });
            let castings = lasts.filter_map(|last| {
                let own = gained
                    .iter()
                    .filter(|&&it| stage.mover(it) == stage.mover(last[0]));
                let first = (!carrying.gained.is_empty()).then(|| own.copied().collect());
                cast(first, last.to_vec(), lost.clone())
            });
            castings.collect()
        }
        Goal::Meet(meeting) => {
            let firsts = || by_region(stage, stage.marked(Mark::Gives(meeting.from)));
            let pairs = lasts.flat_map(|last| firsts().map(move |first| (first, last)));
            let ends = pairs.flat_map(|(first, last)| matching_ends(stage, meeting, first, last));
            let ends = ends.take(MOST_CASTINGS);
            ends.filter_map(|(first, last)| cast(Some(first), last, Vec::new()))
                .collect()
        }
    }
}

fn by_region<'m>(stage: &Stage, moves: &'m [Move]) -> impl Iterator<Item = &'m [Move]> {
    moves.chunk_by(|&a, &b| stage.mover(a) == stage.mover(b))
}

/// The transitions of two regions that can meet, once for each object on which they can.
fn matching_ends(
    stage: &Stage,
    meeting: Meeting,
    first: &[Move],
    last: &[Move],
) -> Vec<(Vec<Move>, Vec<Move>)> {
    let [giver, taker]: [RegionId; 2] = [first, last].map(|it| stage.mover(it[0]));
    let those = |moves: &[Move], fits: &dyn Fn(Move) -> bool| -> Vec<Move> {
        moves.iter().copied().filter(|&it| fits(it)).collect()
    };
    let deed = |step| &stage.trace(step).deed;
    match meeting.kind {
        EdgeKind::Spawn => {
            let spawns = |it| matches!(deed(it), Deed::Spawns(child) if *child == taker);
            vec![(those(first, &spawns), last.to_vec())]
        }
        EdgeKind::Join => {
            let joins =
                |it| matches!(deed(it), Deed::Joins { regions, .. } if regions.contains(&giver));
            vec![(first.to_vec(), those(last, &joins))]
        }
        _ if !stage.are_two(giver, taker) => Vec::new(),
        _ => {
            let mut objects: Vec<_> = last.iter().flat_map(|&it| stage.resources(it)).collect();
            objects.sort_unstable();
            objects.dedup();
            let on = objects.into_iter().map(|object| {
                let uses = |it| stage.resources(it).contains(object);
                let wakes_other =
                    |it| matches!(deed(it), Deed::Notifies(_, Some(woken)) if *woken != taker);
                (
                    those(first, &|it| uses(it) && !wakes_other(it)),
                    those(last, &uses),
                )
            });
            on.filter(|it| !it.0.is_empty()).collect()
        }
    }
}
