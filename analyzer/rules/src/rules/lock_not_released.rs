//! An explicit lock stays held on a way out.

use crate::Context;
use crate::body::reached_from;
use crate::rule::rule;
use crate::throwing::{is_written_throw, throws};
use crate::wrappers::Wrappers;
use rustc_hash::FxHashSet;
use threadchart_ir::{BlockId, InstructionId, Location, Op, SwitchKind, Terminator};
use threadchart_pcfg::{
    AccessPath, EventRef, Finding, FrameId, Hold, HoldSet, Leaving, Loops, Modifiers, PathRoot,
    Pcfg, Sections, Step, StepKind, ThreadKind, WayOut, Witness, members,
};
use threadchart_resolve::{Flow, Statement, Ty, Var};

rule! {
    /// An explicit lock stays held on some way out of a function, exceptions included.
    ///
    /// Every other thread that wants the lock then waits for ever. An exception counts if the
    /// source throws it, or a library call that throws in ordinary use: a wait, a sleep, parsing,
    /// input and output, a callback.
    ///
    /// In Rust this covers raw locks, and a guard given to `mem::forget`.
    ///
    /// A wrapper whose job is to lock is not reported, as long as something else unlocks; its
    /// callers are checked in its place. Nor is a lock that is handed on to be released later.
    ///
    /// ## Reported
    ///
    /// ```java
    /// import java.util.concurrent.locks.*;
    ///
    /// public class Tuner {
    ///     private final Lock lock = new ReentrantLock();
    ///     private int channel;
    ///
    ///     public void select(String text) {
    ///         lock.lock();
    ///         channel = Integer.parseInt(text);
    ///         lock.unlock();
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// import java.util.concurrent.locks.*;
    ///
    /// public class Tuner {
    ///     private final Lock lock = new ReentrantLock();
    ///     private int channel;
    ///
    ///     public void select(String text) {
    ///         lock.lock();
    ///         try {
    ///             channel = Integer.parseInt(text);
    ///         } finally {
    ///             lock.unlock();
    ///         }
    ///     }
    /// }
    /// ```
    "lock-not-released", Error, find
}

/// One explicit hold of one frame.
struct Section<'p> {
    pcfg: &'p Pcfg,
    frame: FrameId,
    sections: &'p Sections,
    index: usize,
}

enum Leak {
    Returns(Location),
    Throws(Location),
    Forgets(Location),
}

fn find(cx: &Context) -> Vec<Finding> {
    let (pcfg, wrappers) = (cx.pcfg, Wrappers::new(cx));
    let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
    for (frame, sections) in cx.sections() {
        for (section, leak) in forgotten_guards(cx, frame, sections) {
            let is_new = seen.insert(pcfg.location((frame, section.hold().opened)));
            findings.extend(is_new.then(|| report(cx, &section, &leak)));
        }
        let kept = sections.exits.iter().fold(0, |all, it| all | it.held);
        for index in members(kept) {
            let section = Section {
                pcfg,
                frame,
                sections,
                index,
            };
            let hold = section.hold();
            // A leak in a callee is its own finding.
            let is_own = hold.taken.0 == frame || wrappers.can_unlock(cx, hold);
            if is_own
                && section.is_followed()
                && !seen.contains(&pcfg.location((frame, hold.opened)))
            {
                let leak = section
                    .leak_on_return(wrappers.can_unlock(cx, hold))
                    .or_else(|| {
                        section
                            .leak_on_exception()
                            .filter(|_| !section.is_released_by_callers())
                    });
                seen.extend(leak.as_ref().map(|_| pcfg.location((frame, hold.opened))));
                findings.extend(leak.map(|leak| report(cx, &section, &leak)));
            }
        }
    }
    findings
}

