//! Finds the waits under a lock that only a thread which needs that lock can end.

use super::counts::Period;
use super::hangs::hangs;
use super::lock_paths::Path;
use super::past::Sequences;
use super::survey::{Side, Survey};
use crate::Context;
use crate::feasible::is_feasible;
use crate::nesting::{Nesting, is_reliable};
use crate::route::{Route, routes_to};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use threadchart_ir::FunctionKind;
use threadchart_pcfg::{
    Action, EventKind, EventRef, FrameId, Hold, LockMode, Modifiers, ObjectId, ObjectKind, Origin,
    Pcfg, ThreadId, Waits,
};

/// Calls between a thread's entry and its need of the lock.
const MAX_DEPTH: usize = 6;
/// Calls between the lock and the wait.
const MAX_NESTING: usize = 4;
/// A call with more targets than this may mix up the objects that it is made on.
const MAX_TARGETS: usize = 4;
pub(super) const MAX_FRAMES: usize = 2000;
/// Threads that each join the next.
const MAX_JOINS: usize = 3;
/// A wait with more enders or threads than this is too vague to rest a finding on.
const MAX_ENDERS: usize = 24;

/// A wait under a lock, and a thread that needs the lock before it can end the wait.
pub(crate) struct Standoff<'p> {
    pub nesting: &'p Nesting,
    pub hold: &'p Hold,
    pub waiter: Route,
    /// The joins through which the wait depends on that thread.
    pub joins: Vec<(Route, EventRef)>,
    pub blocked: Route,
    pub acquisition: EventRef,
    /// What it would do to end the wait, if not to end itself.
    pub ender: Option<EventRef>,
}

/// For each frame that a thread gets to by reliable calls, the call that leads there.
type Descent = FxHashMap<FrameId, Option<EventRef>>;

struct Search<'p> {
    survey: Survey<'p>,
    acquisitions: FxHashMap<ObjectId, Vec<EventRef>>,
    descents: RefCell<FxHashMap<ThreadId, Rc<Descent>>>,
    sequences: Sequences,
}

/// One wait, in one thread, under one lock.
pub(super) struct Case<'c, 'p> {
    search: &'c Search<'p>,
    pub survey: &'c Survey<'p>,
    pub sequences: &'c Sequences,
    pub nesting: &'p Nesting,
    pub hold: &'p Hold,
    pub waiter: &'c Route,
    /// The waits that the waiter can have come through.
    pub earlier: OnceCell<Vec<EventRef>>,
    /// The acquisitions that the held lock blocks.
    pub rivals: &'c [EventRef],
}

pub(crate) fn standoffs<'p>(cx: &'p Context<'p>) -> Vec<Standoff<'p>> {
    let pcfg = cx.pcfg;
    let mut search = Search {
        survey: Survey::new(cx),
        acquisitions: FxHashMap::default(),
        descents: RefCell::default(),
        sequences: RefCell::default(),
    };
    for (at, _, objects) in cx
        .actions()
        .filter(|it| matches!(it.1, Action::Acquire(_, Waits::Forever)))
    {
        objects
            .iter()
            .for_each(|&it| search.acquisitions.entry(it).or_default().push(at));
    }
    let (mut found, mut reported) = (Vec::new(), FxHashSet::default());
    for nesting in cx
        .nestings
        .iter()
        .filter(|it| !matches!(cx.action(it.operation()), Some((Action::Acquire(..), _))))
    {
        let place = pcfg.location(pcfg.moment(nesting.operation()));
        for hold in nesting.holds(pcfg).map(|it| it.hold) {
            if !reported.contains(&place)
                && let Some(standoff) = search.standoff(nesting, hold)
            {
                reported.insert(place);
                found.push(standoff);
            }
        }
    }
    // A wait that would hang without the lock too belongs to another rule.
    found.retain(|it| {
        !hangs(cx)
            .iter()
            .flat_map(|hang| &hang.waits)
            .any(|wait| wait.0.operation == it.nesting.operation())
    });
    found
}

fn is_narrow(pcfg: &Pcfg, call: EventRef) -> bool {
    pcfg.event(call).targets().len() <= MAX_TARGETS && is_reliable(pcfg.event(call))
}

