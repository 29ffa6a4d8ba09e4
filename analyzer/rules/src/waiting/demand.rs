//! How many messages, permits or free places a thread must have had to get past each place.

use super::code::successors;
use super::counts::{ANY, Period};
use super::numbers::Number;
use super::survey::{Side, Survey};
use super::walk::Gate;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use threadchart_ir::{BlockId, Body, Terminator};
use threadchart_pcfg::{
    Basis, EventKind, EventRef, FrameId, Instances, LoopId, Modifiers, ObjectId, Runs, ThreadId,
};

/// An object that more frames than this lead to is not counted.
const MAX_FRAMES: usize = 64;
/// The rounds that a loop of sends is taken to make, when it goes over input of unknown length.
const UNKNOWN_ROUNDS: u32 = 9;
const CHOSEN_ROUNDS: u32 = 1 << 20;

/// A gate that takes more than one operation to pass.
pub(super) struct Toll {
    pub gate: Gate,
    pub amount: u32,
    /// The last of those operations.
    pub operation: EventRef,
    /// The join that waits for the threads that make them.
    pub join: Option<EventRef>,
}

/// What every path has done.
#[derive(Clone, Default, PartialEq)]
struct Tally {
    own: u32,
    last: Option<EventRef>,
    joined: SmallVec<[(ThreadId, EventRef); 2]>,
}

struct Census<'c> {
    survey: &'c Survey<'c>,
    side: Side,
    operations: Vec<EventRef>,
    frames: FxHashSet<FrameId>,
    through: FxHashMap<FrameId, Tally>,
    rounds: FxHashMap<(FrameId, LoopId), Tally>,
    tolls: Vec<Toll>,
}

impl Survey<'_> {
    pub fn tolls(&self, object: ObjectId, side: Side) -> Vec<Toll> {
        let pcfg = self.pcfg;
        let counts = |&it: &EventRef| {
            self.objects_of(it).len() == 1
                && !pcfg.event(it).modifiers.contains(Modifiers::GUARD)
                && self.blocks(it)
        };
        let operations: Vec<_> = self
            .on(object, side)
            .iter()
            .copied()
            .filter(counts)
            .collect();
        let (mut frames, mut order) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<_> = operations.iter().map(|it| it.frame).collect();
        while let Some(frame) = pending.pop() {
            if frames.len() > MAX_FRAMES {
                return Vec::new();
            }
            if frames.insert(frame) {
                order.push(frame);
                pending.extend(pcfg.callers_of(frame).iter().map(|it| it.frame));
                for thread in pcfg.threads_entering(frame) {
                    pending.extend(
                        self.joins
                            .iter()
                            .filter(|&&it| self.joined_by(it).contains(&thread))
                            .map(|it| it.frame),
                    );
                }
            }
        }
        let mut census = Census {
            survey: self,
            side,
            operations,
            frames,
            through: FxHashMap::default(),
            rounds: FxHashMap::default(),
            tolls: Vec::new(),
        };
        order
            .into_iter()
            .for_each(|frame| drop(census.through(frame)));
        census.tolls
    }
}

impl Tally {
    fn then(&mut self, next: Self) {
        self.own = self.own.saturating_add(next.own);
        self.last = next.last.or(self.last);
        for joined in next.joined {
            if !self.joined.iter().any(|it| it.0 == joined.0) {
                self.joined.push(joined);
            }
        }
    }

    /// Keeps what both have, and says whether that is less than before.
    fn meet(&mut self, other: &Self) -> bool {
        let before = (self.own, self.joined.len());
        self.own = self.own.min(other.own);
        self.joined
            .retain(|own| other.joined.iter().any(|it| it.0 == own.0));
        before != (self.own, self.joined.len())
    }
}

