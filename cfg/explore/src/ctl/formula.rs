//! Formulas as they were written, with patterns expanded.

use std::ops::Not;
use threadchart_ir::ids;

ids!(pub AtomId);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    pub operator: Operator,
    pub operands: Vec<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Constant(bool),
    Atom(AtomId),
    Not,
    /// These two take any number of operands.
    And,
    Or,
    Implies,
    Iff,
    Path(Quantifier, Temporal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Next,
    Finally,
    Globally,
    Until,
    /// Until, or else for ever.
    WeakUntil,
}

impl Formula {
    pub fn new(operator: Operator, operands: impl IntoIterator<Item = Self>) -> Self {
        let operands = operands.into_iter().collect();
        Self { operator, operands }
    }

    pub fn constant(value: bool) -> Self {
        Self::new(Operator::Constant(value), [])
    }

    pub fn atom(atom: AtomId) -> Self {
        Self::new(Operator::Atom(atom), [])
    }

    pub fn all(temporal: Temporal, operands: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Operator::Path(Quantifier::All, temporal), operands)
    }

    pub fn exists(temporal: Temporal, operands: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Operator::Path(Quantifier::Exists, temporal), operands)
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self.operator, Operator::Path(..)) || self.operands.iter().any(Self::is_temporal)
    }

    /// In the usual spelling, which reads back as the same formula.
    pub fn show<'a>(&self, atom: &impl Fn(AtomId) -> &'a str) -> String {
        let operand = |index: usize| {
            let operand = &self.operands[index];
            let text = operand.show(atom);
            let is_loose = match operand.operator {
                Operator::And | Operator::Or | Operator::Implies | Operator::Iff => true,
                Operator::Atom(_) => !self.is_infix() && text.contains(['<', '>', '=']),
                _ => false,
            };
            if is_loose { format!("({text})") } else { text }
        };
        let joined = |sign| Vec::from_iter((0..self.operands.len()).map(operand)).join(sign);
        match self.operator {
            Operator::Constant(value) => value.to_string(),
            Operator::Atom(id) => atom(id).to_owned(),
            Operator::Not => format!("!{}", operand(0)),
            Operator::And => joined(" & "),
            Operator::Or => joined(" | "),
            Operator::Implies => joined(" -> "),
            Operator::Iff => joined(" <-> "),
            Operator::Path(quantifier, temporal) => {
                let quantifier = match quantifier {
                    Quantifier::All => 'A',
                    Quantifier::Exists => 'E',
                };
                match temporal {
                    Temporal::Next => format!("{quantifier}X {}", operand(0)),
                    Temporal::Finally => format!("{quantifier}F {}", operand(0)),
                    Temporal::Globally => format!("{quantifier}G {}", operand(0)),
                    Temporal::Until => format!("{quantifier}[{}]", joined(" U ")),
                    Temporal::WeakUntil => format!("{quantifier}[{}]", joined(" W ")),
                }
            }
        }
    }

    fn is_infix(&self) -> bool {
        self.operands.len() > 1
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(mut self) -> Self {
        match self.operator {
            Operator::Not => self.operands.remove(0),
            _ => Self::new(Operator::Not, [self]),
        }
    }
}
