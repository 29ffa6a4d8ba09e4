//! The mutants of one run: those of the chosen operators, of the first or second order, sampled.

use crate::{Behaviour, Footprint, Notation, Operator, Sample, choose_operators, mutant_id};

#[derive(Clone, Debug)]
pub struct Choice {
    /// Positions in the notation's operators.
    pub operators: Vec<usize>,
    /// If there are any, the operators work on these mutants, and not on the model. Each is an
    /// operator, a class, or a mutant's id.
    pub bases: Vec<String>,
    pub sample: Sample,
    pub seed: u64,
    /// Counted before sampling.
    pub most_mutants: usize,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChoiceError {
    #[error("{0}")]
    UnknownBase(String),
    #[error("{operator} takes the mutants past the limit of {limit}")]
    TooMany {
        operator: &'static str,
        limit: usize,
    },
    #[error("{0} takes the bases of second-order mutants past the limit of {MOST_BASES}")]
    TooManyBases(&'static str),
}

pub struct Population<'a, N: Notation> {
    pub model: &'a N,
    /// The positions of its operators, those with no mutant included.
    pub operators: Vec<usize>,
    bases: Vec<Base<N>>,
    mutants: Vec<Mutant<N::Change>>,
}

struct Base<N: Notation> {
    operator: &'static Operator,
    model: N,
    words: String,
    footprint: Footprint<N::State, N::Input>,
}

struct Mutant<Change> {
    operator: u16,
    base: Option<u32>,
    change: Change,
}

/// A mutant, ready to run against the model.
pub struct Rival<'a, N: Notation> {
    pub behaviour: &'a dyn Behaviour<N>,
    pub footprint: Footprint<N::State, N::Input>,
}

/// Each is a copy of the model.
const MOST_BASES: usize = 20_000;

impl Choice {
    pub const MOST_MUTANTS: usize = 5_000_000;

    /// Every first-order mutant of these operators.
    pub fn of(operators: Vec<usize>) -> Self {
        Self {
            operators,
            bases: Vec::new(),
            sample: Sample::default(),
            seed: 0,
            most_mutants: Self::MOST_MUTANTS,
        }
    }
}

impl<'a, N: Notation> Population<'a, N> {
    pub fn new(model: &'a N, choice: &Choice) -> Result<Self, ChoiceError> {
        let mut population = Self {
            model,
            operators: choice.operators.clone(),
            bases: Vec::new(),
            mutants: Vec::new(),
        };
        let bases = bases(model, choice)?;
        let mut lists = Vec::from_iter(choice.operators.iter().map(|_| Vec::new()));
        let mut room = choice.most_mutants;
        let mut gather = |of: &N, base: Option<u32>| {
            for (&operator, list) in choice.operators.iter().zip(&mut lists) {
                for change in of.changes(operator) {
                    room = room.checked_sub(1).ok_or(ChoiceError::TooMany {
                        operator: N::OPERATORS[operator].name,
                        limit: choice.most_mutants,
                    })?;
                    list.push(Mutant {
                        operator: operator as u16,
                        base,
                        change,
                    });
                }
            }
            Ok(())
        };
        if choice.bases.is_empty() {
            gather(model, None)?;
        }
        for (index, (operator, change)) in (0..).zip(bases) {
            let base = Base {
                operator,
                model: model.mutated(&change),
                words: model.words(&change),
                footprint: model.with_behaviour(Some(&change), |it| it.footprint()),
            };
            gather(&base.model, Some(index))?;
            population.bases.push(base);
        }
        for (&operator, list) in choice.operators.iter().zip(lists) {
            let (operator, id) = (&N::OPERATORS[operator], |it: &_| population.id_of(it));
            let drawn = choice.sample.draw(choice.seed, operator, list, id);
            population.mutants.extend(drawn);
        }
        Ok(population)
    }

    pub fn len(&self) -> usize {
        self.mutants.len()
    }

    pub fn is_empty(&self) -> bool {
        self.mutants.is_empty()
    }

