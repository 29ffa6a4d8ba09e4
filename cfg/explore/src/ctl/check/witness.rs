//! A shortest run that shows a claim to hold.
//!
//! The search is breadth first over pairs of a state and what is still to be shown there, so the
//! run is a shortest one as a whole, and not only leg by leg.

use super::cycles::Cycles;
use super::labelling::Labelling;
use super::lasso::Loops;
use super::terms::{Claim, Node};
use crate::{Label, Successors};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// With the labels of the system that was explored.
pub(super) struct Path {
    pub labels: Vec<Label>,
    /// The last state before any loop.
    pub end: usize,
    /// Where the loop begins among the labels.
    pub loop_start: Option<usize>,
    /// Each claim that comes to be shown, after so many labels.
    pub claims: Vec<(usize, Claim)>,
    pub is_shortest: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    state: u32,
    /// Its place among the tasks.
    task: u32,
    /// The entry before it.
    from: u32,
    /// Which edge led here; `STAYS` if none did.
    edge: u32,
}

const STAYS: u32 = u32::MAX;

struct Task {
    claim: Claim,
    /// The states where the claim holds, and that the search has not come to for it.
    unseen: FixedBitSet,
}

struct Search<'a, 'b> {
    labelling: &'a mut Labelling<'b>,
    tasks: Vec<Task>,
    places: FxHashMap<Claim, usize>,
    entries: Vec<Entry>,
    cycles: FxHashMap<Claim, Cycles>,
    loops: Loops,
    /// Its length, its last entry, and the loop from there.
    best: Option<(usize, usize, Vec<Label>)>,
}

/// The claim surely holds in the initial state.
pub(super) fn path(labelling: &mut Labelling, claim: Claim) -> Option<Path> {
    let space = labelling.space;
    if let (Some(goal), false) = (labelling.terms.goal(claim), space.has_edges()) {
        let end = labelling.first_state_with(goal)?;
        let labels = space.run.trace(&space.system, end).labels;
        return Some(Path {
            claims: vec![(labels.len(), goal)],
            labels,
            end,
            loop_start: None,
            is_shortest: true,
        });
    }
    let mut search = Search {
        loops: Loops::new(labelling.fairness()),
        labelling,
        tasks: Vec::new(),
        places: FxHashMap::default(),
        entries: Vec::new(),
        cycles: FxHashMap::default(),
        best: None,
    };
    let task = search.task(claim);
    search.enter(0, task, STAYS, STAYS);
    search.run();
    let terms = &search.labelling.terms;
    let (is_goal, is_linear) = (terms.goal(claim).is_some(), terms.is_linear(claim));
    let mut path = search.finish()?;
    // A shorter run may lie among the states that were not explored.
    let is_within_sight = is_linear && path.labels.len() as u64 <= space.run.counts().depth;
    path.is_shortest &= space.is_complete() || is_goal || is_within_sight;
    Some(path)
}

impl Search<'_, '_> {
    fn run(&mut self) {
        let mut start = 0;
        for depth in 0.. {
            let mut end = start;
            while end < self.entries.len() && self.best_length() > depth {
                self.unfold(end, depth);
                end += 1;
            }
            if start == end || self.best_length() <= depth + 1 {
                return;
            }
            (start..end).for_each(|it| self.step(it));
            start = end;
        }
    }

    fn best_length(&self) -> usize {
        self.best.as_ref().map_or(usize::MAX, |it| it.0)
    }

    /// What follows from an entry without a step.
    fn unfold(&mut self, index: usize, depth: usize) {
        let (space, terms) = (self.labelling.space, &self.labelling.terms);
        let Entry { state, task, .. } = self.entries[index];
        let claim = self.tasks[task as usize].claim;
        let has_run = |it: Claim| has_run(self.labelling, it);
        let next = match (terms.nodes[claim.node], claim.is_negated) {
            _ if !terms.is_temporal(claim) => None,
            (Node::And(left, right), true) => Some([!left, !right]),
            (Node::And(left, right), false) if has_run(left) || !terms.is_temporal(right) => {
                Some([left; 2])
            }
            (Node::And(_, goal) | Node::Until(_, goal), false) => Some([goal; 2]),
            (Node::Next(goal), false) if space.edges().of(state as usize).is_empty() => {
                Some([goal; 2])
            }
            (Node::Next(_), false) => return,
            (Node::Globally(_), false) if !space.is_dead(state as usize) => {
                return self.close_loop(index, depth);
            }
            _ => None,
        };
        let Some(next) = next else {
            return self.best = Some((depth, index, Vec::new()));
        };
        for claim in next {
            let task = self.task(claim);
            self.enter(state, task, index as u32, STAYS);
        }
    }

