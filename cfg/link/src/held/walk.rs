//! Walks the paths of one frame, keeping apart those that hold different locks.

use super::Effects;
use super::facts::{Facts, Reasoning};
use smallvec::{SmallVec, smallvec};
use threadchart_effects::{Modifiers, Verb};
use threadchart_ir::{BlockId, Body, Callee, InstructionId, Op, Terminator};
use threadchart_pcfg::{
    Action, Event, EventKind, FrameId, Held, Hold, HoldSet, Leaving, Pcfg, Runs, Sections, WayOut,
};
use threadchart_resolve::Home;

/// Past this many states at one block, further ones lose their facts; past twice as many, they
/// are dropped.
const MAX_STATES: usize = 16;

#[derive(Clone, Default, PartialEq)]
struct State {
    /// Outermost first.
    stack: SmallVec<[u8; 8]>,
    surrendered: HoldSet,
    facts: Facts,
}

/// What an event does to the locks held.
enum Change {
    Take(u8),
    /// With the acquisition whose guard it drops, if it is of this frame.
    Release(Hold, Option<InstructionId>),
}

struct Walk<'p> {
    pcfg: &'p Pcfg,
    frame: FrameId,
    body: &'p Body,
    events: &'p [Event],
    /// With the index of their event, in order.
    changes: Vec<(usize, Change)>,
    sections: Sections,
    /// The holds that only a call releases.
    explicit: HoldSet,
    at_entry: Vec<SmallVec<[State; 1]>>,
    pending: Vec<(BlockId, State)>,
}

pub(super) fn sections(pcfg: &Pcfg, effects: &Effects, frame: FrameId) -> Option<Box<Sections>> {
    let (body, events) = (pcfg.body(frame), &pcfg.frames[frame].events[..]);
    let mut walk = Walk {
        pcfg,
        frame,
        body,
        events,
        changes: Vec::new(),
        sections: Sections {
            at_events: vec![None; events.len()],
            at_instructions: vec![None; body.instructions.len()],
            ..Sections::default()
        },
        explicit: 0,
        at_entry: vec![SmallVec::new(); body.blocks.len()],
        pending: Vec::new(),
    };
    (0..events.len()).for_each(|index| walk.add_changes(effects, index));
    if walk.changes.is_empty() && !pcfg.summary(frame).locks {
        return None;
    }
    let changing = walk.changes.iter().map(|(index, _)| &events[*index]);
    let unscoped = changing.filter(|event| !event.modifiers.contains(Modifiers::MONITOR));
    let reasoning = Reasoning::new(
        &pcfg.library,
        &pcfg.workspace,
        pcfg.frames[frame].function,
        unscoped.map(|it| it.at).collect(),
    );
    walk.reach(Body::ENTRY, State::default());
    while let Some((block, state)) = walk.pending.pop() {
        walk.block(&reasoning, block, state);
    }
    Some(Box::new(walk.sections))
}

