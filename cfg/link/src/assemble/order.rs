//! For each thread, which of the threads that it starts or joins can be running at its places.

use super::course::Survey;
use super::progress::State;
use super::repetition::Scope;
use super::{Assembly, Item};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_pcfg::{
    EventKind, Family, FrameId, Instances, Order, Runs, ThreadId, ThreadKind, Timing,
};

/// A thread that runs more frames than this gets no order, so none of its edges is ruled out.
const MAX_FRAMES: usize = 4000;
/// All the threads of a world get at least this many.
const MIN_TOTAL_FRAMES: usize = 8000;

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
}
