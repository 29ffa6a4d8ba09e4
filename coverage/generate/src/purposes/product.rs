//! The model beside a purpose, one input or output at a time, with its silences.

use super::behaviour::{Behaviour, KindId, Step};
use super::interface::{Action, names};
use super::{Fate, Observation, Purpose};
use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// The model goes on after the purpose has refused: what it may do there is still no failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    /// Both are those after the step that is under way.
    state: usize,
    purpose: usize,
    /// That step, and how many of its actions have been seen.
    under_way: Option<(KindId, usize)>,
}

/// Where the model can be after some trace. It is closed under internal steps.
pub(super) type Places = BTreeSet<Place>;

pub(super) struct Product<'a> {
    behaviour: &'a Behaviour,
    purpose: &'a Purpose,
    /// The states on cycles of internal steps.
    divergent: FixedBitSet,
    moves: FxHashMap<(usize, KindId), usize>,
}

#[derive(Default)]
pub(super) struct Ways<'a> {
    /// Each with whether the model says what follows wherever it is.
    pub stimuli: Vec<(&'a str, Places, bool)>,
    pub observations: Vec<(Observation, Places)>,
}

impl<'a> Product<'a> {
    pub fn new(behaviour: &'a Behaviour, purpose: &'a Purpose) -> Self {
        let steps = behaviour.steps.iter().enumerate();
        let internal = steps.flat_map(|(state, steps)| {
            let own = steps
                .iter()
                .filter(|it| behaviour.kinds[it.kind].actions.is_empty());
            own.map(move |it| (state as u32, it.target as u32))
        });
        let graph = DiGraph::<(), ()>::from_edges(internal);
        let components = kosaraju_scc(&graph).into_iter();
        let cycles = components.filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        Self {
            behaviour,
            purpose,
            divergent: cycles.flatten().map(|it| it.index()).collect(),
            moves: FxHashMap::default(),
        }
    }

    pub fn start(&mut self) -> Places {
        let first = Place {
            state: 0,
            purpose: 0,
            under_way: None,
        };
        self.closed(Places::from([first]))
    }

    pub fn accepts(&self, places: &Places) -> bool {
        let mut settled = places.iter().filter(|it| it.under_way.is_none());
        settled.any(|it| self.purpose.fate(it.purpose) == Some(Fate::Accept))
    }

    pub fn refuses(&self, places: &Places) -> bool {
        places
            .iter()
            .all(|it| self.purpose.fate(it.purpose) == Some(Fate::Refuse))
    }

    pub fn can_speak(&self, places: &Places) -> bool {
        let is_output = |step: &Step| matches!(self.first_action(step), Some(Action::Output(_)));
        places
            .iter()
            .any(|it| it.under_way.is_some() || self.steps(it).iter().any(is_output))
    }

    pub fn ways(&mut self, places: &Places) -> Ways<'a> {
        let kinds = &self.behaviour.kinds;
        let mut inputs: BTreeMap<&str, Places> = BTreeMap::new();
        let mut outputs: BTreeMap<&str, Places> = BTreeMap::new();
        for place in places {
            let steps = self.steps(place).iter().map(|it| self.begin(place, it));
            for next in steps.chain([*place]) {
                let Some((kind, seen)) = next.under_way else {
                    continue;
                };
                let (map, action) = match &kinds[kind].actions[seen] {
                    Action::Input(name) => (&mut inputs, name),
                    Action::Output(name) => (&mut outputs, name),
                };
                let under_way =
                    Some((kind, seen + 1)).filter(|it| it.1 < kinds[kind].actions.len());
                map.entry(action)
                    .or_default()
                    .insert(Place { under_way, ..next });
            }
        }
        let mut ways = Ways::default();
        for (input, next) in inputs {
            let is_safe = places.iter().all(|it| self.comes_to_take(it, input));
            ways.stimuli.push((input, self.closed(next), is_safe));
        }
        for (output, next) in outputs {
            ways.observations
                .push((Observation::Output(output.to_owned()), self.closed(next)));
        }
        let silent: Places = places
            .iter()
            .copied()
            .filter(|it| self.is_quiescent(it))
            .collect();
        if !silent.is_empty() {
            ways.observations
                .push((Observation::Silence, self.closed(silent)));
        }
        ways
    }

    fn is_quiescent(&self, place: &Place) -> bool {
        let is_input = |step: &Step| matches!(self.first_action(step), Some(Action::Input(_)));
        place.under_way.is_none()
            && (self.divergent.contains(place.state) || self.steps(place).iter().all(is_input))
    }

    /// It takes the input, or else moves on unseen to places that are asked too.
    fn comes_to_take(&self, place: &Place, input: &str) -> bool {
        self.steps(place)
            .iter()
            .any(|step| match self.first_action(step) {
                Some(action) => matches!(action, Action::Input(name) if name == input),
                None => !self.divergent.contains(place.state),
            })
    }

    fn closed(&mut self, mut places: Places) -> Places {
        let mut pending = Vec::from_iter(places.iter().copied());
        while let Some(place) = pending.pop() {
            for step in self.steps(&place) {
                if self.first_action(step).is_none() {
                    let next = self.begin(&place, step);
                    pending.extend(places.insert(next).then_some(next));
                }
            }
        }
        places
    }

    fn steps(&self, place: &Place) -> &'a [Step] {
        match place.under_way {
            Some(_) => &[],
            None => &self.behaviour.steps[place.state],
        }
    }

    fn first_action(&self, step: &Step) -> Option<&'a Action> {
        self.behaviour.kinds[step.kind].actions.first()
    }

    /// With none of the step's actions seen yet.
    fn begin(&mut self, from: &Place, step: &Step) -> Place {
        let entry = self.moves.entry((from.purpose, step.kind));
        Place {
            state: step.target,
            purpose: *entry
                .or_insert_with(|| follow(self.behaviour, self.purpose, from.purpose, step.kind)),
            under_way: self.first_action(step).map(|_| (step.kind, 0)),
        }
    }
}

/// An edge takes a whole step by its label. Failing that, each action moves the purpose in turn.
fn follow(behaviour: &Behaviour, purpose: &Purpose, state: usize, kind: KindId) -> usize {
    let kind = &behaviour.kinds[kind];
    let loose = |state: usize| {
        let edges = purpose.states[state].edges.iter();
        edges.filter(|it| behaviour.kind_labelled(&it.0).is_none())
    };
    let by_pattern = || {
        loose(state)
            .find(|it| names(&it.0, &kind.label))
            .map(|it| it.1)
    };
    match purpose.target(state, &kind.label).or_else(by_pattern) {
        Some(target) => target,
        None if kind.actions.is_empty() => purpose.states[state].otherwise,
        None => kind.actions.iter().fold(state, |state, action| {
            let edge = loose(state).find(|it| action.is_named(&it.0));
            edge.map_or(purpose.states[state].otherwise, |it| it.1)
        }),
    }
}
