//! A formula about every run, in which each occurrence of a proposition is a literal of its own.

use crate::program::{BlockId, Expr, GapId, NodeId, VarId};
use rustc_hash::FxHashMap;
use threadchart_explore::ctl::{AtomId, Formula, Operator, Quantifier, Temporal, Truth};
use threadchart_ir::IndexVec;

/// The literals of a state are the bits of a word.
pub(crate) const MOST_LITERALS: usize = 64;

#[derive(Clone)]
pub(crate) struct Atom {
    pub text: String,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub(crate) enum Meaning {
    /// The step alone decides; where it is false, there may be a reason to give.
    Steps(IndexVec<NodeId, Status>, FxHashMap<NodeId, String>),
    /// It means something after this step, which declares the last of its variables.
    State(Expr, NodeId),
    /// It is false before this step, which is the exit.
    Final(Expr, NodeId),
    /// It holds at these steps, and at any other as that fails.
    Error(IndexVec<NodeId, Status>),
    /// It means something at the rows of these blocks.
    Rows(FxHashMap<BlockId, Expr>),
    Row,
    Selected,
    Unassigned(VarId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Is(bool),
    Undefined,
    Doubtful(GapId),
}

pub(crate) struct Literal<'a> {
    pub atom: &'a Atom,
    /// The truth that favours the formula.
    pub favour: bool,
    /// Its truth where it means nothing: that with which `always` and `eventually` pass the state by.
    pub default: bool,
    /// No temporal operator is over it.
    pub is_initial: bool,
}

pub(crate) struct Claim<'a> {
    pub formula: Formula,
    pub literals: Vec<Literal<'a>>,
    pub counts_steps: bool,
    /// An endless run can go against it.
    pub awaits: bool,
}

impl<'a> Claim<'a> {
    /// Arguments and rows decide a run, so within one there is no difference between `A` and `E`.
    pub fn new(formula: &Formula, atoms: &'a IndexVec<AtomId, Atom>) -> Self {
        let mut claim = Self {
            formula: Formula::constant(true),
            literals: Vec::new(),
            counts_steps: false,
            awaits: false,
        };
        claim.formula = claim.rewrite(formula, atoms, true, (true, true));
        claim
    }

    fn rewrite(
        &mut self,
        formula: &Formula,
        atoms: &'a IndexVec<AtomId, Atom>,
        favour: bool,
        (default, is_initial): (bool, bool),
    ) -> Formula {
        let operator = match formula.operator {
            _ if self.literals.len() > MOST_LITERALS => return Formula::constant(true),
            Operator::Atom(atom) => {
                self.literals.push(Literal {
                    atom: &atoms[atom],
                    favour,
                    default,
                    is_initial,
                });
                return Formula::atom((self.literals.len() - 1).into());
            }
            Operator::Iff => {
                let way = |from: usize| {
                    Formula::new(
                        Operator::Implies,
                        [from, 1 - from].map(|it| formula.operands[it].clone()),
                    )
                };
                return self.rewrite(
                    &Formula::new(Operator::And, [way(0), way(1)]),
                    atoms,
                    favour,
                    (default, is_initial),
                );
            }
            Operator::Path(_, temporal) => {
                self.counts_steps |= temporal == Temporal::Next;
                self.awaits |= matches!(temporal, Temporal::Finally | Temporal::Until) == favour;
                Operator::Path(
                    if favour {
                        Quantifier::All
                    } else {
                        Quantifier::Exists
                    },
                    temporal,
                )
            }
            other => other,
        };
        let operands =
            formula
                .operands
                .iter()
                .enumerate()
                .map(|(index, operand)| match (operator, index) {
                    (Operator::Not, _) | (Operator::Implies, 0) => {
                        self.rewrite(operand, atoms, !favour, (!default, is_initial))
                    }
                    (Operator::Path(_, temporal), _) => self.rewrite(
                        operand,
                        atoms,
                        favour,
                        (temporal != Temporal::Finally && index == 0, false),
                    ),
                    _ => self.rewrite(operand, atoms, favour, (default, is_initial)),
                });
        Formula::new(operator, Vec::from_iter(operands))
    }

    /// It may take two rows of one statement to go against it, where the loose model has one.
    pub fn relates_rows(&self) -> bool {
        fn moments(formula: &Formula) -> usize {
            let own = usize::from(matches!(formula.operator, Operator::Path(..)))
                * formula.operands.len();
            own + formula.operands.iter().map(moments).sum::<usize>()
        }
        let of_rows = self.bits(|it| {
            matches!(
                it.atom.meaning,
                Meaning::Rows(_) | Meaning::Row | Meaning::Selected
            )
        });
        of_rows.count_ones() > 1 && moments(&self.formula) > 1
    }

    pub fn bits(&self, is_set: impl Fn(&Literal) -> bool) -> u64 {
        self.literals
            .iter()
            .enumerate()
            .fold(0, |bits, (index, it)| bits | u64::from(is_set(it)) << index)
    }

    pub fn show(&self, formula: &Formula) -> String {
        formula.show(&|it| &self.literals[it.index()].atom.text)
    }

    /// The literals of unknown truth that can still make a difference.
    pub fn open_literals(&self, known: &[Truth]) -> u64 {
        open(&self.formula, known).1
    }
}

fn open(formula: &Formula, known: &[Truth]) -> (Truth, u64) {
    let parts = Vec::from_iter(formula.operands.iter().map(|it| open(it, known)));
    let truths = parts.iter().map(|it| it.0);
    let (truth, bits) = (
        match formula.operator {
            Operator::Atom(it) => {
                return (
                    known[it.index()],
                    u64::from(known[it.index()] == Truth::Unknown) << it.index(),
                );
            }
            Operator::Constant(it) => it.into(),
            Operator::Not => !parts[0].0,
            Operator::And => truths.min().unwrap_or(Truth::True),
            Operator::Or => truths.max().unwrap_or(Truth::False),
            Operator::Implies => parts[1].0.max(!parts[0].0),
            Operator::Iff | Operator::Path(..) => Truth::Unknown,
        },
        parts.iter().fold(0, |bits, it| bits | it.1),
    );
    // What lies under a temporal operator is asked for from other states too.
    (
        truth,
        if truth == Truth::Unknown || formula.is_temporal() {
            bits
        } else {
            0
        },
    )
}
