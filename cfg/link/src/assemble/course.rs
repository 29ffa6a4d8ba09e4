//! How the starts and joins of a family of threads follow each other in one frame.

use super::implied_joins::implied_joins;
use super::progress::{ANYTHING, Progress, UNTOUCHED};
use super::{Assembly, Item};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_effects::Modifiers;
use threadchart_ir::{Arm, BlockId, Body, Op, Pattern, Terminator, TypeRef};
use threadchart_pcfg::{
    EventKind, Family, FrameId, LoopId, Loops, Runs, ThreadId, Waits, all_successors,
};

/// A frame that starts or joins members of the family.
pub(super) struct Course {
    /// For each event: the progress before it, and the members that can be started from it on.
    pub events: Vec<(Progress, Family)>,
    /// For each event: the members that can be started once it is over.
    pub after: Vec<Family>,
    at_exit: Progress,
    starts: Family,
}

pub(super) struct Survey<'x, 'w, 'a> {
    pub assembly: &'x Assembly<'w, 'a>,
    pub family: &'x [ThreadId],
    /// The members that each round of a loop has anew.
    pub rounds: &'x [(FrameId, LoopId, Family)],
    /// The frames that start or join a member, or lead to one that does.
    pub involved: FxHashSet<FrameId>,
    pub courses: FxHashMap<FrameId, Option<Rc<Course>>>,
}

