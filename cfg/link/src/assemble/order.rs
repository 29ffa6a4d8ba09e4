//! For each thread, which of the threads that it starts or joins can be running at its places.

use super::joins::implied_joins;
use super::progress::{ANYTHING, Progress, State, UNTOUCHED};
use super::repetition::Scope;
use super::{Assembly, Item};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_effects::Modifiers;
use threadchart_ir::{Arm, BlockId, Body, Op, Pattern, Terminator, TypeRef};
use threadchart_pcfg::{
    EventKind, Family, FrameId, Instances, Order, Runs, ThreadId, ThreadKind, Timing, Waits,
};
use threadchart_pcfg::{LoopId, Loops, all_successors};

/// A thread that runs more frames than this gets no order, so none of its edges is ruled out.
const MAX_FRAMES: usize = 4000;
/// All the threads of a world get at least this many.
const MIN_TOTAL_FRAMES: usize = 8000;

/// A frame that starts or joins members of the family.
struct Course {
    /// For each event: the progress before it, and the members that can be started from it on.
    events: Vec<(Progress, Family)>,
    /// For each event: the members that can be started once it is over.
    after: Vec<Family>,
    at_exit: Progress,
    starts: Family,
}

struct Survey<'x, 'w, 'a> {
    assembly: &'x Assembly<'w, 'a>,
    family: &'x [ThreadId],
    /// The members that each round of a loop has anew.
    rounds: &'x [(FrameId, LoopId, Family)],
    /// The frames that start or join a member, or lead to one that does.
    involved: FxHashSet<FrameId>,
    courses: FxHashMap<FrameId, Option<Rc<Course>>>,
}

impl Assembly<'_, '_> {
    pub(super) fn order_threads(&mut self) {
        let mut families: FxHashMap<ThreadId, (Vec<ThreadId>, Vec<FrameId>)> = FxHashMap::default();
        for (child, thread) in self
            .threads
            .iter_enumerated()
            .filter(|(_, it)| it.kind != ThreadKind::Callback)
        {
            if let Some((parent, (frame, _))) = thread.parent {
                let (members, frames) = families.entry(parent).or_default();
                members.push(child);
                frames.push(frame);
            }
        }
        for (frame, items) in self.items.iter_enumerated() {
            for item in items {
                let EventKind::Join { threads, .. } = &item.kind else {
                    continue;
                };
                for joiner in self.reach.threads(frame).take(8) {
                    let (members, frames) = families.entry(joiner).or_default();
                    let single = threads.iter().filter(|&&it| {
                        it != joiner && self.threads[it].instances == Instances::One
                    });
                    members.extend(
                        single
                            .filter(|it| !members.contains(it))
                            .copied()
                            .collect::<Vec<_>>(),
                    );
                    frames.push(frame);
                }
            }
        }
        let mut budget = MIN_TOTAL_FRAMES.max(self.world.limits.copied_variables);
        for thread in self.threads.indices() {
            if let Some((mut family, frames)) = families
                .remove(&thread)
                .filter(|_| !self.crowds.contains(&thread))
            {
                let (size, start) = (
                    family.len(),
                    family.last().and_then(|&it| self.threads[it].start),
                );
                family.truncate(Family::BITS as usize);
                self.threads[thread].order = self
                    .order_of(thread, family, frames, &mut budget)
                    .map(Box::new);
                // The order in a thread that runs many times rarely rules anything out.
                let is_single = self.threads[thread].instances == Instances::One
                    && self.threads[thread].kind != ThreadKind::Caller;
                if is_single
                    && (self.threads[thread].order.is_none() || size > Family::BITS as usize)
                {
                    let cost = "starts a thread whose order was too costly to work out, so edges that cannot happen may stay open";
                    self.outcomes.bounds.extend(start.map(|at| (at, cost)));
                }
            }
        }
    }

    fn order_of(
        &self,
        id: ThreadId,
        mut family: Vec<ThreadId>,
        mut pending: Vec<FrameId>,
        budget: &mut usize,
    ) -> Option<Order> {
        let mut rounds = Vec::new();
        for member in family.clone() {
            if let Some(Scope::Loop(frame, id)) =
                self.thread_scopes[member].filter(|_| family.len() < Family::BITS as usize)
            {
                rounds.push((frame, id, 1 << family.len()));
                family.push(member);
            }
        }
        let (thread, mut involved) = (&self.threads[id], FxHashSet::default());
        while let Some(frame) = pending.pop() {
            if self.reach.sets[self.reach.of_frame[frame]].contains(id.index())
                && involved.insert(frame)
            {
                *budget = budget
                    .checked_sub(1)
                    .filter(|_| involved.len() <= MAX_FRAMES)?;
                pending.extend(
                    self.callers[frame]
                        .iter()
                        .filter_map(|&site| Some(self.world.sites[site].from.place()?.frame)),
                );
            }
        }
        let mut survey = Survey {
            assembly: self,
            family: &family,
            rounds: &rounds,
            involved,
            courses: FxHashMap::default(),
        };
        let is_child = |member: &ThreadId| {
            self.threads[*member]
                .parent
                .is_some_and(|(parent, _)| parent == id)
        };
        let others = survey.mask(
            &family
                .iter()
                .copied()
                .filter(|it| !is_child(it))
                .collect::<Vec<_>>(),
        );
        let in_sequence = !matches!(thread.kind, ThreadKind::Caller | ThreadKind::Callback);
        let initial = State {
            started: others,
            running: others,
            later: 0,
        };
        let (mut state, mut pending) = (initial, Vec::new());
        for (index, &entry) in thread.entries.iter().enumerate() {
            if in_sequence {
                let later = thread.entries[index + 1..]
                    .iter()
                    .fold(0, |all, &it| all | survey.effect(it).1);
                pending.push((entry, State { later, ..state }));
                state = state.after(survey.effect(entry).0, 0);
            } else if survey.involved.contains(&entry) {
                pending.push((entry, initial));
            }
        }
        let mut order = Order {
            runs_once: in_sequence
                && thread.instances == Instances::One
                && self.runs_entry_once(id),
            ended_at_exit: if in_sequence { !state.running } else { 0 },
            per_round: rounds.iter().fold(0, |all, round| all | round.2),
            ..Order::default()
        };
        survey.spread(pending, &mut order, budget)?;
        Some(Order {
            family: family.clone(),
            ..order
        })
    }

