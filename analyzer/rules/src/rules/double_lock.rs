//! A thread takes a lock that it holds.

use crate::Context;
use crate::body::{definitions, only_definition, subject_of};
use crate::feasible::is_feasible;
use crate::nesting::Nesting;
use crate::preemption::{Spin, spins};
use crate::route::path_at_top;
use crate::rule::rule;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{InstructionId, Op, Place};
use threadchart_pcfg::EventRef;
use threadchart_pcfg::{
    AccessPath, Action, Finding, Hold, LockMode, Modifiers, ObjectId, PathRoot, Waits, Witness,
};
use threadchart_resolve::Source;

rule! {
    /// A thread takes a lock that it already holds and cannot re-enter.
    ///
    /// The thread then waits for itself. This covers Rust's mutexes, read-write locks and map
    /// guards, Java's `StampedLock`, and the upgrade of a Java read lock to a write lock. A second
    /// read lock is reported if some thread writes: a writer that queues between the two reads
    /// blocks the second, and waits for the first.
    ///
    /// In [firmware](firmware-analysis.md), a handler or a task of a higher priority that spins or
/// blocks on a lock waits in the same way for the code that it interrupted, unless that code
/// keeps it out while holding the lock. Critical sections can be nested.
///
/// A guard in a `match`, `while let` or `for` head lives to the end of that statement, and so
    /// does one in an `if let` before edition 2024.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn top_up(level: &Mutex<u32>) {
    ///     let seen = level.lock().unwrap();
    ///     if *seen < 10 {
    ///         *level.lock().unwrap() = 10;
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn top_up(level: &Mutex<u32>) {
    ///     let mut level = level.lock().unwrap();
    ///     if *level < 10 {
    ///         *level = 10;
    ///     }
    /// }
    /// ```
    "double-lock", Error, find
}

/// Writers, and threads at each, that are tried against a second read.
const MAX_THREADS: usize = 32;

fn find(cx: &Context) -> Vec<Finding> {
    let mut writers: FxHashMap<ObjectId, Vec<EventRef>> = FxHashMap::default();
    for (at, action, objects) in cx.actions() {
        if matches!(
            action,
            Action::Acquire(LockMode::Exclusive, Waits::Forever | Waits::Timed)
        ) {
            objects
                .iter()
                .for_each(|&it| writers.entry(it).or_default().push(at));
        }
    }
    let (mut findings, mut reported) = (Vec::new(), FxHashSet::default());
    for nesting in &cx.nestings {
        let Some((Action::Acquire(mode, _), objects)) = cx.action(nesting.operation()) else {
            continue;
        };
        let reentrant = cx
            .pcfg
            .event(nesting.operation())
            .modifiers
            .contains(Modifiers::REENTRANT);
        for hold in nesting.holds(cx.pcfg).map(|it| it.hold) {
            let is_upgradable = |it: Modifiers| it.contains(Modifiers::UPGRADABLE);
            let blocks = match (hold.mode(), mode) {
                (LockMode::Shared, _)
                    if is_upgradable(cx.pcfg.event(nesting.operation()).modifiers) =>
                {
                    false
                }
                (_, LockMode::Shared) if is_upgradable(hold.modifiers) => false,
                (LockMode::Shared, LockMode::Exclusive) => true,
                (LockMode::Shared, LockMode::Shared) => {
                    !reentrant
                        && objects
                            .iter()
                            .filter(|it| hold.objects.contains(it))
                            .any(|it| {
                                writers
                                    .get(it)
                                    .is_some_and(|all| can_queue(cx, nesting.operation(), all, *it))
                            })
                }
                (LockMode::Exclusive, _) => !reentrant,
            };
            if blocks
                && hold.may_be_one_of(objects)
                && (!cx.pcfg.is_coarse || nesting.is_believable(cx.pcfg))
                && is_feasible(cx.pcfg, &nesting.chain)
                && is_same_lock(cx, nesting, hold, (objects, mode))
                && !(reentrant && holds_write_lock(cx, nesting, objects))
                && reported.insert(cx.pcfg.location((nesting.holder(), hold.opened)))
            {
                findings.push(report(cx, nesting, hold, mode));
            }
        }
    }
    for spin in spins(cx) {
        if reported.insert(cx.pcfg.location(cx.pcfg.moment(spin.holder.at))) {
            findings.push(report_spin(cx, &spin));
        }
    }
    findings
}

/// Whether another thread can ask for the write lock while one stands at the second read.
fn can_queue(cx: &Context, read: EventRef, writes: &[EventRef], object: ObjectId) -> bool {
    let (pcfg, object) = (cx.pcfg, &cx.pcfg.objects[object]);
    let places = |at: EventRef| {
        pcfg.threads_of(at.frame)
            .take(MAX_THREADS)
            .map(move |it| (it, pcfg.moment(at)))
    };
    let mut writers = writes.iter().take(MAX_THREADS).flat_map(|&it| places(it));
    places(read).next().is_none()
        || writers.any(|writer| places(read).any(|reader| pcfg.can_overlap(reader, writer, object)))
}

/// `cells[i]` twice in one function, where `i` does not change.
fn is_same_item(cx: &Context, nesting: &Nesting, hold: &Hold) -> bool {
    let (pcfg, frame) = (cx.pcfg, nesting.holder());
    let body = pcfg.body(frame);
    let item = |at: InstructionId| {
        let (read, op) = only_definition(body, subject_of(&body.instructions[at].op)?)?;
        let (Op::Read {
            place: Place::Element { index, .. },
            ..
        }
        | Op::Borrow {
            place: Place::Element { index, .. },
            ..
        }) = *op
        else {
            return None;
        };
        let is_fixed = index.local().is_none_or(|it| {
            definitions(body, it).count() <= usize::from(!body.parameters.contains(&it))
        });
        is_fixed.then(|| (index, cx.quote((frame, read))))
    };
    let second = pcfg.event(nesting.operation()).at;
    nesting.calls().is_empty()
        && second != hold.opened
        && item(second).is_some_and(|it| Some(it) == item(hold.opened))
}

fn is_same_lock(
    cx: &Context,
    nesting: &Nesting,
    hold: &Hold,
    (objects, mode): (&[ObjectId], LockMode),
) -> bool {
    let (pcfg, wanted) = (cx.pcfg, nesting.operand_path(cx.pcfg));
    // One site can fill a whole collection, so two of its items are the same only by their index.
    let is_item = |path: &AccessPath| matches!(path.root, PathRoot::Variable(frame, var) if matches!(pcfg.summary(frame).variables[var].source, Source::Member(..) | Source::Each(_)));
    if hold.path != wanted
        && [&hold.path, &wanted]
            .iter()
            .all(|it| it.as_ref().is_some_and(is_item))
    {
        return is_same_item(cx, nesting, hold);
    }
    // A later round of a loop meets the same variable with another value.
    let is_next_round = pcfg.event(nesting.chain[0]).at == hold.opened;
    if pcfg.is_same_lock(hold, objects, wanted.as_ref().filter(|_| !is_next_round)) {
        return true;
    }
    // The halves of one read-write lock are often kept in two fields.
    let owner = |path: &AccessPath| (path.root, path.members.split_last().map(|it| it.1.to_vec()));
    let are_halves = hold.is_explicit()
        && hold.objects[..] == *objects
        && objects.len() == 1
        && hold.mode() != mode;
    if are_halves
        && hold
            .path
            .as_ref()
            .zip(wanted.as_ref())
            .is_some_and(|it| owner(it.0) == owner(it.1) && !it.0.members.is_empty())
    {
        return true;
    }
    // A closure names the lock in the terms of the frame that made it, which is further up.
    let Some((
        held,
        wanted @ AccessPath {
            root: PathRoot::Variable(maker, _),
            ..
        },
    )) = hold.path.as_ref().zip(wanted)
    else {
        return false;
    };
    // A recursion's variables have other values in each round.
    let calls = pcfg
        .callers_of(nesting.holder())
        .iter()
        .filter(|it| it.frame == maker && maker != nesting.holder());
    calls.into_iter().any(|&call| {
        path_at_top(pcfg, &[call, nesting.chain[0]], held.clone()).as_ref() == Some(&wanted)
    })
}

/// Whoever holds a re-entrant write lock can take either half again.
fn holds_write_lock(cx: &Context, nesting: &Nesting, objects: &[ObjectId]) -> bool {
    let writes = |hold: &Hold| hold.mode() == LockMode::Exclusive && hold.may_be_one_of(objects);
    let routes = nesting.routes(cx.pcfg);
    crate::route::holds_along(cx.pcfg, &nesting.chain).any(|it| writes(it.hold))
        || routes
            .first()
            .is_some_and(|route| route.holds(cx.pcfg).any(|it| writes(it.hold)))
}

fn report(cx: &Context, nesting: &Nesting, hold: &Hold, mode: LockMode) -> Finding {
    let (pcfg, name) = (cx.pcfg, cx.held_name(hold));
    let (message, wants, help) = match (hold.mode(), mode) {
        (LockMode::Shared, LockMode::Shared) => (
            format!("`{name}` is read-locked twice, and a writer can queue in between"),
            "to read it again",
            "read through the first lock, or release it before taking the second",
        ),
        (LockMode::Shared, LockMode::Exclusive) => (
            format!("`{name}` is write-locked by a thread that holds its read lock"),
            "to write",
            "release the read lock first, and test again under the write lock",
        ),
        (LockMode::Exclusive, _) => (
            format!("`{name}` is locked again by the thread that holds it"),
            "it again",
            "use the lock that is held, or release it before taking it again",
        ),
    };
    let (calls, end) = (nesting.calls(), pcfg.moment(nesting.operation()));
    let acts = format!("waits for `{name}`, wanting {wants}");
    let subject = format!(
        "{} in {}",
        cx.steady_name(hold),
        cx.function_name(nesting.holder())
    );
    Finding {
        witness: Witness::of(cx.any_trace(calls, end, acts)),
        help: help.to_owned(),
        ..RULE.finding(
            pcfg.location(pcfg.moment(nesting.chain[0])),
            subject,
            message,
        )
    }
}

fn report_spin(
    cx: &Context,
    Spin {
        lock,
        holder,
        waiter,
    }: &Spin,
) -> Finding {
    let (pcfg, name) = (cx.pcfg, &cx.pcfg.objects[*lock].name);
    let [victim, intruder] = [holder, waiter].map(|it| cx.ranked_name(it.route.thread));
    let acts = [
        (holder, format!("locks `{name}`, and is interrupted")),
        (
            waiter,
            format!("waits for `{name}`, and so never lets {victim} release it"),
        ),
    ];
    let traces = acts.map(|(it, acts)| cx.trace(Some(&it.route), &[], pcfg.moment(it.at), acts));
    let message = format!(
        "{intruder} can interrupt {victim} while it holds `{name}`, and then waits for that lock"
    );
    let subject = format!("{name} in {}", cx.function_name(holder.at.frame));
    Finding {
        witness: Witness {
            traces: traces.into(),
            notes: Vec::new(),
        },
        help: "hold the lock only in a critical section, or use `try_lock` in the handler"
            .to_owned(),
        ..RULE.finding(pcfg.location(pcfg.moment(holder.at)), subject, message)
    }
}
