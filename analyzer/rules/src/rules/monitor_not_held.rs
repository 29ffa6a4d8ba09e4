//! A wait, a signal or an unlock without the lock.

use crate::Context;
use crate::body::reached_from;
use crate::feasible::is_feasible;
use crate::lock_order::have_kin;
use crate::route::{Route, holds_along, holds_by_path, routes_to};
use crate::rule::rule;
use crate::wrappers::Wrappers;
use rustc_hash::FxHashSet;
use threadchart_ir::{Body, Operand, Terminator};
use threadchart_pcfg::{
    AccessPath, Action, EventRef, Finding, Hold, HoldIn, LockMode, Modifiers, ObjectId, ObjectKind,
    Origin, Pcfg, ThreadKind, Witness,
};

rule! {
    /// A thread waits, notifies, signals or unlocks without holding the lock.
    ///
    /// Java then throws `IllegalMonitorStateException`, and the waiter is never woken. Holding some
    /// other lock does not help: `wait` and `notify` need the monitor of the very object that they
    /// are called on, and a `Condition` the lock that made it. An `unlock` after a `tryLock` that
    /// failed is reported too; one after a test such as `isHeldByCurrentThread` is not.
    ///
    /// ## Reported
    ///
    /// ```java
    /// public class Door {
    ///     private final Object opened = new Object();
    ///
    ///     public synchronized void open() {
    ///         opened.notifyAll();
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// public class Door {
    ///     private final Object opened = new Object();
    ///
    ///     public void open() {
    ///         synchronized (opened) {
    ///             opened.notifyAll();
    ///         }
    ///     }
    /// }
    /// ```
    "monitor-not-held", Error, find
}

/// An operation, with the locks of which it needs one.
struct Need {
    at: EventRef,
    locks: Vec<ObjectId>,
    /// For an unlock, the half that it releases.
    mode: Option<LockMode>,
}

fn find(cx: &Context) -> Vec<Finding> {
    let (pcfg, wrappers) = (cx.pcfg, Wrappers::new(cx));
    let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
    for need in cx
        .actions()
        .filter_map(|(at, action, objects)| need_of(pcfg, at, action, objects))
    {
        let (at, place) = (need.at, pcfg.location(pcfg.moment(need.at)));
        if pcfg.held_at_event(at.frame, at.index as usize).is_none() || seen.contains(&place) {
            continue;
        }
        let is_held_here = holds_along(pcfg, &[at]).any(|it| need.is_met_by(pcfg, it));
        if is_held_here && !follows_failed_attempt(pcfg, &need)
            || need.mode.is_some() && (!is_on_normal_path(pcfg, at) || asks_first(pcfg, at))
            || pcfg.is_coarse && need.only_unlocks(pcfg) && wrappers.can_lock(cx, &need.locks)
        {
            continue;
        }
        let mut routes = routes_to(pcfg, at.frame).into_iter();
        let is_test_of_misuse = |route: &Route| {
            !cx.is_test_code(at.frame) && route.calls.iter().any(|it| cx.is_test_code(it.frame))
        };
        let is_bare = |route: &Route| {
            route.is_reliable(pcfg)
                && !is_test_of_misuse(route)
                && is_feasible(pcfg, &[&route.calls[..], &[at]].concat())
                && !route.holds(pcfg).any(|it| need.is_met_by(pcfg, it))
                && !need.is_met_by_path(pcfg, route)
        };
        if let Some(route) = routes
            .find(|it| is_bare(it) && (is_held_here || !user_may_hold(cx, &wrappers, &need, it)))
        {
            seen.insert(place);
            findings.push(report(cx, &need, &route));
        }
    }
    findings
}

fn need_of(pcfg: &Pcfg, at: EventRef, action: Action, objects: &[ObjectId]) -> Option<Need> {
    let event = pcfg.event(at);
    let is_monitor = event.modifiers.contains(Modifiers::MONITOR);
    let owner = pcfg.declarations.functions[pcfg.frames[at.frame].key].owner;
    match action {
        // The source of a type in the table is how the operation is built.
        _ if owner.is_some_and(|it| pcfg.declarations.types[it].twin.is_some()) => None,
        Action::Wait(_) | Action::Signal(_)
            if objects
                .iter()
                .all(|&it| pcfg.objects[it].kind == ObjectKind::Condition) =>
        {
            let is_known =
                is_monitor || objects.iter().all(|&it| !pcfg.objects[it].locks.is_empty());
            let locks = objects
                .iter()
                .flat_map(|&it| &pcfg.objects[it].locks)
                .copied();
            is_known.then(|| Need {
                at,
                locks: locks.collect(),
                mode: None,
            })
        }
        Action::Release(mode)
            if !is_monitor
                && event.operand.is_some()
                && !event.modifiers.contains(Modifiers::MAYBE) =>
        {
            let is_owned = objects.iter().all(|&it| pcfg.objects[it].reentrant);
            is_owned.then(|| Need {
                at,
                locks: objects.to_vec(),
                mode: Some(mode),
            })
        }
        _ => None,
    }
}

