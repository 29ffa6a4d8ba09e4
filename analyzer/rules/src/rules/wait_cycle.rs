//! Threads wait for each other.

use crate::Context;
use crate::rule::rule;
use crate::waiting::{Cause, Hang, Side, Want, counted, hangs};
use threadchart_pcfg::Finding;

rule! {
    /// Threads wait for each other through channels, latches, joins or futures.
    ///
    /// Whatever would end one wait comes only after another, so none of them ends, whatever the
    /// schedule. This includes a task that waits for another which is queued behind it in a
    /// single-thread executor or a full pool, and a loop of blocking sends that fills a bounded
    /// channel which is only drained afterwards. A loop over input of unknown length is taken to
    /// fill a channel of up to eight places, and any channel if a library's user picks the length.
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
    cycles.map(|it| report(cx, it)).collect()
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
                counted(pool.size, "thread")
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
        None => {
            let others = hang.waits[1..]
                .iter()
                .take(3)
                .map(|it| format!(", another {}", cx.waiting(it.0.operation)));
            (
                format!(
                    "threads wait for each other: one {}{}",
                    cx.waiting(wait),
                    String::from_iter(others)
                ),
                "let one of the threads send or signal before it waits",
            )
        }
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
