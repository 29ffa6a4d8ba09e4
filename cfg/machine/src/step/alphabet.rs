//! Which events are a chart's inputs and outputs, and which descriptors match each.

use crate::{Action, EventId, Recipient, Semantics, StateId, StateKind, Statechart, VariableId};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_ir::IndexVec;

/// The descriptor of all events. As an input, it is any event that no other descriptor matches.
pub(crate) const ANY_EVENT: &str = "*";

/// The name of the set with no event.
pub const EMPTY_STEP: &str = "{}";

/// Only an interpreter raises these, and those that continue them.
const RESERVED: [&str; 5] = [
    "done.state",
    "done.invoke",
    "error.execution",
    "error.communication",
    "error.platform",
];

/// The descriptors that match one event.
pub(super) type Descriptors = SmallVec<[EventId; 4]>;

pub(super) struct Alphabet {
    pub inputs: Vec<EventId>,
    pub matching: IndexVec<EventId, Descriptors>,
    /// For the event that a state raises when it is complete.
    pub matching_done: FxHashMap<StateId, Descriptors>,
    /// For each descriptor, the positions of the inputs that it matches.
    pub matched_inputs: IndexVec<EventId, Vec<usize>>,
    /// In LES, the conditions that the environment sets, each with the event that does.
    pub sensed: Vec<(VariableId, EventId)>,
    any: Option<EventId>,
}

impl Alphabet {
    pub fn new(chart: &Statechart) -> Self {
        if chart.semantics == Semantics::Harel {
            return Self::of_sets(chart);
        }
        let descriptors = || chart.transitions.iter().flat_map(|it| &it.inputs).copied();
        let by_name: FxHashMap<&str, EventId> = descriptors()
            .map(|it| (chart.events[it].as_str(), it))
            .collect();
        let matching = |name: &str| -> Descriptors {
            let prefixes = name.match_indices('.').map(|(end, _)| &name[..end]);
            let candidates = prefixes.chain([name, ANY_EVENT]);
            candidates
                .filter_map(|it| by_name.get(it).copied())
                .collect()
        };
        let inputs = chart.declared_inputs.clone().unwrap_or_else(|| {
            let mut excluded = own_events(chart);
            let external = descriptors().filter(|&it| !is_reserved(&chart.events[it]));
            external.filter(|it| !excluded.put(it.index())).collect()
        });
        let has_end = chart.states.iter().any(|it| it.kind == StateKind::Final);
        let composites = chart
            .states
            .iter_enumerated()
            .filter(|(_, it)| has_end && !it.children.is_empty());
        let mut alphabet = Self {
            inputs,
            matching: chart.events.iter().map(|name| matching(name)).collect(),
            matching_done: composites
                .map(|(id, it)| (id, matching(&format!("done.state.{}", it.name))))
                .collect(),
            matched_inputs: chart.events.iter().map(|_| Vec::new()).collect(),
            sensed: Vec::new(),
            any: by_name.get(ANY_EVENT).copied(),
        };
        for (position, &input) in alphabet.inputs.iter().enumerate() {
            for &descriptor in &alphabet.matching[input] {
                alphabet.matched_inputs[descriptor].push(position);
            }
        }
        alphabet
    }

    fn of_sets(chart: &Statechart) -> Self {
        let events = chart.events.iter_enumerated();
        let by_name = FxHashMap::from_iter(events.map(|(id, name)| (name.as_str(), id)));
        let named = |name: &str| by_name.get(name).copied();
        let members = |name: &String| {
            let names = name.split('+').filter(|it| *it != EMPTY_STEP);
            names.filter_map(named).collect()
        };
        let variables = chart.variables.iter_enumerated();
        Self {
            inputs: chart.declared_inputs.clone().unwrap_or_default(),
            matching: chart.events.iter().map(members).collect(),
            matching_done: FxHashMap::default(),
            matched_inputs: IndexVec::new(),
            sensed: variables
                .filter_map(|(id, it)| Some((id, named(&it.name)?)))
                .collect(),
            any: None,
        }
    }

    /// An event that the chart gives itself is an output too, if no transition asks for it by name.
    pub fn is_output(&self, event: EventId, recipient: &Recipient) -> bool {
        matches!(recipient, Recipient::Other(_))
            || self.matching[event].iter().all(|&it| Some(it) == self.any)
    }
}

fn is_reserved(name: &str) -> bool {
    let mut rests = RESERVED
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Those that the chart raises, or sends to itself.
fn own_events(chart: &Statechart) -> FixedBitSet {
    let mut events = FixedBitSet::with_capacity(chart.events.len());
    let own = sent_events(chart)
        .into_iter()
        .filter(|it| !matches!(it.1, Recipient::Other(_)));
    events.extend(own.map(|it| it.0.index()));
    events
}

/// Each that the chart raises or sends, as often as it says so.
pub(super) fn sent_events(chart: &Statechart) -> Vec<(EventId, &Recipient)> {
    let raised = chart.transitions.iter().filter_map(|it| it.output);
    let mut events = Vec::from_iter(raised.map(|it| (it, &Recipient::Internal)));
    let of_states = chart.states.iter().flat_map(|it| {
        let initial = it.initial.iter().flat_map(|initial| &initial.actions);
        it.entry.iter().chain(&it.exit).chain(initial)
    });
    let mut pending = Vec::from_iter(
        chart
            .transitions
            .iter()
            .flat_map(|it| &it.actions)
            .chain(of_states),
    );
    while let Some(action) = pending.pop() {
        match action {
            Action::If {
                then, otherwise, ..
            } => pending.extend(then.iter().chain(otherwise)),
            Action::Send(event, recipient) => events.push((*event, recipient)),
            Action::Assign(..) | Action::Clear { .. } => {}
        }
    }
    events
}
