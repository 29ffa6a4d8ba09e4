//! Two threads reach a field, one writing, with no common lock and no order.

use crate::Context;
use crate::races::intent::Case;
use crate::races::keys::Key;
use crate::races::paths::stored_value;
use crate::races::ways::Way;
use crate::races::{MAX_NOTES, Search, find_by_field};
use crate::rule::rule;
use threadchart_ir::{Op, Operand};
use threadchart_pcfg::{Datum, DatumKind, Finding, Step, Witness};
use threadchart_resolve::Ty;

rule! {
    /// Two threads reach a field, one of them writing, with no common lock and no order between them.
    ///
    /// An update can then be lost, and a reader can see a stale value or a half-built object. This
    /// covers plain fields, arrays and unsafe collections in them, and Rust's `static mut`: an
    /// access that ignores `@GuardedBy`, different locks, a write under a read lock, a stop flag
    /// and double-checked locking without `volatile`.
    ///
    /// Starts, joins, futures, latches, barriers, semaphores, queues and volatile or atomic flags
    /// give order. An object that is not yet published, a thread's own slot of an array and a
    /// cached number or string that any thread may compute are exempt.
    ///
    /// In [firmware](firmware-analysis.md), an access races only with a handler or task that can
/// interrupt it: one of a higher priority, or on another core. So a `static mut` that a handler
/// shares with thread mode needs a critical section in thread mode alone, and not before the
/// interrupt is switched on. Tasks of one executor or one priority do not race.
///
/// The users of a library are taken to share an instance if its type is marked `@ThreadSafe`
    /// or takes a lock. In a large type, a field is reported only if it is usually locked.
    ///
    /// ## Reported
    ///
    /// ```java
    /// class Meter {
    ///     private long total;
    ///
    ///     public synchronized void add(int amount) {
    ///         total += amount;
    ///     }
    ///
    ///     public long total() {
    ///         return total;
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// class Meter {
    ///     private long total;
    ///
    ///     public synchronized void add(int amount) {
    ///         total += amount;
    ///     }
    ///
    ///     public synchronized long total() {
    ///         return total;
    ///     }
    /// }
    /// ```
    "data-race", Error, find
}

/// Pairs of ways that are tried for one datum.
const MAX_PAIRS: usize = 4000;

fn find(cx: &Context) -> Vec<Finding> {
    find_by_field(
        cx,
        |datum| !datum.kind.is_atomic() || datum.kind == DatumKind::SynchronizedCollection,
        examine,
    )
}

fn examine<'s>(search: &Search<'s>, datum: &'s Datum) -> Option<Finding> {
    let mut ways = search.ways_of(datum);
    let (case, mut budget) = (search.case(datum, &ways), MAX_PAIRS);
    // The access to blame comes first: it lacks a lock, and it writes.
    ways.sort_by_key(|it| (it.is_protected(), !it.access.stores(), it.climb.calls.len()));
    let stores: Vec<_> = ways.iter().filter(|it| it.access.stores()).collect();
    let all: Vec<_> = ways.iter().collect();
    let mut races = ways.iter().filter_map(|way| {
        let others = if way.access.stores() { &all } else { &stores }
            .iter()
            .copied();
        // Another place makes a clearer witness than the same one twice.
        let others = others
            .clone()
            .filter(|it| it.access.at != way.access.at)
            .chain(others.filter(|it| it.access.at == way.access.at));
        let mut others = others.take_while(|_| {
            budget = budget.saturating_sub(1);
            budget > 0
        });
        Some((
            way,
            others.find(|other| conflict(search, &case, way, other))?,
        ))
    });
    let (first, second) = races.next()?;
    if is_cache(search, datum, &ways) {
        return None;
    }
    let mut finding = report(search, &case, first, second);
    let racing = std::iter::once(first).chain(races.map(|it| it.0));
    for way in racing.filter(|it| !it.is_protected()) {
        let (notes, pcfg) = (&mut finding.witness.notes, search.pcfg);
        let call = way.climb.calls.last().map(|&it| pcfg.moment(it));
        let (at, how) = (
            pcfg.location(call.unwrap_or(way.access.at)),
            verb(datum, way),
        );
        let message = format!(
            "{} also {how} it without protection",
            search.cx.quoted_function(way.climb.entry)
        );
        if notes.len() <= MAX_NOTES && notes.iter().all(|it| it.message != message) {
            notes.push(Step::note(at, message));
        }
    }
    Some(finding)
}

fn conflict<'s>(search: &Search<'s>, case: &Case<'s>, first: &Way<'s>, second: &Way<'s>) -> bool {
    let iterates = |way: &Way| {
        let (frame, at) = way.access.at;
        matches!(search.pcfg.body(frame).instructions[at].op, Op::Next { .. }) && !way.is_locked()
    };
    (case.datum.kind != DatumKind::SynchronizedCollection || iterates(first) || iterates(second))
        && search.can_race(case, first, second)
        && (case.datum.kind != DatumKind::Elements
            || share_an_element(search, case.datum, first, second))
}

