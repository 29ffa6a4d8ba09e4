//! A condition wait whose condition is not tested again.

use crate::Context;
use crate::retest::{Sequel, Wait};
use crate::rule::rule;
use rustc_hash::FxHashSet;
use threadchart_ir::Location;
use threadchart_pcfg::{
    Action, EventRef, Finding, Modifiers, ObjectKind, Pcfg, Step, Waits, Witness,
};

rule! {
    /// After a wait on a condition, the code goes on without testing the condition again.
    ///
    /// A wait can end with no signal, and another thread can undo the condition between the signal
    /// and the wake-up. An `if` around the wait is not enough, even inside a longer loop.
    ///
    /// Not reported: `wait_while`, a helper that its callers call in such a loop, and a wait with a
    /// time-out, after which the condition may be false anyway.
    ///
    /// ## Reported
    ///
    /// ```java
    /// public class Slot {
    ///     private String value;
    ///
    ///     public synchronized void put(String next) {
    ///         value = next;
    ///         notifyAll();
    ///     }
    ///
    ///     public synchronized int length() throws InterruptedException {
    ///         if (value == null) {
    ///             wait();
    ///         }
    ///         return value.length();
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// public class Slot {
    ///     private String value;
    ///
    ///     public synchronized void put(String next) {
    ///         value = next;
    ///         notifyAll();
    ///     }
    ///
    ///     public synchronized int length() throws InterruptedException {
    ///         while (value == null) {
    ///             wait();
    ///         }
    ///         return value.length();
    ///     }
    /// }
    /// ```
    "wait-outside-loop", Warning, find
}

/// Helpers between a wait and the loop around it.
const MAX_HELPERS: usize = 3;

fn find(cx: &Context) -> Vec<Finding> {
    let (pcfg, mut findings, mut seen) = (cx.pcfg, Vec::new(), FxHashSet::default());
    for (at, action, objects) in cx.actions() {
        let is_condition = objects
            .iter()
            .all(|&it| pcfg.objects[it].kind == ObjectKind::Condition);
        let repeats = pcfg.event(at).modifiers.contains(Modifiers::MANY);
        if action == Action::Wait(Waits::Forever)
            && is_condition
            && !repeats
            && seen.insert(pcfg.location(pcfg.moment(at)))
        {
            findings
                .extend(careless_calls(pcfg, at, MAX_HELPERS).map(|calls| report(cx, at, &calls)));
        }
    }
    findings
}

/// The calls, from the function that relies on the condition down to the wait.
fn careless_calls(pcfg: &Pcfg, at: EventRef, helpers: usize) -> Option<Vec<EventRef>> {
    let wait = Wait::new(pcfg, pcfg.moment(at));
    let (sequel, is_guarded) = (wait.sequel(), wait.guard_offset().is_some());
    let contexts = pcfg.frames_of(pcfg.frames[at.frame].function);
    let mut callers = contexts
        .iter()
        .flat_map(|&it| pcfg.callers_of(it))
        .take(8)
        .peekable();
    match sequel {
        Sequel::Retests => None,
        Sequel::Relies if is_guarded => Some(Vec::new()),
        // A function that only waits leaves the test to whoever calls it.
        Sequel::Returns
            if callers.peek().is_none()
                && !is_guarded
                && pcfg
                    .threads_entering(at.frame)
                    .all(|it| pcfg.threads[it].kind == threadchart_pcfg::ThreadKind::Caller)
                && pcfg.frames[at.frame].sections.is_none() =>
        {
            None
        }
        _ if callers.peek().is_none() => Some(Vec::new()),
        _ => callers.find_map(|&call| {
            let above = careless_calls(pcfg, call, helpers.checked_sub(1)?)?;
            Some([&above[..], &[call]].concat())
        }),
    }
}

fn report(cx: &Context, at: EventRef, calls: &[EventRef]) -> Finding {
    let (pcfg, moment) = (cx.pcfg, cx.pcfg.moment(at));
    let name = cx.operand_name(at);
    let trace = cx.any_trace(
        calls,
        moment,
        format!("waits on `{name}` once, and goes on however it was woken"),
    );
    let location = pcfg.location(moment);
    let guard = Wait::new(pcfg, moment).guard_offset();
    let tested = guard.map(|offset| {
        Step::note(
            Location { offset, ..location },
            "the condition is tested only here",
        )
    });
    let subject = format!("{name} in {}", cx.function_name(at.frame));
    Finding {
        witness: Witness {
            traces: vec![trace],
            notes: Vec::from_iter(tested),
        },
        help: "wait in a `while` loop that tests the condition".to_owned(),
        ..RULE.finding(
            location,
            subject,
            format!("the condition is not tested again after the wait on `{name}`"),
        )
    }
}
