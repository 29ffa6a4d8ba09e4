//! Builds the suites that identify states: reach each state, go on for a while, and check where
//! every step led.
//!
//! How long to go on follows from state counting (Petrenko and Yevtushenko). Take a set of `r`
//! states that are all apart, and an implementation of `m` states. Once a sequence has entered the
//! set `m - r + 1` times, it and the ways to those states have been in one state of the
//! implementation twice, so a fault beyond it also shows on a shorter sequence. Where all `n` states
//! are apart, that is after `m - n + 1` inputs.

use super::Refusal;
use super::minimal::Minimal;
use super::subject::{ByState, Sequence, Subject};
use super::tree::{Cursor, TestTree};
use threadchart_machine::{FlatStateId, MealyTransition};

/// For working out a suite's size before it is built.
const ESTIMATE_STEPS: usize = 50_000_000;
/// By then a size that grows at all is large.
const ESTIMATE_DEPTH: usize = 100_000;
/// A size past this is not worked out any further.
const ASTRONOMICAL: f64 = 1e30;

/// The sequences that check a state of the minimal machine.
#[derive(Default)]
pub struct Checks {
    pub common: Vec<Sequence>,
    /// Each state's own, which take the place of the common ones where `own_at` says.
    pub own: ByState<Vec<Sequence>>,
    pub own_at: OwnAt,
}

#[derive(Clone, Copy, Default)]
pub enum OwnAt {
    #[default]
    Nowhere,
    /// After a traversal's last input.
    Ends,
    Everywhere,
}

pub struct Traversal<'a> {
    subject: &'a Subject<'a>,
    minimal: &'a Minimal,
    /// For each state, the sets that it is in.
    memberships: ByState<Vec<u32>>,
    /// For each set, how many entries end a traversal.
    quotas: Vec<usize>,
}

enum Move<'a> {
    Take(Cursor, &'a MealyTransition),
    Leave(FlatStateId),
}

impl Checks {
    pub fn at_end(&self, state: FlatStateId) -> &[Sequence] {
        match self.own_at {
            OwnAt::Nowhere => &self.common,
            OwnAt::Ends | OwnAt::Everywhere => &self.own[state],
        }
    }

    fn on_the_way(&self, state: FlatStateId) -> &[Sequence] {
        match self.own_at {
            OwnAt::Nowhere | OwnAt::Ends => &self.common,
            OwnAt::Everywhere => &self.own[state],
        }
    }
}

impl<'a> Traversal<'a> {
    /// For implementations of at most `bound` states. The states of each clique are all apart.
    pub fn new(
        subject: &'a Subject,
        minimal: &'a Minimal,
        cliques: &[Vec<FlatStateId>],
        bound: usize,
    ) -> Self {
        let mut memberships = ByState::from_vec(vec![Vec::new(); minimal.members.len()]);
        for (clique, states) in (0..).zip(cliques) {
            for &state in states {
                memberships[state].push(clique);
            }
        }
        Self {
            subject,
            minimal,
            memberships,
            quotas: cliques.iter().map(|it| bound + 1 - it.len()).collect(),
        }
    }