    /// Of the second change, if it has two.
    pub fn operator(&self, index: usize) -> &'static Operator {
        &N::OPERATORS[usize::from(self.mutants[index].operator)]
    }

    pub fn id(&self, index: usize) -> String {
        self.id_of(&self.mutants[index])
    }

    pub fn words(&self, index: usize) -> String {
        self.words_of(&self.mutants[index])
    }

    /// What it is counted under, besides its operator.
    pub fn groups(&self, index: usize) -> Vec<String> {
        let mutant = &self.mutants[index];
        let mut groups = self.parent(mutant).groups(&mutant.change);
        groups.extend(
            self.base(mutant)
                .map(|it| format!("after {}", it.operator.name)),
        );
        groups
    }

    /// Whether the id is one of a chosen operator.
    pub fn has_operator_of(&self, id: &str) -> bool {
        let mut chosen = self.operators.iter();
        chosen.any(|&it| is_id_of(&N::OPERATORS[it], id))
    }

    /// Only the mutants of the id's operator are asked for their words.
    pub fn find(&self, id: &str) -> Option<usize> {
        let mut last = (u16::MAX, false);
        self.mutants.iter().position(|it| {
            if last.0 != it.operator {
                last = (
                    it.operator,
                    is_id_of(&N::OPERATORS[usize::from(it.operator)], id),
                );
            }
            last.1 && self.id_of(it) == id
        })
    }

    pub fn with_rival<R>(&self, index: usize, visit: impl FnOnce(&Rival<N>) -> R) -> R {
        let mutant = &self.mutants[index];
        self.parent(mutant)
            .with_behaviour(Some(&mutant.change), |behaviour| {
                let footprint = match self.base(mutant) {
                    Some(base) => behaviour.footprint().union(base.footprint.clone()),
                    None => behaviour.footprint(),
                };
                visit(&Rival {
                    behaviour,
                    footprint,
                })
            })
    }

    fn base(&self, mutant: &Mutant<N::Change>) -> Option<&Base<N>> {
        Some(&self.bases[mutant.base? as usize])
    }

    fn parent(&self, mutant: &Mutant<N::Change>) -> &N {
        self.base(mutant).map_or(self.model, |it| &it.model)
    }

    fn words_of(&self, mutant: &Mutant<N::Change>) -> String {
        let words = self.parent(mutant).words(&mutant.change);
        match self.base(mutant) {
            Some(base) => format!("{}; then {words}", base.words),
            None => words,
        }
    }

    fn id_of(&self, mutant: &Mutant<N::Change>) -> String {
        mutant_id(
            &N::OPERATORS[usize::from(mutant.operator)],
            &self.words_of(mutant),
        )
    }
}

/// The first-order mutants that the choice names.
fn bases<N: Notation>(
    model: &N,
    choice: &Choice,
) -> Result<Vec<(&'static Operator, N::Change)>, ChoiceError> {
    let is_id = |word: &String| N::OPERATORS.iter().any(|it| is_id_of(it, word));
    let (mut ids, names): (Vec<_>, Vec<_>) = choice.bases.iter().cloned().partition(is_id);
    let whole = match names.is_empty() {
        true => Vec::new(),
        false => choose_operators(N::OPERATORS, &names).map_err(ChoiceError::UnknownBase)?,
    };
    let mut bases = Vec::new();
    for (index, operator) in N::OPERATORS.iter().enumerate() {
        let is_whole = whole.contains(&index);
        if !is_whole && !ids.iter().any(|id| is_id_of(operator, id)) {
            continue;
        }
        for change in model.changes(index).take(choice.most_mutants) {
            let is_named = !ids.is_empty() && {
                let id = mutant_id(operator, &model.words(&change));
                ids.extract_if(.., |it| *it == id).count() > 0
            };
            bases.extend((is_whole || is_named).then_some((operator, change)));
            if bases.len() > MOST_BASES {
                return Err(ChoiceError::TooManyBases(operator.name));
            }
        }
    }
    match ids.first() {
        Some(id) => Err(ChoiceError::UnknownBase(format!(
            "no first-order mutant has the id `{id}`"
        ))),
        None => Ok(bases),
    }
}

/// Whether it starts as the ids of this operator's mutants do.
fn is_id_of(operator: &Operator, id: &str) -> bool {
    let start = |id: &str| id.rsplit_once('-').map(|it| it.0.to_owned());
    start(id) == start(&mutant_id(operator, ""))
}
