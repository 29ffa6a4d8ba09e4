//! A chart as the operators see it: its labels, and the components that own them.

use super::label::Terms;
use super::term::{Kind, Node, Term};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{IndexVec, ids};
use threadchart_machine::{
    EventId, Interpreter, Semantics, StateId, StateKind, Statechart, Transition,
};

ids!(
    /// Transitions come first, with their positions in the chart.
    pub SiteId
);

pub struct Anatomy {
    pub chart: Statechart,
    pub is_program: bool,
    pub sites: IndexVec<SiteId, Site>,
    /// Each OR state, and the root.
    pub components: BTreeMap<StateId, Component>,
    /// The numbers and truth values that labels hold.
    pub constants: Vec<Kind>,
    /// The events that labels name.
    pub events: Vec<EventId>,
    /// The events that the chart gives itself and that fire some transition, each with the names
    /// by which triggers wait for it.
    pub broadcasts: BTreeMap<EventId, Vec<EventId>>,
}

/// A place with a label.
pub struct Site {
    pub place: Place,
    pub label: Term,
    pub owner: StateId,
    /// How many earlier sites are told in the same words.
    pub twins: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Transition,
    Entry(StateId),
    Exit(StateId),
    Initial(StateId),
}

#[derive(Default)]
pub struct Component {
    pub sites: Vec<SiteId>,
    /// Those that the triggers of its transitions name.
    pub events: IndexSet<EventId>,
}

impl Anatomy {
    pub fn new(chart: Statechart) -> Self {
        let is_program = chart.states.iter().any(|it| it.source.is_some());
        let terms = Terms {
            chart: &chart,
            is_program,
        };
        let site = |place, state, label| Site {
            place,
            label,
            owner: owner(&chart, state),
            twins: 0,
        };
        let transitions = chart.transitions.iter();
        let mut sites: IndexVec<SiteId, _> = transitions
            .map(|it| site(Place::Transition, it.source, terms.of_transition(it)))
            .collect();
        for (id, state) in chart.states.iter_enumerated() {
            let lists = [
                (Place::Entry(id), &state.entry[..]),
                (Place::Exit(id), &state.exit),
                (Place::Initial(id), state.initial_actions()),
            ];
            for (place, actions) in lists.into_iter().filter(|it| !it.1.is_empty()) {
                let label = Kind::Label.of([Kind::Null.leaf(), terms.actions(actions)]);
                sites.push(site(place, id, label));
            }
        }
        let mut anatomy = Self {
            chart,
            is_program,
            sites,
            components: BTreeMap::new(),
            constants: Vec::new(),
            events: Vec::new(),
            broadcasts: BTreeMap::new(),
        };
        anatomy.take_stock();
        anatomy.broadcasts = anatomy.find_broadcasts();
        anatomy
    }

    fn take_stock(&mut self) {
        let states = self.chart.states.iter_enumerated();
        let owners = states.filter(|(_, it)| it.kind == StateKind::Xor || it.parent.is_none());
        let mut components = BTreeMap::from_iter(owners.map(|it| (it.0, Component::default())));
        let (mut numbers, mut truths, mut events) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut headings = FxHashMap::<String, usize>::default();
        for id in self.sites.indices() {
            let twins = headings.entry(self.heading(id)).or_default();
            self.sites[id].twins = *twins;
            *twins += 1;
            let component = components.entry(self.sites[id].owner).or_default();
            component.sites.push(id);
            component.events.extend(self.awaited(id));
            for node in self.sites[id].label.nodes() {
                match node.term.kind {
                    Kind::Number(value) => numbers.insert(value),
                    Kind::Truth(value) => truths.insert(value),
                    Kind::Event(event) | Kind::Send(event, _) => events.insert(event),
                    _ => false,
                };
            }
        }
        let (numbers, truths) = (
            numbers.into_iter().map(Kind::Number),
            truths.into_iter().map(Kind::Truth),
        );
        self.constants = numbers.chain(truths).collect();
        self.events = events.into_iter().collect();
        self.components = components;
    }

