//! The subject with its equivalent states merged.

use super::refusal::{Budget, Refusal};
use super::subject::{ByState, Subject};
use super::wording::listed;
use rustc_hash::FxHashMap;
use threadchart_machine::{FlatStateId, FlatStates, Mealy, MealyTransition};
use threadchart_pcfg::amount;

const STEPS: usize = 200_000_000;

/// States are equivalent if they define the same input sequences, and answer them alike.
pub struct Minimal {
    pub machine: Mealy,
    /// For each state of the subject, its state here.
    pub classes: ByState<FlatStateId>,
    /// For each state here, the subject's nearest one. The ways to these pass through no others.
    pub members: ByState<FlatStateId>,
}

impl Minimal {
    pub fn of(subject: &Subject) -> Result<Self, Refusal> {
        let machine = &subject.machine;
        let classes = equivalence_classes(machine)?;
        let mut members = ByState::new();
        let mut transitions = Vec::new();
        for (state, &class) in classes.iter_enumerated() {
            if class == members.next_idx() {
                members.push(state);
                transitions.extend(machine.transitions_from(state).iter().map(|&it| {
                    MealyTransition {
                        source: class,
                        target: classes[it.target],
                        ..it
                    }
                }));
            }
        }
        let states = FlatStates::Numbered(members.len());
        Ok(Self {
            machine: machine.rewired(states, machine.initial, transitions),
            classes,
            members,
        })
    }

    pub fn name(&self, subject: &Subject, state: FlatStateId) -> String {
        subject.name(self.members[state]).into_owned()
    }

    /// The subject's states that were merged into another.
    pub fn merged(&self) -> impl Iterator<Item = FlatStateId> {
        let states = self.classes.indices();
        states.filter(|&state| self.members[self.classes[state]] != state)
    }

    pub fn note(&self, subject: &Subject) -> Option<String> {
        let pair = |it| {
            format!(
                "{} = {}",
                subject.name(it),
                self.name(subject, self.classes[it])
            )
        };
        let pairs = Vec::from_iter(self.merged().map(pair));
        let left = amount(self.members.len(), "state");
        let note = || {
            format!(
                "Merged equivalent states, which leaves {left}: {}.",
                listed(&pairs)
            )
        };
        (!pairs.is_empty()).then(note)
    }
}

/// Moore's refinement. Classes are numbered in the order of their first states.
fn equivalence_classes(machine: &Mealy) -> Result<ByState<FlatStateId>, Refusal> {
    let mut budget = Budget::new("minimising the machine", STEPS);
    let mut classes = ByState::from_vec(vec![machine.initial; machine.states.count()]);
    let mut count = 1;
    loop {
        budget.spend(machine.transitions().len() + classes.len())?;
        let moves = machine.transitions().iter();
        let moves = Vec::from_iter(moves.map(|it| (it.input, it.response, classes[it.target])));
        let mut known = FxHashMap::with_capacity_and_hasher(count, Default::default());
        classes = ByState::from_iter(machine.states.ids().map(|state| {
            let fresh = FlatStateId::new(known.len());
            *known
                .entry(&moves[machine.positions_from(state)])
                .or_insert(fresh)
        }));
        if known.len() == count || known.len() == classes.len() {
            return Ok(classes);
        }
        count = known.len();
    }
}
