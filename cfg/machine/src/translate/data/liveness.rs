//! Drops the assignments that no test will see, and clears each slot that has had its last use.

use super::slot::Slot;
use super::term::{Assignment, Term};
use crate::translate::step::Act;
use crate::translate::track::Track;
use std::collections::BTreeSet;

/// The slots that `hides` accepts become unknown for good.
pub fn settle(track: &mut Track, hides: &impl Fn(&Slot) -> bool) {
    if track
        .arcs
        .iter()
        .all(|it| it.act.assignments.is_empty() && it.act.test.is_none())
    {
        return;
    }
    let hide = |term: &Term| term.substitute(&|it| hides(it).then_some(Term::Unknown));
    for act in track.arcs.iter_mut().map(|it| &mut it.act) {
        act.test = act
            .test
            .as_ref()
            .map(hide)
            .filter(|it| *it != Term::Unknown);
        act.assignments.retain(|it| !hides(&it.slot));
        act.assignments
            .iter_mut()
            .for_each(|it| it.value = hide(&it.value));
    }
    let live = live_slots(track);
    for arc in &mut track.arcs {
        let after = &live[arc.to.index()];
        let (_, needed) = step_back(&arc.act, after);
        let mut needed = needed.into_iter();
        arc.act
            .assignments
            .retain(|_| needed.next_back().unwrap_or(false));
        let assigned = arc
            .act
            .assignments
            .iter()
            .map(|it| &it.slot)
            .filter(|it| it.is_private());
        let used: BTreeSet<_> = live[arc.from.index()]
            .iter()
            .chain(assigned)
            .cloned()
            .collect();
        arc.act.cleared = used.difference(after).cloned().collect();
    }
}

/// The thread's own slots whose values can still matter, at each spot.
fn live_slots(track: &Track) -> Vec<BTreeSet<Slot>> {
    let mut live = vec![BTreeSet::new(); track.spots.len()];
    let mut pending: BTreeSet<_> = track.spots.indices().collect();
    while let Some(spot) = pending.pop_last() {
        let arcs = track.arcs_from(spot).iter();
        let before: BTreeSet<_> = arcs
            .flat_map(|it| step_back(&it.act, &live[it.to.index()]).0)
            .collect();
        if before != live[spot.index()] {
            live[spot.index()] = before;
            pending.extend(track.arcs_into(spot).map(|it| it.from));
        }
    }
    live
}

/// What is live before the step, and whether each assignment is needed, last first.
fn step_back(act: &Act, after: &BTreeSet<Slot>) -> (BTreeSet<Slot>, Vec<bool>) {
    let mut live = after.clone();
    let mut needed = Vec::new();
    for Assignment { slot, value } in act.assignments.iter().rev() {
        let is_needed = live.remove(slot) || !slot.is_private();
        live.extend(
            value
                .slots()
                .filter(|it| is_needed && it.is_private())
                .cloned(),
        );
        needed.push(is_needed);
    }
    live.extend(
        act.test
            .iter()
            .flat_map(Term::slots)
            .filter(|it| it.is_private())
            .cloned(),
    );
    (live, needed)
}