    fn find_broadcasts(&self) -> BTreeMap<EventId, Vec<EventId>> {
        let interpreter = Interpreter::new(&self.chart);
        let is_awaited = |name: &EventId| {
            self.chart.events[*name] != "*"
                && self.components.values().any(|it| it.events.contains(name))
        };
        let nodes = self.sites.iter().flat_map(|it| it.label.nodes());
        let sent = nodes.filter_map(|it| it.term.sent_within()).map(|event| {
            (
                event,
                Vec::from_iter(
                    interpreter
                        .matching(event)
                        .iter()
                        .copied()
                        .filter(is_awaited),
                ),
            )
        });
        sent.filter(|it| !it.1.is_empty()).collect()
    }

    pub fn terms(&self) -> Terms<'_> {
        Terms {
            chart: &self.chart,
            is_program: self.is_program,
        }
    }

    /// Its steps take sets of events.
    pub fn is_les(&self) -> bool {
        self.chart.semantics == Semantics::Harel
    }

    pub fn transition(&self, site: SiteId) -> &Transition {
        &self.chart.transitions[site.index()]
    }

    pub fn transitions(&self) -> impl Iterator<Item = (SiteId, &Transition)> + Clone {
        self.sites.indices().zip(&self.chart.transitions)
    }

    /// Those that leave the state.
    pub fn leaving(&self, state: StateId) -> impl Iterator<Item = (SiteId, &Transition)> + Clone {
        let start = self
            .chart
            .transitions
            .partition_point(|it| it.source < state);
        (start..)
            .map(SiteId::new)
            .zip(self.chart.transitions_from(state))
    }

    pub fn transitions_of(
        &self,
        component: StateId,
    ) -> impl Iterator<Item = (SiteId, &Transition)> + Clone {
        let sites = self.components[&component].sites.iter();
        sites.filter_map(|&it| Some((it, self.chart.transitions.get(it.index())?)))
    }

    pub fn nodes_of(&self, component: StateId) -> impl Iterator<Item = (SiteId, Node<'_>)> {
        let sites = self.components[&component].sites.iter();
        sites.flat_map(|&site| {
            self.sites[site]
                .label
                .nodes()
                .into_iter()
                .map(move |it| (site, it))
        })
    }

    /// The events that its trigger names, outside conditions.
    pub fn awaited(&self, site: SiteId) -> impl Iterator<Item = EventId> {
        let nodes = self.sites[site].label.nodes().into_iter();
        nodes
            .filter(|it| it.is_trigger)
            .filter_map(|it| it.term.event())
    }

    /// Whether nothing but an input can fire this transition of SCXML.
    pub fn starts_a_step(&self, transition: &Transition) -> bool {
        let is_own = |event: &EventId| {
            let name = &self.chart.events[*event];
            name == "*"
                || name.starts_with("done")
                || self.broadcasts.values().any(|it| it.contains(event))
        };
        !transition.inputs.is_empty() && !transition.inputs.iter().any(is_own)
    }

    /// The state that has the history, or the state itself.
    pub fn proper(&self, state: StateId) -> StateId {
        let own = &self.chart.states[state];
        own.parent
            .filter(|_| own.kind.is_history())
            .unwrap_or(state)
    }

    /// The states that it leads to, with or without their history.
    pub fn destination(&self, transition: &Transition) -> SmallVec<[StateId; 2]> {
        transition
            .targets
            .iter()
            .map(|&it| self.proper(it))
            .collect()
    }

    pub fn siblings(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let parent = self.chart.states[state].parent.into_iter();
        let children = parent.flat_map(|it| &self.chart.states[it].children);
        children.copied().filter(move |&it| it != state)
    }

    pub fn is_within(&self, state: StateId, outer: StateId) -> bool {
        state == outer || self.chart.ancestors(state).any(|it| it == outer)
    }
}

/// The component of what leaves the state: the nearest OR state around it, or else the root.
fn owner(chart: &Statechart, state: StateId) -> StateId {
    let nearest = chart
        .ancestors(state)
        .find(|&it| chart.states[it].kind == StateKind::Xor);
    nearest.unwrap_or(Statechart::ROOT)
}