impl<'p> Search<'p> {
    fn standoff(&self, nesting: &'p Nesting, hold: &'p Hold) -> Option<Standoff<'p>> {
        let (survey, pcfg) = (&self.survey, self.survey.pcfg);
        let is_plain = nesting.calls().len() <= MAX_NESTING
            && nesting.calls().iter().all(|&it| is_narrow(pcfg, it));
        // A function that is on the way twice works on a tree of objects, which are easily mixed up.
        let functions: FxHashSet<_> = nesting
            .chain
            .iter()
            .map(|it| pcfg.frames[it.frame].key)
            .collect();
        if !is_plain
            || functions.len() < nesting.chain.len()
            || !self.stays_held(nesting, hold)
            || !is_feasible(pcfg, &nesting.chain)
            || !survey.blocks(nesting.operation())
        {
            return None;
        }
        let locks = hold
            .objects
            .iter()
            .filter(|&&it| pcfg.objects[it].origin != Origin::Declared);
        let conflicts = |it: &EventRef| {
            hold.mode() == LockMode::Exclusive
                || !pcfg.event(*it).modifiers.contains(Modifiers::SHARED)
        };
        let rivals: Vec<_> = locks
            .filter_map(|it| self.acquisitions.get(it))
            .flatten()
            .copied()
            .filter(conflicts)
            .collect();
        if !self.has_rival_ender(nesting.operation(), &rivals) {
            return None;
        }
        nesting
            .routes(pcfg)
            .iter()
            .filter(|it| it.is_reliable(pcfg))
            .take(4)
            .find_map(|waiter| {
                let case = Case {
                    search: self,
                    survey,
                    nesting,
                    hold,
                    waiter,
                    rivals: &rivals,
                    sequences: &self.sequences,
                    earlier: OnceCell::new(),
                };
                match survey.cx.action(nesting.operation()) {
                    Some((action, objects)) => {
                        let mut each = objects
                            .iter()
                            .map(|&it| case.blocked_ender(it, Side::of(action)?));
                        each.next()?.filter(|_| each.all(|it| it.is_some()))
                    }
                    None => case.blocked_thread(nesting.operation(), MAX_JOINS),
                }
            })
    }

    /// A quick test, before any route is looked for.
    fn has_rival_ender(&self, wait: EventRef, rivals: &[EventRef]) -> bool {
        let (survey, pcfg) = (&self.survey, self.survey.pcfg);
        let Some((action, objects)) = survey.cx.action(wait) else {
            return survey.joined_by(wait).len() <= MAX_ENDERS;
        };
        let is_rival = |thread| {
            rivals
                .iter()
                .any(|it| pcfg.thread_sets[pcfg.frames[it.frame].threads].contains(thread))
        };
        objects.iter().all(|&object| {
            let enders = Side::of(action).map_or(&[][..], |it| survey.on(object, it.other()));
            enders.len() <= MAX_ENDERS
                && enders
                    .iter()
                    .any(|it| pcfg.threads_of(it.frame).take(MAX_ENDERS).any(is_rival))
        })
    }

    /// A condition's own lock is let go during the wait, and so is a joined thread's monitor.
    fn stays_held(&self, nesting: &Nesting, hold: &Hold) -> bool {
        let (cx, pcfg, wait) = (self.survey.cx, self.survey.pcfg, nesting.operation());
        let at = pcfg.event(wait).at;
        let objects = self.survey.objects_of(wait);
        if objects
            .iter()
            .any(|&it| pcfg.objects[it].kind == ObjectKind::Condition)
        {
            let beside = pcfg
                .events_of(wait.frame)
                .filter(|it| it.1.at == at)
                .filter_map(|it| cx.action(it.0));
            let freed: Vec<_> = beside
                .filter(|it| it.0 == Action::Suspend)
                .flat_map(|it| it.1.iter().copied())
                .collect();
            return !freed.is_empty() && !hold.may_be_one_of(&freed);
        }
        let is_own_monitor = objects.is_empty() && hold.modifiers.contains(Modifiers::MONITOR) && {
            let is_thread = hold.objects.iter().any(|&it| self.survey.is_thread(it));
            let path = nesting.operand_path(pcfg);
            is_thread && (path.is_none() || hold.path.is_none() || path == hold.path)
        };
        // A blocking lock that is held at an `await` has a rule of its own.
        let crosses_await = self.survey.is_future(nesting.holder())
            && self.survey.is_future(wait.frame)
            && !hold.modifiers.contains(Modifiers::ASYNC)
            && (pcfg.event(wait).modifiers.contains(Modifiers::ASYNC)
                || matches!(
                    pcfg.body(wait.frame).instructions[at].op,
                    threadchart_ir::Op::Await { .. }
                ));
        !is_own_monitor && !crosses_await
    }

    fn descent(&self, thread: ThreadId) -> Rc<Descent> {
        let pcfg = self.survey.pcfg;
        let descend = || {
            let entries = &self.survey.entries[thread];
            let mut found: Descent = entries.iter().map(|&it| (it, None)).collect();
            let mut pending: VecDeque<_> = entries.iter().map(|&it| (it, 0)).collect();
            while let Some((frame, depth)) = pending
                .pop_front()
                .filter(|it| it.1 < MAX_DEPTH && found.len() < MAX_FRAMES)
            {
                for (call, event) in pcfg.events_of(frame).filter(|it| is_narrow(pcfg, it.0)) {
                    for &callee in event
                        .targets()
                        .iter()
                        .filter(|&&it| pcfg.frames[it].synchronises)
                    {
                        found.entry(callee).or_insert_with(|| {
                            pending.push_back((callee, depth + 1));
                            Some(call)
                        });
                    }
                }
            }
            Rc::new(found)
        };
        Rc::clone(
            self.descents
                .borrow_mut()
                .entry(thread)
                .or_insert_with(descend),
        )
    }

    fn route(&self, thread: ThreadId, frame: FrameId) -> Option<Route> {
        let descent = self.descent(thread);
        let mut calls: Vec<_> =
            std::iter::successors(*descent.get(&frame)?, |it| descent[&it.frame]).collect();
        calls.reverse();
        Some(Route { thread, calls })
    }
}

