//! Chooses the next step toward a target: the thread's own, or that of one which it waits for.

use super::map::{Cost, Map, Target};
use super::obstacle::{Remedies, obstacles};
use super::position::Position;
use super::stage::Move;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use threadchart_machine::RegionId;

/// What each earlier use of a step adds to its cost, so that a thread leaves a rut.
const WEAR: Cost = 3;
/// A thread that runs is asked before one that has yet to start, and the environment last.
const NOT_STARTED: Cost = 200;
const ENVIRONMENT: Cost = 5000;
/// How many threads may wait for each other in a row.
const LONGEST_CHAIN: usize = 12;

/// How often a thread that moves alone takes one step.
const MOST_SPINS: Cost = 40;

pub struct Helm<'a> {
    map: &'a Map<'a>,
    remedies: Remedies<'a>,
    manner: Manner,
    uses: FxHashMap<Move, Cost>,
    /// Those that were looked at for the present step.
    asked: Vec<RegionId>,
}

/// What sets one attempt apart from another.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// Costs are off by less than this, or not at all for 0.
    pub whim: Cost,
    pub seed: usize,
    /// The environment is asked first.
    pub is_lazy: bool,
}

impl<'a> Helm<'a> {
    pub fn new(map: &'a Map<'a>) -> Self {
        Self {
            map,
            remedies: Remedies::new(map),
            manner: Manner::default(),
            uses: FxHashMap::default(),
            asked: Vec::new(),
        }
    }

    pub fn begin(&mut self, manner: Manner) {
        self.manner = manner;
        self.uses.clear();
    }

    /// A step that the position allows; `None` if it sees no way on.
    pub fn next(&mut self, position: &Position, target: &Target) -> Option<Move> {
        self.asked.clear();
        let step = self.toward(position, target, 0)?;
        self.wear(step);
        Some(step)
    }

    /// A step of the target's own thread that brings it nearer, or round a loop that does.
    pub fn next_alone(&mut self, position: &Position, target: &Target) -> Option<Move> {
        let step = self
            .toward(position, target, LONGEST_CHAIN)
            .filter(|&it| self.map.is_ordinary(it))?;
        self.wear(step);
        // A thread that only spins must let the others go on.
        (self.uses[&step] <= MOST_SPINS).then_some(step)
    }

    fn toward(&mut self, position: &Position, target: &Target, depth: usize) -> Option<Move> {
        self.asked.push(target.region);
        let stage = self.map.stage;
        let ways = stage.moves_from(position.states[target.region]);
        let ways = ways.filter_map(|it| match target.cost_by(self.map, it)? {
            0 if position.allows(stage, it) => Some((0, it)),
            cost => Some((1 + cost + self.bias(it), it)),
        });
        let mut ways: SmallVec<[_; 4]> = ways.collect();
        ways.sort_unstable();
        for (_, way) in ways {
            if position.allows(stage, way) {
                return Some(way);
            }
            if depth < LONGEST_CHAIN
                && let Some(step) = self.clear(position, way, depth + 1)
            {
                return Some(step);
            }
        }
        None
    }

    /// A step of another thread toward letting `blocked` fire.
    fn clear(&mut self, position: &Position, blocked: Move, depth: usize) -> Option<Move> {
        let stage = self.map.stage;
        let mut found = Vec::new();
        obstacles(
            stage,
            position,
            &stage.transition(blocked).guard,
            &mut found,
        );
        let remedies: Vec<_> = found.into_iter().map(|it| self.remedies.of(it)).collect();
        let targets = remedies.iter().flat_map(|it| it.iter());
        let mut targets: Vec<_> = targets
            .filter_map(|it| Some((self.effort(position, it)?, it)))
            .collect();
        targets.sort_by_key(|it| it.0);
        for (_, target) in targets {
            if !self.asked.contains(&target.region)
                && let Some(step) = self.toward(position, target, depth)
            {
                // The remedy may not be enough, and then other ways deserve their turn.
                if target.has(step) {
                    self.wear(blocked);
                }
                return Some(step);
            }
        }
        None
    }

    fn effort(&self, position: &Position, target: &Target) -> Option<Cost> {
        let (region, state) = (
            &self.map.stage.program.regions[target.region],
            position.states[target.region],
        );
        let reluctance = match region.is_environment {
            true if self.manner.is_lazy => return Some(0),
            true => ENVIRONMENT,
            false if state == region.states.start || state == region.end() => NOT_STARTED,
            false => 0,
        };
        let whim = self.whim((target.region.index(), usize::MAX)) * 8;
        Some(1 + target.cost_from(state)? + reluctance + whim)
    }

    fn bias(&self, step: Move) -> Cost {
        let uses = self.uses.get(&step).copied().unwrap_or(0);
        uses * WEAR + self.whim((step, uses as usize))
    }

    fn whim(&self, subject: (usize, usize)) -> Cost {
        let hash = FxBuildHasher.hash_one((self.manner.seed, subject));
        (FxBuildHasher.hash_one(hash) as Cost)
            .checked_rem(self.manner.whim)
            .unwrap_or(0)
    }

    fn wear(&mut self, step: Move) {
        *self.uses.entry(step).or_default() += 1;
    }
}
