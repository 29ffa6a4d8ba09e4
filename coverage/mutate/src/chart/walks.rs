//! Long runs of the original, which between them should fire every transition.
//!
//! A walk prefers the moves that have been made least. The later ones branch off an earlier walk,
//! where the least made move of all was on offer.

use super::inputs::Step;
use super::mutant::{Locus, Mutant};
use super::original::{Original, Standing};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use threadchart_machine::{Interpreter, StateId};

const WALKS: usize = 64;
const WALKS_FROM_THE_START: usize = 8;
/// Of the part of a walk that is its own, and of all of it.
const MOST_STEPS: (usize, usize) = (400, 600);

#[derive(Default)]
pub struct Walks {
    walks: Vec<Walk>,
    /// The walks whose own part has the state active, or takes the step.
    by_state: FxHashMap<StateId, Vec<Point>>,
    by_step: FxHashMap<Step, Vec<Point>>,
    /// By the step, and the first state that it enters.
    moves: IndexMap<(Step, Option<StateId>), Wear, FxBuildHasher>,
}

pub struct Walk {
    pub steps: Vec<Step>,
    /// Before each step, and after the last.
    pub states: Vec<Standing>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    position: usize,
    walk: usize,
}

struct Wear {
    /// How often the move was made, or a walk began with it.
    count: usize,
    /// The nearest to the start at which it was on offer.
    offer: Point,
}

impl Walks {
    pub fn new(original: &Original) -> Self {
        let mut walks = Self::default();
        for start in Mutant::none(original).first().iter().cycle().take(WALKS) {
            walks.add(original, start);
        }
        let lists = walks
            .by_state
            .values_mut()
            .chain(walks.by_step.values_mut());
        lists.for_each(|it| it.sort_unstable());
        walks
    }

    /// Those that take one of its inputs, then those that reach one of its states; the soonest first.
    pub fn passing(&self, locus: Option<&Locus>) -> impl Iterator<Item = &Walk> {
        let indices: IndexSet<usize, FxBuildHasher> = match locus {
            Some(Locus { sources, inputs }) => {
                let taking = inputs
                    .iter()
                    .flatten()
                    .filter_map(|it| self.by_step.get(it));
                let reaching = sources.iter().filter_map(|it| self.by_state.get(it));
                let lists = taking.map(|it| &it[..it.len().min(WALKS_FROM_THE_START / 2)]);
                lists
                    .chain(reaching.map(|it| &it[..]))
                    .flatten()
                    .map(|it| it.walk)
                    .collect()
            }
            None => (0..self.walks.len()).collect(),
        };
        indices.into_iter().map(|it| &self.walks[it])
    }

    fn add(&mut self, original: &Original, start: &Standing) {
        let mut walk = Walk {
            steps: Vec::new(),
            states: vec![start.clone()],
        };
        let rarest = self.moves.iter_mut().min_by_key(|it| it.1.count);
        let mut first = None;
        if let Some((key, wear)) = rarest.filter(|_| self.walks.len() >= WALKS_FROM_THE_START) {
            let (parent, fork) = (&self.walks[wear.offer.walk], wear.offer.position);
            walk = Walk {
                steps: parent.steps[..fork].to_vec(),
                states: parent.states[..=fork].to_vec(),
            };
            first = Some(key.0.clone());
            wear.count += 1;
        }
        let own = MOST_STEPS.0.min(5 * original.anatomy.sites.len());
        for position in (walk.steps.len()..MOST_STEPS.1).take(own) {
            let (point, from) = (
                Point {
                    position,
                    walk: self.walks.len(),
                },
                &walk.states[position],
            );
            for state in original.interpreter.active(&from.configuration) {
                point.note_in(self.by_state.entry(state).or_default());
            }
            let Some((step, target)) = self.choose(original, from, point, first.take()) else {
                break;
            };
            point.note_in(self.by_step.entry(step.clone()).or_default());
            walk.steps.push(step);
            walk.states.push(target);
        }
        self.walks.push(walk);
    }

    /// Chance decides among the moves that are about as worn, so that the walks differ.
    fn choose(
        &mut self,
        original: &Original,
        from: &Standing,
        point: Point,
        wanted: Option<Step>,
    ) -> Option<(Step, Standing)> {
        let interpreter = &original.interpreter;
        let offers = cues(original, interpreter, from, |_| true)
            .into_iter()
            .filter_map(|step| {
                let target = original.step(from, &step).target.clone().ok()??;
                let is_new = |&state: &StateId| !interpreter.is_active(&from.configuration, state);
                let entered = interpreter.leaves(&target.configuration).find(is_new);
                let entry = self.moves.entry((step.clone(), entered));
                let index = entry.index();
                let wear = entry.or_insert(Wear {
                    count: 0,
                    offer: point,
                });
                wear.offer = wear.offer.min(point);
                let hash = FxBuildHasher.hash_one((point.walk, point.position, index));
                let chance = 1 + (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize;
                let is_wanted = wanted.as_ref() == Some(&step);
                Some((
                    (!is_wanted, (1 + wear.count.isqrt()) * chance),
                    index,
                    step,
                    target,
                ))
            });
        let (_, index, step, target) = offers.min_by_key(|it| it.0)?;
        self.moves[index].count += 1;
        Some((step, target))
    }
}

impl Point {
    /// Only the first of each walk is kept.
    fn note_in(self, points: &mut Vec<Point>) {
        if points.last().is_none_or(|it| it.walk != self.walk) {
            points.push(self);
        }
    }
}

/// The steps that the transitions of the chosen active states wait for. In LES these are each of a
/// trigger's inputs, all of them together, and each of those with the environment's conditions.
pub fn cues(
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
