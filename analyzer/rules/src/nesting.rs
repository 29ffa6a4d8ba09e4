//! The operations that can block, found below each critical section.

use crate::route::{Route, path_at_top, routes_to};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};
use threadchart_ir::IndexVec;
use threadchart_pcfg::{
    AccessPath, Action, Basis, Event, EventKind, EventRef, FrameId, HoldIn, HoldSet, Modifiers,
    Pcfg, Waits, members,
};

/// Calls between a section and an operation inside it.
const MAX_DEPTH: u8 = 8;
/// Frames searched below one call.
const MAX_FRAMES: usize = 200;
/// A call that can run more functions than this is too vague to rest a finding on.
const MAX_KNOWN_CALLEES: u8 = 6;
const MAX_OPEN_CALLEES: u8 = 2;
/// The calls from one lock to the next through shared frames: with one callee each, and with a choice.
const MAX_MIXED_CALLS: usize = 4;
const MAX_GUESSED_CALLS: usize = 2;

/// An operation that a thread gets to while a frame further up holds locks.
pub(crate) struct Nesting {
    /// The calls from the holder down, then the operation.
    pub chain: SmallVec<[EventRef; 4]>,
    /// The holder's own locks that are still held there.
    pub held: HoldSet,
    /// Shared by all the nestings of one holder.
    routes: Arc<OnceLock<Vec<Route>>>,
}

impl Nesting {
    pub fn holder(&self) -> FrameId {
        self.chain[0].frame
    }

    pub fn calls(&self) -> &[EventRef] {
        &self.chain[..self.chain.len() - 1]
    }

    pub fn operation(&self) -> EventRef {
        self.chain[self.chain.len() - 1]
    }

    pub fn holds<'p>(&self, pcfg: &'p Pcfg) -> impl Iterator<Item = HoldIn<'p>> + use<'p> {
        pcfg.holds(self.holder(), self.held)
    }

    /// A frame that many calls share mixes their objects, and so their callees. A chain through such
    /// frames must be short, and leave little to choose.
    pub fn is_believable(&self, pcfg: &Pcfg) -> bool {
        let (mut is_mixed, mut guesses) = (pcfg.is_coarse, 0);
        for &call in self.calls() {
            is_mixed |= pcfg.callers_of(call.frame).len() > 1;
            guesses += usize::from(pcfg.event(call).functions > 1);
        }
        let calls = self.calls().len();
        !is_mixed
            || guesses == 0 && calls <= MAX_MIXED_CALLS
            || guesses == 1 && calls <= MAX_GUESSED_CALLS
    }

    /// To the holder.
    pub fn routes(&self, pcfg: &Pcfg) -> &[Route] {
        self.routes.get_or_init(|| routes_to(pcfg, self.holder()))
    }

    /// What the operation acts on, in the holder's terms.
    pub fn operand_path(&self, pcfg: &Pcfg) -> Option<AccessPath> {
        let operation = self.operation();
        let path = pcfg.path_of(operation.frame, pcfg.event(operation).operand?)?;
        path_at_top(pcfg, &self.chain, path)
    }
}

/// Whether it can wait for another thread with no time-out.
pub(crate) fn can_block(pcfg: &Pcfg, event: &Event) -> bool {
    match &event.kind {
        _ if event.modifiers.contains(Modifiers::MASKS) => false,
        // Whether its time-out can be 0 is left to the rule.
        _ if event.modifiers.contains(Modifiers::ZERO_IS_FOREVER) => true,
        EventKind::Operation { action, objects } => match action {
            Action::Send(Waits::Forever) => {
                objects.iter().any(|&it| pcfg.objects[it].size.is_some())
            }
            Action::Acquire(_, waits)
            | Action::Receive(waits)
            | Action::Drain(waits)
            | Action::Wait(waits) => *waits == Waits::Forever,
            _ => false,
        },
        EventKind::Join { waits, .. } => *waits == Waits::Forever,
        EventKind::Call { .. } | EventKind::Spawn { .. } => false,
    }
}

/// Whether a call is made there and then, to few enough functions that each is believable.
pub(crate) fn is_reliable(call: &Event) -> bool {
    match call.basis {
        Basis::Known => call.functions <= MAX_KNOWN_CALLEES,
        Basis::Open => call.functions <= MAX_OPEN_CALLEES,
        Basis::Callback | Basis::Initializes => false,
    }
}

