//! Threads take locks in a cycle.

use crate::Context;
use crate::lock_order::{Cycle, cycles};
use crate::preemption::can_yield_holding;
use crate::rule::rule;
use rustc_hash::FxHashSet;
use threadchart_pcfg::{Finding, Modifiers, Witness, series};

rule! {
    /// Threads can take two or more locks in a cycle, and then wait for each other for ever.
    ///
    /// Two runs of one function are a cycle too, if its callers choose both locks, as in a transfer
    /// between two accounts or a ring of neighbours.
    ///
    /// It is not reported if one thread takes both orders, if a common outer lock or start and join
    /// order keeps the threads apart, if a try-lock or a time-out breaks the cycle, or if the locks
    /// are first sorted by a key.
    ///
    /// In [firmware](firmware-analysis.md), critical sections and priority-ceiling locks are in no
/// cycle. Tasks of one executor are, through async locks, if a task awaits something else while
/// it holds one.
///
/// ## Reported
    ///
    /// ```java
    /// public class Mount {
    ///     private final Object pan = new Object();
    ///     private final Object tilt = new Object();
    ///
    ///     public void track() {
    ///         synchronized (pan) { synchronized (tilt) { System.out.println("tracking"); } }
    ///     }
    ///
    ///     public void park() {
    ///         synchronized (tilt) { synchronized (pan) { System.out.println("parking"); } }
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// public class Mount {
    ///     private final Object pan = new Object();
    ///     private final Object tilt = new Object();
    ///
    ///     public void track() {
    ///         synchronized (pan) { synchronized (tilt) { System.out.println("tracking"); } }
    ///     }
    ///
    ///     public void park() {
    ///         synchronized (pan) { synchronized (tilt) { System.out.println("parking"); } }
    ///     }
    /// }
    /// ```
    "lock-order-cycle", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    let (pcfg, mut cycles) = (cx.pcfg, cycles(cx));
    cycles.retain(|it| can_be_scheduled(cx, it));
    let in_tests = |cycle: &Cycle| {
        cycle
            .legs
            .iter()
            .flat_map(|it| it.route.calls.first())
            .any(|it| cx.is_test_code(it.frame))
    };
    let size = |cycle: &Cycle| {
        cycle
            .legs
            .iter()
            .map(|it| it.edge.nesting.chain.len())
            .sum::<usize>()
    };
    cycles.sort_by_key(|it| (it.legs.len(), in_tests(it), size(it)));
    // One cause shows in many programs and contexts, by its locks' sites or by the places that take them.
    let (mut reported, mut named) = (FxHashSet::default(), FxHashSet::default());
    cycles.retain(|cycle| {
        let mut sites: Vec<_> = cycle
            .locks
            .iter()
            .map(|it| pcfg.objects[it.0].created)
            .collect();
        let mut places: Vec<_> = cycle
            .legs
            .iter()
            .map(|it| pcfg.location(pcfg.moment(it.edge.nesting.chain[0])))
            .collect();
        sites.sort_unstable();
        places.sort_unstable();
        let mut names = names(cx, cycle);
        names.sort();
        let file = places[0].file;
        reported.insert(sites) & reported.insert(places) & named.insert((file, names))
    });
    cycles.iter().map(|cycle| report(cx, cycle)).collect()
}

/// On one core, each thread must give way while it waits; one that spins is a `double-lock`.
fn can_be_scheduled(cx: &Context, cycle: &Cycle) -> bool {
    let (pcfg, first) = (cx.pcfg, cycle.legs[0].route.thread);
    let threads = || cycle.legs.iter().map(|it| it.route.thread);
    let mut waits = cycle
        .legs
        .iter()
        .map(|it| pcfg.event(it.edge.nesting.operation()));
    let locks: Vec<_> = cycle.locks.iter().map(|it| it.0).collect();
    threads().any(|it| pcfg.on_one_core(first, it).is_none())
        || waits.all(|it| it.modifiers.contains(Modifiers::ASYNC))
            && (threads().any(|it| !pcfg.take_turns(first, it)) || can_yield_holding(cx, &locks))
}

/// What each leg holds.
fn names(cx: &Context, cycle: &Cycle) -> Vec<String> {
    let name = |(leg, (object, key)): (&crate::lock_order::Leg, &(_, Option<String>))| {
        let name = cx.lock_name(std::slice::from_ref(object), leg.edge.held.path.as_ref());
        match key {
            Some(key) => format!("{}[{key}]", name.trim_end_matches("[]")),
            None => name,
        }
    };
    cycle.legs.iter().zip(&cycle.locks).map(name).collect()
}

fn report(cx: &Context, cycle: &Cycle) -> Finding {
    let pcfg = cx.pcfg;
    let names = names(cx, cycle);
    let is_swap = cycle.locks[0] == cycle.locks[1];
    let mut traces = Vec::new();
    for (index, leg) in cycle.legs.iter().enumerate() {
        let (nesting, wanted) = (leg.edge.nesting, &names[(index + 1) % names.len()]);
        let acts = match is_swap {
            true => format!("wants another `{wanted}`, which the other thread holds"),
            false => format!("wants `{wanted}`"),
        };
        traces.push(cx.trace(
            Some(leg.route),
            nesting.calls(),
            pcfg.moment(nesting.operation()),
            acts,
        ));
    }
    let mut sorted = names.clone();
    sorted.sort();
    let listed = series(sorted.iter().map(|it| format!("`{it}`")), "and");
    let (message, help) = match names.len() {
        _ if is_swap => (
            format!("threads can lock two of `{}` in opposite orders", names[0]),
            "sort the two by a key that never changes, and lock the lesser first",
        ),
        2 => (
            format!("threads lock {listed} in opposite orders"),
            "take them in one order everywhere, or release the first before taking the second",
        ),
        _ => (
            format!("threads lock {listed} in a cycle"),
            "take them in one order everywhere, or release one before taking the next",
        ),
    };
    let places = cycle
        .legs
        .iter()
        .map(|it| pcfg.location(pcfg.moment(it.edge.nesting.chain[0])));
    let location = places
        .min()
        .unwrap_or(pcfg.objects[cycle.locks[0].0].created);
    let mut subject: Vec<_> = cycle
        .legs
        .iter()
        .map(|it| cx.steady_name(it.edge.held))
        .collect();
    subject.sort();
    Finding {
        witness: Witness {
            traces,
            notes: Vec::new(),
        },
        help: help.to_owned(),
        ..RULE.finding(location, subject.join(", "), message)
    }
}
