//! Threads wait for each other.

use crate::Context;
use crate::route::routes_to;
use crate::rule::rule;
use crate::waiting::{Cause, Hang, Knot, Side, Want, hangs, knots};
use threadchart_pcfg::{EventRef, Finding, Step, Witness, counted};

rule! {
    /// Threads wait for each other through channels, latches, joins or futures.
    ///
    /// Whatever would end one wait comes only after another, so none of them ends, whatever the
    /// schedule. This includes a task that waits for another which is queued behind it in a
    /// single-thread executor or a full pool, and a loop of blocking sends that fills a bounded
    /// channel which is only drained afterwards. A loop over input of unknown length is taken to
    /// fill a channel of up to eight places, and any channel if a library's user picks the length.
    ///
    /// In a small program the state-space engine also looks for a cycle that only
    /// some schedules reach, within 20,000 states. It is reported, with its schedule, if the way
    /// there takes no branch on unknown data.
    ///
    /// Exempt are a wait with a time-out, an arm of `select!`, a wait that an interrupt can end, and
    /// a channel or signal that unseen code can reach. Tests are not looked at.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::mpsc::sync_channel;
    /// use std::thread;
    ///
    /// fn main() {
    ///     let (squares, inbox) = sync_channel(2);
    ///     let worker = thread::spawn(move || {
    ///         for n in 0..10 {
    ///             squares.send(n * n).unwrap();
    ///         }
    ///     });
    ///     worker.join().unwrap();
    ///     println!("{}", inbox.iter().sum::<u32>());
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::mpsc::sync_channel;
    /// use std::thread;
    ///
    /// fn main() {
    ///     let (squares, inbox) = sync_channel(2);
    ///     let worker = thread::spawn(move || {
    ///         for n in 0..10 {
    ///             squares.send(n * n).unwrap();
    ///         }
    ///     });
    ///     println!("{}", inbox.iter().sum::<u32>());
    ///     worker.join().unwrap();
    /// }
    /// ```
    "wait-cycle", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    let cycles = hangs(cx).iter().filter(|it| it.cause == Cause::Cycle);
    let certain = cycles.map(|it| report(cx, it));
    certain
        .chain(knots(cx).iter().map(|it| report_knot(cx, it)))
        .collect()
}

/// Of a schedule, only the end is told.
const MAX_STEPS_TOLD: usize = 12;

fn report_knot(cx: &Context, knot: &Knot) -> Finding {
    let (pcfg, wait) = (cx.pcfg, knot.waits[0].1);
    let traces = knot.waits.iter().map(|&(thread, at)| {
        let routes = routes_to(pcfg, at.frame);
        let route = routes.iter().find(|it| it.thread == thread);
        cx.trace(route, &[], pcfg.moment(at), cx.waiting(at))
    });
    let skipped = knot.schedule.len().saturating_sub(MAX_STEPS_TOLD);
    let location = pcfg.location(pcfg.moment(wait));
    let schedule = format!(
        "a schedule that leads here ends: {}",
        knot.schedule[skipped..].join("; ")
    );
    let message = format!(
        "threads can wait for each other: {}",
        each_wait(cx, knot.waits.iter().map(|it| it.1))
    );
    Finding {
        witness: Witness {
            traces: traces.collect(),
            notes: vec![Step::note(location, schedule)],
        },
        help: "wait for these in one order everywhere, or give one of the waits a time-out"
            .to_owned(),
        ..RULE.finding(location, cx.wait_subject(wait), message)
    }
}

fn each_wait(cx: &Context, waits: impl Iterator<Item = EventRef>) -> String {
    let told: Vec<_> = waits.take(4).map(|it| cx.waiting(it)).collect();
    format!("one {}", told.join(", another "))
}

fn report(cx: &Context, hang: &Hang) -> Finding {
    let first = &hang.waits[0].0;
    let (wait, pool) = (
        first.operation,
        hang.waits.iter().find_map(|it| it.1.full_pool),
    );
    let fills = matches!(first.want, Want::Supply { side: Side::Gives, amount } if amount > 1 || hang.waits.len() == 1);
    let (message, help) = match pool {
        Some(pool) => (
            format!(
                "{}, but waiting tasks take up the executor's {}",
                cx.waiting(wait).replacen("waits", "a thread waits", 1),
                counted(pool.size as usize, "thread")
            ),
            "do the work in the task itself, chain it without waiting, or give it another executor",
        ),
        None if fills => (
            format!(
                "{} fills up, and is drained only after the sends are done",
                cx.awaited(wait)
            ),
            "receive while the sends go on, or make the channel large enough for all of them",
        ),
        None => (
            format!(
                "threads wait for each other: {}",
                each_wait(cx, hang.waits.iter().map(|it| it.0.operation))
            ),
            "let one of the threads send or signal before it waits",
        ),
    };
    Finding {
        witness: cx.witness_of_hang(hang),
        help: help.to_owned(),
        ..RULE.finding(
            cx.pcfg.location(cx.pcfg.moment(wait)),
            cx.wait_subject(wait),
            message,
        )
    }
}
