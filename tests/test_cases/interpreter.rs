//! Runs a random program by its own instructions, with no chart, and says which edges each step covers.

use crate::program::{Instruction, MONITOR, Program, WORKERS};
use std::collections::{BTreeSet, HashSet};

/// Its kind, and the lines of its ends.
pub type Edge = (&'static str, u64, u64);
/// A thread, and a line.
type Origin = (usize, u64);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    next: [usize; WORKERS + 1],
    phases: [Phase; WORKERS + 1],
    holders: [Option<usize>; 3],
    sections: [Option<Origin>; 3],
    messages: Vec<Origin>,
    count_downs: Vec<Origin>,
    permits: Vec<Origin>,
    flag: bool,
    items: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Phase {
    #[default]
    Idle,
    Started(u64),
    Running,
    Waiting,
    Woken(Origin),
    Retaking,
}

pub struct Step {
    pub after: State,
    /// The line of an operation that a case would tell of.
    pub shown: Option<u64>,
    pub edges: Vec<Edge>,
}

impl State {
    pub fn initial() -> Self {
        let mut state = Self::default();
        state.phases[WORKERS] = Phase::Running;
        state
    }

    fn has_ended(&self, program: &Program, thread: usize) -> bool {
        self.phases[thread] == Phase::Running && self.next[thread] == program.threads[thread].len()
    }

    /// `None` if the thread cannot move.
    pub fn step(&self, program: &Program, me: usize) -> Option<Step> {
        let mut step = Step {
            after: self.clone(),
            shown: None,
            edges: Vec::new(),
        };
        let after = &mut step.after;
        let &(instruction, line) = program.threads[me].get(self.next[me])?;
        let mut meet = |kind, (thread, from): Origin, to| {
            step.edges
                .extend((thread != me).then_some((kind, from, to)))
        };
        match self.phases[me] {
            Phase::Idle | Phase::Waiting => return None,
            Phase::Started(from) => {
                meet("spawn", (WORKERS, from), program.ends[me][0]);
                after.phases[me] = Phase::Running;
            }
            Phase::Woken(signal) => {
                meet("signal", signal, line);
                (after.phases[me], step.shown) = (Phase::Retaking, Some(line));
            }
            Phase::Retaking => {
                after.holders[MONITOR].replace(me).is_none().then_some(())?;
                (after.phases[me], after.sections[MONITOR]) = (Phase::Running, None);
            }
            Phase::Running => {
                after.next[me] += 1;
                let is_shown = after.perform(program, (me, line), instruction, |kind, from| {
                    meet(kind, from, line)
                })?;
                step.shown = is_shown.then_some(line);
            }
        }
        Some(step)
    }

    /// Returns whether a case would tell of it.
    fn perform(
        &mut self,
        program: &Program,
        own: Origin,
        instruction: Instruction,
        mut meet: impl FnMut(&'static str, Origin),
    ) -> Option<bool> {
        let oldest = |all: &mut Vec<Origin>| (!all.is_empty()).then(|| all.remove(0));
        let me = own.0;
        match instruction {
            Instruction::Lock(lock) => {
                self.holders[lock].replace(me).is_none().then_some(())?;
                self.sections[lock]
                    .replace(own)
                    .into_iter()
                    .for_each(|it| meet("lock", it));
            }
            Instruction::Unlock(lock) => self.holders[lock] = None,
            Instruction::Put => {
                (self.messages.len() < program.capacity).then(|| self.messages.push(own))?
            }
            Instruction::Take => meet("channel", oldest(&mut self.messages)?),
            Instruction::CountDown => self
                .count_downs
                .extend((self.count_downs.len() < program.latch).then_some(own)),
            Instruction::AwaitLatch => {
                (self.count_downs.len() == program.latch).then_some(())?;
                self.count_downs.iter().for_each(|&it| meet("signal", it));
            }
            Instruction::GivePermit => self.permits.push(own),
            Instruction::TakePermit => meet("signal", oldest(&mut self.permits)?),
            Instruction::SetFlag => self.flag = true,
            Instruction::IfFlag(length) => self.next[me] += if self.flag { 0 } else { length },
            Instruction::AddItem => self.items += 1,
            Instruction::AwaitItem if self.items > 0 => self.items -= 1,
            Instruction::AwaitItem => {
                self.next[me] -= 1;
                (self.phases[me], self.holders[MONITOR]) = (Phase::Waiting, None);
            }
            Instruction::NotifyAll => {
                let waiting = self.phases.iter_mut().filter(|it| **it == Phase::Waiting);
                waiting.for_each(|it| *it = Phase::Woken(own));
            }
            Instruction::Start(worker) => self.phases[worker] = Phase::Started(own.1),
            Instruction::Join(worker) => self
                .has_ended(program, worker)
                .then(|| meet("join", (worker, program.ends[worker][1])))?,
        }
        use Instruction::{AddItem, AwaitItem, IfFlag, SetFlag, Unlock};
        Some(!matches!(
            instruction,
            Unlock(_) | SetFlag | IfFlag(_) | AddItem | AwaitItem
        ))
    }
}

/// The edges of all runs, and whether one of them ends in a deadlock.
pub fn all_runs(program: &Program) -> (BTreeSet<Edge>, bool) {
    let (mut edges, mut deadlocks) = (BTreeSet::new(), false);
    let mut seen = HashSet::new();
    let mut pending = vec![State::initial()];
    while let Some(state) = pending.pop() {
        let steps: Vec<_> = (0..=WORKERS)
            .filter_map(|it| state.step(program, it))
            .collect();
        deadlocks |= steps.is_empty() && !state.has_ended(program, WORKERS);
        for step in steps {
            edges.extend(step.edges);
            pending.extend(seen.insert(step.after.clone()).then_some(step.after));
        }
    }
    (edges, deadlocks)
}

/// For each way to run just these operations in this order, the edges that it covers.
pub fn runs_of(program: &Program, operations: &[(usize, u64)]) -> Vec<BTreeSet<Edge>> {
    let mut seen = HashSet::new();
    let mut pending = vec![(State::initial(), 0, BTreeSet::new())];
    let mut complete = Vec::new();
    while let Some((state, done, edges)) = pending.pop() {
        complete.extend((done == operations.len()).then(|| edges.clone()));
        for thread in 0..=WORKERS {
            let Some(step) = state.step(program, thread) else {
                continue;
            };
            if step
                .shown
                .is_none_or(|line| operations.get(done) == Some(&(thread, line)))
            {
                let edges = edges
                    .iter()
                    .copied()
                    .chain(step.edges)
                    .collect::<BTreeSet<_>>();
                let next = (step.after, done + usize::from(step.shown.is_some()), edges);
                pending.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    complete
}
