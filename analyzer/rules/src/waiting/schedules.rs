//! Lets the state-space engine settle the waits of small programs, where the schedule matters.

use super::hangs::hangs;
use crate::Context;
use std::mem::discriminant;
use threadchart_generate::cases::{Deadlock, real_deadlock};
use threadchart_machine::Charter;
use threadchart_pcfg::{
    Action, EventKind, EventRef, ObjectKind, ProgramId, ProgramKind, ThreadId, ThreadKind,
};

const MAX_STATES: usize = 20_000;
const MAX_PROGRAMS: usize = 8;
/// A chart of more frames than this seldom fits the budget of states.
const MAX_FRAMES: usize = 1500;

/// A deadlock that only some schedules reach.
pub(crate) struct Knot {
    pub waits: Vec<(ThreadId, EventRef)>,
    /// The operations that lead there, in order.
    pub schedule: Vec<String>,
}

/// At most one for each `main` in which no wait hangs whatever the schedule.
pub(crate) fn knots(cx: &Context) -> Vec<Knot> {
    let pcfg = cx.pcfg;
    if pcfg.frames.len() > MAX_FRAMES {
        return Vec::new();
    }
    let is_in = |at: EventRef, program: ProgramId| {
        let mut threads = pcfg.threads_of(at.frame);
        threads.any(|it| pcfg.threads[it].programs.contains(&program))
    };
    let mains = pcfg
        .programs
        .iter_enumerated()
        // The engine knows no priorities, so its schedules are no witness for firmware.
        .filter(|it| it.1.kind == ProgramKind::Main && !pcfg.is_firmware(it.0));
    let open = mains.map(|it| it.0).filter(|&program| {
        let mut hanging = hangs(cx).iter().flat_map(|it| &it.waits);
        cx.actions()
            .any(|it| awaits_other(cx, it.0) && is_in(it.0, program))
            && !hanging.any(|it| is_in(it.0.operation, program))
    });
    let charter = std::cell::LazyCell::new(|| Charter::new(pcfg));
    let found = open
        .take(MAX_PROGRAMS)
        .filter_map(|it| real_deadlock(&charter, it, MAX_STATES));
    found.filter_map(|it| knot(cx, &it)).collect()
}

/// Locks and conditions have rules of their own.
fn awaits_other(cx: &Context, at: EventRef) -> bool {
    matches!(
        cx.action(at),
        Some((Action::Wait(_) | Action::Send(_) | Action::Receive(_), _))
    ) && cx.awaited_kind(at) != Some(ObjectKind::Condition)
}

fn knot(cx: &Context, deadlock: &Deadlock) -> Option<Knot> {
    let pcfg = cx.pcfg;
    let is_join = |at| matches!(pcfg.event(at).kind, EventKind::Join { .. });
    let waits = deadlock.stuck.iter().map(|&(thread, site)| {
        let mut operations = cx.operations.iter().copied();
        let wait = operations.find(|&it| {
            pcfg.location(pcfg.moment(it)) == site
                && (awaits_other(cx, it) || is_join(it))
                && pcfg.threads_of(it.frame).any(|it| it == thread)
        });
        Some((thread, wait?))
    });
    let mut waits: Vec<_> = waits.collect::<Option<_>>()?;
    waits.sort_by_key(|it| is_join(it.1));
    // The chart has no interrupts, and a wait that no stuck thread could end is in no cycle.
    let is_in_cycle = |&(thread, wait): &(ThreadId, EventRef)| {
        pcfg.threads[thread].interrupted_at.is_empty()
            && cx.action(wait).is_none_or(|(action, objects)| {
                let mut enders = cx.actions().filter(|it| {
                    discriminant(&it.1) != discriminant(&action)
                        && it.2.iter().any(|it| objects.contains(it))
                });
                objects
                    .iter()
                    .all(|&it| pcfg.objects[it].interrupted_at.is_empty())
                    && enders.any(|it| {
                        pcfg.threads_of(it.0.frame)
                            .any(|ender| waits.iter().any(|it| it.0 == ender))
                    })
            })
    };
    // Workers that wait for more work after `main` has ended are idle, not stuck.
    let is_idle =
        |it: &(ThreadId, EventRef)| matches!(cx.action(it.1), Some((Action::Receive(_), _)));
    let holds_up_main = waits
        .iter()
        .any(|it| pcfg.threads[it.0].kind == ThreadKind::Main);
    let is_knot = waits.len() > 1
        && waits.iter().all(is_in_cycle)
        && (holds_up_main || !waits.iter().any(is_idle));
    let schedule = deadlock
        .steps
        .iter()
        .map(|it| format!("`{}` {}", it.thread, it.action));
    is_knot.then(|| Knot {
        waits,
        schedule: schedule.collect(),
    })
}