    fn close_loop(&mut self, index: usize, depth: usize) {
        let (space, fairness) = (self.labelling.space, self.labelling.fairness());
        let Entry { state, task, .. } = self.entries[index];
        let (claim, room) = (self.tasks[task as usize].claim, self.best_length() - depth);
        let cycles = self.cycles.entry(claim);
        let cycles = cycles
            .or_insert_with(|| Cycles::within(space, &self.labelling.surely(claim), fairness));
        let is_first = self.best.is_none();
        if let Some(labels) = self
            .loops
            .through(space, cycles, state as usize, room, is_first)
        {
            self.best = Some((depth + labels.len(), index, labels));
        }
    }

    fn step(&mut self, index: usize) {
        let Entry { state, task, .. } = self.entries[index];
        let claim = self.tasks[task as usize].claim;
        let node = self.labelling.terms.nodes[claim.node];
        let task = match node {
            _ if claim.is_negated => return,
            Node::Next(goal) => self.task(goal),
            Node::Until(stay, _) if !self.holds(stay, state) => return,
            Node::Until(..) | Node::Globally(_) => task as usize,
            _ => return,
        };
        for (edge, &target) in (0..).zip(self.labelling.space.edges().of(state as usize)) {
            self.enter(target, task, index as u32, edge);
        }
    }

    fn holds(&mut self, claim: Claim, state: u32) -> bool {
        claim == Claim::TRUE || self.labelling.holds_surely(claim, state as usize)
    }

    fn task(&mut self, claim: Claim) -> usize {
        *self.places.entry(claim).or_insert_with(|| {
            // The first `EF` is spared its fixpoint: the search leaves no state out.
            let is_anywhere = matches!(
                self.labelling.terms.nodes[claim.node],
                Node::Until(Claim::TRUE, _)
            );
            let holds = if is_anywhere && !claim.is_negated && self.tasks.is_empty() {
                Claim::TRUE
            } else {
                claim
            };
            let unseen = self.labelling.surely(holds);
            self.tasks.push(Task { claim, unseen });
            self.tasks.len() - 1
        })
    }

    #[inline]
    fn enter(&mut self, state: u32, task: usize, from: u32, edge: u32) {
        let unseen = &mut self.tasks[task].unseen;
        if unseen[state as usize] {
            unseen.remove(state as usize);
            let task = task as u32;
            self.entries.push(Entry {
                state,
                task,
                from,
                edge,
            });
        }
    }

    fn finish(self) -> Option<Path> {
        let (_, last, cycle) = self.best?;
        let before = |it: &&Entry| self.entries.get(it.from as usize);
        let mut chain = Vec::from_iter(std::iter::successors(Some(&self.entries[last]), before));
        chain.reverse();
        let (mut labels, mut claims) = (Vec::new(), Vec::new());
        let mut scratch = Successors::default();
        for entry in chain {
            let before = before(&entry);
            if let Some(before) = before.filter(|_| entry.edge != STAYS) {
                let own = self
                    .labelling
                    .space
                    .labels(before.state as usize, &mut scratch);
                labels.push(own[entry.edge as usize]);
            }
            if before.is_none_or(|it| it.task != entry.task) {
                claims.push((labels.len(), self.tasks[entry.task as usize].claim));
            }
        }
        let loop_start = (!cycle.is_empty()).then_some(labels.len());
        labels.extend(cycle);
        Some(Path {
            labels,
            end: self.entries[last].state as usize,
            loop_start,
            claims,
            is_shortest: self.loops.are_shortest,
        })
    }
}

/// Whether some part of it says that there is a run, and not that all runs are so.
pub(super) fn has_run(labelling: &Labelling, claim: Claim) -> bool {
    let mut pending = vec![claim];
    let mut seen = FxHashSet::default();
    while let Some(claim) = pending.pop() {
        match labelling.terms.nodes[claim.node] {
            _ if !labelling.terms.is_temporal(claim) || !seen.insert(claim) => {}
            Node::And(left, right) => {
                pending.extend([left, right].map(|it| it.is(!claim.is_negated)))
            }
            _ if claim.is_negated => {}
            _ => return true,
        }
    }
    false
}
