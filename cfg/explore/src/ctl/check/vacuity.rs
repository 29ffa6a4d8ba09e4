//! Finds the parts of a true formula that have no say in its truth.
//!
//! A part has none if the formula stays true when the part is replaced by the constant that is
//! least in its favour (Beer, Ben-David, Eisner and Rodeh).

use super::Truth;
use super::labelling::Labelling;
use crate::ctl::{Formula, Operator, Quantifier, Temporal};

/// Beside the formula's own fixpoints, so many times as many may be worked out, and a few more.
const EFFORT: usize = 2;
const LEAST_FIXPOINTS: usize = 32;
/// Each costs a pass over the states, and a copy of the formula.
const MOST_TRIES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vacuity {
    /// The greatest parts that make no difference.
    pub needless: Vec<Formula>,
    /// The conditions of implications that hold in no state: the usual cause.
    pub never: Vec<Formula>,
    /// The budget or the states that were explored did not suffice to try each part.
    pub is_partial: bool,
}

struct Search<'a, 'b> {
    labelling: &'a mut Labelling<'b>,
    whole: &'a Formula,
    /// The operands that lead to the part at hand.
    path: Vec<usize>,
    most_work: usize,
    tries: usize,
    vacuity: Vacuity,
}

pub(super) fn vacuity(labelling: &mut Labelling, whole: &Formula) -> Vacuity {
    let mut search = Search {
        most_work: labelling.work * (1 + EFFORT) + LEAST_FIXPOINTS,
        labelling,
        whole,
        path: Vec::new(),
        tries: 0,
        vacuity: Vacuity::default(),
    };
    search.within(whole, true);
    search.vacuity
}

impl Search<'_, '_> {
    /// `favour` is the truth of the part that favours the whole.
    fn within(&mut self, part: &Formula, favour: bool) {
        for (index, operand) in part.operands.iter().enumerate() {
            let favour = match (part.operator, index) {
                // Either truth can count against it.
                (Operator::Iff, _) => return,
                (Operator::Not, _) | (Operator::Implies, 0) => !favour,
                _ => favour,
            };
            self.path.push(index);
            match operand.operator {
                Operator::Constant(_) => {}
                // An only operand matters if its operator does.
                _ if part.operands.len() > 1 && self.is_needless(favour) => {
                    self.vacuity.needless.push(operand.clone());
                    if (part.operator, index) == (Operator::Implies, 1) {
                        self.blame(&part.operands[0]);
                    }
                }
                _ => self.within(operand, favour),
            }
            self.path.pop();
        }
    }

    fn is_needless(&mut self, favour: bool) -> bool {
        self.tries += 1;
        if self.labelling.work > self.most_work || self.tries > MOST_TRIES {
            self.vacuity.is_partial = true;
            return false;
        }
        let mut changed = self.whole.clone();
        let part = (self.path.iter()).fold(&mut changed, |part, &index| &mut part.operands[index]);
        *part = Formula::constant(!favour);
        let truth = self.truth(&changed);
        self.vacuity.is_partial |= truth == Truth::Unknown;
        truth == Truth::True
    }

    fn blame(&mut self, condition: &Formula) {
        let possibly = Operator::Path(Quantifier::Exists, Temporal::Finally);
        if self.truth(&Formula::new(possibly, [condition.clone()])) == Truth::False {
            self.vacuity.never.push(condition.clone());
        }
    }

    fn truth(&mut self, formula: &Formula) -> Truth {
        let claim = self.labelling.terms.add(formula);
        self.labelling.truth(claim)
    }
}