/// Guards given to `mem::forget`, in a file that never unlocks by force.
fn forgotten_guards<'p>(
    cx: &Context<'p>,
    frame: FrameId,
    sections: &'p Sections,
) -> Vec<(Section<'p>, Leak)> {
    let (pcfg, body) = (cx.pcfg, cx.pcfg.body(frame));
    let text = || {
        pcfg.text(
            frame,
            threadchart_ir::Span::new(0, threadchart_ir::Span::OPEN),
        )
    };
    let forgets = sections.releases.iter().filter(|it| {
        body.instructions[it.0]
            .op
            .called_name()
            .is_some_and(|it| it == "forget")
    });
    let leaks = forgets.filter(|_| !cx.is_test_code(frame) && !text().contains("unlock"));
    let leak = |&(at, closed): &(InstructionId, HoldSet)| {
        (
            Section {
                pcfg,
                frame,
                sections,
                index: closed.trailing_zeros() as usize,
            },
            Leak::Forgets(pcfg.location((frame, at))),
        )
    };
    leaks.map(leak).collect()
}

impl<'p> Section<'p> {
    fn hold(&self) -> &'p Hold {
        &self.sections.holds[self.index]
    }

    /// False for locks taken in a loop, hand over hand, or again after releasing a caller's.
    fn is_followed(&self) -> bool {
        let (hold, sections) = (self.hold(), self.sections);
        let mut piled = members(sections.piled).map(|it| &sections.holds[it]);
        let converts = |it: &Hold| {
            it.may_be_one_of(&hold.objects)
                && it.mode() != hold.mode()
                && !it.modifiers.contains(Modifiers::REENTRANT)
        };
        hold.is_explicit()
            && !hold.is_silent
            && hold.path.is_some()
            && (!piled.any(|it| it.may_be_one_of(&hold.objects))
                || self.is_one_lock_in_every_round())
            && !sections
                .surrenders
                .iter()
                .any(|it| it.may_be_one_of(&hold.objects))
            && !sections.holds.iter().any(converts)
    }

    fn is_one_lock_in_every_round(&self) -> bool {
        let is_fixed = |path: &AccessPath| {
            !matches!(path.root, PathRoot::Variable(..))
                || self.pcfg.parameter_under(path).is_some()
        };
        let loops = Loops::of(self.pcfg.body(self.frame));
        let mut own = self
            .sections
            .releases
            .iter()
            .filter(|it| it.1 >> self.index & 1 == 1);
        self.hold().path.as_ref().is_some_and(is_fixed)
            && own.any(|it| loops.around(it.0) == loops.around(self.hold().opened))
    }

    fn keeps(&self, exit: &WayOut) -> bool {
        exit.held >> self.index & 1 == 1
    }

    fn returns(&self) -> impl Iterator<Item = &'p WayOut> + use<'p> {
        self.sections
            .exits
            .iter()
            .filter(|it| it.kind != Leaving::Throws)
    }

    fn leak_on_return(&self, has_unlocker: bool) -> Option<Leak> {
        let (pcfg, hold) = (self.pcfg, self.hold());
        let reached = self.reached_holding();
        let leaking = self
            .returns()
            .filter(|it| self.keeps(it) && reached.contains(it.block.index()))
            .min_by_key(|it| it.block)?;
        let ends_thread = pcfg.threads_entering(self.frame).any(|it| {
            matches!(
                pcfg.threads[it].kind,
                ThreadKind::Spawned | ThreadKind::Task
            )
        });
        // A wrapper may back out, but then its result says so.
        let result = &pcfg.declarations.functions[pcfg.frames[self.frame].key].result;
        let is_computed = matches!(result, Ty::Plain(name) if *name == "boolean" || *name == "bool")
            && self.returns().any(|it| it.kind == Leaving::Returns(None));
        let tells = is_computed && has_unlocker
            || self
                .returns()
                .all(|it| self.keeps(it) == (it.kind != Leaving::Returns(Some(false))));
        let releases = self
            .returns()
            .any(|it| !self.keeps(it) && self.follows_acquisition(it.block))
            && self.has_release();
        // An argument, or the receiver itself, as in a subclass of a lock.
        let is_callers_lock = hold.path.as_ref().is_some_and(|path| {
            pcfg.parameter_under(path).is_some_and(|(frame, index)| {
                index > 0
                    || path.members.is_empty()
                    || !pcfg.declarations.functions[pcfg.frames[frame].key].has_receiver
            })
        });
        let is_wrapper = (has_unlocker || is_callers_lock || self.does_nothing_else())
            && (tells || !releases)
            || has_unlocker && self.is_handed_on(leaking.block);
        (ends_thread || !is_wrapper).then(|| Leak::Returns(self.end_of(leaking.block)))
    }

    /// The blocks that follow the acquisition before any release. Only an exception of ordinary use
    /// leads to a handler.
    fn reached_holding(&self) -> fixedbitset::FixedBitSet {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(self.frame));
        let can_throw = |block: BlockId| {
            body.instructions_of(block).any(|(at, it)| {
                it.op.can_throw() && self.is_held_at(at) && throws(pcfg, (self.frame, at))
            })
        };
        let handlers = body
            .blocks
            .iter_enumerated()
            .filter_map(|(id, it)| it.unwind.filter(|_| can_throw(id)));
        let starts = handlers.chain([body.block_of(self.hold().opened)]);
        reached_from(body, starts, |it| !self.releases_in(it))
    }

    /// Whether the lock, or its owner, is passed on before this exit, to be released by whoever gets it.
    fn is_handed_on(&self, exit: BlockId) -> bool {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(self.frame));
        let has_receiver = pcfg.declarations.functions[pcfg.frames[self.frame].key].has_receiver;
        let leads_to_lock = |var: Option<Var>| {
            let given = var.and_then(|it| pcfg.path_of(self.frame, it));
            given
                .zip(self.hold().path.as_ref())
                .is_some_and(|(given, lock)| {
                    // `this` goes everywhere.
                    let is_receiver = has_receiver
                        && given.members.is_empty()
                        && pcfg.parameter_under(&given).is_some_and(|it| it.1 == 0);
                    given.root == lock.root
                        && lock.members.starts_with(&given.members)
                        && !is_receiver
                })
        };
        let hands_on = |it: &&Statement| match &it.flow {
            Flow::Store { value, .. } => leads_to_lock(*value),
            Flow::Call(call) => call.arguments.iter().any(|it| leads_to_lock(it.var)),
            _ => false,
        };
        // Past it, no path releases the lock.
        let is_final = |at: InstructionId| {
            let later = reached_from(body, [body.block_of(at)], |_| true);
            later.contains(exit.index()) && !later.ones().any(|it| self.releases_in(it.into()))
        };
        let mut handings = pcfg.summary(self.frame).statements.iter().filter(hands_on);
        handings.any(|it| self.is_held_at(it.at) && is_final(it.at))
    }

    fn does_nothing_else(&self) -> bool {
        let body = self.pcfg.body(self.frame);
        let acts = |op: &Op| op.can_throw() || matches!(op, Op::Write { .. });
        !body
            .instructions
            .iter_enumerated()
            .any(|(at, it)| acts(&it.op) && self.is_held_at(at))
    }

    fn is_held_at(&self, at: InstructionId) -> bool {
        let held = self.sections.at_instructions[at.index()].unwrap_or_default();
        self.sections.credible(held) >> self.index & 1 == 1
    }

    fn follows_acquisition(&self, block: BlockId) -> bool {
        let body = self.pcfg.body(self.frame);
        let start = body.block_of(self.hold().opened);
        reached_from(body, [start], |_| true).contains(block.index())
    }

    fn has_release(&self) -> bool {
        self.pcfg
            .body(self.frame)
            .blocks
            .indices()
            .any(|it| self.releases_in(it))
    }

    fn releases_in(&self, block: BlockId) -> bool {
        let range = &self.pcfg.body(self.frame).blocks[block].instructions;
        self.sections
            .releases
            .iter()
            .any(|&(at, closed)| closed >> self.index & 1 == 1 && range.contains(&at.raw()))
    }

    /// A wrapper may throw with the lock held if it is called inside the `try` that unlocks.
    fn is_released_by_callers(&self) -> bool {
        let is_handled = |call: &EventRef| {
            let body = self.pcfg.body(call.frame);
            body.blocks[body.block_of(self.pcfg.event(*call).at)]
                .unwind
                .is_some()
        };
        self.returns().any(|it| self.keeps(it))
            && self.pcfg.callers_of(self.frame).iter().any(is_handled)
    }

    fn leak_on_exception(&self) -> Option<Leak> {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(self.frame));
        let is_release = |at| self.sections.releases.iter().any(|it| it.0 == at);
        for block in body.blocks.indices() {
            let mut calls = body
                .instructions_of(block)
                .filter(|(at, it)| it.op.can_throw() && self.is_held_at(*at) && !is_release(*at))
                .peekable();
            let is_throw = is_written_throw(body, block)
                && !self.releases_in(block)
                && body
                    .instructions_of(block)
                    .next_back()
                    .is_some_and(|it| self.is_held_at(it.0));
            if (calls.peek().is_none() && !is_throw) || !self.escapes_from(block) {
                continue;
            }
            match calls.find(|&(at, _)| throws(pcfg, (self.frame, at))) {
                Some((at, _)) => return Some(Leak::Throws(pcfg.location((self.frame, at)))),
                None if is_throw => return Some(Leak::Throws(self.end_of(block))),
                None => {}
            }
        }
        None
    }

    /// Whether an exception in a block leaves the function with no handler that can release the lock.
    fn escapes_from(&self, block: BlockId) -> bool {
        let body = self.pcfg.body(self.frame);
        let mut handler = body.blocks[block].unwind;
        for _ in 0..body.blocks.len() {
            let Some(entry) = handler else { return true };
            let catches = matches!(
                body.blocks[entry].terminator,
                Terminator::Switch {
                    kind: SwitchKind::Catch,
                    ..
                }
            );
            let inside = reached_from(body, [entry], |it| {
                !matches!(body.blocks[it].terminator, Terminator::Throw(_))
            });
            if catches || inside.ones().any(|it| self.releases_in(it.into())) {
                return false;
            }
            handler = body.blocks[entry].unwind;
        }
        false
    }

    fn end_of(&self, block: BlockId) -> Location {
        let function = self.pcfg.frames[self.frame].function;
        let span = self.pcfg.body(self.frame).blocks[block].terminator_span;
        match span.is_empty() {
            true => self.pcfg.workspace.exit(function),
            false => Location {
                file: function.file,
                offset: span.start,
            },
        }
    }
}

fn report(cx: &Context, section: &Section, leak: &Leak) -> Finding {
    let (name, opened) = (
        cx.held_name(section.hold()),
        (section.frame, section.hold().opened),
    );
    let (location, how, acts) = match *leak {
        Leak::Returns(at) => (at, "a return", "returns"),
        Leak::Throws(at) => (at, "an exception", "can throw"),
        Leak::Forgets(at) => (at, "its guard is forgotten", "forgets the guard"),
    };
    let mut trace = cx.any_trace(&[], opened, format!("locks `{name}`"));
    trace
        .steps
        .last_mut()
        .into_iter()
        .for_each(|it| it.kind = StepKind::Holds);
    trace.steps.push(Step {
        kind: StepKind::Acts,
        location,
        message: format!("{acts} with `{name}` still locked"),
    });
    let subject = format!(
        "{} in {}",
        cx.steady_name(section.hold()),
        cx.function_name(section.frame)
    );
    Finding {
        witness: Witness::of(trace),
        help: "unlock on every way out: in the `finally` of a `try` that follows the lock, or by dropping a guard".to_owned(),
        ..RULE.finding(
            cx.pcfg.location(opened),
            subject,
            format!("`{name}` stays locked after {how}"),
        )
    }
}
