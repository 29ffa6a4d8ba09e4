//! Which events are broadcast, which come from outside, and which sets of those can matter.

use super::Reader;
use crate::{Action, EMPTY_STEP, EventId, Recipient, StateId, StateKind, Statechart};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The most sets of events that are listed as inputs.
const MOST_SETS: usize = 10_000;

/// Each set is sorted, and the empty one is always there. `None` past [`MOST_SETS`].
type Family = Option<BTreeSet<Vec<EventId>>>;

impl Reader<'_> {
    /// `heard` has the events of each transition's trigger.
    pub(super) fn finish(mut self, heard: &[Vec<EventId>]) -> Statechart {
        let mut broadcast = self.mark_outputs(heard);
        broadcast.retain(|it| !self.inputs.contains(it));
        let external = |events: &[EventId]| {
            Vec::from_iter(events.iter().copied().filter(|it| !broadcast.contains(it)))
        };
        let names = self
            .conditions
            .iter()
            .map(|&it| &self.chart.variables[it].name);
        let sensed = Vec::from_iter(names.map(|it| self.events.intern(it)));
        let mut leaving = FxHashMap::<StateId, Vec<Vec<EventId>>>::default();
        for (transition, events) in self.chart.transitions.iter().zip(heard) {
            leaving
                .entry(transition.source)
                .or_default()
                .push(external(events));
        }
        let free = [external(&self.denied), sensed.clone()].concat();
        let family = product(
            family(&self.chart, Statechart::ROOT, &leaving),
            subsets(&free),
        );
        self.chart.lacks_inputs = family.is_none();
        let singles = leaving
            .values()
            .flatten()
            .flatten()
            .chain(&free)
            .chain(&self.inputs);
        let mut sets = family.unwrap_or_default();
        sets.extend(singles.map(|&it| vec![it]));
        sets.remove(&Vec::new());
        let mut sets = Vec::from_iter(sets);
        if self.has_null_event || !sensed.is_empty() {
            sets.push(Vec::new());
        }
        sets.sort_by_key(|it| it.len().max(1));

        let mut events = self.events.into_names();
        let inputs = sets.iter().map(|set| match set[..] {
            [] => events.push(EMPTY_STEP.to_owned()),
            [only] => only,
            _ => events.push(Vec::from_iter(set.iter().map(|&it| &*events[it])).join("+")),
        });
        self.chart.declared_inputs = Some(inputs.collect());
        self.chart.events = events;
        self.chart
    }

    /// An event that no parallel region waits for is an output. Returns the others.
    fn mark_outputs(&mut self, heard: &[Vec<EventId>]) -> FxHashSet<EventId> {
        let mut hearers = FxHashMap::<EventId, Vec<StateId>>::default();
        for (transition, events) in self.chart.transitions.iter().zip(heard) {
            for &event in events {
                hearers.entry(event).or_default().push(transition.source);
            }
        }
        let mut transitions = std::mem::take(&mut self.chart.transitions);
        let has_regions = self.chart.states.iter().any(|it| it.kind == StateKind::And);
        let mut broadcast = FxHashSet::default();
        for transition in transitions.iter().filter(|_| has_regions) {
            for action in &transition.actions {
                if let Action::Send(event, _) = action
                    && !broadcast.contains(event)
                    && let Some(states) = hearers.get(event)
                    && states
                        .iter()
                        .any(|&it| self.chart.are_orthogonal(it, transition.source))
                {
                    broadcast.insert(*event);
                }
            }
        }
        for action in transitions.iter_mut().flat_map(|it| &mut it.actions) {
            if let Action::Send(event, recipient) = action
                && !broadcast.contains(event)
            {
                *recipient = Recipient::at("#_parent");
            }
        }
        self.chart.transitions = transitions;
        broadcast
    }
}

/// A step does the same without the events that none of its transitions names. So these sets,
/// made of what one transition in each region names, give all the steps within the state.
fn family(
    chart: &Statechart,
    id: StateId,
    leaving: &FxHashMap<StateId, Vec<Vec<EventId>>>,
) -> Family {
    let state = &chart.states[id];
    let within = state.children.iter().map(|&it| family(chart, it, leaving));
    let inner = match state.kind {
        StateKind::And => within.fold(subsets(&[]), product),
        _ => within.fold(subsets(&[]), union),
    };
    let own = leaving.get(&id).into_iter().flatten();
    own.map(|it| subsets(it)).fold(inner, union)
}

fn subsets(events: &[EventId]) -> Family {
    let choices = events.iter().map(|&it| Some([vec![], vec![it]].into()));
    choices.fold(Some([Vec::new()].into()), product)
}

fn union(some: Family, more: Family) -> Family {
    let mut sets = some?;
    sets.extend(more?);
    (sets.len() <= MOST_SETS).then_some(sets)
}

fn product(some: Family, more: Family) -> Family {
    let (some, more) = (some?, more?);
    let joined = |first: &Vec<EventId>| {
        let sets = more
            .iter()
            .map(|second| BTreeSet::from_iter(first.iter().chain(second)));
        Some(sets.map(|it| it.into_iter().copied().collect()).collect())
    };
    let mut all = BTreeSet::new();
    for first in &some {
        all = union(Some(all), joined(first))?;
    }
    Some(all)
}
