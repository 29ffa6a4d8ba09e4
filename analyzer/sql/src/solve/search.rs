//! Finds values for inputs under conditions: backtracking that jumps to the cause of a conflict.

use super::facts::may_hold;
use super::{Facts, InputId, TermId, Terms};
use crate::values::Value;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// For one question.
const MOST_TRIES: usize = 2_000_000;

/// A budget ran out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spent;

#[derive(Default)]
pub(crate) struct Assignment(FxHashMap<InputId, Value>);

pub(super) struct Problem {
    /// In the order in which they are chosen.
    inputs: Vec<InputId>,
    positions: FxHashMap<InputId, usize>,
    pub masks: Vec<u128>,
    /// For each input, those that have it.
    conditions: Vec<Vec<TermId>>,
    chosen: Vec<Value>,
    tries: usize,
    is_strict: bool,
}

impl Assignment {
    /// An input that no condition has takes its first value.
    pub fn value(&self, terms: &Terms, id: TermId) -> Value {
        terms.evaluate(id, &|it| {
            self.0
                .get(&it)
                .unwrap_or(&terms.inputs[it].values[0])
                .clone()
        })
    }
}

impl Problem {
    /// Of the inputs that the conditions tie to the first ones, which keep their places.
    pub fn new(terms: &Terms, facts: &Facts, conditions: &[TermId], first: &[InputId]) -> Self {
        let (mut inputs, mut positions, mut own) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut add = |inputs: &mut Vec<InputId>, input| {
            positions.entry(input).or_insert_with(|| {
                inputs.push(input);
                inputs.len() - 1
            });
        };
        first.iter().for_each(|&it| add(&mut inputs, it));
        while let Some(&input) = inputs.get(own.len()) {
            let tied = Vec::from_iter(
                conditions
                    .iter()
                    .copied()
                    .filter(|&it| terms.inputs_of(it).contains(&input)),
            );
            tied.iter()
                .flat_map(|&it| terms.inputs_of(it))
                .for_each(|&it| add(&mut inputs, it));
            own.push(tied);
        }
        let masks = inputs.iter().map(|&it| facts.mask(terms, it)).collect();
        Self {
            inputs,
            positions,
            masks,
            conditions: own,
            chosen: Vec::new(),
            tries: 0,
            is_strict: false,
        }
    }

    /// A condition that cannot be worked out then counts as false.
    pub fn strict(self) -> Self {
        Self {
            is_strict: true,
            ..self
        }
    }

    /// Many states ask the same.
    pub fn is_solvable(&mut self, terms: &mut Terms) -> Result<bool, Spent> {
        let mut pairs = Vec::from_iter(
            self.inputs
                .iter()
                .zip(&self.masks)
                .zip(&self.conditions)
                .filter(|it| !it.1.is_empty())
                .map(|it| it.0),
        );
        let mut conditions = self.conditions.concat();
        pairs.sort();
        conditions.sort();
        conditions.dedup();
        let key = (conditions, pairs.into_iter().map(|it| *it.1).collect());
        if let Some(&known) = terms.answers.get(&key) {
            return Ok(known);
        }
        let answer = self.solve(terms)?.is_some();
        terms.answers.insert(key, answer);
        Ok(answer)
    }

    pub fn solve(&mut self, terms: &mut Terms) -> Result<Option<Assignment>, Spent> {
        (self.tries, self.chosen) = (0, Vec::new());
        let conflict = self.extend(terms);
        terms.work += self.tries;
        let pairs = self.inputs.iter().copied().zip(self.chosen.drain(..));
        Ok(conflict?.is_none().then(|| Assignment(pairs.collect())))
    }

    /// If it fails, the positions of the choices that are to blame.
    fn extend(&mut self, terms: &Terms) -> Result<Option<FixedBitSet>, Spent> {
        let at = self.chosen.len();
        let Some(&input) = self.inputs.get(at) else {
            return Ok(None);
        };
        let (mut blamed, mask) = (
            FixedBitSet::with_capacity(self.inputs.len()),
            self.masks[at],
        );
        for (_, value) in terms.inputs[input]
            .values
            .iter()
            .enumerate()
            .filter(|it| mask >> it.0 & 1 == 1)
        {
            self.tries += 1;
            if self.tries > MOST_TRIES || terms.work + self.tries > terms.most_work {
                return Err(Spent);
            }
            self.chosen.push(value.clone());
            match self.conditions[at]
                .iter()
                .find(|&&it| self.refutes(terms, it))
            {
                Some(&broken) => blamed.extend(
                    terms
                        .inputs_of(broken)
                        .iter()
                        .map(|it| self.positions[it])
                        .filter(|&it| it < at),
                ),
                None => match self.extend(terms)? {
                    None => return Ok(None),
                    Some(deeper) if deeper[at] => blamed.union_with(&deeper),
                    Some(deeper) => {
                        self.chosen.pop();
                        return Ok(Some(deeper));
                    }
                },
            }
            self.chosen.pop();
        }
        blamed.remove(at);
        Ok(Some(blamed))
    }

    fn refutes(&self, terms: &Terms, condition: TermId) -> bool {
        let chosen = |input| self.chosen.get(self.positions[&input]);
        let value = terms.evaluate(condition, &|input| {
            let (at, values) = (self.positions[&input], &terms.inputs[input].values);
            // NULL is the last of an input's values.
            let last = values.len() - 1;
            match (self.chosen.get(at), &values[last]) {
                (Some(value), _) => value.clone(),
                (_, Value::Null | Value::Anything) if self.masks[at] >> last & 1 == 1 => {
                    Value::Anything
                }
                _ => Value::Something,
            }
        });
        let is_final = || {
            terms
                .inputs_of(condition)
                .iter()
                .all(|&it| chosen(it).is_some())
        };
        !may_hold(&value) || self.is_strict && value.is_vague() && is_final()
    }
}
