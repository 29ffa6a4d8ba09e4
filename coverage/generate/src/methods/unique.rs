//! Searches for one sequence that identifies a state (UIO), or all states (DS).

use super::apart::{Way, Ways};
use super::refusal::{Budget, Refusal};
use super::subject::{ByState, Sequence};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;
use threadchart_machine::{FlatStateId, InputId, Mealy};

const UIO_STEPS: usize = 300_000_000;
/// For one search, whose memory grows with its steps.
const SEARCH_STEPS: usize = 40_000_000;
/// For a shortest sequence, before any will do.
const SHORTEST_STEPS: usize = 2_000_000;
/// What a node of the search costs for the memory that it takes.
const STEPS_FOR_A_NODE: usize = 16;

/// Ends each block of a distinguishing search's node.
const END: FlatStateId = FlatStateId::from_raw_unchecked(u32::MAX);

/// The states that inputs have led to, of those not yet told apart.
type Node = Rc<[FlatStateId]>;

enum Outcome {
    Found(Sequence),
    /// There is none. This one comes closest.
    Exhausted(Sequence),
}

/// For each state a sequence that every other state answers differently.
pub fn unique_sequences(
    machine: &Mealy,
    name: impl Fn(FlatStateId) -> String,
) -> Result<ByState<Sequence>, Refusal> {
    let mut budget = Budget::new("the search for unique input/output sequences", UIO_STEPS);
    let (mut found, mut lacking, mut bound) = (ByState::new(), Vec::new(), Ok(()));
    for state in machine.states.ids() {
        let task = format!(
            "the search for a unique input/output sequence of {}",
            name(state)
        );
        let mut own = Budget::new(task, SEARCH_STEPS);
        let others = machine.states.ids().filter(|&other| other != state);
        let start = [state].into_iter().chain(others).collect();
        match search(machine, start, follow_one, |node| node.len() - 1, &mut own) {
            Ok(Outcome::Found(sequence)) => _ = found.push(sequence),
            Ok(Outcome::Exhausted(_)) => lacking.push(name(state)),
            Err(refusal) => bound = bound.and(Err(refusal)),
        }
        if let Err(refusal) = budget.spend(own.spent()) {
            bound = bound.and(Err(refusal));
            break;
        }
    }
    if lacking.is_empty() {
        bound.map(|()| found)
    } else {
        Err(Refusal::NoUniqueSequence(lacking))
    }
}

/// A sequence that no two states answer alike. A state may lack the inputs past those that tell it
/// from all others.
pub fn distinguishing_sequence(
    machine: &Mealy,
    name: impl Fn(FlatStateId) -> String,
) -> Result<Sequence, Refusal> {
    let mut budget = Budget::new("the search for a distinguishing sequence", SEARCH_STEPS);
    let start = machine.states.ids().chain([END]).collect();
    let pairs = |node: &[FlatStateId]| blocks(node).map(|it| it.len() * (it.len() - 1)).sum();
    match search(machine, start, follow_all, pairs, &mut budget)? {
        Outcome::Found(sequence) => Ok(sequence),
        Outcome::Exhausted(closest) => {
            let states = obstacles(machine, &closest).into_iter().map(name);
            Err(Refusal::NoDistinguishingSequence(states.collect()))
        }
    }
}

/// Breadth first for a while, and then best first, until nothing is `left`.
fn search(
    machine: &Mealy,
    start: Node,
    follow: fn(&Mealy, &[FlatStateId], InputId) -> Option<Node>,
    left: impl Fn(&[FlatStateId]) -> usize,
    budget: &mut Budget,
) -> Result<Outcome, Refusal> {
    let mut ways = Ways::default();
    let mut closest = (left(&start), Way::EMPTY);
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut open = BinaryHeap::from([Reverse((0, Way::EMPTY, start))]);
    let mut is_greedy = false;
    while let Some(Reverse((_, way, node))) = open.pop().filter(|_| closest.0 > 0) {
        for it in machine.transitions_from(node[0]) {
            budget.spend(node.len() + STEPS_FOR_A_NODE)?;
            let next = follow(machine, &node, it.input).filter(|next| seen.insert(next.clone()));
            if let Some(next) = next {
                let (left, way) = (left(&next), ways.extend(way, it.input));
                closest = closest.min((left, way));
                open.push(Reverse((if is_greedy { left } else { 0 }, way, next)));
            }
        }
        if !is_greedy && budget.spent() > SHORTEST_STEPS {
            is_greedy = true;
            let ranked =
                |Reverse((_, way, node)): Reverse<(_, _, Node)>| Reverse((left(&node), way, node));
            open = open.into_iter().map(ranked).collect();
        }
    }
    Ok(match closest {
        (0, way) => Outcome::Found(ways.sequence(way)),
        (_, way) => Outcome::Exhausted(ways.sequence(way)),
    })
}

/// The node's first state is where the one to identify has got to. `None` if it can no longer be
/// told from another.
fn follow_one(machine: &Mealy, node: &[FlatStateId], input: InputId) -> Option<Node> {
    let own = machine.step(node[0], input)?;
    let mut next = vec![own.target];
    for &state in &node[1..] {
        let other = machine.step(state, input)?;
        if other.response == own.response {
            next.push(Some(other.target).filter(|&target| target != own.target)?);
        }
    }
    next[1..].sort_unstable();
    next.dedup();
    Some(next.into())
}

/// `None` if two states can no longer be told apart.
fn follow_all(machine: &Mealy, node: &[FlatStateId], input: InputId) -> Option<Node> {
    let mut parts = Vec::new();
    for block in blocks(node) {
        let moved = block
            .iter()
            .map(|&it| machine.step(it, input).map(|it| (it.response, it.target)));
        let mut moved = moved.collect::<Option<Vec<_>>>()?;
        moved.sort_unstable();
        if moved.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let alike = moved
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|part| part.len() > 1);
        parts.extend(alike.map(|part| Vec::from_iter(part.iter().map(|it| it.1).chain([END]))));
    }
    parts.sort_unstable();
    parts.dedup();
    Some(parts.concat().into())
}

fn blocks(node: &[FlatStateId]) -> impl Iterator<Item = &[FlatStateId]> {
    node.split(|&state| state == END)
        .filter(|it| !it.is_empty())
}

/// Of the states that `closest` leaves together, those that a further input would merge or that
/// lack it; if there are none, all of them.
fn obstacles(machine: &Mealy, closest: &[InputId]) -> BTreeSet<FlatStateId> {
    let mut answers = Vec::from_iter(machine.states.ids().map(|origin| {
        let mut current = origin;
        let responses = Vec::from_iter(closest.iter().map_while(|&input| {
            let it = machine.step(current, input)?;
            current = it.target;
            Some(it.response)
        }));
        (responses, origin, current)
    }));
    answers.sort_unstable();
    let together = || {
        answers
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|it| it.len() > 1)
    };
    let mut states = BTreeSet::new();
    for block in together() {
        for input in machine
            .transitions_from(block[0].2)
            .iter()
            .map(|it| it.input)
        {
            let step = |current| {
                machine
                    .step(current, input)
                    .map(|it| (it.response, it.target))
            };
            let mut moved = Vec::from_iter(block.iter().map(|it| (step(it.2), it.1)));
            moved.sort_unstable();
            if moved[0].0.is_none() {
                states.extend([block[0].1, moved[0].1]);
            } else if let Some(pair) = moved.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                states.extend([pair[0].1, pair[1].1]);
            }
        }
    }
    if states.is_empty() {
        states.extend(together().flatten().map(|it| it.1));
    }
    states
}