impl Need {
    fn is_met_by(&self, pcfg: &Pcfg, HoldIn { hold, .. }: HoldIn) -> bool {
        let own = pcfg.event(self.at);
        let path = own.operand.and_then(|it| pcfg.path_of(self.at.frame, it));
        let is_vague = |objects: &[ObjectId]| {
            objects
                .iter()
                .any(|&it| matches!(pcfg.objects[it].origin, Origin::Declared | Origin::StandIn))
        };
        // Where unseen code made either, only two fields of one object are surely different.
        let are_fields = hold.path.as_ref().zip(path).is_some_and(|(held, needed)| {
            held.root == needed.root && held.members != needed.members
        });
        let needed = match &own.kind {
            threadchart_pcfg::EventKind::Operation { objects, .. } => &objects[..],
            _ => &[],
        };
        self.suits(pcfg, hold)
            && (hold.may_be_one_of(&self.locks)
                || !are_fields && (is_vague(&hold.objects) || is_vague(needed)))
    }

    fn is_met_by_path(&self, pcfg: &Pcfg, route: &Route) -> bool {
        holds_by_path(pcfg, &route.calls, self.at, |it, held, needed| {
            // What its own frame holds has been looked at.
            it.frame != self.at.frame
                && self.suits(pcfg, it.hold)
                && match self.is_of_condition(pcfg) {
                    true => {
                        are_siblings(held, needed) && have_kin(pcfg, &it.hold.objects, &self.locks)
                    }
                    false => held == needed,
                }
        })
    }

    /// Whether it is the right sort of hold: a monitor or not, and the half that is released.
    fn suits(&self, pcfg: &Pcfg, hold: &Hold) -> bool {
        !(hold.modifiers ^ pcfg.event(self.at).modifiers).contains(Modifiers::MONITOR)
            && self.mode.is_none_or(|it| it == hold.mode())
    }

    fn is_of_condition(&self, pcfg: &Pcfg) -> bool {
        self.mode.is_none() && !pcfg.event(self.at).modifiers.contains(Modifiers::MONITOR)
    }

    /// Its function takes no lock, as the closing half of a wrapper does.
    fn only_unlocks(&self, pcfg: &Pcfg) -> bool {
        let sections = pcfg.frames[self.at.frame].sections.as_ref();
        self.mode.is_some() && sections.is_none_or(|it| it.holds.is_empty())
    }
}

/// Whether they are fields of one object.
fn are_siblings(one: &AccessPath, other: &AccessPath) -> bool {
    let owners = [one, other].map(|it| it.members.split_last().map(|it| it.1));
    one.root == other.root && owners[0].is_some() && owners[0] == owners[1]
}

/// Whether the function has asked if this thread holds a lock. `isLocked` says only that some thread does.
fn asks_first(pcfg: &Pcfg, at: EventRef) -> bool {
    let earlier = &pcfg.body(at.frame).instructions[..pcfg.event(at).at];
    let mut called = earlier.iter().filter_map(|it| it.op.called_name());
    called.any(|it| pcfg.library.holder_tests.contains(&it) && !it.ends_with("Locked"))
}

/// The copy of a `finally` that only an exception reaches says little: most calls never throw.
fn is_on_normal_path(pcfg: &Pcfg, at: EventRef) -> bool {
    let body = pcfg.body(at.frame);
    reached_from(body, [Body::ENTRY], |_| true).contains(body.block_of(pcfg.event(at).at).index())
}