fn share_an_element(search: &Search, datum: &Datum, first: &Way, second: &Way) -> bool {
    let keys = [first, second].map(|it| search.key_of(it));
    let accumulates = |way: &Way| way.access.stores() && search.is_computed_from(datum, way.access);
    first.is_locked() != second.is_locked() && !keys.iter().all(|it| matches!(it, Key::Constant(_)))
        // A handler's index is not its own share of an array that it finds half gone through.
|| search.pcfg.preempts(second.thread(), first.thread()) && matches!(keys, [Key::Swept(_), Key::Own | Key::Scattered])
|| keys[0].can_equal(&keys[1])
            && (!keys.contains(&Key::Scattered) || accumulates(first) || accumulates(second))
}

/// A number or a string that whoever finds it missing computes, as a hash code is.
fn is_cache(search: &Search, datum: &Datum, ways: &[Way]) -> bool {
    let pcfg = search.pcfg;
    let declared = datum
        .field
        .map(|it| &pcfg.declarations.fields[it].declared.ty);
    let is_fill = |way: &Way| {
        let (body, at) = (pcfg.body(way.access.at.0), way.access.at.1);
        let is_given = |local| body.parameters.contains(&local);
        !way.is_locked()
            && stored_value(body, at)
                .and_then(Operand::local)
                .is_some_and(|it| !is_given(it))
            && search.fills_gap(datum, way.access)
    };
    datum.kind == DatumKind::Field
        && matches!(declared, Some(Ty::Plain(name)) if *name != "long" && *name != "double")
        && ways.iter().filter(|it| it.access.stores()).all(is_fill)
}

fn verb(datum: &Datum, way: &Way) -> &'static str {
    match (way.access.stores(), datum.kind) {
        (false, _) => "reads",
        (true, DatumKind::Field) => "writes",
        (true, _) => "changes",
    }
}

fn report(search: &Search, case: &Case, first: &Way, second: &Way) -> Finding {
    let (datum, name) = (case.datum, search.name_of(case.datum));
    let done = match verb(datum, first) {
        "reads" => "read",
        "writes" => "written",
        _ => "changed",
    };
    let other = verb(datum, second);
    let lock_of = |way: &Way| Some(search.cx.held_name(way.grips.first()?.held.hold));
    let (message, help) = match (lock_of(first), lock_of(second)) {
        _ if search.pcfg.preempts(second.thread(), first.thread()) => (
            format!(
                "`{name}` is {done} by {} with nothing to keep out {}, which {other} it",
                search.cx.ranked_name(first.thread()),
                search.cx.ranked_name(second.thread())
            ),
            "do this in a critical section, or use an atomic or a locked resource".to_owned(),
        ),
        (Some(lock), _) if !first.is_protected() => (
            format!(
                "`{name}` is {done} under the read lock of `{lock}`, which many threads can hold"
            ),
            "take the write lock here".to_owned(),
        ),
        (Some(one), Some(two)) if one == two => (
            format!("`{name}` is {done} under `{one}`, which is not the same lock in each thread"),
            "use one lock for all its accesses".to_owned(),
        ),
        (Some(one), Some(two)) => (
            format!(
                "`{name}` is {done} under `{one}`, while another thread {other} it under `{two}`"
            ),
            "use one lock for all its accesses".to_owned(),
        ),
        (None, _) if case.is_guarded => (
            format!("`{name}` is {done} without the lock that its `@GuardedBy` names"),
            "hold that lock here".to_owned(),
        ),
        (None, Some(lock)) => (
            format!(
                "`{name}` is {done} without `{lock}`, which another thread holds when it {other} it"
            ),
            format!("hold `{lock}` here too, or {}", alternative(datum)),
        ),
        _ if datum.kind == DatumKind::SynchronizedCollection => (
            format!("`{name}` is iterated without its lock while another thread changes it"),
            "synchronize on it around the loop, or use a concurrent collection".to_owned(),
        ),
        (_, None) => (
            format!("`{name}` is {done} while another thread {other} it, with no common lock"),
            format!(
                "guard all its accesses with one lock, or {}",
                alternative(datum)
            ),
        ),
    };
    let trace = |way: &Way| {
        let lack = match search.pcfg.preempts(second.thread(), first.thread()) {
            true if std::ptr::eq(way, first) => " where it can be interrupted",
            true => " in the middle of that",
            false if way.is_locked() => "",
            false => " with no lock",
        };
        search.trace(way, format!("{} `{name}`{lack}", verb(datum, way)))
    };
    Finding {
        witness: Witness {
            traces: vec![trace(first), trace(second)],
            notes: vec![search.declaration(datum)],
        },
        help,
        ..RULE.finding(search.pcfg.location(first.access.at), name.clone(), message)
    }
}

fn alternative(datum: &Datum) -> &'static str {
    match datum.kind {
        DatumKind::Field => "make it volatile or atomic",
        DatumKind::Elements => "use an array of atomics",
        DatumKind::State => "give each thread its own",
        _ => "use a concurrent collection",
    }
}