impl Walk<'_> {
    /// A closure that runs while a lock is suspended runs without it.
    fn free_suspended(&mut self, index: usize) {
        let event = &self.events[index];
        let before = self.events[..index].last().filter(|it| it.at == event.at);
        if let Some(EventKind::Operation {
            action: Action::Suspend,
            objects,
        }) = before.map(|it| &it.kind)
            && matches!(event.kind, EventKind::Call { .. })
            && let Some(held) = &mut self.sections.at_events[index]
        {
            let holds = self.sections.holds.iter().enumerate();
            for (bit, _) in holds.filter(|it| it.1.may_be_one_of(objects)) {
                held.surely &= !(1 << bit);
                held.possibly &= !(1 << bit);
            }
        }
    }

    fn add_changes(&mut self, effects: &Effects, index: usize) {
        let (pcfg, frame, event) = (self.pcfg, self.frame, &self.events[index]);
        match &event.kind {
            EventKind::Operation {
                action: action @ (Action::Acquire(..) | Action::Release(_)),
                objects,
            } => {
                let mut hold = Hold {
                    opened: event.at,
                    taken: (frame, event.at),
                    objects: objects.clone(),
                    path: event.operand.and_then(|var| pcfg.path_of(frame, var)),
                    modifiers: event.modifiers,
                    is_silent: false,
                };
                if matches!(action, Action::Release(_)) {
                    return self
                        .changes
                        .push((index, Change::Release(hold, event.closes)));
                }
                if event
                    .modifiers
                    .intersects(Modifiers::TRY | Modifiers::TIMED)
                {
                    hold.modifiers |= Modifiers::MAYBE;
                }
                self.add_hold(index, hold);
            }
            EventKind::Call {
                targets,
                runs: Runs::Once,
            } if !effects.is_empty() => {
                // A lock of the table and one of the source are alternatives, and one section is enough.
                if pcfg.frames[frame]
                    .events_at(event.at)
                    .iter()
                    .any(super::is_locking)
                    && matches!(self.body.instructions[event.at].op, Op::Call { ref arguments, .. } if arguments.is_empty())
                {
                    return;
                }
                let all: Option<Vec<_>> = targets.iter().map(|it| effects.get(it)).collect();
                let shape = |it: &super::Effect| (it.releases.len(), it.takes.len());
                let Some(all) = all.filter(|all| all.iter().all(|it| shape(it) == shape(all[0])))
                else {
                    return;
                };
                let here = |pick: &dyn Fn(&super::Effect) -> &Hold| {
                    let mut hold = pick(all[0]).clone();
                    let path = hold.path.take();
                    let call = (frame, event.at);
                    hold.path = path.and_then(|it| pcfg.path_in_caller(call, targets[0], &it));
                    hold.opened = event.at;
                    let others = all[1..].iter().flat_map(|it| &pick(it).objects);
                    hold.objects.extend(others.copied());
                    hold.objects.sort_unstable();
                    hold.objects.dedup();
                    hold
                };
                let (releases, takes) = all.first().map_or((0, 0), |it| shape(it));
                for nth in 0..releases {
                    let change = Change::Release(here(&|it| &it.releases[nth]), None);
                    self.changes.push((index, change));
                }
                (0..takes).for_each(|nth| self.add_hold(index, here(&|it| &it.takes[nth])));
            }
            _ => {}
        }
    }

    fn add_hold(&mut self, event: usize, hold: Hold) {
        let holds = &mut self.sections.holds;
        if holds.len() < HoldSet::BITS as usize {
            self.changes.push((event, Change::Take(holds.len() as u8)));
            self.explicit |= HoldSet::from(hold.is_explicit()) << holds.len();
            holds.push(hold);
        }
    }

    fn reach(&mut self, block: BlockId, mut state: State) {
        let Some(known) = self.at_entry.get_mut(block.index()) else {
            return;
        };
        if known.len() >= MAX_STATES && !known.contains(&state) {
            state.facts = Facts::default();
        }
        if known.len() < 2 * MAX_STATES && !known.contains(&state) {
            known.push(state.clone());
            self.pending.push((block, state));
        }
    }

    fn block(&mut self, reasoning: &Reasoning, block: BlockId, state: State) {
        let (body, mut states): (_, SmallVec<[State; 2]>) = (self.body, smallvec![state]);
        let first = body.blocks[block].instructions.start;
        let mut event = self.events.partition_point(|it| it.at.raw() < first);
        let mut change = self.changes.partition_point(|it| it.0 < event);
        for (at, instruction) in body.instructions_of(block) {
            note(&mut self.sections.at_instructions[at.index()], &states);
            // In this context there is nothing to lock, so the section never runs.
            if matches!(instruction.op, Op::MonitorEnter { .. })
                && self.events.get(event).is_none_or(|it| it.at != at)
            {
                return;
            }
            if self.explicit != 0
                && self
                    .changes
                    .get(change)
                    .is_none_or(|it| self.events[it.0].at != at)
            {
                self.release_unresolved(at, &instruction.op, &mut states);
            }
            // Neither an unlock nor the getter of its lock is taken to throw.
            let is_around = |index: usize| {
                body.instructions[self.events[index].at]
                    .span
                    .contains(instruction.span)
            };
            let releases = matches!(self.changes.get(change), Some((index, Change::Release(..))) if is_around(*index));
            if instruction.op.can_throw() && !releases {
                states.iter().for_each(|state| self.throw(block, state));
            }
            states.retain(|state| {
                let is_holding = (self.explicit != 0).then(|| state.held() & self.explicit != 0);
                reasoning.step(&instruction.op, is_holding, &mut state.facts)
            });
            while self.events.get(event).is_some_and(|it| it.at == at) {
                note(&mut self.sections.at_events[event], &states);
                self.free_suspended(event);
                while self.changes.get(change).is_some_and(|it| it.0 == event) {
                    self.apply(change, &instruction.op, &mut states);
                    change += 1;
                }
                event += 1;
            }
        }
        for state in states {
            match &body.blocks[block].terminator {
                Terminator::Return(value) => {
                    self.exit(
                        block,
                        Leaving::Returns(state.facts.truth_of(*value)),
                        &state,
                    );
                }
                Terminator::Throw(_) => self.throw(block, &state),
                _ => {
                    for (next, facts) in reasoning.successors(block, &state.facts) {
                        self.reach(
                            next,
                            State {
                                facts,
                                ..state.clone()
                            },
                        );
                    }
                }
            }
        }
    }

    fn apply(&mut self, change: usize, op: &Op, states: &mut SmallVec<[State; 2]>) {
        let sections = &mut self.sections;
        match &self.changes[change].1 {
            &Change::Take(index) => {
                let hold = &sections.holds[usize::from(index)];
                let can_fail =
                    hold.modifiers.contains(Modifiers::MAYBE) && states.len() < MAX_STATES;
                // A `Result` around a guard that cannot fail is an error only after a panic.
                let is_told =
                    !hold.is_silent && (can_fail || hold.modifiers.contains(Modifiers::WRAPPED));
                let (result, mut failed) = (op.dest().filter(|_| is_told), Vec::new());
                for state in states.iter_mut() {
                    result
                        .into_iter()
                        .for_each(|it| state.facts.set(it, Some(false)));
                    failed.extend(can_fail.then(|| state.clone()));
                    result
                        .into_iter()
                        .for_each(|it| state.facts.set(it, Some(true)));
                    match state.stack.contains(&index) {
                        true => sections.piled |= 1 << index,
                        false => state.stack.push(index),
                    }
                }
                states.extend(failed);
            }
            Change::Release(release, closes) => {
                for state in states {
                    match state.section_closed_by(&sections.holds, release, *closes) {
                        Some(depth) => {
                            let closed = (release.opened, 1 << state.stack.remove(depth));
                            if !sections.releases.contains(&closed) {
                                sections.releases.push(closed);
                            }
                        }
                        None if closes.is_some() => {}
                        None => state.surrendered |= surrender(sections, release),
                    }
                }
            }
        }
    }

    /// A release whose object was not found in this context closes the innermost section of its type.
    fn release_unresolved(&mut self, at: InstructionId, op: &Op, states: &mut [State]) {
        let (
            pcfg,
            Op::Call {
                callee: Callee::Method { name, .. },
                arguments,
                ..
            },
        ) = (self.pcfg, op)
        else {
            return;
        };
        // A method of the source with that name, such as a lock file's, can only end what a wrapper began.
        let mut own = pcfg.frames[self.frame].events_at(at).iter();
        let is_of_source = own.any(|it| !it.targets().is_empty());
        let is_released = |&index: &u8| {
            let hold = &self.sections.holds[usize::from(index)];
            if is_of_source && hold.taken == (self.frame, hold.opened) {
                return false;
            }
            let class = hold
                .objects
                .first()
                .and_then(|&it| pcfg.objects[it].ty)
                .map(|it| pcfg.declarations.types[it].home);
            let Some(Home::Library(class)) = class.filter(|_| hold.is_explicit()) else {
                return false;
            };
            pcfg.library
                .method(class, *name, arguments.len())
                .is_some_and(|it| {
                    pcfg.library.scripts[it.script]
                        .operations()
                        .any(|it| it.0 == Verb::Release)
                })
        };
        let closed = states.iter_mut().filter_map(|state| {
            Some((
                at,
                1 << state
                    .stack
                    .remove(state.stack.iter().rposition(is_released)?),
            ))
        });
        let closed: Vec<_> = closed.collect();
        self.sections.releases.extend(closed);
    }

    fn throw(&mut self, block: BlockId, state: &State) {
        match self.body.blocks[block].unwind {
            Some(handler) => self.reach(handler, state.clone()),
            None => self.exit(block, Leaving::Throws, state),
        }
    }

    fn exit(&mut self, block: BlockId, kind: Leaving, state: &State) {
        let exit = WayOut {
            block,
            kind,
            held: state.held(),
            surrendered: state.surrendered,
        };
        let matters = kind != Leaving::Throws || exit.held & self.explicit != 0;
        if matters && self.sections.exits.last() != Some(&exit) {
            self.sections.exits.push(exit);
        }
    }
}