    /// A periodic task is one thread that enters its function again and again.
    fn runs_entry_once(&self, thread: ThreadId) -> bool {
        let callers = self.threads[thread]
            .entries
            .iter()
            .flat_map(|&entry| &self.callers[entry]);
        !self.threads[thread].reruns
            && callers
                .into_iter()
                .all(|&site| self.world.sites[site].from.runs != Runs::Repeatedly)
    }
}

impl Survey<'_, '_, '_> {
    /// Hands each frame the states of its callers, and notes what holds at each event.
    fn spread(
        &mut self,
        mut pending: Vec<(FrameId, State)>,
        order: &mut Order,
        budget: &mut usize,
    ) -> Option<()> {
        let assembly = self.assembly;
        let mut on_entry: FxHashMap<FrameId, State> = FxHashMap::default();
        while let Some((frame, state)) = pending.pop() {
            let state = on_entry.get(&frame).map_or(state, |known| known.or(state));
            if on_entry.insert(frame, state) == Some(state) {
                continue;
            }
            *budget = budget
                .checked_sub(1)
                .filter(|_| on_entry.len() <= MAX_FRAMES)?;
            let course = self.course(frame);
            for (index, item) in assembly.items[frame].iter().enumerate() {
                let mut here = course.as_ref().map_or(state, |it| {
                    state.after(it.events[index].0, it.events[index].1)
                });
                let mut note = || {
                    let timing = Timing {
                        unstarted: !here.started,
                        ended: !(here.running | here.later),
                        idle: !here.running,
                    };
                    let known = order.timings.entry((frame, item.at)).or_insert(timing);
                    known.unstarted &= timing.unstarted;
                    known.ended &= timing.ended;
                    known.idle &= timing.idle;
                };
                let EventKind::Call { targets, runs } = &item.kind else {
                    note();
                    continue;
                };
                // What holds at the call holds throughout a callee that is not followed.
                let items = &assembly.items[frame];
                let is_call = |it: &Item| matches!(it.kind, EventKind::Call { .. });
                let mut others = items[index.saturating_sub(1)..].iter().take(3);
                if targets.iter().any(|&it| !assembly.synchronises[it])
                    && others.all(|it| it.at != item.at || is_call(it))
                {
                    note();
                }
                let starts = self.starts(item);
                if *runs == Runs::Repeatedly {
                    here = here.or(State {
                        started: starts,
                        running: starts,
                        later: starts,
                    });
                } else if let Some(course) = &course {
                    here.later = state.later | course.after[index];
                }
                let is_wanted = |it: &&FrameId| {
                    assembly.synchronises[**it] || assembly.world.code.options.plain_accesses
                };
                pending.extend(
                    targets
                        .iter()
                        .filter(is_wanted)
                        .map(|&target| (target, here)),
                );
            }
        }
        Some(())
    }

    /// What running the frame does, and all the members that it can start.
    fn effect(&mut self, frame: FrameId) -> (Progress, Family) {
        match self.course(frame) {
            Some(course) => (course.at_exit, course.starts),
            None if self.involved.contains(&frame) => (ANYTHING, Family::MAX),
            None => (UNTOUCHED, 0),
        }
    }

    /// `None` for a frame that is not involved, or that is being worked out further up.
    fn course(&mut self, frame: FrameId) -> Option<Rc<Course>> {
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
        let mut on_edges: FxHashMap<(BlockId, BlockId), Progress> = FxHashMap::default();
        for (item, effect) in items
            .iter()
            .zip(&effects)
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
            let mut progress = at_entry[block.index()].map_or(arriving, |known| known.or(arriving));
            if std::mem::replace(&mut left, more_left) != more_left {
                let is_in_round = |it: &BlockId| self.rounds_at(frame, &loops, *it) & anew != 0;
                (body.blocks.indices().filter(is_in_round))
                    .for_each(|it| at_entry[it.index()] = None);
            }
            if at_entry[block.index()].replace(progress) == Some(progress) {
                continue;
            }
            let first_successor = pending.len();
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
            match &body.blocks[block].terminator {
                Terminator::Return(_) => {
                    at_exit = Some(at_exit.map_or(progress, |known| known.or(progress)))
                }
                Terminator::Switch { arms, .. } => {
                    pending.extend(arms.iter().map(|arm| {
                        let along = on_edges
                            .get(&(block, arm.target))
                            .map_or(progress, |&also| progress.then(also));
                        (
                            arm.target,
                            if self.only_catches_interruption(frame, arm) {
                                over
                            } else {
                                along
                            },
                        )
                    }));
                }
                _ => pending.extend(body.blocks[block].successors().map(|next| {
                    (
                        next,
                        on_edges
                            .get(&(block, next))
                            .map_or(progress, |&also| progress.then(also)),
                    )
                })),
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

    fn starts(&mut self, item: &Item) -> Family {
        match &item.kind {
            EventKind::Spawn { threads } => self.mask(threads),
            EventKind::Call { targets, .. } => targets
                .iter()
                .fold(0, |all, &target| all | self.effect(target).1),
            _ => 0,
        }
    }

    fn mask(&self, threads: &[ThreadId]) -> Family {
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
