//! The parts of a set of states that a run can stay in for ever, and fairly if that is asked.

use super::space::Space;
use crate::ctl::watched::PASSING;
use crate::ctl::{Actor, Fairness};
use crate::{Label, Successors};
use fixedbitset::FixedBitSet;
use std::hint::black_box;

const NONE: u32 = u32::MAX;

/// The strongly connected components that have such a cycle.
pub(super) struct Cycles {
    /// For each state.
    components: Vec<u32>,
}

/// The actors that a run still owes a turn: they could move in each of its states, and did not.
#[derive(Default)]
pub(super) struct Debts {
    /// Sorted.
    pub actors: Vec<Actor>,
    ready: Vec<Actor>,
    scratch: Successors,
}

impl Cycles {
    /// Tarjan's algorithm, with its own stack and on the edges as they are stored: petgraph's
    /// recurses once for each state of a path.
    pub fn within(space: &Space, set: &FixedBitSet, fairness: Fairness) -> Self {
        let mut components = vec![NONE; space.len()];
        // 0 before a state is seen; `NONE` once it has its component, or if it is not in the set.
        let mut lowest = Vec::from_iter((0..space.len()).map(|it| if set[it] { 0 } else { NONE }));
        let (mut path, mut waiting) = (Vec::new(), Vec::new());
        let mut debts = Debts::default();
        for root in set.ones() {
            let mut entered = (lowest[root] == 0).then_some(root);
            loop {
                if let Some(state) = entered.take() {
                    waiting.push(state as u32);
                    lowest[state] = waiting.len() as u32;
                    let targets = space.edges().of(state);
                    // Read together, these wait for memory once; in turn, they would each wait.
                    black_box(targets.iter().fold(0, |all, &it| all | lowest[it as usize]));
                    path.push((state as u32, lowest[state], targets));
                }
                let Some((state, position, targets)) = path.last_mut() else {
                    break;
                };
                let (state, position) = (*state as usize, *position);
                let mut low = lowest[state];
                while let [target, rest @ ..] = *targets {
                    if lowest[*target as usize] == 0 {
                        entered = Some(*target as usize);
                        break;
                    }
                    (low, *targets) = (low.min(lowest[*target as usize]), rest);
                }
                lowest[state] = low;
                if entered.is_some() {
                    continue;
                }
                path.pop();
                if low == position {
                    let members = &mut waiting[position as usize - 1..];
                    members.sort_unstable();
                    for &member in &*members {
                        (lowest[member as usize], components[member as usize]) =
                            (NONE, state as u32);
                    }
                    if !is_lasting(space, members, &components, fairness, &mut debts) {
                        members
                            .iter()
                            .for_each(|&it| components[it as usize] = NONE);
                    }
                    waiting.truncate(position as usize - 1);
                }
            }
        }
        Self { components }
    }

    pub fn contains(&self, state: usize) -> bool {
        self.components[state] != NONE
    }

    pub fn are_together(&self, first: usize, second: usize) -> bool {
        self.components[first] == self.components[second]
    }
}

/// Under weak fairness a component will do if a tour of all of it does.
fn is_lasting(
    space: &Space,
    members: &[u32],
    components: &[u32],
    fairness: Fairness,
    debts: &mut Debts,
) -> bool {
    let first = members[0] as usize;
    if members.len() == 1 && !space.edges().of(first).contains(&members[0]) {
        return false;
    }
    if fairness == Fairness::None {
        return true;
    }
    debts.start(space, first);
    let mut scratch = Successors::default();
    members.iter().map(|&it| it as usize).any(|state| {
        debts.visit(space, state);
        let steps = space.labels(state, &mut scratch).iter();
        for (&label, &target) in steps.zip(space.edges().of(state)) {
            if components[target as usize] == components[first] {
                debts.step(space, label);
            }
        }
        debts.actors.is_empty()
    })
}

impl Debts {
    pub fn start(&mut self, space: &Space, state: usize) {
        self.list_ready(space, state);
        self.actors.clone_from(&self.ready);
    }

    pub fn visit(&mut self, space: &Space, state: usize) {
        self.list_ready(space, state);
        let ready = &self.ready;
        self.actors.retain(|it| ready.binary_search(it).is_ok());
    }

    pub fn step(&mut self, space: &Space, label: Label) {
        let actor = actor_of(space, label);
        self.actors.retain(|&it| Some(it) != actor);
    }

    /// Whether taking the step, to that state, would pay one.
    pub fn is_paid_by(&mut self, space: &Space, label: Label, target: usize) -> bool {
        self.list_ready(space, target);
        let (actor, mut owed) = (actor_of(space, label), self.actors.iter());
        owed.any(|it| Some(*it) == actor || self.ready.binary_search(it).is_err())
    }

    fn list_ready(&mut self, space: &Space, state: usize) {
        self.ready.clear();
        let (subject, ready) = (&space.system.subject, &mut self.ready);
        subject.each_ready(space.state(state), &mut self.scratch, &mut |it| {
            ready.push(it)
        });
        ready.sort_unstable();
        ready.dedup();
    }
}

fn actor_of(space: &Space, label: Label) -> Option<Actor> {
    (label != PASSING).then(|| space.system.subject.actor(label))?
}