impl State {
    fn held(&self) -> HoldSet {
        self.stack.iter().fold(0, |set, index| set | 1 << index)
    }

    /// Its place in the stack: the innermost with the same path, or else with a common object.
    fn section_closed_by(
        &self,
        holds: &[Hold],
        release: &Hold,
        closes: Option<InstructionId>,
    ) -> Option<usize> {
        let innermost = |fits: &dyn Fn(&Hold) -> bool| {
            let mut open = self.stack.iter().map(|&index| &holds[usize::from(index)]);
            open.rposition(|it| it.mode() == release.mode() && fits(it))
        };
        match closes {
            Some(opened) => {
                innermost(&|it| it.opened == opened && it.may_be_one_of(&release.objects))
            }
            None => innermost(&|it| {
                it.path.is_some()
                    && it.path == release.path
                    && it.is_explicit() == release.is_explicit()
            })
            .or_else(|| innermost(&|it| it.may_be_one_of(&release.objects))),
        }
    }
}

/// The bit of a release that matches nothing of its own frame; none where that means nothing.
fn surrender(sections: &mut Sections, release: &Hold) -> HoldSet {
    if release
        .modifiers
        .intersects(Modifiers::MONITOR | Modifiers::MAYBE)
    {
        return 0;
    }
    // `finally` has a copy for each way out.
    let is_same = |it: &Hold| it.objects == release.objects && it.mode() == release.mode();
    let index = sections
        .surrenders
        .iter()
        .position(is_same)
        .unwrap_or_else(|| {
            sections.surrenders.push(release.clone());
            sections.surrenders.len() - 1
        });
    HoldSet::checked_shl(1, index as u32).unwrap_or(0)
}

fn note(known: &mut Option<Held>, states: &[State]) {
    for state in states {
        let held = state.held();
        let known = known.get_or_insert(Held {
            surely: held,
            ..Held::default()
        });
        known.surely &= held;
        known.possibly |= held;
        known.surrendered |= state.surrendered;
    }
}
