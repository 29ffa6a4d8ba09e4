//! A blocking lock's guard is alive at an `await`.

use crate::Context;
use crate::body::is_awaited;
use crate::rule::rule;
use threadchart_ir::Op;
use threadchart_pcfg::{Finding, Hold, Modifiers, Pcfg, Witness};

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
    let (pcfg, mut findings) = (cx.pcfg, Vec::new());
    for (frame, sections) in cx.sections() {
        let mut blocking = sections
            .holds
            .iter()
            .map(|it| is_blocking_guard(pcfg, it))
            .collect::<Vec<_>>();
        let instructions = pcfg.body(frame).instructions.iter_enumerated();
        for (at, _) in instructions.filter(|it| matches!(it.1.op, Op::Await { .. })) {
            let held = sections.credible(sections.at_instructions[at.index()].unwrap_or_default());
            for index in threadchart_pcfg::members(held) {
                if std::mem::take(&mut blocking[index]) {
                    findings.push(report(cx, (frame, at), &sections.holds[index]));
                }
            }
        }
    }
    findings
}

/// A lock of a crate that the table does not know is async if its acquisition is awaited.
fn is_blocking_guard(pcfg: &Pcfg, hold: &Hold) -> bool {
    hold.modifiers.contains(Modifiers::GUARD)
        && !hold.modifiers.contains(Modifiers::ASYNC)
        && !is_awaited(pcfg.body(hold.taken.0), hold.taken.1)
}

fn report(cx: &Context, awaits: threadchart_pcfg::Moment, hold: &Hold) -> Finding {
    let name = cx.held_name(hold);
    let trace = cx.any_trace(&[], awaits, format!("awaits with `{name}` still locked"));
    let message = format!("the guard of `{name}` is alive at an `.await`");
    let subject = format!("{name} in {}", cx.function_name(awaits.0));
    Finding {
        witness: Witness::of(trace),
        help: "end the guard's scope before the `.await`, or use an async lock".to_owned(),
        ..RULE.finding(cx.pcfg.location(awaits), subject, message)
    }
}
