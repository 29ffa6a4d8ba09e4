//! Harmonised identifiers: for any two states that are apart, a sequence that separates them is a
//! prefix of one of each's.
//!
//! Each round gives a state at most one more sequence. It follows blocks of states that nothing has
//! separated yet, and greedily takes the input that leaves the least to do.

use super::apart::{Apartness, Way, Ways, separating_sequence};
use super::refusal::{Budget, Refusal};
use super::subject::{ByState, Sequence};
use std::collections::BTreeMap;
use threadchart_machine::{FlatStateId, InputId, Mealy, ResponseId};

const STEPS: usize = 400_000_000;
/// What a pair of states costs for the memory that it takes.
const STEPS_FOR_A_PAIR: usize = 32;
/// About how many inputs one more sequence costs, with the way to its state.
const RESTART: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// All states of a round get prefixes of one sequence, so there are few sequences in all.
    Preset,
    /// The next input depends on the outputs so far, so each state has few.
    Adaptive,
}

#[derive(Clone, Copy)]
struct Member {
    origin: FlatStateId,
    current: FlatStateId,
}

/// Sets of states that have answered alike, one after another. Each has two or more.
#[derive(Default)]
struct Blocks {
    members: Vec<Member>,
    ends: Vec<usize>,
}

struct Refiner<'a> {
    machine: &'a Mealy,
    apartness: &'a Apartness,
    budget: Budget,
    ways: Ways,
    /// For each state, the longest prefix of this round that separated it from another.
    needed: BTreeMap<FlatStateId, Way>,
    moved: Vec<(ResponseId, FlatStateId, FlatStateId)>,
}

pub fn harmonised_identifiers(
    machine: &Mealy,
    apartness: &Apartness,
    mut style: Style,
) -> Result<ByState<Vec<Sequence>>, Refusal> {
    let mut refiner = Refiner {
        machine,
        apartness,
        budget: Budget::new("the search for sequences that identify the states", STEPS),
        ways: Ways::default(),
        needed: BTreeMap::new(),
        moved: Vec::new(),
    };
    let mut identifiers = ByState::from_vec(vec![Vec::new(); machine.states.count()]);
    let mut blocks = Blocks::default();
    blocks.push_fresh(machine.states.ids());
    while !blocks.ends.is_empty() {
        blocks = refiner.round(blocks, style)?;
        if refiner.needed.is_empty() {
            // No input that a whole block defines gets further. Pairs always do; they overlap, so
            // they must all follow one sequence.
            blocks = refiner.pairs(&blocks)?;
            style = Style::Preset;
        }
        for (state, way) in std::mem::take(&mut refiner.needed) {
            let sequence = refiner.ways.sequence(way);
            refiner
                .budget
                .spend(STEPS_FOR_A_PAIR + 4 * sequence.len())?;
            identifiers[state].push(sequence);
        }
    }
    Ok(identifiers.into_iter().map(without_prefixes).collect())
}

pub fn without_prefixes(mut sequences: Vec<Sequence>) -> Vec<Sequence> {
    sequences.sort_unstable_by(|a, b| b.cmp(a));
    sequences.dedup_by(|shorter, kept| kept.starts_with(shorter));
    sequences
}

