//! A blocking lock's guard is alive at an `await`.

use crate::Context;
use crate::rule::rule;
use rustc_hash::FxHashSet;
use threadchart_ir::Op;
use threadchart_pcfg::{Finding, Hold, Modifiers, Moment, Witness};

rule! {
    /// The guard of a blocking lock is alive at an `.await`.
    ///
    /// The task is put aside with the lock held. Another task on the same thread that wants the
    /// lock blocks that thread, so the first is never resumed. This covers the locks of `std` and
    /// `parking_lot`, and what a `DashMap` lends out. The guards of async locks, such as tokio's, may
    /// cross an `.await`.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub async fn flush(queued: &Mutex<Vec<u8>>) {
    ///     let mut bytes = queued.lock().unwrap();
    ///     transmit(&bytes).await;
    ///     bytes.clear();
    /// }
    ///
    /// async fn transmit(_bytes: &[u8]) {}
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub async fn flush(queued: &Mutex<Vec<u8>>) {
    ///     let bytes = std::mem::take(&mut *queued.lock().unwrap());
    ///     transmit(&bytes).await;
    /// }
    ///
    /// async fn transmit(_bytes: &[u8]) {}
    /// ```
    "guard-across-await", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    let (pcfg, mut findings, mut reported) = (cx.pcfg, Vec::new(), FxHashSet::default());
    // A lock of a crate that the table does not know is async if an acquisition of it is awaited.
    let guards = || {
        cx.sections()
            .flat_map(|it| &it.1.holds)
            .filter(|it| it.modifiers.contains(Modifiers::GUARD))
    };
    let awaited = guards().filter(|it| pcfg.body(it.taken.0).is_awaited(it.taken.1));
    let asynchronous: FxHashSet<_> = awaited
        .flat_map(|it| &it.objects)
        .map(|&it| pcfg.objects[it].created)
        .collect();
    let is_blocking = |hold: &Hold| {
        hold.modifiers & (Modifiers::GUARD | Modifiers::ASYNC) == Modifiers::GUARD
            && !hold
                .objects
                .iter()
                .any(|&it| asynchronous.contains(&pcfg.objects[it].created))
    };
    for (frame, sections) in cx
        .sections()
        .filter(|it| it.1.holds.iter().any(is_blocking))
    {
        let instructions = pcfg.body(frame).instructions.iter_enumerated();
        for (at, _) in instructions.filter(|it| matches!(it.1.op, Op::Await { .. })) {
            let held = sections.credible(sections.at_instructions[at.index()].unwrap_or_default());
            for hold in pcfg.holds(frame, held).map(|it| it.hold) {
                if is_blocking(hold) && reported.insert(pcfg.location((frame, hold.opened))) {
                    findings.push(report(cx, (frame, at), hold));
                }
            }
        }
    }
    findings
}

fn report(cx: &Context, awaits: Moment, hold: &Hold) -> Finding {
    let name = cx.held_name(hold);
    let trace = cx.any_trace(&[], awaits, format!("awaits with `{name}` still locked"));
    let message = format!("the guard of `{name}` is alive at an `.await`");
    let subject = format!("{} in {}", cx.steady_name(hold), cx.function_name(awaits.0));
    Finding {
        witness: Witness::of(trace),
        help: "end the guard's scope before the `.await`, or use an async lock".to_owned(),
        ..RULE.finding(cx.pcfg.location(awaits), subject, message)
    }
}
