//! Nothing can end a wait.

use crate::Context;
use crate::rule::rule;
use crate::waiting::{Cause, Hang, Lack, Need, Side, Want, hangs};
use threadchart_pcfg::{Finding, ObjectKind, counted};

rule! {
    /// Nothing can end a wait.
    ///
    /// A condition has no notifier, a future is never completed, a latch gets too few count-downs,
    /// a barrier too few parties, a queue too few messages or a semaphore too few permits; or the
    /// signal comes only after the wait. In Rust, a loop that receives until its channel closes
    /// never ends while a sender is alive, as one is in a variable or a field of the thread that
    /// receives, or of one that joins it. A struct's fields are dropped only after its `drop`.
    ///
    /// Exempt are a wait with a time-out, one that an interrupt, a cancellation or an abort can end,
    /// an object that unseen code can reach or that a gap may hide a signal for, and a server loop
    /// that nobody waits for. Tests are not looked at.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::mpsc::channel;
    /// use std::thread;
    ///
    /// fn main() {
    ///     let (results, inbox) = channel();
    ///     for part in 0..3 {
    ///         let results = results.clone();
    ///         thread::spawn(move || results.send(part * 2));
    ///     }
    ///     for result in inbox {
    ///         println!("{result}");
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::mpsc::channel;
    /// use std::thread;
    ///
    /// fn main() {
    ///     let (results, inbox) = channel();
    ///     for part in 0..3 {
    ///         let results = results.clone();
    ///         thread::spawn(move || results.send(part * 2));
    ///     }
    ///     drop(results);
    ///     for result in inbox {
    ///         println!("{result}");
    ///     }
    /// }
    /// ```
    "never-signalled", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    let lost = hangs(cx).iter().filter(|it| it.cause == Cause::NoSignal);
    lost.map(|it| report(cx, it)).collect()
}

fn report(cx: &Context, hang: &Hang) -> Finding {
    let (need, lack) = &hang.waits[0];
    let (message, help) = describe(cx, need, lack);
    Finding {
        witness: cx.witness_of_hang(hang),
        help: help.to_owned(),
        ..RULE.finding(
            cx.pcfg.location(cx.pcfg.moment(need.operation)),
            cx.wait_subject(need.operation),
            message,
        )
    }
}

fn describe(cx: &Context, need: &Need, lack: &Lack) -> (String, &'static str) {
    let (what, waits, available) = (
        cx.awaited(need.operation),
        cx.waiting(need.operation),
        lack.available,
    );
    let Want::Supply { side, amount } = need.want else {
        return (
            format!(
                "the loop over {what} ends only when every sender is dropped, and one outlives it"
            ),
            "drop the sender before receiving, or before joining the thread that receives",
        );
    };
    match cx.awaited_kind(need.operation) {
        _ if amount == u32::MAX => (
            format!("a joined thread {waits} for ever, in a loop with no way out"),
            "send a message that ends the loop, or interrupt the thread before joining it",
        ),
        Some(ObjectKind::Barrier) => (
            format!("{what} needs {amount} parties, but at most {available} can be there at once"),
            "make the number of parties that of the threads which wait at the barrier",
        ),
        _ if !lack.unreached.is_empty() => (
            format!("a thread {waits}, and what would end that comes only afterwards"),
            "signal, or start the thread that does, before waiting",
        ),
        Some(ObjectKind::Latch) if available > 0 => (
            format!(
                "{what} starts at {amount}, but gets at most {}",
                counted(available as usize, "count-down")
            ),
            "count down once for each part of the work, in a `finally`, or lower the count",
        ),
        _ if side == Side::Gives => (
            format!("{what} fills up, and nothing empties it"),
            "receive what is sent, or send with a time-out",
        ),
        _ if available > 0 => (
            format!("a thread {waits} {amount} times, but there can be at most {available}"),
            "wait only as often as there are messages or permits, or give the permits back",
        ),
        _ => (
            format!("a thread {waits}, and nothing can end that wait"),
            "signal it wherever the awaited state is reached, or wait with a time-out",
        ),
    }
}
