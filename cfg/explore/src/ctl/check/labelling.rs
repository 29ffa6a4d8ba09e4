//! Where each part of a formula holds.
//!
//! If only a part of the model was explored, a claim has two sets: where it surely holds, whatever
//! lies beyond, and where it may. A negation swaps them.

use super::cycles::Cycles;
use super::space::{Judge, Space};
use super::terms::{Claim, Node, NodeId, Terms};
use super::{Truth, fixpoints};
use crate::ctl::{Fairness, Question};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    Surely,
    Maybe,
}

pub(super) struct Labelling<'a> {
    pub space: &'a Space<'a>,
    pub judge: Judge<'a>,
    pub terms: Terms,
    sets: FxHashMap<(NodeId, Bound), Rc<FixedBitSet>>,
    /// How many fixpoints have been worked out.
    pub work: usize,
}

impl<'a> Labelling<'a> {
    pub fn new(space: &'a Space<'a>, question: &'a Question) -> Self {
        Self {
            space,
            judge: Judge::new(question),
            terms: Terms::new(),
            sets: FxHashMap::default(),
            work: 0,
        }
    }

    pub fn fairness(&self) -> Fairness {
        self.judge.question.property.fairness
    }

    /// In the initial state.
    pub fn truth(&mut self, claim: Claim) -> Truth {
        let truth = match (self.terms.nodes[claim.node], self.terms.goal(claim)) {
            (_, Some(goal)) => match self.first_state_with(goal) {
                Some(_) => Truth::True,
                None if self.space.is_complete() => Truth::False,
                None => Truth::Unknown,
            },
            _ if !self.terms.is_temporal(claim) => {
                return self.judge.holds(self.space, &self.terms, claim, 0).into();
            }
            (Node::And(left, right), _) => match self.truth(left) {
                Truth::False => Truth::False,
                left => left.min(self.truth(right)),
            },
            // Each state is reachable, so `EF` at the top needs no fixpoint.
            (Node::Until(Claim::TRUE, goal), _) => match self.surely(goal).is_clear() {
                false => Truth::True,
                true if self.space.is_complete() => Truth::False,
                true => Truth::Unknown,
            },
            _ if self.of_node(claim.node, Bound::Surely)[0] => Truth::True,
            _ if self.of_node(claim.node, Bound::Maybe)[0] => Truth::Unknown,
            _ => Truth::False,
        };
        if claim.is_negated { !truth } else { truth }
    }

    /// No other is nearer to the start. The claim has no temporal operator.
    pub fn first_state_with(&self, claim: Claim) -> Option<usize> {
        let (space, judge, terms) = (self.space, &self.judge, &self.terms);
        let states = (0..space.len()).into_par_iter().with_min_len(1 << 12);
        states
            .by_exponential_blocks()
            .find_first(|&it| judge.holds(space, terms, claim, it))
    }

    pub fn surely(&mut self, claim: Claim) -> FixedBitSet {
        self.of_claim(claim, Bound::Surely)
    }

    pub fn holds_surely(&mut self, claim: Claim, state: usize) -> bool {
        let bound = if claim.is_negated {
            Bound::Maybe
        } else {
            Bound::Surely
        };
        self.of_node(claim.node, bound)[state] != claim.is_negated
    }

    fn of_claim(&mut self, claim: Claim, bound: Bound) -> FixedBitSet {
        let bound = match (bound, claim.is_negated) {
            (Bound::Surely, false) | (Bound::Maybe, true) => Bound::Surely,
            _ => Bound::Maybe,
        };
        let mut set = FixedBitSet::clone(&self.of_node(claim.node, bound));
        if claim.is_negated {
            set.toggle_range(..);
        }
        set
    }

    fn of_node(&mut self, node: NodeId, bound: Bound) -> Rc<FixedBitSet> {
        let is_exact = self.space.is_complete() || !self.terms.is_temporal(node.into());
        let bound = if is_exact { Bound::Surely } else { bound };
        if let Some(known) = self.sets.get(&(node, bound)) {
            return Rc::clone(known);
        }
        let set = Rc::new(self.work_out(node, bound));
        self.sets.insert((node, bound), Rc::clone(&set));
        set
    }

    fn work_out(&mut self, id: NodeId, bound: Bound) -> FixedBitSet {
        let (space, node) = (self.space, self.terms.nodes[id]);
        let hopeful = match bound {
            Bound::Surely => space.nothing(),
            Bound::Maybe => space.open(),
        };
        self.work += usize::from(matches!(
            node,
            Node::Next(_) | Node::Until(..) | Node::Globally(_)
        ));
        match node {
            Node::True => space.states_where(|_| true),
            Node::Atom(_) => self.label_atoms(id),
            Node::And(left, right) => &self.of_claim(left, bound) & &self.of_claim(right, bound),
            Node::Next(goal) => &fixpoints::next(space, &self.of_claim(goal, bound)) | &hopeful,
            Node::Until(stay, goal) => {
                let (stay, goal) = (self.of_claim(stay, bound), self.of_claim(goal, bound));
                fixpoints::until(space, &stay, &goal | &(&hopeful & &stay))
            }
            Node::Globally(stay) => {
                let lasting = &hopeful | &space.dead();
                let stay = fixpoints::globally(space, self.of_claim(stay, bound), &lasting);
                if self.fairness() == Fairness::None || stay.is_clear() {
                    return stay;
                }
                let cycles = Cycles::within(space, &stay, Fairness::Weak);
                let fair = space.states_where(|it| cycles.contains(it) || lasting[it] && stay[it]);
                fixpoints::until(space, &stay, fair)
            }
        }
    }

    /// Reading wide states costs more than testing them, so all atoms are labelled with the first.
    fn label_atoms(&mut self, wanted: NodeId) -> FixedBitSet {
        let (space, judge, terms) = (self.space, &self.judge, &self.terms);
        let is_new = |id: &NodeId| {
            matches!(terms.nodes[*id], Node::Atom(_))
                && !self.sets.contains_key(&(*id, Bound::Surely))
        };
        let atoms: Vec<_> = terms.nodes.indices().filter(is_new).collect();
        let holds = |test: usize, state| judge.holds(space, terms, atoms[test].into(), state);
        for (&atom, set) in atoms
            .iter()
            .zip(space.states_where_each(atoms.len(), holds))
        {
            self.sets.insert((atom, Bound::Surely), Rc::new(set));
        }
        FixedBitSet::clone(&self.sets[&(wanted, Bound::Surely)])
    }
}