    /// A lower bound on the suite's inputs: those of the tests that end a traversal.
    pub fn least_inputs(&self, checks: &Checks) -> f64 {
        let machine = &self.minimal.machine;
        // For each state, how many traversals are there, and their inputs so far.
        let nowhere = ByState::from_vec(vec![[0.0; 2]; self.memberships.len()]);
        let mut level = nowhere.clone();
        for it in self.first_steps() {
            let [count, inputs] = &mut level[self.minimal.classes[it.target]];
            *count += 1.0;
            *inputs += (self.subject.depths[it.source] + 1) as f64;
        }
        let affordable = ESTIMATE_STEPS / (machine.transitions().len() + nowhere.len());
        let affordable = affordable.min(ESTIMATE_DEPTH);
        let length = self.quotas.iter().copied().min().unwrap_or(1);
        for _ in 1..length.min(affordable) {
            let mut next = nowhere.clone();
            for (state, &[count, inputs]) in level.iter_enumerated() {
                let leaving = machine.transitions_from(state);
                let targets = leaving.iter().map(|it| (it.target, count));
                for (target, added) in targets.chain(leaving.is_empty().then_some((state, 0.0))) {
                    next[target][0] += count;
                    next[target][1] += inputs + added;
                }
            }
            level = next;
            if level.iter().any(|&[_, inputs]| inputs > ASTRONOMICAL) {
                break;
            }
        }
        let is_complete = self.subject.free_inputs() == 0;
        let totals = level.iter_enumerated().map(|(state, &[count, inputs])| {
            let checks = checks.at_end(state);
            // A partial machine cuts sequences short, and a traversal may end later.
            if !is_complete || checks.is_empty() {
                return inputs;
            }
            let lengths = checks.iter().map(Vec::len).sum::<usize>();
            inputs * checks.len() as f64 + count * lengths as f64
        });
        // A traversal that has taken more steps than there are states is on a cycle.
        let goes_on = |(state, &[count, _]): (_, &[f64; 2])| {
            count > 0.0 && !machine.transitions_from(state).is_empty()
        };
        let is_cut_short = (level.len() + 1..length).contains(&affordable);
        match is_cut_short && level.iter_enumerated().any(goes_on) {
            true => totals.sum::<f64>().max(length as f64),
            false => totals.sum(),
        }
    }

    pub fn build(&self, checks: &Checks, tree: &mut TestTree) -> Result<(), Refusal> {
        let (machine, classes) = (&self.subject.machine, &self.minimal.classes);
        let mut cursors = ByState::<Cursor>::new();
        for (state, entry) in self.subject.entries.iter_enumerated() {
            let cursor = match *entry {
                Some((from, input)) => tree.extend(cursors[from], &[input])?,
                None => tree.root(),
            };
            cursors.push(cursor);
            if self.minimal.members[classes[state]] == state {
                check(tree, cursor, checks.on_the_way(classes[state]))?;
            }
        }
        let mut left = self.quotas.clone();
        let mut open = Vec::from_iter(
            self.first_steps()
                .map(|it| Move::Take(cursors[it.source], it)),
        );
        open.reverse();
        while let Some(step) = open.pop() {
            match step {
                Move::Leave(state) => {
                    for &set in &self.memberships[state] {
                        left[set as usize] += 1;
                    }
                }
                Move::Take(from, it) => {
                    let (at, state) = (tree.extend(from, &[it.input])?, classes[it.target]);
                    open.push(Move::Leave(state));
                    let mut is_end = false;
                    for &set in &self.memberships[state] {
                        left[set as usize] -= 1;
                        is_end |= left[set as usize] == 0;
                    }
                    if is_end {
                        check(tree, at, checks.at_end(state))?;
                    } else {
                        check(tree, at, checks.on_the_way(state))?;
                        let leaving = machine.transitions_from(at.state).iter().rev();
                        open.extend(leaving.map(|next| Move::Take(at, next)));
                    }
                }
            }
        }
        // An implementation may well keep the merged states apart, as the model does.
        for it in self
            .minimal
            .merged()
            .flat_map(|it| machine.transitions_from(it))
        {
            let at = tree.extend(cursors[it.source], &[it.input])?;
            check(tree, at, checks.at_end(classes[it.target]))?;
        }
        Ok(())
    }

    /// The transitions of the minimal machine that are not on the way to one of its states.
    fn first_steps(&self) -> impl Iterator<Item = &'a MealyTransition> {
        let Minimal {
            members, classes, ..
        } = self.minimal;
        let Subject {
            machine, entries, ..
        } = self.subject;
        let leaving = members.iter().flat_map(|&it| machine.transitions_from(it));
        leaving.filter(|it| entries[members[classes[it.target]]] != Some((it.source, it.input)))
    }
}

fn check(tree: &mut TestTree, at: Cursor, sequences: &[Sequence]) -> Result<(), Refusal> {
    let mut sequences = sequences.iter();
    sequences.try_for_each(|inputs| tree.extend(at, inputs).map(drop))
}