/// Whether a try-lock's result is ignored, or its failure leads straight to the unlock.
fn follows_failed_attempt(pcfg: &Pcfg, need: &Need) -> bool {
    let (frame, body) = (need.at.frame, pcfg.body(need.at.frame));
    let held = pcfg
        .held_at_event(frame, need.at.index as usize)
        .unwrap_or_default();
    let fails_into = |hold: &Hold| {
        let (result, block) = (
            body.instructions[hold.opened].op.dest(),
            body.block_of(hold.opened),
        );
        let start = match body.blocks[block].terminator {
            Terminator::Branch {
                condition: Operand::Local(tested),
                otherwise,
                ..
            } if Some(tested) == result => otherwise,
            _ => return result.is_some_and(|it| !body.uses(it)),
        };
        let straight = reached_from(body, [start], |it| {
            matches!(body.blocks[it].terminator, Terminator::Jump(_))
        });
        straight.contains(body.block_of(pcfg.event(need.at).at).index())
    };
    let mut holds = pcfg
        .holds(frame, held.possibly)
        .filter(|it| it.hold.may_be_one_of(&need.locks));
    let unlocks_copy = |hold: &Hold| hold.modifiers.contains(Modifiers::MAYBE) && fails_into(hold);
    need.mode.is_some()
        && pcfg
            .holds(frame, held.surely)
            .all(|it| !it.hold.may_be_one_of(&need.locks))
        && holds.all(|it| unlocks_copy(it.hold))
}

/// Code outside the source can hold a lock that it passes in, or that a wrapper takes for it.
fn user_may_hold(cx: &Context, wrappers: &Wrappers, need: &Need, route: &Route) -> bool {
    let (pcfg, own) = (cx.pcfg, cx.pcfg.event(need.at));
    if !matches!(
        pcfg.threads[route.thread].kind,
        ThreadKind::Caller | ThreadKind::Callback
    ) {
        return false;
    }
    let stack = [&route.calls[..], &[need.at]].concat();
    let path = own.operand.and_then(|it| pcfg.path_of(need.at.frame, it));
    let path = path.and_then(|it| crate::route::path_at_top(pcfg, &stack, it));
    let entry = &pcfg.declarations.functions[pcfg.frames[stack[0].frame].key];
    let is_passed_in = path
        .and_then(|it| pcfg.parameter_under(&it))
        .is_some_and(|it| it.1 > 0 || !entry.has_receiver);
    let is_foreign = need
        .locks
        .iter()
        .any(|&it| pcfg.objects[it].made.is_none() && !own.modifiers.contains(Modifiers::MONITOR));
    // Where the source itself calls the entry under the lock, that is its contract.
    let mut inner = pcfg
        .frames_of(entry.at)
        .iter()
        .flat_map(|&it| pcfg.callers_of(it));
    let has_contract = inner.any(|it| holds_along(pcfg, &[*it]).next().is_some());
    is_passed_in
        || is_foreign
        || has_contract
        || need.only_unlocks(pcfg)
        || pcfg.threads[route.thread].kind == ThreadKind::Callback
        || !own.modifiers.contains(Modifiers::MONITOR) && wrappers.can_lock(cx, &need.locks)
}

fn report(cx: &Context, need: &Need, route: &Route) -> Finding {
    let (moment, (action, _)) = (
        cx.pcfg.moment(need.at),
        cx.action(need.at).unwrap_or((Action::Leave, &[])),
    );
    let name = cx.operand_name(need.at);
    let lock = if need.is_of_condition(cx.pcfg) {
        cx.object_name(&need.locks)
    } else {
        &name
    };
    let (verb, done, help) = match action {
        Action::Wait(_) => (
            "waits on",
            "waited on",
            format!("lock `{lock}` around the wait and the test of its condition"),
        ),
        Action::Signal(_) => (
            "signals",
            "signalled",
            format!("lock `{lock}` around the signal and the change that it announces"),
        ),
        _ => (
            "unlocks",
            "unlocked",
            "unlock once, and only on the paths that took the lock".to_owned(),
        ),
    };
    let whose = if name == lock {
        "it".to_owned()
    } else {
        format!("`{lock}`")
    };
    let trace = cx.trace(
        Some(route),
        &[],
        moment,
        format!("{verb} `{name}` without holding {whose}"),
    );
    let subject = format!("{name} {done} in {}", cx.function_name(moment.0));
    Finding {
        witness: Witness::of(trace),
        help,
        ..RULE.finding(
            cx.pcfg.location(moment),
            subject,
            format!("`{name}` is {done} by a thread that does not hold {whose}"),
        )
    }
}
