//! A thread waits while it holds a lock that the thread which would end the wait needs.

use crate::Context;
use crate::rule::rule;
use crate::waiting::{Standoff, standoffs};
use threadchart_pcfg::{Finding, Step, Witness};

rule! {
    /// A thread waits while holding a lock that the thread which would end the wait needs first.
    ///
    /// Neither can then go on. The wait is a join, a future's `get`, a receive, a send on a full
    /// queue, a wait on a latch, a barrier or a semaphore, or a wait on a condition of another
    /// lock. A joined thread needs the lock if it, or a thread that it joins, can come to take it.
    /// For the other waits, every operation that could end the wait must need the lock.
    ///
    /// Exempt are the lock that a condition wait lets go, a wait with a time-out (but `join(0)` and
    /// `wait(0)` have none), and a thread that an earlier join or signal shows to be done with the
    /// lock.
    ///
    /// ## Reported
    ///
    /// ```java
    /// class Meter {
    ///     private int total;
    ///
    ///     synchronized void add() {
    ///         total++;
    ///     }
    ///
    ///     synchronized int measure() throws InterruptedException {
    ///         Thread sampler = new Thread(this::add);
    ///         sampler.start();
    ///         sampler.join();
    ///         return total;
    ///     }
    ///
    ///     public static void main(String[] args) throws InterruptedException {
    ///         System.out.println(new Meter().measure());
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// class Meter {
    ///     private int total;
    ///
    ///     synchronized void add() {
    ///         total++;
    ///     }
    ///
    ///     int measure() throws InterruptedException {
    ///         Thread sampler = new Thread(this::add);
    ///         sampler.start();
    ///         sampler.join();
    ///         synchronized (this) {
    ///             return total;
    ///         }
    ///     }
    ///
    ///     public static void main(String[] args) throws InterruptedException {
    ///         System.out.println(new Meter().measure());
    ///     }
    /// }
    /// ```
    "blocks-holding-lock", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    standoffs(cx).iter().map(|it| report(cx, it)).collect()
}

fn report(cx: &Context, standoff: &Standoff) -> Finding {
    let (pcfg, chain, wait) = (
        cx.pcfg,
        &standoff.nesting.chain,
        standoff.nesting.operation(),
    );
    let (lock, waits) = (cx.object_name(&standoff.hold.objects), cx.waiting(wait));
    let mut traces = vec![cx.trace(
        Some(&standoff.waiter),
        &chain[..chain.len() - 1],
        pcfg.moment(wait),
        waits.clone(),
    )];
    for (route, join) in &standoff.joins {
        traces.push(cx.trace(Some(route), &[], pcfg.moment(*join), cx.waiting(*join)));
    }
    traces.push(cx.trace(
        Some(&standoff.blocked),
        &[],
        pcfg.moment(standoff.acquisition),
        format!("waits for `{lock}`"),
    ));
    let notes = standoff.ender.map(|it| {
        Step::note(
            pcfg.location(pcfg.moment(it)),
            format!("only then would it {}", cx.ending(it)),
        )
    });
    let purpose = standoff.ender.map_or("end".to_owned(), |it| cx.ending(it));
    let other = &pcfg.threads[standoff.blocked.thread].name;
    let message = format!(
        "a thread {waits} while holding `{lock}`, which `{other}` needs before it can {purpose}"
    );
    Finding {
        witness: Witness {
            traces,
            notes: Vec::from_iter(notes),
        },
        help: format!("release `{lock}` before waiting, and take it again afterwards"),
        ..RULE.finding(
            pcfg.location(pcfg.moment(wait)),
            format!(
                "{} under {}",
                cx.wait_subject(wait),
                cx.steady_name(standoff.hold)
            ),
            message,
        )
    }
}