impl Census<'_> {
    fn through(&mut self, frame: FrameId) -> Tally {
        let body = self.survey.pcfg.body(frame);
        if !self.frames.contains(&frame) || body.blocks.is_empty() {
            return Tally::default();
        }
        if let Some(known) = self.through.get(&frame) {
            return known.clone();
        }
        // Recursion comes back to this answer.
        self.through.insert(frame, Tally::default());
        let (at_blocks, at_exit) = self.sweep(frame, None);
        for (block, mut tally) in at_blocks {
            for event in self.events_in(frame, block) {
                let step = self.step(event);
                self.charge(
                    Gate::After(self.survey.pcfg.moment(event)),
                    &mut tally,
                    step,
                );
            }
            for next in successors(self.survey.pcfg, frame, block) {
                let rounds = self.finished_loop(frame, (block, next));
                self.charge(Gate::Edge(frame, block, next), &mut tally.clone(), rounds);
            }
        }
        self.through.insert(frame, at_exit.clone());
        at_exit
    }

    fn charge(&mut self, gate: Gate, tally: &mut Tally, step: Tally) {
        if step.own == 0 && step.joined.is_empty() {
            return;
        }
        tally.then(step);
        let (mut amount, mut last, mut join) = (tally.own, tally.last, None);
        for &(thread, at) in &tally.joined {
            let &[entry] = &self.survey.entries[thread][..] else {
                continue;
            };
            let own = self.through(entry);
            if own.own > 0 {
                amount =
                    amount.saturating_add(own.own.saturating_mul(self.least_instances(thread)));
                (last, join) = (own.last, Some(at));
            }
        }
        if let Some(operation) = last.filter(|_| amount > 1) {
            self.tolls.push(Toll {
                gate,
                amount: amount.min(ANY - 1),
                operation,
                join,
            });
        }
    }

    /// The tallies on entering each block, and on returning; or those of one round of a loop.
    fn sweep(
        &mut self,
        frame: FrameId,
        round: Option<LoopId>,
    ) -> (BTreeMap<BlockId, Tally>, Tally) {
        let (pcfg, loops) = (self.survey.pcfg, self.survey.loops(frame));
        let start = round.map_or(Body::ENTRY, |it| loops.loops[it].header);
        let mut at_blocks = BTreeMap::from([(start, Tally::default())]);
        let (mut pending, mut at_end) = (vec![start], None::<Tally>);
        while let Some(block) = pending.pop() {
            let mut tally = at_blocks[&block].clone();
            for event in self.events_in(frame, block) {
                tally.then(self.step(event));
            }
            let mut ends = matches!(
                pcfg.body(frame).blocks[block].terminator,
                Terminator::Return(_)
            );
            for next in successors(pcfg, frame, block) {
                ends |= round.is_some() && next == start;
                if round.is_some_and(|id| next == start || !loops.contains(id, next)) {
                    continue;
                }
                let mut along = tally.clone();
                along.then(self.finished_loop(frame, (block, next)));
                let is_new = !at_blocks.contains_key(&next);
                if at_blocks
                    .entry(next)
                    .or_insert_with(|| along.clone())
                    .meet(&along)
                    || is_new
                {
                    pending.push(next);
                }
            }
            if ends {
                at_end.get_or_insert_with(|| tally.clone()).meet(&tally);
            }
        }
        (at_blocks, at_end.unwrap_or_default())
    }

    fn events_in(&self, frame: FrameId, block: BlockId) -> impl Iterator<Item = EventRef> + use<> {
        let pcfg = self.survey.pcfg;
        let range = &pcfg.body(frame).blocks[block].instructions;
        let first_from = |at: u32| {
            pcfg.frames[frame]
                .events
                .partition_point(|it| it.at.raw() < at)
        };
        (first_from(range.start)..first_from(range.end)).map(move |it| EventRef::new(frame, it))
    }

    fn step(&mut self, at: EventRef) -> Tally {
        let (survey, event) = (self.survey, self.survey.pcfg.event(at));
        match &event.kind {
            EventKind::Operation { .. } if self.operations.contains(&at) => Tally {
                own: 1,
                last: Some(at),
                ..Tally::default()
            },
            EventKind::Call {
                targets,
                runs: Runs::Once,
            } if event.basis == Basis::Known => {
                let each = targets.iter().map(|&it| self.through(it));
                let least = each.reduce(|mut least, it| {
                    least.meet(&it);
                    least
                });
                least.unwrap_or_default()
            }
            EventKind::Join { threads, all, .. }
                if (*all
                    || matches!(threads[..], [only] if survey.most_instances(only, Period::Call) == 1))
                    && survey.blocks(at) =>
            {
                Self::joining(survey, at)
            }
            _ => Tally::default(),
        }
    }

    fn joining(survey: &Survey, join: EventRef) -> Tally {
        Tally {
            joined: survey
                .joined_by(join)
                .iter()
                .map(|&it| (it, join))
                .collect(),
            ..Tally::default()
        }
    }

    /// All the rounds of the loop that this edge is the only way out of.
    fn finished_loop(&mut self, frame: FrameId, edge: (BlockId, BlockId)) -> Tally {
        let (survey, loops) = (self.survey, self.survey.loops(frame));
        let mut left = loops
            .loops
            .indices()
            .filter(|&it| loops.contains(it, edge.0) && !loops.contains(it, edge.1));
        let Some((id, counted)) =
            left.find_map(|id| Some((id, survey.counted(frame, id).filter(|it| it.exit == edge)?)))
        else {
            return Tally::default();
        };
        if let Some(known) = self.rounds.get(&(frame, id)) {
            return known.clone();
        }
        let mut tally = Tally::default();
        self.rounds.insert((frame, id), tally.clone());
        if survey.exits_of(frame, id) == [edge] {
            tally = self.sweep(frame, Some(id)).1;
            // A loop over a channel is as long as what it is sent.
            let mut head = self.events_in(frame, edge.0);
            let is_fed = head.any(|it| survey.blocks(it));
            tally.own = tally.own.saturating_mul(if is_fed {
                0
            } else {
                self.least_rounds(counted.rounds)
            });
            let joins = survey.pcfg.events_of(frame).filter(|(at, event)| {
                loops.around(event.at) == Some(id) && survey.loop_joining_all(*at).is_some()
            });
            joins.for_each(|(at, _)| tally.then(Self::joining(survey, at)));
        }
        self.rounds.insert((frame, id), tally.clone());
        tally
    }

    fn least_rounds(&self, rounds: Number) -> u32 {
        match (rounds, self.side) {
            (Number::Chosen, Side::Gives) => CHOSEN_ROUNDS,
            (Number::Unknown, Side::Gives) => UNKNOWN_ROUNDS,
            _ => rounds.count().unwrap_or(0),
        }
    }

    fn least_instances(&self, id: ThreadId) -> u32 {
        let (survey, pcfg) = (self.survey, self.survey.pcfg);
        let (&[start], Instances::Many(_)) = (&survey.starts[id][..], pcfg.threads[id].instances)
        else {
            return 1;
        };
        let at = pcfg.moment(start);
        let Some(around) = survey.loops(at.0).around(at.1) else {
            // A closure that starts one for each item.
            return Some(survey.most_instances(id, Period::Call))
                .filter(|&it| it != ANY && pcfg.body(at.0).blocks.len() == 1)
                .unwrap_or(1);
        };
        let counted = survey.counted(at.0, around);
        let counted = counted.filter(|it| {
            survey.is_in_every_round(at) && survey.exits_of(at.0, around) == [it.exit]
        });
        counted.map_or(1, |it| self.least_rounds(it.rounds).max(1))
    }
}