pub(crate) fn all(pcfg: &Pcfg, operations: &[EventRef]) -> Vec<Nesting> {
    let distances = distances(pcfg, operations);
    let holders = pcfg
        .frames
        .iter_enumerated()
        .filter(|it| it.1.sections.is_some());
    let holders: Vec<_> = holders.map(|(frame, _)| frame).collect();
    let of_holder = |frame: FrameId| {
        let (mut found, routes) = (Vec::new(), Arc::default());
        for (at, _) in pcfg.events_of(frame) {
            let held = pcfg
                .held_at_event(frame, at.index as usize)
                .unwrap_or_default();
            let sections = pcfg.frames[frame].sections.as_ref();
            let held = sections.map_or(0, |it| it.credible(held));
            if held != 0 {
                let (chain, routes) = (SmallVec::from_slice(&[at]), Arc::clone(&routes));
                search_below(
                    pcfg,
                    &distances,
                    Nesting {
                        chain,
                        held,
                        routes,
                    },
                    &mut found,
                );
            }
        }
        found
    };
    holders.into_par_iter().flat_map_iter(of_holder).collect()
}

/// For each frame, the fewest calls that lead to an operation that can block.
fn distances(pcfg: &Pcfg, operations: &[EventRef]) -> IndexVec<FrameId, u8> {
    let mut distances = IndexVec::from_vec(vec![u8::MAX; pcfg.frames.len()]);
    let blocking = operations
        .iter()
        .filter(|&&it| can_block(pcfg, pcfg.event(it)));
    let mut level: Vec<_> = blocking.map(|it| it.frame).collect();
    for distance in 0..MAX_DEPTH {
        level.retain(|&it| {
            distances[it] == u8::MAX && {
                distances[it] = distance;
                true
            }
        });
        let calls = level.iter().flat_map(|&it| pcfg.callers_of(it));
        let calls =
            calls.filter(|it| distances[it.frame] == u8::MAX && is_reliable(pcfg.event(**it)));
        level = calls.map(|it| it.frame).collect();
    }
    distances
}

/// Breadth first, so that each operation gets its shortest chain.
fn search_below(
    pcfg: &Pcfg,
    distances: &IndexVec<FrameId, u8>,
    start: Nesting,
    found: &mut Vec<Nesting>,
) {
    let Some(sections) = &pcfg.frames[start.holder()].sections else {
        return;
    };
    let mut seen = FxHashSet::default();
    let mut pending = std::collections::VecDeque::from([start]);
    while let Some(nesting) = pending.pop_front() {
        let event = pcfg.event(nesting.operation());
        if can_block(pcfg, event) {
            // An async lock's future that is not awaited at once may be raced against something else.
            let is_put_off = event.modifiers.contains(Modifiers::ASYNC)
                && !pcfg.body(nesting.operation().frame).is_awaited(event.at);
            found.extend((!is_put_off).then_some(nesting));
            continue;
        }
        let depth = nesting.chain.len() as u8;
        let is_near = |it: &FrameId| distances[*it].saturating_add(depth) <= MAX_DEPTH;
        let is_limited = || {
            pcfg.body(nesting.operation().frame).instructions[event.at]
                .op
                .called_name()
                .is_some_and(|it| pcfg.library.time_limits.contains(&it))
        };
        if !event.targets().iter().any(is_near) || !is_reliable(event) || is_limited() {
            continue;
        }
        for &callee in event.targets().iter().filter(|it| is_near(it)) {
            if seen.len() >= MAX_FRAMES || !seen.insert(callee) {
                continue;
            }
            for (at, event) in pcfg.events_of(callee) {
                let index = at.index as usize;
                let leads_on = can_block(pcfg, event) || event.targets().iter().any(is_near);
                if !leads_on || pcfg.held_at_event(callee, index).is_none() {
                    continue;
                }
                let kept = members(nesting.held)
                    .filter(|&it| !pcfg.has_surrendered(callee, index, &sections.holds[it]));
                let held = kept.fold(0, |set, it| set | 1 << it);
                if held != 0 {
                    let chain = nesting.chain.iter().copied().chain([at]).collect();
                    let routes = Arc::clone(&nesting.routes);
                    pending.push_back(Nesting {
                        chain,
                        held,
                        routes,
                    });
                }
            }
        }
    }
}
