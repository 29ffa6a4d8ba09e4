//! Lets threads run along all their paths at once, up to the gates that are shut.

use super::code::successors;
use super::survey::Survey;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use threadchart_ir::{BlockId, Body, InstructionId, Terminator};
use threadchart_pcfg::{Basis, Event, EventKind, FrameId, Moment, Runs, ThreadId};

/// A place where a thread can be held up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Gate {
    /// The end of an instruction, once its calls have returned.
    After(Moment),
    Edge(FrameId, BlockId, BlockId),
    Start(ThreadId),
}

/// Something that a walk gets to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    At(Moment),
    Exit(FrameId),
    End(ThreadId),
}

#[derive(Clone, Copy)]
enum Step {
    Enter(FrameId, BlockId),
    /// A callee of this instruction has returned.
    Resume(Moment),
    Try(Gate),
    Pass(Gate),
}

pub(super) struct Walk<'w> {
    survey: &'w Survey<'w>,
    /// The frames to go through. Any other is taken to return.
    followed: &'w FixedBitSet,
    /// The walk that this one goes on from.
    base: Option<&'w Walk<'w>>,
    /// For each frame, a bit for each instruction, then for each block, then for its exit.
    reached: FxHashMap<FrameId, FixedBitSet>,
    started: FxHashSet<ThreadId>,
    /// Frames that were entered before the walk began, so that they return to any caller.
    underway: FxHashSet<FrameId>,
    pending: Vec<Step>,
}

impl<'w> Walk<'w> {
    pub fn new(survey: &'w Survey<'w>, followed: &'w FixedBitSet) -> Self {
        Self {
            survey,
            followed,
            base: None,
            reached: FxHashMap::default(),
            started: FxHashSet::default(),
            underway: FxHashSet::default(),
            pending: Vec::new(),
        }
    }

    /// Whether a thread can go on from one place to another.
    pub fn leads(survey: &Survey, from: Moment, to: Moment) -> bool {
        let followed = survey.frames_above(vec![to.0]);
        let mut walk = Walk::new(survey, &followed);
        walk.underway.insert(from.0);
        walk.open(Gate::After(from));
        // Once it is there, every gate is shut.
        let is_there = Cell::new(false);
        walk.run(|gate| {
            is_there.set(is_there.get() || gate == Gate::After(to));
            is_there.get() || matches!(gate, Gate::Start(_))
        });
        walk.has(Mark::At(to))
    }

    /// What only passing a gate would add to this walk.
    pub fn beyond(&'w self, gate: Gate) -> Self {
        let mut walk = Self {
            base: Some(self),
            ..Self::new(self.survey, self.followed)
        };
        walk.open(gate);
        walk.run(|_| false);
        walk
    }

    pub fn open(&mut self, gate: Gate) {
        self.pending.push(Step::Pass(gate));
    }

    /// Goes as far as it can, and gives the shut gates that it came to.
    pub fn run(&mut self, is_shut: impl Fn(Gate) -> bool) -> Vec<Gate> {
        let (pcfg, mut stopped) = (self.survey.pcfg, Vec::new());
        while let Some(step) = self.pending.pop() {
            match step {
                Step::Enter(frame, block) => {
                    let body = pcfg.body(frame);
                    if let Some(own) = body.blocks.get(block)
                        && self.visit(frame, body.instructions.len() + block.index())
                    {
                        self.advance(frame, block, own.instructions.start, &is_shut);
                    }
                }
                Step::Resume(at) if self.has_returned(pcfg.frames[at.0].events_at(at.1)) => {
                    self.pending.push(Step::Try(Gate::After(at)));
                }
                Step::Resume(_) => {}
                Step::Try(gate) if is_shut(gate) => stopped.push(gate),
                Step::Try(gate) | Step::Pass(gate) => match gate {
                    Gate::After((frame, at)) => {
                        self.advance(frame, pcfg.body(frame).block_of(at), at.raw() + 1, &is_shut);
                    }
                    Gate::Edge(frame, _, to) => self.pending.push(Step::Enter(frame, to)),
                    Gate::Start(thread) => {
                        self.started.insert(thread);
                        self.enter(&self.survey.entries[thread]);
                    }
                },
            }
        }
        stopped
    }

