//! The operators on what parallel regions see and hear of each other.

use super::{Edits, distinct, replacements, rewrites};
use crate::chart::anatomy::Anatomy;
use crate::chart::edit::Edit;
use crate::chart::term::{Kind, Rewrite};
use threadchart_machine::{EventId, StateId};

pub fn delete_in(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    delete_condition(anatomy, component, |it| matches!(it, Kind::In(_)))
}

pub fn replace_in(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replace_state(anatomy, component, Kind::In)
}

pub fn delete_not_yet(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    delete_condition(anatomy, component, |it| *it == Kind::NotYet)
}

/// No other condition holds an event.
pub fn replace_not_yet(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| match node.term.kind {
        Kind::Event(_) if !node.is_trigger => {
            anatomy.events.iter().copied().map(Kind::Event).collect()
        }
        _ => Vec::new(),
    })
}

pub fn delete_exit(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    delete_event(anatomy, component, |it| matches!(it, Kind::Exit(_)))
}

pub fn replace_exit(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replace_state(anatomy, component, Kind::Exit)
}

pub fn delete_entered(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    delete_event(anatomy, component, |it| matches!(it, Kind::Entered(_)))
}

pub fn replace_entered(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replace_state(anatomy, component, Kind::Entered)
}

pub fn move_broadcast(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let sendings = anatomy.nodes_of(component).filter(|(site, node)| {
        let is_heard = |event| anatomy.broadcasts.contains_key(&event);
        site.index() < anatomy.chart.transitions.len()
            && node.term.sent_within().is_some_and(is_heard)
    });
    Box::new(sendings.flat_map(move |(from, node)| {
        let others = anatomy
            .transitions_of(component)
            .filter(move |it| it.0 != from);
        others.map(move |(to, _)| Edit::Move(from, node.index, to))
    }))
}

/// An eventless transition of SCXML cannot wait for an event as well.
pub fn add_receiver(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let is_received =
        |event: &&EventId| anatomy.broadcasts.values().flatten().any(|it| it == *event);
    let received = anatomy.components[&component]
        .events
        .iter()
        .filter(is_received);
    Box::new(received.flat_map(move |&event| {
        let others = anatomy
            .transitions_of(component)
            .filter(move |&(site, transition)| {
                (anatomy.is_les() || !transition.inputs.is_empty())
                    && anatomy.awaited(site).all(|it| it != event)
            });
        others.map(move |(site, _)| Edit::AlsoOn(site, event))
    }))
}

fn delete_condition(anatomy: &Anatomy, component: StateId, fits: fn(&Kind) -> bool) -> Edits<'_> {
    let edits = rewrites(anatomy, component, move |_, node| {
        fits(&node.term.kind).then_some(Rewrite::Delete)
    });
    distinct(anatomy, edits)
}

fn delete_event(anatomy: &Anatomy, component: StateId, fits: fn(&Kind) -> bool) -> Edits<'_> {
    let edits = rewrites(anatomy, component, move |_, node| {
        let rewrite = if node.is_joined {
            Rewrite::Delete
        } else {
            Rewrite::Kind(Kind::Null)
        };
        (node.is_trigger && fits(&node.term.kind)).then_some(rewrite)
    });
    distinct(anatomy, edits)
}

fn replace_state(anatomy: &Anatomy, component: StateId, about: fn(StateId) -> Kind) -> Edits<'_> {
    replacements(anatomy, component, move |node| match node.term.kind {
        Kind::In(state) | Kind::Exit(state) | Kind::Entered(state)
            if about(state) == node.term.kind =>
        {
            anatomy.siblings(state).map(about).collect()
        }
        _ => Vec::new(),
    })
}
