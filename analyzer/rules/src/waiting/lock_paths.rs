//! Whether a thread must take a held lock on its way to an operation.

use super::code::{blocks_from, successors};
use super::lock_need::Case;
use rustc_hash::FxHashSet;
use threadchart_ir::{Body, InstructionId, Terminator};
use threadchart_pcfg::{Action, Basis, EventKind, EventRef, FrameId, Moment, Runs, ThreadId};

/// The ways of one thread to an operation that would end the wait.
pub(super) struct Path<'a, 'c, 'p> {
    pub case: &'a Case<'c, 'p>,
    pub thread: ThreadId,
}

/// Where a search within a frame is to get to.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Instruction(InstructionId),
    Return,
}

impl Path<'_, '_, '_> {
    /// An acquisition on the way to a place, if every way has one.
    pub fn needed_before(&self, (frame, at): Moment, depth: usize) -> Option<EventRef> {
        let pcfg = self.case.survey.pcfg;
        self.needed_between(frame, None, Goal::Instruction(at), 3)
            .or_else(|| {
                let is_entry = pcfg.threads_entering(frame).any(|it| it == self.thread);
                self.in_all_callers(frame, |call| {
                    self.needed_before(call, depth.checked_sub(1)?)
                })
                .filter(|_| !is_entry)
            })
    }

    pub fn needed_each_round(&self, (frame, at): Moment, depth: usize) -> Option<EventRef> {
        match self.case.survey.loops(frame).around(at) {
            Some(_) => self.needed_between(frame, Some(at), Goal::Instruction(at), 3),
            None => self.in_all_callers(frame, |call| {
                self.needed_each_round(call, depth.checked_sub(1)?)
            }),
        }
    }

    fn in_all_callers(
        &self,
        frame: FrameId,
        needed: impl Fn(Moment) -> Option<EventRef>,
    ) -> Option<EventRef> {
        let pcfg = self.case.survey.pcfg;
        let calls = Some(pcfg.callers_of(frame))
            .filter(|it| it.len() <= 4)?
            .iter();
        let own = calls
            .filter(|it| pcfg.thread_sets[pcfg.frames[it.frame].threads].contains(self.thread));
        let mut each = own.map(|&it| needed(pcfg.moment(it)));
        each.next()?.filter(|_| each.all(|it| it.is_some()))
    }

    /// From the frame's entry, or from just after an instruction.
    fn needed_between(
        &self,
        frame: FrameId,
        after: Option<InstructionId>,
        goal: Goal,
        depth: usize,
    ) -> Option<EventRef> {
        let (pcfg, body) = (self.case.survey.pcfg, self.case.survey.pcfg.body(frame));
        let barriers: Vec<_> = pcfg
            .events_of(frame)
            .filter_map(|(at, event)| Some((event.at, self.needed_at(at, depth)?)))
            .collect();
        let first = after.map_or(Body::ENTRY, |it| body.block_of(it));
        let from = after.map_or(body.blocks.get(first)?.instructions.start, |it| {
            it.raw() + 1
        });
        let (mut pending, mut seen, mut met) = (vec![(first, from)], FxHashSet::default(), None);
        while let Some((block, from)) = pending.pop().filter(|_| !barriers.is_empty()) {
            let range = from..body.blocks[block].instructions.end;
            let barrier = barriers.iter().find(|it| range.contains(&it.0.raw()));
            match (goal, barrier) {
                (Goal::Instruction(at), _)
                    if range.contains(&at.raw()) && barrier.is_none_or(|it| at <= it.0) =>
                {
                    return None;
                }
                (_, Some(&(at, acquisition))) => {
                    let leads_on = || match goal {
                        Goal::Instruction(goal) => {
                            blocks_from(pcfg, frame, body.block_of(at), |_, _| true)
                                .contains(&body.block_of(goal))
                        }
                        Goal::Return => true,
                    };
                    met = met.or_else(|| leads_on().then_some(acquisition));
                }
                (Goal::Return, None)
                    if matches!(body.blocks[block].terminator, Terminator::Return(_)) =>
                {
                    return None;
                }
                _ => {
                    let next = successors(pcfg, frame, block)
                        .into_iter()
                        .filter(|&it| seen.insert(it));
                    pending.extend(next.map(|it| (it, body.blocks[it].instructions.start)));
                }
            }
        }
        met
    }

    fn needed_at(&self, at: EventRef, depth: usize) -> Option<EventRef> {
        let (pcfg, event) = (self.case.survey.pcfg, self.case.survey.pcfg.event(at));
        match &event.kind {
            EventKind::Operation {
                action: Action::Acquire(..),
                ..
            } => (self.case.rivals.contains(&at) && self.case.is_still_to_come(self.thread, at))
                .then_some(at),
            EventKind::Call {
                targets,
                runs: Runs::Once,
            } if event.basis == Basis::Known && targets.len() <= 2 => {
                let through = |&it: &FrameId| {
                    self.needed_between(
                        it,
                        None,
                        Goal::Return,
                        depth
                            .checked_sub(1)
                            .filter(|_| pcfg.frames[it].synchronises)?,
                    )
                };
                let mut each = targets.iter().map(through);
                each.next()?.filter(|_| each.all(|it| it.is_some()))
            }
            _ => None,
        }
    }
}
