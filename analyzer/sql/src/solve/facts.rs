//! What a path has found out about the inputs.

use super::search::Problem;
use super::terms::Term;
use super::{Assignment, InputId, Origin, Spent, TermId, Terms};
use crate::values::{Op, Value};
use rustc_hash::FxHashSet;

/// A condition on live inputs is tried for so many of their combinations, to see if it can go.
const MOST_COMBINATIONS: u32 = 400;

/// For some inputs in order, a bit for each value that is still possible.
pub(super) type Masks = Vec<(InputId, u128)>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    masks: Masks,
    /// Conditions on several inputs that are true, in order.
    conditions: Vec<TermId>,
}

impl Facts {
    pub(super) fn mask(&self, terms: &Terms, input: InputId) -> u128 {
        match self.masks.binary_search_by_key(&input, |it| it.0) {
            Ok(index) => self.masks[index].1,
            Err(_) => u128::MAX >> (128 - terms.inputs[input].values.len()),
        }
    }

    fn narrow(&mut self, terms: &Terms, input: InputId, allowed: u128) -> bool {
        let (before, place) = (
            self.mask(terms, input),
            self.masks.binary_search_by_key(&input, |it| it.0),
        );
        match place {
            Ok(index) => self.masks[index].1 &= allowed,
            Err(index) if before & allowed != before => {
                self.masks.insert(index, (input, before & allowed))
            }
            Err(_) => {}
        }
        before & allowed != 0
    }

    /// False if it is plainly impossible.
    pub fn assume(&mut self, terms: &mut Terms, condition: TermId) -> bool {
        match *terms.inputs_of(condition) {
            [] => return may_hold(&terms.evaluate(condition, &|_| Value::Anything)),
            [only] => {
                let allowed = terms.allowed_by(condition, only);
                return self.narrow(terms, only, allowed);
            }
            _ => {}
        }
        let parts = match terms.entries[condition].term.clone() {
            Term::Apply(Op::And, parts) => parts.into_vec(),
            Term::Apply(Op::NotTrue, inner)
                if let Term::Apply(Op::Or, parts) = terms.entries[inner[0]].term.clone() =>
            {
                parts
                    .iter()
                    .map(|&it| terms.apply(Op::NotTrue, &[it]))
                    .collect()
            }
            _ => {
                let opposite = match &terms.entries[condition].term {
                    Term::Apply(Op::NotTrue, inner) => inner[0],
                    _ => terms.apply(Op::NotTrue, &[condition]),
                };
                if let Err(index) = self.conditions.binary_search(&condition) {
                    self.conditions.insert(index, condition);
                }
                return self.conditions.binary_search(&opposite).is_err();
            }
        };
        parts.into_iter().all(|it| self.assume(terms, it))
    }

    pub fn allows(&self, terms: &mut Terms, condition: TermId) -> Result<bool, Spent> {
        let mut facts = self.clone();
        if !facts.assume(terms, condition) {
            return Ok(false);
        }
        if facts.conditions.is_empty() || facts == *self {
            return Ok(true);
        }
        let first = terms.inputs_of(condition).to_vec();
        Problem::new(terms, &facts, &facts.conditions, &first).is_solvable(terms)
    }

    /// Values for which each of these conditions is surely true.
    pub fn solution(terms: &mut Terms, conditions: &[TermId]) -> Option<Assignment> {
        let mut facts = Self::default();
        conditions
            .iter()
            .all(|&it| facts.assume(terms, it))
            .then_some(())?;
        for (input, mask) in &mut facts.masks {
            let values = &terms.inputs[*input].values;
            for &condition in conditions
                .iter()
                .filter(|&&it| terms.inputs_of(it) == [*input])
            {
                let is_vague = |index: &usize| {
                    terms
                        .evaluate(condition, &|_| values[*index].clone())
                        .is_vague()
                };
                (0..values.len())
                    .filter(is_vague)
                    .for_each(|it| *mask &= !(1 << it));
            }
        }
        let all = Vec::from_iter(
            conditions
                .iter()
                .flat_map(|&it| terms.inputs_of(it))
                .copied(),
        );
        Problem::new(terms, &facts, &facts.conditions, &all)
            .strict()
            .solve(terms)
            .ok()?
    }

