//! Finds the acquisitions of a lock that the thread is sure to hold already.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use threadchart_effects::Modifiers;
use threadchart_pcfg::{
    AccessPath, Action, Basis, EventKind, EventRef, FrameId, Hold, LockMode, Pcfg, members,
};

/// How far up the callers a held lock is looked for.
const MAX_CALLERS: usize = 6;

struct Search<'p> {
    pcfg: &'p Pcfg,
    wanted: &'p Hold,
    on_entry: FxHashMap<(FrameId, Option<AccessPath>), bool>,
}

pub(super) fn mark(pcfg: &mut Pcfg) {
    let frames = pcfg.frames.iter_enumerated();
    let locking: Vec<_> = frames
        .filter(|it| it.1.sections.is_some())
        .map(|it| it.0)
        .collect();
    let changes = locking
        .into_par_iter()
        .flat_map_iter(|frame| changes_in(pcfg, frame));
    for (at, changed) in changes.collect::<Vec<_>>() {
        let event = &mut pcfg.frames[at.frame].events[at.index as usize];
        if let EventKind::Operation { action, .. } = &mut event.kind {
            *action = changed;
        }
    }
}

fn changes_in(pcfg: &Pcfg, frame: FrameId) -> Vec<(EventRef, Action)> {
    let Some(sections) = &pcfg.frames[frame].sections else {
        return Vec::new();
    };
    let (mut changes, mut reentered) = (Vec::new(), Vec::new());
    for (at, event) in pcfg.events_of(frame) {
        let EventKind::Operation {
            action: Action::Acquire(LockMode::Exclusive, _),
            ..
        } = event.kind
        else {
            continue;
        };
        let own = sections
            .holds
            .iter()
            .position(|it| it.taken == (frame, event.at));
        let Some(own) = own.filter(|_| event.modifiers.contains(Modifiers::REENTRANT)) else {
            continue;
        };
        let wanted = &sections.holds[own];
        let mut search = Search {
            pcfg,
            wanted,
            on_entry: FxHashMap::default(),
        };
        if search.is_held_at(at, wanted.path.clone(), MAX_CALLERS) {
            reentered.push((own, at));
        }
    }
    for (at, event) in pcfg.events_of(frame).filter(|_| !reentered.is_empty()) {
        let EventKind::Operation {
            action: Action::Release(LockMode::Exclusive),
            objects,
        } = &event.kind
        else {
            continue;
        };
        let held = sections.at_events[at.index as usize]
            .unwrap_or_default()
            .surely;
        let innermost = members(held)
            .filter(|&it| sections.holds[it].may_be_one_of(objects))
            .last();
        // A wrapper's acquisition stays one, since the release that matches it is elsewhere.
        if let Some(&(_, entry)) = reentered.iter().find(|it| Some(it.0) == innermost) {
            changes.extend([(entry, Action::Reenter), (at, Action::Leave)]);
        }
    }
    changes
}

impl Search<'_> {
    fn is_held_at(&mut self, at: EventRef, path: Option<AccessPath>, depth: usize) -> bool {
        let (pcfg, wanted) = (self.pcfg, self.wanted);
        let held = pcfg
            .held_at_event(at.frame, at.index as usize)
            .unwrap_or_default();
        let mut holds = pcfg.holds(at.frame, held.surely).map(|it| it.hold);
        let is_same = |it: &Hold| {
            it.mode() == LockMode::Exclusive
                && pcfg.is_same_lock(it, &wanted.objects, path.as_ref())
        };
        holds.any(is_same)
            || !pcfg.has_surrendered(at.frame, at.index as usize, wanted)
                && self.is_held_on_entry(at.frame, path, depth)
    }

    fn is_held_on_entry(&mut self, frame: FrameId, path: Option<AccessPath>, depth: usize) -> bool {
        let (pcfg, key) = (self.pcfg, (frame, path));
        let callers = pcfg.callers_of(frame);
        if depth == 0 || callers.is_empty() || pcfg.threads_entering(frame).next().is_some() {
            return false;
        }
        if let Some(&known) = self.on_entry.get(&key) {
            return known;
        }
        self.on_entry.insert(key.clone(), false);
        let answer = callers.iter().all(|&call| {
            let path = key
                .1
                .as_ref()
                .and_then(|it| pcfg.path_in_caller(pcfg.moment(call), frame, it));
            matches!(pcfg.event(call).basis, Basis::Known | Basis::Open)
                && self.is_held_at(call, path, depth - 1)
        });
        self.on_entry.insert(key, answer);
        answer
    }
}
