//! A run of one program from its start, and the goals that it has met.

use super::goal::{Goal, Goals};
use super::pairing::Pairing;
use super::position::Position;
use super::stage::{Move, Stage, stop_of};
use std::collections::BTreeMap;
use threadchart_criteria::Carrying;
use threadchart_ir::FunctionRef;
use threadchart_machine::Passage;

#[derive(Clone, Debug)]
pub struct Run {
    pub position: Position,
    pub pairing: Pairing,
    pub path: Vec<Move>,
    /// Each with the place in `path` at which it was first met.
    pub met: BTreeMap<usize, usize>,
}

impl Run {
    pub fn new(stage: &Stage) -> Self {
        Self {
            position: Position::initial(stage),
            pairing: Pairing::default(),
            path: Vec::new(),
            met: BTreeMap::new(),
        }
    }

    /// The position must allow the step.
    pub fn fire(&mut self, stage: &Stage, goals: &Goals, step: Move) {
        let now = self.path.len();
        let met = &mut self.met;
        self.pairing.watch(stage, &self.position, step, |meeting| {
            for &goal in goals.with_meeting(meeting) {
                met.entry(goal).or_insert(now);
            }
        });
        self.position.fire(stage, step);
        self.path.push(step);
        let passages = &stage.trace(step).passages;
        for mark in stage.marks(step) {
            for &goal in goals.with_mark(mark) {
                let is_met = match goals.get(goal) {
                    _ if self.met.contains_key(&goal) => false,
                    Some(&Goal::Carry(_, function, carrying)) => {
                        let earlier = passages.iter().position(|&it| stop_of(it) == Some(mark));
                        self.carries(stage, earlier.unwrap_or(0), function, carrying)
                    }
                    _ => true,
                };
                if is_met {
                    self.met.insert(goal, now);
                }
            }
        }
    }

    /// Whether the thread of the last step has the value, after `earlier` passages of that step.
    fn carries(
        &self,
        stage: &Stage,
        earlier: usize,
        function: FunctionRef,
        carrying: &Carrying,
    ) -> bool {
        let Some((&last, before)) = self.path.split_last() else {
            return false;
        };
        let own = before
            .iter()
            .filter(|&&it| stage.mover(it) == stage.mover(last));
        let passages = own.flat_map(|&it| &stage.trace(it).passages);
        let passages = passages.chain(&stage.trace(last).passages[..earlier]);
        let has_on_entry = carrying.gained.is_empty();
        let decided = passages.rev().find_map(|passage| match *passage {
            Passage::Entry(of) if of == function => Some(has_on_entry),
            Passage::Edge(of, edge, _) if of == function && carrying.gained.contains(&edge) => {
                Some(true)
            }
            Passage::Edge(of, edge, _) if of == function && carrying.lost.contains(&edge) => {
                Some(false)
            }
            _ => None,
        });
        decided.unwrap_or(has_on_entry)
    }
}
