//! The calls by which a program switches an interrupt off and on by hand.
//!
//! They write to registers, often in code that is not in the source, so they go by their names.
//! In doubt, the interrupt is off.

use crate::body::called_name;
use crate::races::paths::leads;
use crate::route::routes_to;
use rustc_hash::FxHashSet;
use threadchart_ir::{InstructionId, Name, Op};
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
        let library = &self.pcfg.library;
        let unmasks = self.calls(frame, &library.unmasks, &|_| true, MAX_DEPTH);
        let masks = self.calls(frame, &library.masks, &|_| true, MAX_DEPTH);
        let mut lasting = masks.into_iter().filter(|it| !unmasks.contains(it));
        lasting.any(|it| leads(self.pcfg.body(frame), it, at, |it| unmasks.contains(&it)))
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
    fn names_interrupt(&self, (frame, at): Moment) -> bool {
        let text = (self.pcfg).text(frame, self.pcfg.body(frame).instructions[at].span);
        let function = self.pcfg.frames[self.intruder.entries[0]].function;
        let name = self.pcfg.workspace.function(function).name;
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|it| it.eq_ignore_ascii_case(&name))
    }

    /// The frame's instructions that make such a call, themselves or through a few others.
    fn calls(
        &self,
        frame: FrameId,
        names: &FxHashSet<Name>,
        is_wanted: &dyn Fn(Moment) -> bool,
        depth: usize,
    ) -> Vec<InstructionId> {
        let is_switch = |at: InstructionId, op: &Op| {
            let events = self.pcfg.frames[frame].events_at(at).iter();
            let mut callees = events.flat_map(|it| it.targets()).filter(|_| depth > 1);
            called_name(op).is_some_and(|it| names.contains(&it)) && is_wanted((frame, at))
                || callees.any(|&it| !self.calls(it, names, is_wanted, depth - 1).is_empty())
        };
        let instructions = self.pcfg.body(frame).instructions.iter_enumerated();
        let found = instructions.filter(|(at, it)| is_switch(*at, &it.op));
        found.map(|it| it.0).collect()
    }
}
