//! The operators on history. A mutant belongs to the state that has, loses or gets one.

use super::Edits;
use crate::chart::anatomy::Anatomy;
use crate::chart::edit::Edit;
use threadchart_machine::{StateId, StateKind};

pub fn forget(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let entries = holders(anatomy, component).flat_map(|it| anatomy.entries_by_history(it));
    Box::new(entries.map(Edit::Forget))
}

pub fn swap(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    Box::new(holders(anatomy, component).flat_map(move |state| {
        anatomy
            .entries_by_history(state)
            .flat_map(move |recalling| {
                anatomy
                    .entries(state)
                    .map(move |plain| Edit::Swap(recalling, plain))
            })
    }))
}

pub fn delete(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    Box::new(holders(anatomy, component).map(Edit::DropHistory))
}

pub fn deepen(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let states = holders(anatomy, component).filter(|&it| has_composite_child(anatomy, it));
    with_depth(anatomy, states, StateKind::DeepHistory)
}

pub fn flatten(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    with_depth(
        anatomy,
        holders(anatomy, component),
        StateKind::ShallowHistory,
    )
}

pub fn insert_shallow(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    insert(anatomy, component, StateKind::ShallowHistory)
}

pub fn insert_deep(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let edits = insert(anatomy, component, StateKind::DeepHistory);
    Box::new(edits.filter(move |_| has_composite_child(anatomy, component)))
}

fn insert(anatomy: &Anatomy, component: StateId, kind: StateKind) -> Edits<'_> {
    let state = &anatomy.chart.states[component];
    let lacking = (state.kind == StateKind::Xor && state.histories.is_empty()).then_some(component);
    let entries = lacking.into_iter().flat_map(|it| anatomy.entries(it));
    Box::new(entries.map(move |it| Edit::Recall(it, kind)))
}

fn with_depth<'a>(
    anatomy: &'a Anatomy,
    states: impl Iterator<Item = StateId> + 'a,
    kind: StateKind,
) -> Edits<'a> {
    let histories = states.flat_map(|it| &anatomy.chart.states[it].histories);
    let others = histories.filter(move |&&it| anatomy.chart.states[it].kind != kind);
    Box::new(others.map(move |&it| Edit::Depth(it, kind)))
}

/// Those with a history among the component and the AND states in it, which have one only in SCXML.
fn holders(anatomy: &Anatomy, component: StateId) -> impl Iterator<Item = StateId> {
    let states = &anatomy.chart.states;
    let (mut all, mut next) = (vec![component], 0);
    while let Some(&state) = all.get(next) {
        all.extend(
            states[state]
                .children
                .iter()
                .filter(|&&it| states[it].kind == StateKind::And),
        );
        next += 1;
    }
    all.into_iter()
        .filter(|&it| !states[it].histories.is_empty())
}

fn has_composite_child(anatomy: &Anatomy, state: StateId) -> bool {
    let states = &anatomy.chart.states;
    states[state]
        .children
        .iter()
        .any(|&it| !states[it].children.is_empty())
}