    /// Forgets the inputs that no live term has, as far as that loses nothing about the others.
    pub fn project(&mut self, terms: &mut Terms, live_terms: impl Iterator<Item = TermId>) {
        if self.masks.is_empty() && self.conditions.is_empty() {
            return;
        }
        let held = FxHashSet::from_iter(live_terms.flat_map(|it| terms.inputs_of(it)).copied());
        let mut open = std::mem::take(&mut self.conditions);
        while let Some(first) = open.pop() {
            let is_dead = |it: &InputId| !terms.is_live(*it, &held);
            let (mut group, mut next) = (vec![first], 0);
            while let Some(&condition) = group.get(next) {
                let dead =
                    Vec::from_iter(terms.inputs_of(condition).iter().copied().filter(is_dead));
                group.extend(open.extract_if(.., |it| {
                    terms.inputs_of(*it).iter().any(|it| dead.contains(it))
                }));
                next += 1;
            }
            let mut inputs =
                Vec::from_iter(group.iter().flat_map(|&it| terms.inputs_of(it)).copied());
            inputs.sort();
            inputs.dedup();
            let live = Vec::from_iter(inputs.iter().copied().filter(|it| !is_dead(it)));
            match (live.len() < inputs.len())
                .then(|| self.shadow(terms, &group, &inputs, live))
                .flatten()
            {
                Some(masks) => masks
                    .into_iter()
                    .for_each(|(input, mask)| _ = self.narrow(terms, input, mask)),
                None => self.conditions.append(&mut group),
            }
        }
        self.conditions.sort();
        let is_tied = |input| {
            self.conditions
                .iter()
                .any(|&it| terms.inputs_of(it).contains(input))
        };
        self.masks = self
            .masks
            .iter()
            .filter(|it| terms.is_live(it.0, &held) || is_tied(&it.0))
            .copied()
            .collect();
    }

    /// What the conditions say of the live inputs, if that is a set of values for each by itself.
    fn shadow(
        &self,
        terms: &mut Terms,
        group: &[TermId],
        inputs: &[InputId],
        live: Vec<InputId>,
    ) -> Option<Masks> {
        if live.is_empty() {
            return Some(Vec::new());
        }
        let masks = Vec::from_iter(inputs.iter().map(|&it| (it, self.mask(terms, it))));
        let key = (group.to_vec(), masks, live);
        if let Some(known) = terms.projections.get(&key) {
            return known.clone();
        }
        let shadow = self.enumerate(terms, group, &key.2);
        terms.projections.insert(key, shadow.clone());
        shadow
    }

    fn enumerate(&self, terms: &mut Terms, group: &[TermId], live: &[InputId]) -> Option<Masks> {
        let size = |masks: &Masks| {
            masks.iter().fold(1, |product: u32, it| {
                product.saturating_mul(it.1.count_ones())
            })
        };
        let before = Masks::from_iter(live.iter().map(|&it| (it, self.mask(terms, it))));
        let combinations = Some(size(&before)).filter(|&it| it <= MOST_COMBINATIONS)?;
        let (mut after, mut count) = (Masks::from_iter(live.iter().map(|&it| (it, 0))), 0);
        let mut problem = Problem::new(terms, self, group, live);
        for mut number in 0..combinations {
            let chosen = before.iter().map(|&(_, mask)| {
                let skipped = number % mask.count_ones();
                number /= mask.count_ones();
                1 << (0..skipped)
                    .fold(mask, |rest, _| rest & (rest - 1))
                    .trailing_zeros()
            });
            let chosen: Vec<u128> = chosen.collect();
            problem.masks[..live.len()].copy_from_slice(&chosen);
            if problem.solve(terms).ok()?.is_some() {
                after
                    .iter_mut()
                    .zip(chosen)
                    .for_each(|(it, bit)| it.1 |= bit);
                count += 1;
            }
        }
        (count == size(&after)).then_some(after)
    }
}

/// What cannot be worked out may be true.
pub(super) fn may_hold(value: &Value) -> bool {
    *value == Value::TRUE || value.is_vague()
}

impl Terms {
    fn allowed_by(&mut self, condition: TermId, input: InputId) -> u128 {
        if let Some(&known) = self.allowed.get(&condition) {
            return known;
        }
        let values = self.inputs[input].values.iter().enumerate();
        let allowed = values.filter(|it| may_hold(&self.evaluate(condition, &|_| it.1.clone())));
        let allowed = allowed.fold(0, |mask, it| mask | 1 << it.0);
        self.allowed.insert(condition, allowed);
        allowed
    }

    /// A function's result can be asked for again while its operands live.
    fn is_live(&self, input: InputId, held: &FxHashSet<InputId>) -> bool {
        match &self.inputs[input].origin {
            _ if held.contains(&input) => true,
            Origin::Clock => true,
            Origin::Function(_, operands) => operands
                .iter()
                .flat_map(|&it| self.inputs_of(it))
                .all(|&it| self.is_live(it, held)),
            _ => false,
        }
    }
}