    pub fn has(&self, mark: Mark) -> bool {
        match mark {
            Mark::At((frame, at)) => self.has_bit(frame, at.index()),
            Mark::Exit(frame) => self.has_bit(frame, self.exit_bit(frame)),
            Mark::End(thread) => {
                let mut walks = std::iter::successors(Some(self), |it| it.base);
                walks.any(|it| it.started.contains(&thread))
                    && self.any_returns(&self.survey.entries[thread])
            }
        }
    }

    fn advance(
        &mut self,
        frame: FrameId,
        block: BlockId,
        from: u32,
        is_shut: &impl Fn(Gate) -> bool,
    ) {
        let pcfg = self.survey.pcfg;
        let own = &pcfg.body(frame).blocks[block];
        let all = &pcfg.frames[frame].events;
        let mut rest = &all[all.partition_point(|it| it.at.raw() < from)..];
        for at in (from..own.instructions.end).map(InstructionId::from_raw) {
            if !self.visit(frame, at.index()) {
                return;
            }
            let events;
            (events, rest) = rest.split_at(rest.iter().take_while(|it| it.at == at).count());
            for event in events {
                self.enter(event.targets());
                if let EventKind::Spawn { threads } = &event.kind {
                    self.pending
                        .extend(threads.iter().map(|&it| Step::Try(Gate::Start(it))));
                }
            }
            if !self.has_returned(events) {
                return;
            }
            if is_shut(Gate::After((frame, at))) {
                return self.pending.push(Step::Try(Gate::After((frame, at))));
            }
        }
        if matches!(own.terminator, Terminator::Return(_)) {
            self.leave(frame);
        }
        let next = successors(pcfg, frame, block).into_iter();
        self.pending
            .extend(next.map(|it| Step::Try(Gate::Edge(frame, block, it))));
    }

    fn enter(&mut self, frames: &[FrameId]) {
        let followed = frames
            .iter()
            .filter(|it| self.followed.contains(it.index()));
        self.pending
            .extend(followed.map(|&it| Step::Enter(it, Body::ENTRY)));
    }

    fn leave(&mut self, frame: FrameId) {
        let pcfg = self.survey.pcfg;
        if !self.visit(frame, self.exit_bit(frame)) {
            return;
        }
        for at in pcfg.callers_of(frame).iter().map(|&it| pcfg.moment(it)) {
            if self.underway.contains(&frame) {
                self.underway.insert(at.0);
                self.open(Gate::After(at));
            } else if self.has(Mark::At(at)) {
                self.pending.push(Step::Resume(at));
            }
        }
    }

    fn has_returned(&self, events: &[Event]) -> bool {
        events.iter().all(|event| match &event.kind {
            EventKind::Call {
                targets,
                runs: Runs::Once,
            } if event.basis == Basis::Known => self.any_returns(targets),
            _ => true,
        })
    }

    fn any_returns(&self, frames: &[FrameId]) -> bool {
        frames.iter().any(|&it| {
            !self.followed.contains(it.index())
                || self.has(Mark::Exit(it))
                || self.survey.pcfg.body(it).blocks.is_empty()
        })
    }

    fn exit_bit(&self, frame: FrameId) -> usize {
        let body = self.survey.pcfg.body(frame);
        body.instructions.len() + body.blocks.len()
    }

    fn has_bit(&self, frame: FrameId, bit: usize) -> bool {
        self.reached.get(&frame).is_some_and(|it| it.contains(bit))
            || self.base.is_some_and(|it| it.has_bit(frame, bit))
    }

    /// Whether it is new.
    fn visit(&mut self, frame: FrameId, bit: usize) -> bool {
        if self.base.is_some_and(|it| it.has_bit(frame, bit)) {
            return false;
        }
        let bits = self.reached.entry(frame).or_default();
        let is_new = !bits.contains(bit);
        bits.grow_and_insert(bit);
        is_new
    }
}

impl Survey<'_> {
    /// These frames, and all that call them.
    pub fn frames_above(&self, mut pending: Vec<FrameId>) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.pcfg.frames.len());
        while let Some(frame) = pending.pop() {
            if !found.put(frame.index()) {
                pending.extend(self.pcfg.callers_of(frame).iter().map(|it| it.frame));
            }
        }
        found
    }
}
