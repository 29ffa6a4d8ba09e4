//! How often loops go round, and how often a place can run at most.

use super::code::{blocks_from, called_name, definitions, only_definition, op_at, successors};
use super::numbers::Number;
use super::survey::Survey;
use std::rc::Rc;
use threadchart_ir::{BlockId, LocalId, Op, Operand, Operator, Terminator};
use threadchart_pcfg::{
    EventKind, EventRef, FrameId, Instances, LoopId, Loops, Moment, Runs, ThreadId, ThreadKind,
};

/// A count with no known bound.
pub(super) const ANY: u32 = u32::MAX;
/// Callers above a place that are followed.
const MAX_DEPTH: u32 = 16;

/// What is counted over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Period {
    Program,
    /// One call by a library's user.
    Call,
}

/// A loop over items, or with a counter.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    /// The edge that it takes after its last round.
    pub exit: (BlockId, BlockId),
    pub rounds: Number,
}

impl Survey<'_> {
    pub fn loops(&self, frame: FrameId) -> Rc<Loops> {
        let mut known = self.loops.borrow_mut();
        let loops = known.entry(self.pcfg.frames[frame].key);
        Rc::clone(loops.or_insert_with(|| Rc::new(Loops::of(self.pcfg.body(frame)))))
    }

    pub fn counted(&self, frame: FrameId, id: LoopId) -> Option<Counted> {
        let (body, loops) = (self.pcfg.body(frame), self.loops(frame));
        let straight = |&block: &BlockId| match body.blocks[block].terminator {
            Terminator::Jump(next) => Some(next),
            _ => None,
        };
        let test = std::iter::successors(Some(loops.loops[id].header), straight)
            .take(4)
            .last()?;
        let Terminator::Branch { otherwise, .. } = body.blocks[test].terminator else {
            return None;
        };
        let rounds = match body.instructions_of(test).next_back()?.1.op {
            Op::Next { source, .. } => self.numbers.length(frame, source),
            Op::Compute {
                operator,
                operands: [Operand::Local(counter), limit],
                ..
            } => self.rounds_of_counter((frame, id), counter, operator, limit)?,
            _ => return None,
        };
        (!loops.contains(id, otherwise)).then_some(Counted {
            exit: (test, otherwise),
            rounds,
        })
    }

    fn rounds_of_counter(
        &self,
        (frame, id): (FrameId, LoopId),
        counter: LocalId,
        test: Operator,
        limit: Operand,
    ) -> Option<Number> {
        let (body, loops) = (self.pcfg.body(frame), self.loops(frame));
        let mut sets = definitions(body, counter);
        let ((first_at, &Op::Assign { value: first, .. }), (at, step), None) =
            (sets.next()?, sets.next()?, sets.next())
        else {
            return None;
        };
        let step = match *step {
            Op::Assign { value, .. } => only_definition(body, value.local()?)?.1,
            _ => step,
        };
        let &Op::Compute {
            operator,
            operands: [_, Operand::Integer(1)],
            ..
        } = step
        else {
            return None;
        };
        let (sign, extra) = match (operator, test) {
            (Operator::Add, Operator::Less) => (1, 0),
            (Operator::Add, Operator::LessOrEqual) => (1, 1),
            (Operator::Subtract, Operator::Greater) => (-1, 0),
            (Operator::Subtract, Operator::GreaterOrEqual) => (-1, 1),
            _ => return None,
        };
        let is_steady = loops.around(at) == Some(id)
            && loops.around(first_at) == loops.loops[id].outer
            && self.is_in_every_round((frame, at));
        let [first, limit] = [first, limit].map(|it| self.numbers.value(frame, it));
        is_steady.then(|| {
            limit.combine(first, |limit, first| {
                limit
                    .saturating_sub(first)
                    .saturating_mul(sign)
                    .saturating_add(extra)
            })
        })
    }

    /// Whether its innermost loop cannot go round without it.
    pub fn is_in_every_round(&self, (frame, at): Moment) -> bool {
        let loops = self.loops(frame);
        let (Some(id), wanted) = (loops.around(at), loops.block_of(at)) else {
            return false;
        };
        let (header, mut goes_round) = (loops.loops[id].header, false);
        blocks_from(self.pcfg, frame, header, |from, to| {
            goes_round |= from != wanted && to == header;
            from != wanted && loops.contains(id, to)
        });
        !goes_round
    }

    /// The edges that leave a loop other than to throw.
    pub fn exits_of(&self, frame: FrameId, id: LoopId) -> Vec<(BlockId, BlockId)> {
        let (body, loops) = (self.pcfg.body(frame), self.loops(frame));
        let own = body.blocks.indices().filter(|&it| loops.contains(id, it));
        let edges = own.flat_map(|from| {
            successors(self.pcfg, frame, from)
                .into_iter()
                .map(move |to| (from, to))
        });
        edges
            .filter(|&(_, to)| {
                !loops.contains(id, to)
                    && !matches!(
                        body.blocks[to].terminator,
                        Terminator::Throw(_) | Terminator::Unreachable
                    )
            })
            .collect()
    }

    pub fn most_runs(&self, at: Moment, period: Period) -> u32 {
        self.runs_of_place(at, period, MAX_DEPTH)
    }

    pub fn most_entries(&self, frame: FrameId, period: Period) -> u32 {
        self.runs_of_frame(frame, period, MAX_DEPTH)
    }

    pub fn most_instances(&self, thread: ThreadId, period: Period) -> u32 {
        self.instances(thread, period, MAX_DEPTH)
    }

    /// How often one run of its frame can get to a place.
    fn runs_in_frame(&self, (frame, at): Moment) -> u32 {
        let loops = self.loops(frame);
        let around = std::iter::successors(loops.around(at), |&it| loops.loops[it].outer);
        let rounds = around.map(|id| {
            let counted = self.counted(frame, id)?;
            Some(counted.rounds.count()? + u32::from(counted.exit.0 == loops.block_of(at)))
        });
        rounds.fold(1, |all, it| all.saturating_mul(it.unwrap_or(ANY)))
    }

    fn runs_of_place(&self, at: Moment, period: Period, depth: u32) -> u32 {
        match self.runs_in_frame(at) {
            ANY => ANY,
            own => own.saturating_mul(self.runs_of_frame(at.0, period, depth)),
        }
    }

    fn runs_of_frame(&self, frame: FrameId, period: Period, depth: u32) -> u32 {
        let pcfg = self.pcfg;
        if let Some(&known) = self.runs.borrow().get(&(frame, period)) {
            return known;
        }
        // Recursion comes back to this answer.
        self.runs.borrow_mut().insert((frame, period), ANY);
        let Some(depth) = depth.checked_sub(1) else {
            return ANY;
        };
        let calls = pcfg.callers_of(frame).iter().map(|&call| {
            self.runs_of_call(call).saturating_mul(self.runs_of_place(
                pcfg.moment(call),
                period,
                depth,
            ))
        });
        let entries = pcfg
            .threads_entering(frame)
            .map(|it| self.instances(it, period, depth));
        let total = calls
            .chain(entries)
            .try_fold(0_u32, |sum, it| sum.checked_add(it).filter(|&it| it != ANY));
        let total = total.filter(|&it| it > 0).unwrap_or(ANY);
        self.runs.borrow_mut().insert((frame, period), total);
        total
    }

    fn runs_of_call(&self, call: EventRef) -> u32 {
        if !matches!(
            self.pcfg.event(call).kind,
            EventKind::Call {
                runs: Runs::Repeatedly,
                ..
            }
        ) {
            return 1;
        }
        let op = op_at(self.pcfg, self.pcfg.moment(call));
        let items = op
            .receiver()
            .filter(|_| matches!(called_name(op), "map" | "for_each" | "forEach"));
        items
            .and_then(|it| self.numbers.length(call.frame, it).count())
            .unwrap_or(ANY)
    }

    fn instances(&self, id: ThreadId, period: Period, depth: u32) -> u32 {
        let thread = &self.pcfg.threads[id];
        match thread.kind {
            ThreadKind::Main => 1,
            ThreadKind::Caller if period == Period::Call => 1,
            ThreadKind::Caller | ThreadKind::Callback => ANY,
            _ if thread.reruns => ANY,
            _ => {
                let starts = self.starts[id]
                    .iter()
                    .map(|&it| self.runs_of_place(self.pcfg.moment(it), period, depth));
                let starts = starts.fold(0, u32::saturating_add);
                let is_single = thread.instances == Instances::One && !self.is_in_library(id);
                if is_single { 1 } else { starts }
            }
        }
    }
}
