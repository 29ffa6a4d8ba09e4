//! Which waits hold their thread up, with no time-out and no other arm to take.

use super::code::{await_of, called_name, op_at};
use super::survey::Survey;
use crate::nesting::can_block;
use threadchart_ir::{Flags, FunctionKind, Op, SwitchKind, Terminator};
use threadchart_pcfg::{Action, EventKind, EventRef, FrameId, Modifiers, Moment, ThreadKind};

/// Futures above a wait that are looked at.
const MAX_DEPTH: u32 = 8;
/// Library calls that tell whether a wait would block.
const PROBES: [&str; 12] = [
    "isDone",
    "is_finished",
    "isEmpty",
    "is_empty",
    "is_full",
    "size",
    "len",
    "peek",
    "remainingCapacity",
    "availablePermits",
    "getCount",
    "isTerminated",
];

impl Survey<'_> {
    pub fn blocks(&self, at: EventRef) -> bool {
        let (pcfg, event, moment) = (self.pcfg, self.pcfg.event(at), self.pcfg.moment(at));
        if !can_block(pcfg, event) || matches!(self.cx.action(at), Some((Action::Acquire(..), _))) {
            return false;
        }
        let op = op_at(pcfg, moment);
        if event.modifiers.contains(Modifiers::ZERO_IS_FOREVER)
            && !op
                .arguments()
                .iter()
                .all(|&it| self.numbers.can_be_zero(at.frame, it))
        {
            return false;
        }
        let is_awaited = if event.modifiers.contains(Modifiers::ASYNC) {
            await_of(pcfg.body(at.frame), event.at)
                .is_some_and(|it| self.awaits_alone((at.frame, it)))
        } else if matches!(op, Op::Await { .. }) || event.operand.is_none() {
            self.awaits_alone(moment)
        } else {
            true
        };
        is_awaited
            && !self.is_choice(moment)
            && !self.is_probed(at)
            && self.is_waited_for(at.frame, MAX_DEPTH)
    }

    /// Whether an instruction that runs a future does nothing else until that is done.
    fn awaits_alone(&self, (frame, at): Moment) -> bool {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(frame));
        let instruction = &body.instructions[at];
        if matches!(instruction.op, Op::Await { .. }) {
            // The futures of a `join!` are awaited with no such word, and run side by side.
            let rest = threadchart_ir::Span::new(instruction.at, threadchart_ir::Span::OPEN);
            let is_written = |text: &str| (text.starts_with("await"), "await".len());
            return (pcfg.workspace).read_start(pcfg.frames[frame].function.file, rest, is_written);
        }
        // `block_on` is done when it returns; `timeout` and its kin give a future that is passed on.
        let is_passed_on = instruction.op.dest().is_some_and(|dest| {
            let mut later = body.instructions[at..].iter().take(8);
            later.any(|it| it.op.uses(dest) && called_name(&it.op) == "block_on")
        });
        !self.is_future(frame) && !is_passed_on
    }

    pub fn is_future(&self, frame: FrameId) -> bool {
        let function = &self.pcfg.declarations.functions[self.pcfg.frames[frame].key];
        function.flags.contains(Flags::ASYNC) || function.kind == FunctionKind::AsyncBlock
    }

    /// Whether it is the head of an arm of `select!`, or one of two things that a call may be.
    fn is_choice(&self, (frame, at): Moment) -> bool {
        let (body, events) = (self.pcfg.body(frame), self.pcfg.frames[frame].events_at(at));
        let block = body.block_of(at);
        let earlier = body.instructions_of(block).take_while(|it| it.0 < at);
        let is_head = !earlier
            .into_iter()
            .any(|it| matches!(it.1.op, Op::Await { .. }));
        let is_arm = body.blocks.iter().any(|it| {
            matches!(&it.terminator, Terminator::Switch { kind: SwitchKind::Select, arms, .. }
                if arms.iter().any(|arm| arm.target == block))
        });
        is_head && is_arm
            || events
                .iter()
                .any(|it| matches!(it.kind, EventKind::Join { .. }))
                && events.iter().any(|it| {
                    matches!(
                        it.kind,
                        EventKind::Operation {
                            action: Action::Wait(_),
                            ..
                        }
                    )
                })
    }

    /// Whether the function has asked the same object if it is ready, and branched on that.
    fn is_probed(&self, wait: EventRef) -> bool {
        let (pcfg, event, body) = (self.pcfg, self.pcfg.event(wait), self.pcfg.body(wait.frame));
        let Some(operand) = event.operand else {
            return false;
        };
        let path = |var| pcfg.path_of(wait.frame, var);
        let tests = body
            .blocks
            .iter_enumerated()
            .filter(|it| matches!(it.1.terminator, Terminator::Branch { .. }));
        let mut probes = tests
            .flat_map(|(block, _)| body.instructions_of(block).rev().take(3))
            .filter(|(at, it)| *at < event.at && PROBES.contains(&called_name(&it.op)));
        probes.any(|(at, _)| {
            let mut asked = pcfg.calls_at((wait.frame, at)).filter_map(|it| it.receiver);
            asked.any(|it| it == operand || path(it).is_some() && path(it) == path(operand))
        })
    }

    /// A future that something can give up on holds nobody up.
    fn is_waited_for(&self, frame: FrameId, depth: u32) -> bool {
        let pcfg = self.pcfg;
        let is_awaited = |&call: &EventRef| {
            let at = pcfg.moment(call);
            self.awaits_alone(at)
                && !self.is_choice(at)
                && self.is_waited_for(call.frame, depth - 1)
        };
        !self.is_future(frame)
            || depth > 0
                && pcfg.callers_of(frame).len() <= 3
                && pcfg
                    .threads_entering(frame)
                    .all(|it| pcfg.threads[it].kind != ThreadKind::Callback)
                && pcfg.callers_of(frame).iter().all(is_awaited)
    }
}
