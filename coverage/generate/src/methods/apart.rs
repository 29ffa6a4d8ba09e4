//! Which states an input sequence can tell apart, and the shortest one that does.

use super::refusal::{Budget, Refusal};
use super::subject::{ByState, Sequence};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use threadchart_machine::{FlatStateId, InputId, Mealy, MealyTransition};

/// Enough for the pairs of about 5,000 states.
const STEPS: usize = 200_000_000;
/// What a pair costs for the memory that it takes.
const STEPS_FOR_A_PAIR: usize = 8;

/// Two states are apart if some input sequence that both define gives different outputs.
pub enum Apartness {
    /// As in a machine that is complete and minimal.
    AllPairs,
    /// For each state, those that are apart from it.
    Rows(ByState<FixedBitSet>),
}

impl Apartness {
    /// `machine` must be minimal.
    pub fn of(machine: &Mealy) -> Result<Self, Refusal> {
        let count = machine.states.count();
        if machine.transitions().len() == count * machine.inputs.len() {
            return Ok(Self::AllPairs);
        }
        let mut budget = Budget::new(
            "comparing the states of this partial machine in pairs",
            STEPS,
        );
        budget.spend(count * count / 2 * STEPS_FOR_A_PAIR)?;
        let mut by_input = machine.transitions().to_vec();
        by_input.sort_by_key(|it| it.input);
        let mut entering = ByState::from_vec(vec![Vec::new(); count]);
        for it in &by_input {
            entering[it.target].push((it.input, it.source));
        }
        let mut rows = ByState::from_vec(vec![FixedBitSet::with_capacity(count); count]);
        let mut mark = |a: FlatStateId, b: FlatStateId, open: &mut Vec<_>| {
            if !rows[a].put(b.index()) {
                rows[b].insert(a.index());
                open.push((a, b));
            }
        };
        let mut open = Vec::new();
        for alike in by_input.chunk_by(|a, b| a.input == b.input) {
            for (at, a) in alike.iter().enumerate() {
                budget.spend(at)?;
                for b in alike[..at].iter().filter(|b| b.response != a.response) {
                    mark(a.source, b.source, &mut open);
                }
            }
        }
        while let Some((a, b)) = open.pop() {
            let mut others = &entering[b][..];
            for &(input, source) in &entering[a] {
                others = &others[others.partition_point(|other| other.0 < input)..];
                let alike = others.iter().take_while(|other| other.0 == input);
                let marked = alike.map(|other| mark(source, other.1, &mut open)).count();
                budget.spend(1 + marked)?;
            }
        }
        let are_all_apart = rows.iter().all(|row| row.count_ones(..) == count - 1);
        Ok(if are_all_apart {
            Self::AllPairs
        } else {
            Self::Rows(rows)
        })
    }

    pub fn holds(&self, a: FlatStateId, b: FlatStateId) -> bool {
        match self {
            Self::AllPairs => a != b,
            Self::Rows(rows) => rows[a].contains(b.index()),
        }
    }

    /// The pairs that are not apart.
    pub fn compatible_pairs(&self) -> impl Iterator<Item = [FlatStateId; 2]> {
        let rows = match self {
            Self::AllPairs => &[][..],
            Self::Rows(rows) => &rows.raw[..],
        };
        rows.iter().enumerate().flat_map(|(a, row)| {
            let later = row.zeroes().filter(move |&b| b > a);
            later.map(move |b| [a, b].map(FlatStateId::new))
        })
    }

    /// Large sets of states that are all apart from each other. Every state is in one at least.
    pub fn cliques(&self, count: usize) -> Vec<Vec<FlatStateId>> {
        let Self::Rows(rows) = self else {
            return vec![(0..count).map(FlatStateId::new).collect()];
        };
        let mut order = Vec::from_iter(rows.indices());
        order.sort_by_cached_key(|&state| rows[state].count_zeroes(..));
        let mut is_placed = FixedBitSet::with_capacity(count);
        let mut cliques = Vec::new();
        for &seed in &order {
            if is_placed.put(seed.index()) {
                continue;
            }
            let (mut clique, mut candidates) = (vec![seed], rows[seed].clone());
            for &state in &order {
                if candidates.contains(state.index()) {
                    clique.push(state);
                    is_placed.insert(state.index());
                    candidates.intersect_with(&rows[state]);
                }
            }
            cliques.push(clique);
        }
        cliques
    }
}

/// A shortest sequence, of at most `longest` inputs, that `machine` answers from the first state
/// otherwise than `other` does from the second.
pub fn separating_sequence(
    machine: &Mealy,
    other: impl Fn(FlatStateId, InputId) -> Option<MealyTransition>,
    start: [FlatStateId; 2],
    longest: usize,
    budget: &mut Budget,
) -> Result<Option<Sequence>, Refusal> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut ways = Ways::default();
    let mut level = vec![(start, Way::EMPTY)];
    for _ in 0..longest {
        for ([a, b], way) in std::mem::take(&mut level) {
            let leaving = machine.transitions_from(a);
            budget.spend(leaving.len() + 2 * STEPS_FOR_A_PAIR)?;
            for first in leaving {
                let Some(second) = other(b, first.input) else {
                    continue;
                };
                if first.response != second.response {
                    let way = ways.extend(way, first.input);
                    return Ok(Some(ways.sequence(way)));
                }
                let pair = [first.target, second.target];
                if seen.insert(pair) {
                    level.push((pair, ways.extend(way, first.input)));
                }
            }
        }
        if level.is_empty() {
            break;
        }
    }
    Ok(None)
}

/// Input sequences that share their prefixes.
#[derive(Default)]
pub struct Ways(Vec<(Way, InputId)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Way(u32);

impl Way {
    pub const EMPTY: Self = Self(0);
}

impl Ways {
    pub fn extend(&mut self, way: Way, input: InputId) -> Way {
        self.0.push((way, input));
        Way(self.0.len() as u32)
    }

    pub fn sequence(&self, mut way: Way) -> Sequence {
        let mut inputs = Vec::new();
        while way != Way::EMPTY {
            let (before, input) = self.0[way.0 as usize - 1];
            inputs.push(input);
            way = before;
        }
        inputs.reverse();
        inputs
    }
}
