//! The operators that treat a component as a state machine.

use super::{Edits, distinct, rewrites};
use crate::chart::anatomy::{Anatomy, SiteId};
use crate::chart::edit::{Arrow, Edit, Tail};
use crate::chart::term::{Kind, Rewrite, Term};
use rustc_hash::FxHashSet;
use threadchart_machine::{EventId, StateId, StateKind, Transition};

pub fn default(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let state = &anatomy.chart.states[component];
    let others = state.children.iter().filter(move |&&child| {
        state.kind == StateKind::Xor && anatomy.chart.plain_starts(component) != [child]
    });
    Box::new(others.map(move |&child| Edit::Default(component, child)))
}

pub fn delete_transition(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    Box::new(
        anatomy
            .transitions_of(component)
            .map(|it| Edit::Remove(it.0)),
    )
}

pub fn delete_event(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let edits = rewrites(anatomy, component, |_, node| {
        (node.is_trigger && node.term.event().is_some()).then_some(Rewrite::Delete)
    });
    distinct(anatomy, edits)
}

pub fn insert_event(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let mut pairs = FxHashSet::default();
    let connections = anatomy.transitions_of(component).filter(move |(_, it)| {
        !it.targets.is_empty() && pairs.insert((it.source, anatomy.destination(it)))
    });
    Box::new(connections.flat_map(move |(site, _)| {
        let unused = unused(anatomy, site, |_| true);
        unused
            .into_iter()
            .map(move |event| Edit::Insert(site, event))
    }))
}

pub fn replace_event(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    rewrites(anatomy, component, |site, node| {
        let is_event = node.is_trigger && node.term.event().is_some();
        let events = is_event.then(|| {
            let destination = anatomy.destination(anatomy.transition(site));
            unused(anatomy, site, |it| anatomy.destination(it) == destination)
        });
        events
            .into_iter()
            .flatten()
            .map(|it| Rewrite::Kind(Kind::Event(it)))
    })
}

/// The component's events, less those of the transitions from the same source that `counts` accepts.
fn unused(anatomy: &Anatomy, site: SiteId, counts: impl Fn(&Transition) -> bool) -> Vec<EventId> {
    let peers = anatomy
        .leaving(anatomy.transition(site).source)
        .filter(|it| counts(it.1));
    let used = FxHashSet::from_iter(peers.flat_map(|it| anatomy.awaited(it.0)));
    let events = anatomy.components[&anatomy.sites[site].owner].events.iter();
    events.copied().filter(|it| !used.contains(it)).collect()
}

pub fn replace_target(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    Box::new(
        anatomy
            .transitions_of(component)
            .flat_map(move |(site, transition)| {
                transition.targets.iter().flat_map(move |&head| {
                    let fits = move |&sibling: &StateId| {
                        let mut others = transition.targets.iter().filter(|&&it| it != head);
                        others.all(|&it| anatomy.chart.are_orthogonal(anatomy.proper(it), sibling))
                    };
                    let arrow = Arrow {
                        tail: Tail::Transition(site),
                        head,
                    };
                    let siblings = anatomy.siblings(anatomy.proper(head));
                    siblings
                        .filter(fits)
                        .map(move |it| Edit::Retarget(arrow, it))
                })
            }),
    )
}

pub fn delete_action(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    rewrites(anatomy, component, |_, node| {
        node.term.kind.is_action().then_some(Rewrite::Delete)
    })
}

pub fn replace_action(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let mut seen = FxHashSet::default();
    let actions = anatomy
        .nodes_of(component)
        .map(|it| it.1.term)
        .filter(|it| it.kind.is_action());
    let actions: Vec<&Term> = actions
        .filter(|it| seen.insert(anatomy.chart.action_text(&it.to_action())))
        .collect();
    rewrites(anatomy, component, move |site, node| {
        if !node.term.kind.is_action() {
            return Vec::new();
        }
        let own = anatomy.sites[site].label.nodes();
        let absent = actions
            .iter()
            .filter(|&&action| own.iter().all(|it| it.term != action));
        absent
            .map(|&it| Rewrite::Whole(Box::new(it.clone())))
            .collect()
    })
}

/// A state with children is kept rather than one without, then the default, then the earlier.
pub fn merge_states(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let chart = &anatomy.chart;
    let is_child = move |state: StateId| chart.states[state].parent == Some(component);
    let rank = move |&state: &StateId| {
        (
            chart.states[state].children.is_empty(),
            chart.plain_starts(component) != [state],
            state,
        )
    };
    let transitions = anatomy.transitions_of(component);
    let transitions = transitions.filter(move |_| chart.states[component].kind == StateKind::Xor);
    let pairs = transitions.flat_map(move |(_, it)| {
        anatomy
            .destination(it)
            .into_iter()
            .map(|target| [it.source, target])
    });
    let mut seen = FxHashSet::default();
    Box::new(pairs.filter_map(move |mut pair| {
        pair.sort_by_key(rank);
        let [kept, gone] = pair;
        (kept != gone && is_child(kept) && is_child(gone) && seen.insert(pair))
            .then_some(Edit::Merge { kept, gone })
    }))
}
