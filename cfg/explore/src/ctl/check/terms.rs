//! Formulas reduced to `and`, `EX`, `EU` and `EG`, in which equal parts are one.

use crate::ctl::{AtomId, Formula, Operator, Quantifier, Question, Temporal};
use rustc_hash::FxHashMap;
use std::ops::Not;
use threadchart_ir::{IndexVec, ids};

ids!(pub NodeId);

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Claim {
    pub node: NodeId,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    Atom(AtomId),
    And(Claim, Claim),
    Next(Claim),
    Until(Claim, Claim),
    Globally(Claim),
}

pub(super) struct Terms {
    /// Each comes after its operands.
    pub nodes: IndexVec<NodeId, Node>,
    is_temporal: IndexVec<NodeId, bool>,
    ids: FxHashMap<Node, NodeId>,
}

impl Claim {
    pub const TRUE: Self = Self {
        node: NodeId::from_raw_unchecked(0),
        is_negated: false,
    };

    pub fn is(self, truth: bool) -> Self {
        if truth { self } else { !self }
    }
}

impl From<NodeId> for Claim {
    fn from(node: NodeId) -> Self {
        let is_negated = false;
        Self { node, is_negated }
    }
}

impl Not for Claim {
    type Output = Self;

    fn not(self) -> Self {
        let is_negated = !self.is_negated;
        Self { is_negated, ..self }
    }
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Claim> {
        let operands = match self {
            Self::True | Self::Atom(_) => [None, None],
            Self::Next(only) | Self::Globally(only) => [Some(only), None],
            Self::And(left, right) | Self::Until(left, right) => [Some(left), Some(right)],
        };
        operands.into_iter().flatten()
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            nodes: IndexVec::new(),
            is_temporal: IndexVec::new(),
            ids: FxHashMap::default(),
        };
        terms.claim(Node::True);
        terms
    }

    pub fn add(&mut self, formula: &Formula) -> Claim {
        self.add_showing(formula, &mut |_, _| ())
    }

    /// Shows `visit` what each part becomes, inner parts first.
    pub fn add_showing<'f>(
        &mut self,
        formula: &'f Formula,
        visit: &mut impl FnMut(&'f Formula, Claim),
    ) -> Claim {
        let operands = formula.operands.iter();
        let operands: Vec<_> = operands.map(|it| self.add_showing(it, visit)).collect();
        let claim = match formula.operator {
            Operator::Constant(value) => Claim::TRUE.is(value),
            Operator::Atom(atom) => self.claim(Node::Atom(atom)),
            Operator::Not => !operands[0],
            Operator::And => self.all(&operands, true),
            Operator::Or => !self.all(&operands, false),
            Operator::Implies => !self.and(operands[0], !operands[1]),
            Operator::Iff => {
                let left = self.and(operands[0], !operands[1]);
                let right = self.and(!operands[0], operands[1]);
                self.and(!left, !right)
            }
            Operator::Path(quantifier, temporal) => self.path(quantifier, temporal, &operands),
        };
        visit(formula, claim);
        claim
    }

    fn path(&mut self, quantifier: Quantifier, temporal: Temporal, operands: &[Claim]) -> Claim {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match (quantifier, temporal) {
            (Quantifier::Exists, Temporal::Next) => self.claim(Node::Next(first)),
            (Quantifier::Exists, Temporal::Finally) => self.until(Claim::TRUE, first),
            (Quantifier::Exists, Temporal::Globally) => self.globally(first),
            (Quantifier::Exists, Temporal::Until) => self.until(first, last),
            (Quantifier::Exists, Temporal::WeakUntil) => {
                let (reaches, stays) = (self.until(first, last), self.globally(first));
                !self.and(!reaches, !stays)
            }
            (Quantifier::All, Temporal::Next) => !self.claim(Node::Next(!first)),
            (Quantifier::All, Temporal::Finally) => !self.globally(!first),
            (Quantifier::All, Temporal::Globally) => !self.until(Claim::TRUE, !first),
            (Quantifier::All, Temporal::WeakUntil) => {
                let neither = self.and(!first, !last);
                !self.until(!last, neither)
            }
            (Quantifier::All, Temporal::Until) => {
                let weak = self.path(quantifier, Temporal::WeakUntil, operands);
                let never = self.globally(!last);
                self.and(weak, !never)
            }
        }
    }

    /// That each has this truth. The tree is balanced, so that a long list is not deep.
    fn all(&mut self, claims: &[Claim], truth: bool) -> Claim {
        match claims {
            [] => Claim::TRUE,
            [only] => only.is(truth),
            _ => {
                let (left, right) = claims.split_at(claims.len() / 2);
                let (left, right) = (self.all(left, truth), self.all(right, truth));
                self.and(left, right)
            }
        }
    }

    fn and(&mut self, left: Claim, right: Claim) -> Claim {
        match (left, right) {
            (Claim::TRUE, other) | (other, Claim::TRUE) => other,
            _ if left == !Claim::TRUE || right == !Claim::TRUE => !Claim::TRUE,
            _ => self.claim(Node::And(left, right)),
        }
    }

    fn until(&mut self, stay: Claim, goal: Claim) -> Claim {
        match goal.node == Claim::TRUE.node || stay == !Claim::TRUE {
            true => goal,
            false => self.claim(Node::Until(stay, goal)),
        }
    }

    /// Each state has a fair run: a dead one repeats, and else turns can be given in order.
    fn globally(&mut self, stay: Claim) -> Claim {
        match stay.node == Claim::TRUE.node {
            true => stay,
            false => self.claim(Node::Globally(stay)),
        }
    }

    fn claim(&mut self, node: Node) -> Claim {
        let is_temporal = match node {
            Node::True | Node::Atom(_) | Node::And(..) => {
                node.operands().any(|it| self.is_temporal(it))
            }
            Node::Next(_) | Node::Until(..) | Node::Globally(_) => true,
        };
        let node = *self.ids.entry(node).or_insert_with(|| {
            self.is_temporal.push(is_temporal);
            self.nodes.push(node)
        });
        node.into()
    }

    pub fn is_temporal(&self, claim: Claim) -> bool {
        self.is_temporal[claim.node]
    }

    /// If the claim or its negation only asks whether a kind of state is reachable, that kind.
    pub fn goal(&self, claim: Claim) -> Option<Claim> {
        match self.nodes[claim.node] {
            Node::Until(Claim::TRUE, goal) if !self.is_temporal(goal) => Some(goal),
            _ => None,
        }
    }

    /// Whether one run can show it to be true.
    pub fn is_linear(&self, claim: Claim) -> bool {
        let is_plain = |it| !self.is_temporal(it);
        match (self.nodes[claim.node], claim.is_negated) {
            _ if is_plain(claim) => true,
            (Node::And(left, right), true) => self.is_linear(!left) && self.is_linear(!right),
            (Node::And(plain, other), false) if is_plain(plain) => self.is_linear(other),
            (Node::And(other, plain) | Node::Until(plain, other), false) => {
                is_plain(plain) && self.is_linear(other)
            }
            (Node::Next(next), false) => self.is_linear(next),
            (Node::Globally(stay), false) => is_plain(stay),
            _ => false,
        }
    }

    pub fn has(&self, kind: fn(&Node) -> bool) -> bool {
        self.nodes.iter().any(kind)
    }

    /// Whether it would make no difference if a dead state were known as such only one step later.
    /// A reduction that moves an unseen step from the end of a run needs that.
    pub fn can_wait_for_ends(&self, root: Claim, question: &Question) -> bool {
        // For each node: whether it grows with such an atom of the present state, or shrinks.
        let mut signs: IndexVec<NodeId, [bool; 2]> = IndexVec::new();
        for &node in &self.nodes {
            let of = |claim: Claim| {
                let [grows, shrinks] = signs[claim.node];
                if claim.is_negated {
                    [shrinks, grows]
                } else {
                    [grows, shrinks]
                }
            };
            let (own, can_wait) = match node {
                Node::Atom(atom) => ([question.propositions[atom].is_about_ends(), false], true),
                Node::And(left, right) => ([0, 1].map(|it| of(left)[it] || of(right)[it]), true),
                Node::Until(Claim::TRUE, goal) => ([false; 2], !of(goal)[1]),
                Node::Globally(stay) => ([false; 2], !of(stay)[0]),
                _ => ([false; 2], node.operands().all(|it| of(it) == [false; 2])),
            };
            if !can_wait {
                return false;
            }
            signs.push(own);
        }
        signs[root.node] == [false; 2]
    }
}
