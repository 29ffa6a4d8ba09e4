//! The states that have been explored, which may be only the first of a model's.

use super::terms::{Claim, Node, Terms};
use crate::ctl::watched::Watched;
use crate::ctl::{Proposition, Question, Verifiable};
use crate::record::{Edges, Keep};
use crate::survey::Run;
use crate::{Label, Limits, Progress, Successors, System};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use std::sync::OnceLock;

/// A dead state has no edges, and is taken to lead to itself.
pub(super) struct Space<'a> {
    pub system: Watched<'a>,
    pub run: Run,
    /// The first state that is the goal of the search, if that has ended it.
    pub reached: Option<usize>,
    sources: OnceLock<Edges>,
}

/// Tells whether a state, by its number, is one that a search is after.
pub(super) type Goal<'a> = &'a (dyn Fn(&Space, usize) -> bool + Sync);

/// Tells whether a claim with no temporal operator holds in a state.
pub(super) struct Judge<'a> {
    pub question: &'a Question,
    /// For each atom, how many events come before it.
    bits: Vec<u32>,
}

impl<'a> Space<'a> {
    pub fn new(model: &'a dyn Verifiable, events: Vec<FixedBitSet>, keep: Keep) -> Self {
        let system = Watched::new(model, events);
        Self {
            run: Run::new(&system, keep),
            system,
            reached: None,
            sources: OnceLock::new(),
        }
    }

    /// Goes on from where it stopped, until the limits or a state that is the goal.
    pub fn grow(&mut self, limits: Limits, progress: Progress, is_goal: Option<Goal>) {
        self.sources.take();
        let mut judged = self.run.next;
        while self.reached.is_none() && self.run.advance(&mut self.system, limits, progress) {
            let expanded = (judged..self.run.next)
                .into_par_iter()
                .with_min_len(1 << 12);
            self.reached = is_goal.and_then(|is_goal| expanded.find_first(|&it| is_goal(self, it)));
            judged = self.run.next;
        }
    }

    pub fn len(&self) -> usize {
        self.run.store.len()
    }

    pub fn is_complete(&self) -> bool {
        self.run.next == self.len() && self.run.record.cut.is_empty()
    }

    pub fn has_edges(&self) -> bool {
        self.run.record.keep == Keep::Edges
    }

    pub fn edges(&self) -> &Edges {
        &self.run.record.edges
    }

    pub fn sources(&self) -> &Edges {
        self.sources
            .get_or_init(|| self.edges().reversed(self.len()))
    }

    pub fn nothing(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.len())
    }

    pub fn dead(&self) -> FixedBitSet {
        self.set_of(&self.run.record.dead)
    }

    /// Those that may have more successors than are known.
    pub fn open(&self) -> FixedBitSet {
        let mut open = self.set_of(&self.run.record.cut);
        open.insert_range(self.run.next..);
        open
    }

    fn set_of(&self, states: &[u32]) -> FixedBitSet {
        let mut set = self.nothing();
        set.extend(states.iter().map(|&it| it as usize));
        set
    }

    pub fn states_where(&self, holds: impl Fn(usize) -> bool + Sync) -> FixedBitSet {
        self.states_where_each(1, |_, state| holds(state)).remove(0)
    }

    /// A set for each of so many tests. All are made on a few states at a time, which stay in the cache.
    pub fn states_where_each(
        &self,
        tests: usize,
        holds: impl Fn(usize, usize) -> bool + Sync,
    ) -> Vec<FixedBitSet> {
        const BITS: usize = usize::BITS as usize;
        let mut blocks = vec![0; tests * self.len().div_ceil(BITS)];
        let rows = blocks.par_chunks_mut(tests).with_min_len(1 << 8);
        rows.enumerate().for_each(|(index, row)| {
            for (test, block) in row.iter_mut().enumerate() {
                let states = index * BITS..self.len().min((index + 1) * BITS);
                let bits = states.map(|it| usize::from(holds(test, it)) << (it % BITS));
                *block = bits.sum();
            }
        });
        let column = |test: usize| blocks[test..].iter().step_by(tests).copied();
        let set = |test| FixedBitSet::with_capacity_and_blocks(self.len(), column(test));
        (0..tests).map(set).collect()
    }

    /// The subject's own words.
    pub fn state(&self, id: usize) -> &[u64] {
        self.system.split(self.run.store.get(id)).0
    }

    /// One for each of its edges.
    pub fn labels<'s>(&self, id: usize, scratch: &'s mut Successors) -> &'s [Label] {
        scratch.clear();
        if !self.edges().of(id).is_empty() {
            self.system.successors(self.run.store.get(id), scratch);
        }
        &scratch.labels
    }

    pub fn is_dead(&self, id: usize) -> bool {
        let state = self.run.store.get(id);
        match id < self.run.next && self.system.split(state).1 == 0 {
            true => self.run.record.dead.binary_search(&(id as u32)).is_ok(),
            false => self.system.is_dead(state),
        }
    }
}

impl<'a> Judge<'a> {
    pub fn new(question: &'a Question) -> Self {
        let bits = question.propositions.iter().scan(0, |events, it| {
            let before = *events;
            *events += u32::from(matches!(it, Proposition::Event(_)));
            Some(before)
        });
        let bits = bits.collect();
        Self { question, bits }
    }

    pub fn holds(&self, space: &Space, terms: &Terms, claim: Claim, id: usize) -> bool {
        let state = space.run.store.get(id);
        self.holds_in(&space.system, terms, claim, state, &|| space.is_dead(id))
    }

    pub fn holds_in(
        &self,
        system: &Watched,
        terms: &Terms,
        claim: Claim,
        state: &[u64],
        is_dead: &impl Fn() -> bool,
    ) -> bool {
        let (own, events) = system.split(state);
        let holds = match terms.nodes[claim.node] {
            Node::Atom(atom) => match &self.question.propositions[atom] {
                Proposition::State(condition) => system.subject.holds(own, condition),
                Proposition::Event(_) => events >> self.bits[atom.index()] & 1 == 1,
                Proposition::Deadlock => is_dead() && !system.subject.is_proper_end(own),
                Proposition::Terminated => is_dead() && system.subject.is_proper_end(own),
            },
            node => node
                .operands()
                .all(|it| self.holds_in(system, terms, it, state, is_dead)),
        };
        holds != claim.is_negated
    }
}
