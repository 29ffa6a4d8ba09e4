//! A read and the access that relies on it, with room for another thread between them.

use crate::Context;
use crate::preemption::awaits_between;
use crate::races::paths::arguments;
use crate::races::updates::{Shape, Update};
use crate::races::ways::Way;
use crate::races::{Search, find_by_field};
use crate::rule::rule;
use threadchart_pcfg::{AccessMode, Datum, DatumKind, Finding, Step, StepKind, Witness};

rule! {
    /// A volatile, an atomic or a concurrent collection is read and then updated in a second step.
    ///
    /// Each step is safe, but another thread can get between them: an increment is lost, two
    /// threads both find a key missing, or the item that was just seen is gone. This covers
    /// read-modify-write, such as `count++` on a volatile or `load` then `store`, and
    /// check-then-act, such as `containsKey` then `put`.
    ///
    /// In [firmware](firmware-analysis.md) the other thread must be able to interrupt the two steps,
/// or else an `.await` must lie between them. There a `static mut` counts too.
///
/// Exempt are a value with a single writer, steps under a lock that the other writers hold too,
    /// compare-and-set loops, and stores that do no harm when they happen twice.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    ///
    /// static HITS: AtomicU32 = AtomicU32::new(0);
    ///
    /// fn hit() {
    ///     HITS.store(HITS.load(SeqCst) + 1, SeqCst);
    /// }
    ///
    /// fn main() {
    ///     let other = std::thread::spawn(hit);
    ///     hit();
    ///     other.join().unwrap();
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    ///
    /// static HITS: AtomicU32 = AtomicU32::new(0);
    ///
    /// fn hit() {
    ///     HITS.fetch_add(1, SeqCst);
    /// }
    ///
    /// fn main() {
    ///     let other = std::thread::spawn(hit);
    ///     hit();
    ///     other.join().unwrap();
    /// }
    /// ```
    "non-atomic-update", Error, find
}

fn find(cx: &Context) -> Vec<Finding> {
    let is_in_firmware = |datum: &Datum| {
        let mut threads = cx.pcfg.threads_of(datum.accesses[0].at.0);
        datum.kind == DatumKind::Field
            && threads
                .next()
                .is_some_and(|it| cx.pcfg.priority(it).is_some())
    };
    find_by_field(cx, |it| it.kind.is_atomic() || is_in_firmware(it), examine)
}

fn examine<'s>(search: &Search<'s>, datum: &'s Datum) -> Option<Finding> {
    let (pcfg, updates) = (search.pcfg, search.updates_of(datum));
    if updates.is_empty() {
        return None;
    }
    let ways = search.ways_of(datum);
    let case = search.case(datum, &ways);
    let ways_to_act = |it: &Update| search.ways_to(datum, it.act);
    let acts: Vec<_> = updates.iter().map(ways_to_act).collect();
    for update in &updates {
        // A lock that is taken after the read does not make the two steps one.
        let held = pcfg.held_at(update.read.at).unwrap_or_default().possibly;
        let frame = update.read.at.0;
        let awaits = || awaits_between(pcfg.body(frame), update.read.at.1, update.act.at.1);
        for mut way in ways_to_act(update) {
            way.grips.retain(|grip| {
                grip.held.frame != frame
                    || pcfg.holds(frame, held).any(|it| it.hold == grip.held.hold)
            });
            let is_same = |it: &Update| pcfg.location(it.act.at) == pcfg.location(update.act.at);
            let alike = updates
                .iter()
                .zip(&acts)
                .filter(|(it, _)| match update.shape {
                    Shape::Modifies => it.shape == Shape::Modifies,
                    Shape::Stores => {
                        is_same(it)
                            || it.shape == Shape::Stores && pcfg.priority(way.thread()).is_some()
                    }
                    Shape::Fetches => false,
                });
            let others = ways.iter().filter(|it| match update.shape {
                Shape::Modifies => it.access.mode == AccessMode::Update,
                Shape::Stores => false,
                Shape::Fetches => it.access.mode == AccessMode::Take,
            });
            let mut rivals = alike.flat_map(|it| it.1).chain(others);
            let rival = rivals.find(|other| {
                let comes_between = match pcfg.take_turns(way.thread(), other.thread()) {
                    true => awaits() && search.can_meet(&case, &way, other),
                    // Where a plain value can be interrupted, it has a data race.
                    false => datum.kind.is_atomic() && search.can_race(&case, &way, other),
                };
                comes_between && share_a_key(search, update, &way, other)
            });
            if let Some(rival) = rival {
                return Some(report(search, datum, update, &way, rival));
            }
        }
    }
    None
}

/// Threads that each keep to their own key of a map, or slot of an array, do not interfere.
fn share_a_key(search: &Search, update: &Update, way: &Way, other: &Way) -> bool {
    let (frame, at) = update.read.at;
    let is_keyed = arguments(search.pcfg.body(frame), at).next().is_some();
    !is_keyed || search.key_of(way).can_equal(&search.key_of(other))
}

fn report(search: &Search, datum: &Datum, update: &Update, way: &Way, rival: &Way) -> Finding {
    let (pcfg, name) = (search.pcfg, search.name_of(datum));
    let (mut message, acts) = match update.shape {
        Shape::Modifies => (
            format!("`{name}` is read and then written, so another thread's update can be lost"),
            "then writes it",
        ),
        Shape::Stores => (
            format!(
                "`{name}` is checked and then changed, and two threads can both pass the check"
            ),
            "then changes it",
        ),
        Shape::Fetches => (
            format!(
                "`{name}` is checked for an item that another thread can remove before it is used"
            ),
            "then expects the item",
        ),
    };
    let (own, other) = (way.thread(), rival.thread());
    let intruder = search.cx.ranked_name(other);
    if pcfg.take_turns(own, other) {
        message += &format!(": {intruder} can run at the `.await` between the two steps");
    } else if pcfg.preempts(other, own) {
        message += &format!(": {intruder} can interrupt between the two steps");
    }
    let help = match (datum.kind, update.shape) {
        _ if pcfg.take_turns(own, other) => {
            "take both steps on one side of the `.await`, or hold an async lock over both"
        }
        _ if pcfg.preempts(other, own) => {
            "update it in one call, or take both steps in a critical section"
        }
        (_, Shape::Fetches) => "fetch the item in one call, and test the result",
        (DatumKind::Volatile, _) => {
            "use an atomic and update it in one call, or hold a lock over both steps"
        }
        (DatumKind::Atomic, _) => {
            "update it in one call or by compare-and-set, or hold a lock over both steps"
        }
        _ => "use one of the collection's compound operations, or hold a lock over both steps",
    };
    let mut own = search.trace(way, acts.to_owned());
    let read = Step {
        kind: StepKind::Acts,
        location: pcfg.location(update.read.at),
        message: format!("reads `{name}`"),
    };
    own.steps.insert(own.steps.len() - 1, read);
    Finding {
        witness: Witness {
            traces: vec![
                own,
                search.trace(rival, format!("changes `{name}` in between")),
            ],
            notes: vec![search.declaration(datum)],
        },
        help: help.to_owned(),
        ..RULE.finding(pcfg.location(update.act.at), name.clone(), message)
    }
}