impl Survey<'_, '_, '_> {
    /// What running the frame does, and all the members that it can start.
    pub(super) fn effect(&mut self, frame: FrameId) -> (Progress, Family) {
        match self.course(frame) {
            Some(course) => (course.at_exit, course.starts),
            None if self.involved.contains(&frame) => (ANYTHING, Family::MAX),
            None => (UNTOUCHED, 0),
        }
    }

    /// `None` for a frame that is not involved, or that is being worked out further up.
    pub(super) fn course(&mut self, frame: FrameId) -> Option<Rc<Course>> {
        if !self.involved.contains(&frame) {
            return None;
        }
        if let Some(known) = self.courses.get(&frame) {
            return known.clone();
        }
        self.courses.insert(frame, None);
        let course = Rc::new(stacker::maybe_grow(64 << 10, 4 << 20, || {
            self.follow(frame)
        }));
        self.courses.insert(frame, Some(Rc::clone(&course)));
        Some(course)
    }

    fn follow(&mut self, frame: FrameId) -> Course {
        let assembly = self.assembly;
        let (body, items, loops) = (
            assembly.body(frame),
            &assembly.items[frame],
            assembly.loops(frame),
        );
        let effects: Vec<_> = items.iter().map(|item| self.step(item)).collect();
        let starts: Vec<_> = items.iter().map(|item| self.starts(item)).collect();
        let on_edges = self.joins_on_edges(frame, &effects);
        let mut course = Course {
            events: vec![(UNTOUCHED, 0); items.len()],
            after: vec![0; items.len()],
            at_exit: UNTOUCHED,
            starts: starts.iter().fold(0, |all, it| all | it),
        };
        let mut at_exit: Option<Progress> = None;
        let mut at_entry: Vec<Option<Progress>> = vec![None; body.blocks.len()];
        let mut pending = vec![(Body::ENTRY, UNTOUCHED)];
        // What earlier rounds have left. After its loop, an object may be that of any round.
        let mut left = UNTOUCHED;
        while let Some((block, arriving)) = pending.pop() {
            let anew = self.renewed_at(frame, &loops, block);
            let more_left = left.or(arriving.only(anew));
            let arriving = Progress {
                started: arriving.started & !anew,
                running: arriving.running & !anew,
                ..arriving
            };
            let progress = at_entry[block.index()].map_or(arriving, |known| known.or(arriving));
            if std::mem::replace(&mut left, more_left) != more_left {
                let is_in_round = |it: &BlockId| self.rounds_at(frame, &loops, *it) & anew != 0;
                (body.blocks.indices().filter(is_in_round))
                    .for_each(|it| at_entry[it.index()] = None);
            }
            if at_entry[block.index()].replace(progress) == Some(progress) {
                continue;
            }
            let first_successor = pending.len();
            let steps = (&effects[..], &starts[..]);
            let (progress, thrown) = self.run_block((frame, block), progress, steps, &mut course);
            let over = Progress {
                running: 0,
                kept: 0,
                unnamed: 0,
                ..progress
            };
            pending.extend(
                body.blocks[block]
                    .unwind
                    .map(|handler| (handler, thrown.map_or(over, |it| it.or(over)))),
            );
            let along = |next: BlockId| {
                let also = on_edges.get(&(block, next));
                (next, also.map_or(progress, |&also| progress.then(also)))
            };
            match &body.blocks[block].terminator {
                Terminator::Return(_) => {
                    at_exit = Some(at_exit.map_or(progress, |known| known.or(progress)))
                }
                Terminator::Switch { arms, .. } => pending.extend(arms.iter().map(|arm| {
                    match self.only_catches_interruption(frame, arm) {
                        true => (arm.target, over),
                        false => along(arm.target),
                    }
                })),
                _ => pending.extend(body.blocks[block].successors().map(along)),
            }
            let own_rounds = self.rounds_at(frame, &loops, block);
            for (next, along) in &mut pending[first_successor..] {
                let earlier = left.only(own_rounds & !self.rounds_at(frame, &loops, *next));
                along.started |= earlier.started;
                along.running |= earlier.running;
            }
        }
        course.at_exit = at_exit.unwrap_or(Progress {
            started: course.starts,
            running: course.starts,
            ..UNTOUCHED
        });
        self.look_ahead(frame, &starts, &mut course);
        course
    }

    /// The joins that count only on one way out of a block. `effects` has one for each event.
    fn joins_on_edges(
        &self,
        frame: FrameId,
        effects: &[Progress],
    ) -> FxHashMap<(BlockId, BlockId), Progress> {
        let assembly = self.assembly;
        let (body, items, loops) = (
            assembly.body(frame),
            &assembly.items[frame],
            assembly.loops(frame),
        );
        let mut on_edges = FxHashMap::default();
        for (item, effect) in items
            .iter()
            .zip(effects)
            .filter(|(_, effect)| effect.unnamed != Family::MAX)
        {
            for (edge, also) in implied_joins(body, &loops, item.at, *effect) {
                let known = on_edges.entry(edge).or_insert(UNTOUCHED);
                *known = known.then(also);
            }
        }
        for item in items {
            // A timed join that answers `true` is a join.
            let (
                EventKind::Join {
                    threads,
                    waits: Waits::Timed,
                    ..
                },
                block,
            ) = (&item.kind, loops.block_of(item.at))
            else {
                continue;
            };
            if let Terminator::Branch {
                condition, then, ..
            } = body.blocks[block].terminator
                && condition.local() == body.instructions[item.at].op.dest()
                && item.modifiers.contains(Modifiers::ALL)
            {
                let left = !self.mask(threads);
                on_edges.insert(
                    (block, then),
                    Progress {
                        kept: left,
                        unnamed: left,
                        ..UNTOUCHED
                    },
                );
            }
        }
        on_edges
    }

    /// The progress at the block's end, and where something in it throws.
    fn run_block(
        &self,
        (frame, block): (FrameId, BlockId),
        mut progress: Progress,
        (effects, starts): (&[Progress], &[Family]),
        course: &mut Course,
    ) -> (Progress, Option<Progress>) {
        let assembly = self.assembly;
        let (body, items) = (assembly.body(frame), &assembly.items[frame]);
        let (mut indices, mut thrown) =
            (assembly.items_in(frame, block).peekable(), None::<Progress>);
        for (at, instruction) in body.instructions_of(block) {
            let (mut may_throw, before) = (instruction.op.can_throw(), progress);
            let mut inside = 0;
            while let Some(index) = indices.next_if(|&index| items[index].at == at) {
                course.events[index].0 = progress;
                progress = progress.then(effects[index]);
                inside |= starts[index];
                // A join is taken to complete: nothing here says who could interrupt it.
                may_throw &= effects[index].unnamed == Family::MAX
                    && !matches!(items[index].kind, EventKind::Spawn { .. });
            }
            if may_throw && !matches!(instruction.op, Op::Next { .. }) {
                let cut_short = before.or(Progress {
                    started: inside,
                    running: inside,
                    ..before
                });
                thrown = Some(thrown.map_or(cut_short, |known| known.or(cut_short)));
            }
        }
        (progress, thrown)
    }

    fn look_ahead(&self, frame: FrameId, starts: &[Family], course: &mut Course) {
        let (assembly, body) = (self.assembly, self.assembly.body(frame));
        let loops = assembly.loops(frame);
        let mut ahead: Vec<Family> = vec![0; body.blocks.len()];
        let mut changed = course.starts != 0;
        while std::mem::take(&mut changed) {
            for block in body.blocks.indices().rev() {
                let mut later = all_successors(body, block).fold(0, |all, next| {
                    all | ahead[next.index()]
                        & !(if loops.is_back_edge(block, next) {
                            self.renewed_at(frame, &loops, next)
                        } else {
                            0
                        })
                });
                for index in assembly.items_in(frame, block).rev() {
                    course.after[index] = later;
                    later |= starts[index];
                    course.events[index].1 = later;
                }
                changed |= std::mem::replace(&mut ahead[block.index()], later) != later;
            }
        }
    }

    /// The members that stand for one round of a loop around the block.
    fn rounds_at(&self, frame: FrameId, loops: &Loops, block: BlockId) -> Family {
        let around =
            (self.rounds.iter()).filter(|(own, id, _)| *own == frame && loops.contains(*id, block));
        around.fold(0, |all, round| all | round.2)
    }

    fn renewed_at(&self, frame: FrameId, loops: &Loops, block: BlockId) -> Family {
        let here = self
            .rounds
            .iter()
            .filter(|(own, id, _)| *own == frame && loops.loops[*id].header == block);
        here.fold(0, |all, round| all | round.2)
    }

    fn step(&mut self, item: &Item) -> Progress {
        match &item.kind {
            EventKind::Spawn { threads } => Progress {
                started: self.mask(threads),
                running: self.mask(threads),
                ..UNTOUCHED
            },
            EventKind::Join {
                threads,
                waits: Waits::Forever,
                ..
            } => {
                let unnamed = !self.mask(threads);
                Progress {
                    kept: if item.modifiers.contains(Modifiers::ALL) {
                        unnamed
                    } else {
                        Family::MAX
                    },
                    unnamed,
                    ..UNTOUCHED
                }
            }
            EventKind::Call { targets, runs } => {
                let effects: Vec<_> = targets
                    .iter()
                    .map(|&target| self.effect(target).0)
                    .collect();
                let unnamed = effects.iter().fold(Family::MAX, |all, it| all & it.unnamed);
                let any = Progress {
                    unnamed,
                    ..effects
                        .into_iter()
                        .reduce(Progress::or)
                        .unwrap_or(UNTOUCHED)
                };
                // A closure that joins each item of a collection drains it.
                if *runs == Runs::Repeatedly {
                    Progress {
                        kept: any.kept & unnamed,
                        ..any
                    }
                } else {
                    any
                }
            }
            _ => UNTOUCHED,
        }
    }

    pub(super) fn starts(&mut self, item: &Item) -> Family {
        match &item.kind {
            EventKind::Spawn { threads } => self.mask(threads),
            EventKind::Call { targets, .. } => targets
                .iter()
                .fold(0, |all, &target| all | self.effect(target).1),
            _ => 0,
        }
    }

    pub(super) fn mask(&self, threads: &[ThreadId]) -> Family {
        self.family
            .iter()
            .enumerate()
            .filter(|(_, it)| threads.contains(it))
            .fold(0, |all, (bit, _)| all | 1 << bit)
    }

    fn only_catches_interruption(&self, frame: FrameId, arm: &Arm) -> bool {
        let catalog = &self.assembly.world.code.catalog;
        let ir = &catalog.workspace.files[catalog.functions
            [self.assembly.world.frames[frame].function]
            .at
            .file]
            .ir;
        let is_interruption = |pattern: &Pattern| match *pattern {
            Pattern::Type(caught) => {
                matches!(&ir.type_refs[caught], TypeRef::Named { path, .. } if path.last().is_some_and(|it| catalog.library.interruptions.contains(it)))
            }
            _ => false,
        };
        !arm.patterns.is_empty() && arm.patterns.iter().all(is_interruption)
    }
}
