//! The calls by which a program switches an interrupt off and on by hand.
//!
//! They write to registers, often in code that is not in the source, so they go by their names.
//! In doubt, the interrupt is off.

use crate::races::paths::leads;
use crate::route::routes_to;
use rustc_hash::FxHashSet;
use threadchart_ir::{Callee, InstructionId, ItemPath, Name, Op, TypeRef};
use threadchart_pcfg::{FrameId, Loops, Moment, Pcfg, Thread, ThreadId};

/// Calls between a function and a switch that counts as its own; and starts above a thread.
const MAX_DEPTH: usize = 3;

pub(super) struct Switches<'p> {
    pcfg: &'p Pcfg,
    intruder: &'p Thread,
}

impl<'p> Switches<'p> {
    pub fn of(pcfg: &'p Pcfg, intruder: ThreadId) -> Self {
        let intruder = &pcfg.threads[intruder];
        Self { pcfg, intruder }
    }

    /// Whether a way leads here from a call that masks, past none that unmasks.
    pub fn may_be_off(&self, (frame, at): Moment) -> bool {
        let (library, body) = (&self.pcfg.library, self.pcfg.body(frame));
        let all = |names| self.calls(frame, names, &|_| true, MAX_DEPTH);
        let is_for_it = |it| self.is_for_all(it) || self.names_interrupt(it);
        let unmasks = self.calls(frame, &library.unmasks, &is_for_it, MAX_DEPTH);
        // A peripheral's `disable` is about something else, unless it is undone afterwards.
        let is_undone = || {
            all(&library.unmasks)
                .iter()
                .any(|&it| leads(body, at, it, |_| false))
        };
        let is_meant = |it: Moment| {
            let method = self.op(it).method();
            self.names_interrupt(it)
                || !self.names_another(it)
                    && (method.is_none_or(|it| it.1.contains("interrupt")) || is_undone())
        };
        let masks = self.calls(frame, &library.masks, &is_meant, MAX_DEPTH);
        let mut lasting = masks.into_iter().filter(|it| !unmasks.contains(it));
        lasting.any(|it| leads(body, it, at, |it| unmasks.contains(&it)))
    }

    /// Whether the thread is past its set-up, as far as this interrupt goes.
    pub fn has_come_on(&self, thread: ThreadId, levels: &[Moment]) -> bool {
        // What is started has its order from that.
        self.intruder.start.is_some() || self.is_past_set_up(thread, levels, MAX_DEPTH)
    }

    fn is_past_set_up(&self, thread: ThreadId, levels: &[Moment], depth: usize) -> bool {
        let (pcfg, thread) = (self.pcfg, &self.pcfg.threads[thread]);
        let (mut is_before, mut is_after) = (false, false);
        for &(frame, at) in levels {
            let names_it = |it| self.names_interrupt(it);
            for switch in self.calls(frame, &pcfg.library.unmasks, &names_it, MAX_DEPTH) {
                let body = pcfg.body(frame);
                is_after |= switch != at && leads(body, switch, at, |_| false);
                is_before |= switch != at && leads(body, at, switch, |_| false);
            }
        }
        let is_started_late = |(parent, start): (ThreadId, Moment)| {
            let routes = routes_to(pcfg, start.0).into_iter();
            routes
                .filter(|it| it.thread == parent)
                .any(|route| self.is_past_set_up(parent, &route.levels(pcfg, start), depth - 1))
        };
        is_after
            || !is_before
                && (thread.reruns
                    || levels.iter().any(|&it| self.is_in_open_loop(it))
                    || depth > 0 && thread.parent.is_some_and(is_started_late))
    }

    /// A loop that goes through no collection or range is where a program does its work.
    fn is_in_open_loop(&self, (frame, at): Moment) -> bool {
        let body = self.pcfg.body(frame);
        let loops = Loops::of(body);
        let mut around = std::iter::successors(loops.around(at), |&it| loops.loops[it].outer);
        around.any(|id| {
            let mut head = body.instructions_of(loops.loops[id].header);
            !head.any(|it| matches!(it.1.op, Op::Next { .. }))
        })
    }

    /// As in `NVIC::unmask(Interrupt::TIM2)` or `systick.enable_interrupt()`.
    fn names_interrupt(&self, at: Moment) -> bool {
        self.words(at)
            .any(|it| it.eq_ignore_ascii_case(&self.name()))
    }

    /// Only a handler with the name of its vector, which has a capital, can be told from others.
    fn names_another(&self, at: Moment) -> bool {
        let is_vector = |name: &str| name.starts_with(char::is_uppercase);
        let words: Vec<_> = self.words(at).filter(|it| !it.is_empty()).collect();
        let names_one =
            |pair: &[&str]| pair[0].eq_ignore_ascii_case("interrupt") && is_vector(pair[1]);
        is_vector(&self.name()) && words.windows(2).any(names_one)
    }

    fn name(&self) -> Name {
        let function = self.pcfg.frames[self.intruder.entries[0]].function;
        self.pcfg.workspace.function(function).name
    }

    /// As `interrupt::enable()` is.
    fn is_for_all(&self, at: Moment) -> bool {
        match self.op(at) {
            Op::Call {
                callee: Callee::Named(_),
                arguments,
                ..
            } => arguments.is_empty(),
            other => matches!(other, Op::Opaque { .. }),
        }
    }

    /// By the function's name, that of its module, or a word of inline assembly.
    fn is_among(&self, at: Moment, names: &FxHashSet<Name>) -> bool {
        let file = &self.pcfg.workspace.files[self.pcfg.frames[at.0].function.file];
        match *self.op(at) {
            Op::Opaque { name, .. } if name == "asm" => self
                .words(at)
                .any(|word| names.iter().any(|it| *it == word)),
            Op::Call {
                callee:
                    Callee::Named(ItemPath {
                        qualifier: Some(module),
                        name,
                    }),
                ..
            } if name == "write" => {
                matches!(&file.ir.type_refs[module], TypeRef::Named { path, .. } if path.last().is_some_and(|it| names.contains(it)))
            }
            ref other => other.called_name().is_some_and(|it| names.contains(&it)),
        }
    }

    fn op(&self, (frame, at): Moment) -> &'p Op {
        &self.pcfg.body(frame).instructions[at].op
    }

    fn words(&self, (frame, at): Moment) -> impl Iterator<Item = &'p str> {
        let text = (self.pcfg).text(frame, self.pcfg.body(frame).instructions[at].span);
        text.split(|it: char| !it.is_alphanumeric() && it != '_')
    }

    /// The frame's instructions that make such a call, themselves or through a few others.
    fn calls(
        &self,
        frame: FrameId,
        names: &FxHashSet<Name>,
        is_wanted: &dyn Fn(Moment) -> bool,
        depth: usize,
    ) -> Vec<InstructionId> {
        let is_switch = |&at: &InstructionId| {
            let events = self.pcfg.frames[frame].events_at(at).iter();
            let mut callees = events.flat_map(|it| it.targets()).filter(|_| depth > 1);
            self.is_among((frame, at), names) && is_wanted((frame, at))
                || callees.any(|&it| !self.calls(it, names, is_wanted, depth - 1).is_empty())
        };
        self.pcfg
            .body(frame)
            .instructions
            .indices()
            .filter(is_switch)
            .collect()
    }
}
