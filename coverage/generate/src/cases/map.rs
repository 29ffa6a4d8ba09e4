//! How far each thread is from a transition, leaving guards aside.

use super::position::Position;
use super::stage::{Move, Stage};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use threadchart_explore::Exceptions;
use threadchart_machine::{Deed, EffectKind, RegionId, StateId};

pub type Cost = u32;

/// Waiting needs another thread, and a tester can hardly make a call throw.
const WAIT: Cost = 12;
const OMISSION: Cost = 4;
const FAILURE: Cost = 30;
const EXCEPTION: Cost = 1000;

pub struct Map<'a> {
    pub stage: &'a Stage<'a>,
    pub exceptions: Exceptions,
}

/// Some transitions of one region, and the ways to them.
pub struct Target {
    pub region: RegionId,
    /// Sorted.
    moves: Vec<Move>,
    avoided: Vec<Move>,
    first: StateId,
    /// From each of the region's states.
    costs: Vec<Option<Cost>>,
}

impl<'a> Map<'a> {
    /// `None` for a step that no case may take.
    pub fn cost(&self, step: Move) -> Option<Cost> {
        let extra = match (&self.stage.trace(step).deed, self.stage.effect(step)) {
            (Deed::Strays, _) => return None,
            (Deed::StepsOver | Deed::Overflows, _) => OMISSION,
            (Deed::Receives(_) | Deed::Passes(_) | Deed::Joins { .. } | Deed::Enlists(_), _) => {
                WAIT
            }
            (_, Some(EffectKind::Exception)) if self.exceptions == Exceptions::LeftOut => {
                return None;
            }
            (_, Some(EffectKind::Exception)) => EXCEPTION,
            (_, Some(EffectKind::Closed)) => FAILURE,
            (_, Some(EffectKind::Refused)) => OMISSION,
            _ => 0,
        };
        Some(1 + extra)
    }

    /// It is no exception, and a case may take it.
    pub fn is_ordinary(&self, step: Move) -> bool {
        self.cost(step).is_some_and(|it| it < EXCEPTION)
    }

    /// `moves` are the region's own. No way to them takes one of `avoided`.
    pub fn target(&self, region: RegionId, mut moves: Vec<Move>, mut avoided: Vec<Move>) -> Target {
        moves.sort_unstable();
        avoided.sort_unstable();
        let states = &self.stage.program.regions[region].states;
        let first = states.start;
        let mut costs = vec![None; states.end.index() - first.index()];
        let source = |step| self.stage.transition(step).source;
        let mut pending: BinaryHeap<_> = moves.iter().map(|&it| Reverse((0, source(it)))).collect();
        while let Some(Reverse((cost, state))) = pending.pop() {
            let known: &mut Option<Cost> = &mut costs[state.index() - first.index()];
            if known.is_none() {
                *known = Some(cost);
                let ways = self.stage.moves_into(state).iter();
                let ways = ways.filter(|it| avoided.binary_search(it).is_err());
                pending.extend(
                    ways.filter_map(|&it| Some(Reverse((cost + self.cost(it)?, source(it))))),
                );
            }
        }
        Target {
            region,
            moves,
            avoided,
            first,
            costs,
        }
    }

    /// What it costs each thread to get to each of its states, by slot.
    pub fn outlook(&self, position: &Position) -> Vec<Option<Cost>> {
        let mut costs = vec![None; self.stage.slots()];
        let mut pending: BinaryHeap<_> =
            position.states.iter().map(|&it| Reverse((0, it))).collect();
        while let Some(Reverse((cost, state))) = pending.pop() {
            let known: &mut Option<Cost> = &mut costs[self.stage.slot(state)];
            if known.is_none() {
                *known = Some(cost);
                let ways = self.stage.moves_from(state);
                let after = |it| Some((cost + self.cost(it)?, self.stage.transition(it).target()));
                pending.extend(ways.filter_map(after).map(Reverse));
            }
        }
        costs
    }
}

impl Target {
    /// The states of its region.
    pub fn size(&self) -> usize {
        self.costs.len()
    }

    pub fn has(&self, step: Move) -> bool {
        self.moves.binary_search(&step).is_ok()
    }

    /// 0 where one of its transitions leaves the state.
    pub fn cost_from(&self, state: StateId) -> Option<Cost> {
        self.costs[state.index() - self.first.index()]
    }

    pub fn cost_by(&self, map: &Map, step: Move) -> Option<Cost> {
        if self.has(step) {
            return Some(0);
        }
        self.avoided.binary_search(&step).err()?;
        Some(map.cost(step)? + self.cost_from(map.stage.transition(step).target())?)
    }
}
