//! What the shape of a formula allows: a search on the fly, and which reductions.

use super::terms::{Claim, Node, Terms};
use crate::ctl::{Fairness, Observation, Operator, Proposition, Question};
use crate::record::Keep;
use fixedbitset::FixedBitSet;
use std::collections::BTreeSet;

pub(super) struct Plan<'a> {
    pub question: &'a Question,
    pub terms: Terms,
    pub root: Claim,
}

impl<'a> Plan<'a> {
    pub fn new(question: &'a Question) -> Self {
        let mut terms = Terms::new();
        let root = terms.add(&question.property.formula);
        Self {
            question,
            terms,
            root,
        }
    }

    /// The kind of state that decides it, if it is an invariant or asks for reachability.
    pub fn goal(&self) -> Option<Claim> {
        self.terms.goal(self.root)
    }

    /// What an exploration must keep to decide all of them.
    pub fn keep(plans: impl IntoIterator<Item = &'a Self>) -> Keep {
        let needs_edges = |plan: &Self| plan.goal().is_none() || plan.question.has_folded_parts();
        match plans.into_iter().any(needs_edges) {
            true => Keep::Edges,
            false => Keep::Ends,
        }
    }

    pub fn asks_for_deadlock(&self) -> bool {
        self.goal().is_some_and(|goal| {
            !goal.is_negated
                && matches!(self.terms.nodes[goal.node], Node::Atom(atom)
                    if self.question.propositions[atom] == Proposition::Deadlock)
        })
    }

    /// `None` if the formula can count steps, so that none may be merged or moved.
    pub fn observation(&self) -> Option<Observation<'a>> {
        let (terms, question) = (&self.terms, self.question);
        if terms.has(|it| matches!(it, Node::Next(_)))
            || !terms.can_wait_for_ends(self.root, question)
        {
            return None;
        }
        let (mut conditions, mut signals) = (Vec::new(), FixedBitSet::new());
        for proposition in &question.propositions {
            match proposition {
                Proposition::State(condition) => conditions.push(condition),
                Proposition::Event(own) => signals.union_with(own),
                Proposition::Deadlock | Proposition::Terminated => {}
            }
        }
        let is_linear = terms.is_linear(self.root) || terms.is_linear(!self.root);
        Some(Observation {
            conditions,
            signals,
            sees_branching: !is_linear || question.has_folded_parts(),
            sees_fairness: question.property.fairness == Fairness::Weak
                && terms.has(|it| matches!(it, Node::Globally(_))),
        })
    }
}

impl Question {
    /// A constant can make a temporal part vanish, which the search for vacuity may bring back.
    fn has_folded_parts(&self) -> bool {
        let mut pending = vec![&self.property.formula];
        let (mut constants, mut paths) = (0, 0);
        while let Some(part) = pending.pop() {
            constants += usize::from(matches!(part.operator, Operator::Constant(_)));
            paths += usize::from(matches!(part.operator, Operator::Path(..)));
            pending.extend(&part.operands);
        }
        constants > 0 && paths > 1
    }

    /// Whether it has this truth in every model that has only some of the runs of one where it does:
    /// a finite run would show the opposite, with no regard to next steps or to ends.
    pub fn survives_fewer_runs(&self, truth: bool) -> bool {
        let Plan { terms, root, .. } = Plan::new(self);
        let (mut pending, mut seen) = (vec![root.is(!truth)], BTreeSet::new());
        while let Some(claim) = pending.pop() {
            match (terms.nodes[claim.node], claim.is_negated) {
                _ if !seen.insert(claim) => {}
                (Node::True, _) => {}
                (Node::Atom(atom), _) if !self.propositions[atom].is_about_ends() => {}
                (Node::And(left, right), true) => pending.extend([!left, !right]),
                (Node::And(left, right) | Node::Until(left, right), false) => {
                    pending.extend([left, right])
                }
                _ => return false,
            }
        }
        true
    }

    /// Whether it counts steps, which a model need not cut as its program does.
    pub fn has_next(&self) -> bool {
        Plan::new(self).terms.has(|it| matches!(it, Node::Next(_)))
    }
}
