//! Finds the waits for a lock that the interrupted code holds.

use crate::context::Context;
use crate::feasible::is_feasible;
use crate::route::{Route, holds_along, routes_to};
use std::collections::BTreeMap;
use threadchart_ir::Op;
use threadchart_pcfg::{
    Action, EventRef, LockMode, Modifiers, ObjectId, Origin, PathRoot, Pcfg, ThreadKind, Waits,
};
use threadchart_resolve::Source;

/// Acquisitions of one lock that are paired up.
const MAX_TAKERS: usize = 64;

pub(crate) struct Spin {
    pub lock: ObjectId,
    /// It cannot go on, to release the lock, until the waiter returns.
    pub holder: Taker,
    pub waiter: Taker,
}

/// One thread's way to an acquisition.
#[derive(Clone)]
pub(crate) struct Taker {
    pub route: Route,
    pub at: EventRef,
    mode: LockMode,
    keeps_core: bool,
}

/// At most one for each place that holds a lock.
pub(crate) fn spins(cx: &Context) -> Vec<Spin> {
    let (pcfg, mut takers) = (cx.pcfg, BTreeMap::<_, Vec<_>>::new());
    if pcfg
        .threads
        .iter()
        .all(|it| it.schedule.placement.is_none())
    {
        return Vec::new();
    }
    for (at, action, objects) in cx.actions() {
        if let (Action::Acquire(mode, waits), &[lock]) = (action, objects)
            && pcfg.objects[lock].masking.is_none()
            && pcfg.objects[lock].origin == Origin::Once
            && !is_item(pcfg, at)
        {
            let keeps_core = waits == Waits::Forever && keeps_core(pcfg, at);
            let routes = routes_to(pcfg, at.frame).into_iter();
            let routes =
                routes.filter(|it| pcfg.priority(it.thread).is_some() && it.is_reliable(pcfg));
            let found = routes.map(|route| Taker {
                route,
                at,
                mode,
                keeps_core,
            });
            takers.entry(lock).or_default().extend(found);
        }
    }
    let mut spins = Vec::new();
    for (lock, mut takers) in takers {
        takers.truncate(MAX_TAKERS);
        for holder in &takers {
            let waiter = takers.iter().find(|it| holds_up(cx, lock, holder, it));
            spins.extend(waiter.map(|waiter| Spin {
                lock,
                holder: holder.clone(),
                waiter: waiter.clone(),
            }));
        }
    }
    spins
}

fn holds_up(cx: &Context, lock: ObjectId, holder: &Taker, waiter: &Taker) -> bool {
    let pcfg = cx.pcfg;
    let [own, others] = [holder, waiter].map(|it| [&it.route.calls[..], &[it.at]].concat());
    let [first, second] = [holder, waiter].map(|it| (it.route.thread, pcfg.moment(it.at)));
    let is_gated = || {
        holds_along(pcfg, &own)
            .any(|one| holds_along(pcfg, &others).any(|other| one.hold.may_exclude(other.hold)))
    };
    let levels = holder.route.levels(pcfg, first.1);
    waiter.keeps_core
        && (holder.mode, waiter.mode) != (LockMode::Shared, LockMode::Shared)
        && cx.can_interrupt(second.0, (first.0, &levels), holds_along(pcfg, &own))
        && !may_be_on_another_core(pcfg, waiter)
        && pcfg.can_overlap(first, second, &pcfg.objects[lock])
        && !is_gated()
        && is_feasible(pcfg, &own)
        && is_feasible(pcfg, &others)
}

/// One site can make all the locks of an array.
fn is_item(pcfg: &Pcfg, at: EventRef) -> bool {
    let variables = &pcfg.summary(at.frame).variables;
    let path = pcfg
        .event(at)
        .operand
        .and_then(|it| pcfg.path_of(at.frame, it));
    path.is_some_and(|it| {
matches!(it.root, PathRoot::Variable(frame, var) if frame == at.frame && matches!(variables[var].source, Source::Member(..) | Source::Each(_)))
})
}

/// Whether a wait for the lock lets nothing of a lower priority run, and does not look first.
fn keeps_core(pcfg: &Pcfg, at: EventRef) -> bool {
    let (event, body) = (pcfg.event(at), pcfg.body(at.frame));
    let is_named = |op: &Op, name: &str| op.called_name().is_some_and(|it| it == name);
    let future = body.instructions[event.at].op.dest();
    let is_blocked_on = body.instructions.iter().any(|it| {
        matches!(&it.op, Op::Call { arguments, .. } if arguments.iter().any(|it| it.local() == future))
            && is_named(&it.op, "block_on")
    });
    let mut earlier = body.instructions[..event.at].iter();
    (!event.modifiers.contains(Modifiers::ASYNC) || is_blocked_on)
        && !event.modifiers.contains(Modifiers::REENTRANT)
        && !earlier.any(|it| is_named(&it.op, "is_locked"))
}

/// Nothing in the source says on which core an interrupt is switched on.
fn may_be_on_another_core(pcfg: &Pcfg, waiter: &Taker) -> bool {
    let id = waiter.route.thread;
    let mut others = pcfg.threads.iter_enumerated();
    pcfg.threads[id].kind == ThreadKind::Handler
        && pcfg.threads[id].start.is_none()
        && others.any(|(other, it)| {
            it.schedule.placement.is_some_and(|it| it.core.is_some())
                && pcfg.run_together(id, other)
        })
}