impl<'p> Case<'_, 'p> {
    fn standoff(
        &self,
        blocked: Route,
        acquisition: EventRef,
        ender: Option<EventRef>,
    ) -> Standoff<'p> {
        let (nesting, hold, waiter) = (self.nesting, self.hold, self.waiter.clone());
        Standoff {
            nesting,
            hold,
            waiter,
            joins: Vec::new(),
            blocked,
            acquisition,
            ender,
        }
    }

    /// A joined thread is held up if it can come to the lock, or joins one that is held up.
    fn blocked_thread(&self, join: EventRef, joins: usize) -> Option<Standoff<'p>> {
        let (survey, pcfg) = (self.survey, self.survey.pcfg);
        let threads = Some(survey.joined_by(join)).filter(|it| it.len() <= MAX_ENDERS)?;
        let blocked = |&thread: &ThreadId| {
            let own = self
                .rivals
                .iter()
                .filter(|it| pcfg.thread_sets[pcfg.frames[it.frame].threads].contains(thread));
            let routes = own.filter_map(|&it| Some((self.search.route(thread, it.frame)?, it)));
            let mut routes: Vec<_> = routes
                .filter(|it| self.is_believable(&it.0, it.1))
                .collect();
            routes.sort_by_key(|it| it.0.calls.len());
            if let Some((route, at)) = routes
                .into_iter()
                .take(MAX_ENDERS)
                .find(|it| self.is_still_to_come(thread, it.1))
            {
                return Some(self.standoff(route, at, None));
            }
            let further = survey.joins.iter().filter(|it| {
                joins > 1 && **it != join && survey.only_thread(it.frame) == Some(thread)
            });
            further
                .filter(|&&it| survey.blocks(it))
                .take(4)
                .find_map(|&next| {
                    let route = self.search.route(thread, next.frame)?;
                    let mut standoff = self.blocked_thread(next, joins - 1)?;
                    standoff.joins.insert(0, (route, next));
                    Some(standoff)
                })
        };
        let all = matches!(pcfg.event(join).kind, EventKind::Join { all: true, .. });
        let mut each = threads.iter().map(blocked);
        if all
            || survey
                .loops(join.frame)
                .around(pcfg.event(join).at)
                .is_some()
            || survey.loop_joining_all(join).is_some()
        {
            each.flatten().next()
        } else {
            each.next()?.filter(|_| each.all(|it| it.is_some()))
        }
    }

    /// A thread that runs the holder's own code is likely to do so on a part of the holder's object,
    /// as in a tree, unless there is only one such object and the holder waits by itself.
    fn is_believable(&self, route: &Route, acquisition: EventRef) -> bool {
        let pcfg = self.survey.pcfg;
        let way: Vec<_> = route.calls.iter().copied().chain([acquisition]).collect();
        let key = |it: &EventRef| pcfg.frames[it.frame].key;
        let recurs = way
            .iter()
            .any(|it| self.nesting.chain.iter().any(|own| key(own) == key(it)));
        let is_exact = self.nesting.calls().is_empty()
            && matches!(self.survey.objects_of(acquisition), &[only] if pcfg.objects[only].origin == Origin::Once)
            && route
                .calls
                .iter()
                .all(|&it| pcfg.event(it).targets().len() == 1);
        (is_exact || !recurs) && is_feasible(pcfg, &way)
    }

    /// An operation is held up if the others that could end the wait are too few without it.
    fn blocked_ender(&self, id: ObjectId, side: Side) -> Option<Standoff<'p>> {
        let (survey, pcfg, object) = (self.survey, self.survey.pcfg, &self.survey.pcfg.objects[id]);
        let (wait, period) = (self.nesting.operation(), survey.period(id));
        let is_open = object.is_handed_out && object.kind != ObjectKind::Condition
            || object.origin == Origin::Declared;
        let enders =
            Some(survey.on(id, side.other())).filter(|it| !is_open && it.len() <= MAX_ENDERS)?;
        let (mut free, mut blocked) = (survey.initial_supply(id, side), None);
        let waits = survey
            .on(id, side)
            .iter()
            .map(|&it| survey.most_given(it, period))
            .fold(0, u32::saturating_add);
        let is_counted = matches!(object.kind, ObjectKind::Latch | ObjectKind::Barrier);
        let is_used_up = matches!(object.kind, ObjectKind::Channel | ObjectKind::Semaphore);
        let repeats =
            is_used_up && survey.most_runs(pcfg.moment(wait), period) > free.saturating_add(1);
        for &ender in enders {
            let at = pcfg.moment(ender);
            for thread in pcfg
                .threads_of(ender.frame)
                .take(MAX_ENDERS)
                .filter(|&it| pcfg.run_together(it, self.waiter.thread))
            {
                let is_set_up = matches!(
                    pcfg.declarations.functions[pcfg.frames[at.0].key].kind,
                    FunctionKind::Constructor
                );
                let overlaps = !is_set_up
                    && pcfg.can_overlap(
                        (self.waiter.thread, pcfg.moment(wait)),
                        (thread, at),
                        object,
                    );
                let path = Path { case: self, thread };
                let needed = overlaps.then(|| {
                    path.needed_before(at, MAX_DEPTH)
                        .or_else(|| path.needed_each_round(at, 3).filter(|_| repeats))
                });
                match needed {
                    Some(Some(acquisition)) => {
                        let route = || {
                            self.search.route(thread, acquisition.frame).or_else(|| {
                                routes_to(pcfg, acquisition.frame)
                                    .into_iter()
                                    .find(|it| it.thread == thread)
                            })
                        };
                        blocked = blocked
                            .or_else(|| Some(self.standoff(route()?, acquisition, Some(ender))));
                    }
                    Some(None) if !is_counted => return None,
                    _ if object.kind == ObjectKind::Condition
                        || object.kind == ObjectKind::Barrier && at == pcfg.moment(wait) => {}
                    _ if is_set_up => {
                        free = free.saturating_add(
                            survey
                                .most_runs(at, Period::Call)
                                .min(super::counts::ANY - 1),
                        )
                    }
                    _ => free = free.saturating_add(survey.most_given(ender, period)),
                }
            }
        }
        let wanted = match object.kind {
            ObjectKind::Barrier => survey.size(id).map_or(1, |it| it.saturating_sub(1)),
            ObjectKind::Latch => survey.size(id).unwrap_or(1),
            _ if is_used_up => waits,
            _ => 1,
        };
        blocked.filter(|_| free < wanted)
    }
}
