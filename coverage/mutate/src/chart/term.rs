//! Triggers, conditions, values and actions as one kind of tree, which operators walk and rewrite.

use threadchart_machine::{Comparison, EventId, Operator, Recipient, StateId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub kind: Kind,
    pub parts: Vec<Term>,
}

/// Connectives and arithmetic have two parts, so that each operator in the text is one term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A trigger and its actions.
    Label,

    Null,
    Event(EventId),
    Becomes(bool),
    Changed,
    Exit(StateId),
    Entered(StateId),
    /// A trigger and a condition.
    Guarded,
    BothEvents,
    EitherEvent,

    Truth(bool),
    Flag(VariableId),
    Compare(Comparison),
    In(StateId),
    Not,
    And,
    Or,
    CurrentTruth,
    NotYet,

    Number(i64),
    Variable(VariableId),
    Add,
    Subtract,
    Apply(Operator),
    Choose,
    CurrentValue,

    Actions,
    Assign(VariableId),
    /// A condition and two lists of actions.
    If,
    Send(EventId, Recipient),
    Clear(StateId, bool),
}

/// A term within a tree.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// In the order of the text, from 0 for the root.
    pub index: usize,
    pub term: &'a Term,
    /// The root has itself.
    pub parent: &'a Term,
    /// It is a part of the trigger, and of no condition in that.
    pub is_trigger: bool,
    /// A connective between events is around it.
    pub is_joined: bool,
    /// The trigger, action or action's condition that it is told as a part of, with its index.
    pub phrase: (usize, &'a Term),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// With the connective, or whatever else makes no sense without it.
    Delete,
    /// The same parts under another kind.
    Kind(Kind),
    Whole(Box<Term>),
    Negate,
    /// The operator of this part takes the term's place, with the operands in the same order.
    Lift(usize),
}

impl Kind {
    pub fn is_truth(&self) -> bool {
        use Kind::*;
        matches!(
            self,
            Truth(_) | Flag(_) | Compare(_) | In(_) | Not | And | Or | CurrentTruth | NotYet
        )
    }

    /// One that holds no other.
    pub fn is_action(&self) -> bool {
        matches!(self, Self::Assign(_) | Self::Send(..) | Self::Clear(..))
    }

    pub fn is_arithmetic(&self) -> bool {
        let is_infix = |it| {
            matches!(
                it,
                Operator::Multiply | Operator::Remainder | Operator::Power
            )
        };
        match self {
            Self::Apply(operator) => is_infix(*operator) || self.is_division(),
            _ => matches!(self, Self::Add | Self::Subtract),
        }
    }

    pub fn is_division(&self) -> bool {
        use Operator::*;
        matches!(
            self,
            Self::Apply(Divide | DivideDown | DivideUp | DivideTowardZero)
        )
    }

    /// `or` for `and`, and the reverse.
    pub fn other_connective(&self) -> Option<Self> {
        Some(match self {
            Self::And => Self::Or,
            Self::Or => Self::And,
            Self::BothEvents => Self::EitherEvent,
            Self::EitherEvent => Self::BothEvents,
            _ => return None,
        })
    }

    pub fn of(self, parts: impl IntoIterator<Item = Term>) -> Term {
        Term {
            kind: self,
            parts: parts.into_iter().collect(),
        }
    }

    pub fn leaf(self) -> Term {
        self.of([])
    }
}

impl Term {
    /// Each term of the tree, by its index.
    pub fn nodes(&self) -> Vec<Node<'_>> {
        let mut nodes = Vec::new();
        let mut open = vec![Node {
            index: 0,
            term: self,
            parent: self,
            is_trigger: false,
            is_joined: false,
            phrase: (0, self),
        }];
        while let Some(mut node) = open.pop() {
            node.index = nodes.len();
            if matches!(node.parent.kind, Kind::Label | Kind::Actions | Kind::If) {
                node.phrase = (node.index, node.term);
            }
            nodes.push(node);
            let kind = &node.term.kind;
            let is_joining = matches!(kind, Kind::BothEvents | Kind::EitherEvent);
            open.extend(
                node.term
                    .parts
                    .iter()
                    .enumerate()
                    .rev()
                    .map(|(at, term)| Node {
                        term,
                        parent: node.term,
                        is_trigger: match kind {
                            Kind::Label => at == 0,
                            Kind::Guarded => at == 0 && node.is_trigger,
                            _ => is_joining && node.is_trigger,
                        },
                        is_joined: node.is_joined || is_joining,
                        ..node
                    }),
            );
        }
        nodes
    }

    /// The variable of each occurrence that is read.
    pub fn reads(&self) -> impl Iterator<Item = VariableId> {
        self.nodes()
            .into_iter()
            .filter_map(|it| match it.term.kind {
                Kind::Variable(id) | Kind::Flag(id) => Some(id),
                _ => None,
            })
    }

    /// How many terms the tree has.
    pub fn size(&self) -> usize {
        1 + self.parts.iter().map(Self::size).sum::<usize>()
    }

    /// With the term of this index rewritten. `None` if nothing is left.
    pub fn rewritten(&self, index: usize, rewrite: &Rewrite) -> Option<Self> {
        self.rewritten_from(&mut 0, index, rewrite)
    }

    fn rewritten_from(&self, next: &mut usize, index: usize, rewrite: &Rewrite) -> Option<Self> {
        *next += 1;
        if *next == index + 1 {
            return rewrite.of(self);
        }
        let mut gone = None;
        let mut parts = Vec::with_capacity(self.parts.len());
        for (at, part) in self.parts.iter().enumerate() {
            match part.rewritten_from(next, index, rewrite) {
                Some(part) => parts.push(part),
                None => gone = Some(at),
            }
        }
        match (&self.kind, gone) {
            (_, None) | (Kind::Actions, _) => {}
            (Kind::Guarded, Some(0)) => return None,
            (Kind::Label | Kind::Not | Kind::CurrentTruth | Kind::Assign(_), _) => return None,
            (Kind::Becomes(_) | Kind::Changed, _) => return Some(Kind::Null.leaf()),
            (Kind::Guarded | Kind::And | Kind::Or | Kind::BothEvents | Kind::EitherEvent, _) => {
                return parts.pop();
            }
            (_, Some(at)) => parts.insert(at, Kind::Truth(true).leaf()),
        }
        Some(self.kind.clone().of(parts))
    }
}

impl Rewrite {
    fn of(&self, term: &Term) -> Option<Term> {
        let mut term = term.clone();
        Some(match self {
            Self::Delete => return None,
            Self::Kind(kind) => kind.clone().of(term.parts),
            Self::Whole(other) => (**other).clone(),
            Self::Negate if term.kind == Kind::Not => term.parts.pop()?,
            Self::Negate => Kind::Not.of([term]),
            Self::Lift(side) => {
                let mut lifted = term.parts.remove(*side);
                term.parts.insert(*side, lifted.parts.remove(1 - side));
                lifted.parts.insert(1 - side, term);
                lifted
            }
        })
    }
}
