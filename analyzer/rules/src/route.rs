//! How threads get to a frame.

use crate::nesting::is_reliable;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use threadchart_pcfg::{AccessPath, EventRef, FrameId, HoldIn, Moment, Pcfg, ThreadId};

/// Frames searched above one frame.
const MAX_FRAMES: usize = 300;
const MAX_ROUTES: usize = 16;
/// What a route pays, in calls, for each lock that it holds and each doubtful call that it makes.
const LOCK_COST: u32 = 100;
const DOUBT_COST: u32 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub thread: ThreadId,
    /// From the thread's entry down.
    pub calls: Vec<EventRef>,
}

impl Route {
    /// The locks that its calls can be made under.
    pub fn holds<'p>(&self, pcfg: &'p Pcfg) -> impl Iterator<Item = HoldIn<'p>> {
        holds_along(pcfg, &self.calls)
    }

    /// The place that it leads to, then each call above that.
    pub fn levels(&self, pcfg: &Pcfg, end: Moment) -> Vec<Moment> {
        let calls = self.calls.iter().rev().map(|&it| pcfg.moment(it));
        std::iter::once(end).chain(calls).collect()
    }

    pub fn is_reliable(&self, pcfg: &Pcfg) -> bool {
        self.calls.iter().all(|&it| is_reliable(pcfg.event(it)))
    }
}

pub(crate) fn holds_along<'p>(
    pcfg: &'p Pcfg,
    events: &[EventRef],
) -> impl Iterator<Item = HoldIn<'p>> {
    events
        .iter()
        .flat_map(|it| pcfg.possible_holds(it.frame, it.index as usize))
}

/// A path of the last event's frame, in the terms of the first's. Each event calls the next's frame.
pub(crate) fn path_at_top(pcfg: &Pcfg, chain: &[EventRef], path: AccessPath) -> Option<AccessPath> {
    chain.windows(2).rev().try_fold(path, |path, pair| {
        pcfg.path_in_caller(pcfg.moment(pair[0]), pair[1].frame, &path)
    })
}

/// Whether a lock that can be held on the way to an operation `fits` it. That gets the path of the
/// lock and of the operation's object, in the terms of each frame from the holder up. Paths tell what
/// the objects of a frame that many calls share cannot.
pub(crate) fn holds_by_path(
    pcfg: &Pcfg,
    calls: &[EventRef],
    operation: EventRef,
    fits: impl Fn(HoldIn, &AccessPath, &AccessPath) -> bool,
) -> bool {
    let own = pcfg.event(operation).operand;
    let mut operand = own.and_then(|it| pcfg.path_of(operation.frame, it));
    let (mut at, mut above, mut held) = (operation, calls.iter().rev(), Vec::new());
    while let Some(wanted) = operand {
        let here = pcfg.possible_holds(at.frame, at.index as usize);
        held.extend(here.filter_map(|it| Some((it, it.hold.path.clone()?))));
        if held.iter().any(|(it, path)| fits(*it, path, &wanted)) {
            return true;
        }
        let Some(&call) = above.next() else { break };
        let lift = |path: &AccessPath| pcfg.path_in_caller(pcfg.moment(call), at.frame, path);
        held.retain_mut(|(_, path)| lift(path).map(|it| *path = it).is_some());
        (operand, at) = (lift(&wanted), call);
    }
    false
}

/// The plainest route from each entry near the frame: reliable calls first, then few locks, then
/// few calls. The best comes first.
pub(crate) fn routes_to(pcfg: &Pcfg, frame: FrameId) -> Vec<Route> {
    // Each call that was gone up, with the one below it.
    let mut links: Vec<(EventRef, Option<usize>)> = Vec::new();
    let mut pending = BinaryHeap::from([Reverse((0, frame, None))]);
    let (mut seen, mut routes) = (FxHashSet::default(), Vec::new());
    while let Some(Reverse((cost, frame, link))) = pending.pop() {
        if routes.len() >= MAX_ROUTES || seen.len() >= MAX_FRAMES {
            break;
        }
        if !seen.insert(frame) {
            continue;
        }
        for thread in pcfg.threads_entering(frame).take(MAX_ROUTES) {
            let down = std::iter::successors(link, |&it: &usize| links[it].1);
            let calls = down.map(|it| links[it].0).collect();
            routes.push(Route { thread, calls });
        }
        for &call in pcfg.callers_of(frame).iter().take(MAX_FRAMES) {
            let Some(held) = pcfg.held_at_event(call.frame, call.index as usize) else {
                continue;
            };
            if !seen.contains(&call.frame) && pcfg.threads_of(call.frame).next().is_some() {
                let doubt = if is_reliable(pcfg.event(call)) {
                    0
                } else {
                    DOUBT_COST
                };
                let cost = cost + 1 + LOCK_COST * held.possibly.count_ones() + doubt;
                pending.push(Reverse((cost, call.frame, Some(links.len()))));
                links.push((call, link));
            }
        }
    }
    routes
}