impl Refiner<'_> {
    /// Gives the blocks that are left.
    fn round(&mut self, blocks: Blocks, style: Style) -> Result<Blocks, Refusal> {
        let mut left = Blocks::default();
        let mut open = Vec::from_iter(blocks.parts(style).map(|part| (part, Way::EMPTY)));
        while let Some((mut blocks, mut way)) = open.pop() {
            let longest = if way == Way::EMPTY {
                usize::MAX
            } else {
                RESTART
            };
            let Some(inputs) = self.next_inputs(&blocks, longest)? else {
                for block in blocks.iter() {
                    left.push_fresh(block.iter().map(|it| it.origin));
                }
                continue;
            };
            for input in inputs {
                self.budget.spend(blocks.members.len())?;
                way = self.ways.extend(way, input);
                blocks = self.apply(&blocks, input, way, &mut left);
            }
            open.extend(blocks.parts(style).map(|part| (part, way)));
        }
        Ok(left)
    }

    /// A block in which a state lacks the input goes no further.
    fn apply(&mut self, blocks: &Blocks, input: InputId, way: Way, left: &mut Blocks) -> Blocks {
        let mut next = Blocks::default();
        for block in blocks.iter() {
            if !self.move_all(block, input) {
                left.push_fresh(block.iter().map(|it| it.origin));
                continue;
            }
            for alike in self.moved.chunk_by(|a, b| a.0 == b.0) {
                if alike.len() < block.len() {
                    self.needed.extend(alike.iter().map(|it| (it.2, way)));
                }
                next.push(
                    alike
                        .iter()
                        .map(|&(_, current, origin)| Member { origin, current }),
                );
            }
        }
        next
    }

    /// Fills `moved`, sorted. False if a member lacks the input.
    fn move_all(&mut self, block: &[Member], input: InputId) -> bool {
        self.moved.clear();
        self.moved.extend(block.iter().map_while(|member| {
            let it = self.machine.step(member.current, input)?;
            Some((it.response, it.target, member.origin))
        }));
        self.moved.sort_unstable();
        self.moved.len() == block.len()
    }

    /// The best input that splits a block, or else a shortest sequence that separates some pair.
    fn next_inputs(
        &mut self,
        blocks: &Blocks,
        longest: usize,
    ) -> Result<Option<Sequence>, Refusal> {
        let machine = self.machine;
        let mut gains = BTreeMap::<InputId, (bool, f64)>::new();
        for block in blocks.iter() {
            let before = effort(block, |a, b| a.current == b.current);
            for it in machine.transitions_from(block[0].current) {
                let is_defined = self.move_all(block, it.input);
                self.budget.spend(1 + self.moved.len())?;
                if is_defined {
                    let parts = self.moved.chunk_by(|a, b| a.0 == b.0);
                    let after: f64 = parts.map(|part| effort(part, |a, b| a.1 == b.1)).sum();
                    let (splits, gain) = gains.entry(it.input).or_default();
                    *splits |= self.moved[0].0 != self.moved[block.len() - 1].0;
                    *gain += before - after;
                }
            }
        }
        let splitting = gains.into_iter().rev().filter(|(_, (splits, _))| *splits);
        if let Some((input, _)) = splitting.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) {
            return Ok(Some(vec![input]));
        }
        let pair = blocks.iter().find_map(|block| {
            let mut pairs = block.iter().map(|other| [block[0].current, other.current]);
            pairs.find(|&[a, b]| self.apartness.holds(a, b))
        });
        let other = |state, input| machine.step(state, input).copied();
        pair.map_or(Ok(None), |pair| {
            separating_sequence(machine, other, pair, longest, &mut self.budget)
        })
    }

    fn pairs(&mut self, blocks: &Blocks) -> Result<Blocks, Refusal> {
        let mut pairs = Blocks::default();
        for block in blocks.iter() {
            for (at, a) in block.iter().enumerate() {
                for b in block[..at]
                    .iter()
                    .filter(|b| self.apartness.holds(a.origin, b.origin))
                {
                    self.budget.spend(STEPS_FOR_A_PAIR)?;
                    pairs.push_fresh([b.origin, a.origin]);
                }
            }
        }
        Ok(pairs)
    }
}

/// Roughly the inputs that a block's members still need. Those that are now in one state, which
/// must be adjacent, each need another sequence.
fn effort<T>(block: &[T], have_merged: impl FnMut(&T, &T) -> bool) -> f64 {
    let (mut distinct, mut merged) = (0u32, 0);
    for together in block.chunk_by(have_merged) {
        distinct += 1;
        merged += if together.len() > 1 {
            together.len()
        } else {
            0
        };
    }
    // The square root's last digit is the same on every platform, and a logarithm's is not.
    let depth = 2.0 * (f64::from(distinct).sqrt().sqrt() - 1.0);
    block.len() as f64 * depth + (merged * RESTART) as f64
}

impl Blocks {
    fn push(&mut self, block: impl ExactSizeIterator<Item = Member>) {
        if block.len() > 1 {
            self.members.extend(block);
            self.ends.push(self.members.len());
        }
    }

    /// States that no input has moved yet.
    fn push_fresh(
        &mut self,
        states: impl IntoIterator<Item = FlatStateId, IntoIter: ExactSizeIterator>,
    ) {
        self.push(states.into_iter().map(|origin| Member {
            origin,
            current: origin,
        }));
    }

    fn iter(&self) -> impl Iterator<Item = &[Member]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts
            .zip(&self.ends)
            .map(|(start, &end)| &self.members[start..end])
    }

    /// The groups of blocks that get the same inputs.
    fn parts(self, style: Style) -> impl Iterator<Item = Self> {
        let alone = |block: &[Member]| Self {
            members: block.to_vec(),
            ends: vec![block.len()],
        };
        match style {
            Style::Preset => vec![self].into_iter(),
            Style::Adaptive => Vec::from_iter(self.iter().map(alone)).into_iter(),
        }
    }
}
