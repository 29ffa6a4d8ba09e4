//! From the names in a property to conditions on a model.

use super::{Atom, AtomId, FormulaError, Property, Term};
use crate::{Condition, Sum};
use fixedbitset::FixedBitSet;
use threadchart_ir::IndexVec;
use threadchart_machine::Comparison;

/// The events of one property are the bits of a word.
const MOST_EVENTS: usize = u64::BITS as usize;

/// The names of one model.
pub trait Vocabulary {
    /// `deadlock` is never asked for. `terminated` is, and keeps its usual meaning after an error.
    fn meaning(&self, term: &Term) -> Result<Meaning, FormulaError>;
}

pub enum Meaning {
    Truth(Proposition),
    /// By itself, it says that it is not 0.
    Number(Sum),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proposition {
    State(Condition),
    /// The step that led here gave one of these [`super::Signal`]s.
    Event(FixedBitSet),
    /// No step is possible, and this is no proper end.
    Deadlock,
    /// No step is possible, and this is a proper end.
    Terminated,
}

/// A property, with the meaning of each of its atoms.
#[derive(Clone, Debug)]
pub struct Question {
    pub property: Property,
    pub propositions: IndexVec<AtomId, Proposition>,
}

impl Question {
    pub fn new(property: &Property, names: &dyn Vocabulary) -> Result<Self, FormulaError> {
        let (mut propositions, mut events) = (IndexVec::new(), 0);
        for atom in &property.atoms {
            let proposition = proposition(atom, names)?;
            events += usize::from(matches!(proposition, Proposition::Event(_)));
            if events > MOST_EVENTS {
                let cause = format!("a property may name {MOST_EVENTS} events");
                return Err(FormulaError::new(atom.terms[0].0.name.offset, cause));
            }
            propositions.push(proposition);
        }
        Ok(Self {
            property: property.clone(),
            propositions,
        })
    }

    pub(super) fn events(&self) -> Vec<FixedBitSet> {
        let events = self.propositions.iter().filter_map(|it| match it {
            Proposition::Event(signals) => Some(signals.clone()),
            _ => None,
        });
        events.collect()
    }
}

impl Proposition {
    pub fn is_about_ends(&self) -> bool {
        matches!(self, Self::Deadlock | Self::Terminated)
    }
}

fn proposition(atom: &Atom, names: &dyn Vocabulary) -> Result<Proposition, FormulaError> {
    let Some((comparison, constant)) = atom.comparison else {
        return Ok(match meaning(&atom.terms[0].0, names)? {
            Meaning::Truth(proposition) => proposition,
            Meaning::Number(sum) => Proposition::State(!Condition::zero(sum)),
        });
    };
    let mut total = Sum::of_constant(constant);
    for (term, factor) in &atom.terms {
        let Meaning::Number(sum) = meaning(term, names)? else {
            let cause = format!("`{}` is true or false, and no number", term.name.text);
            return Err(FormulaError::new(term.name.offset, cause));
        };
        total = total.plus(&sum.times(*factor));
    }
    let negated = total.clone().times(-1);
    Ok(Proposition::State(match comparison {
        Comparison::Equal => Condition::zero(total),
        Comparison::NotEqual => !Condition::zero(total),
        Comparison::GreaterOrEqual => Condition::not_negative(total),
        Comparison::Less => !Condition::not_negative(total),
        Comparison::LessOrEqual => Condition::not_negative(negated),
        Comparison::Greater => !Condition::not_negative(negated),
    }))
}

fn meaning(term: &Term, names: &dyn Vocabulary) -> Result<Meaning, FormulaError> {
    let is_bare = !term.name.is_quoted && term.arguments.is_empty();
    match &*term.name.text {
        "deadlock" if is_bare => Ok(Meaning::Truth(Proposition::Deadlock)),
        "terminated" if is_bare => Ok(names
            .meaning(term)
            .unwrap_or(Meaning::Truth(Proposition::Terminated))),
        _ => names.meaning(term),
    }
}
