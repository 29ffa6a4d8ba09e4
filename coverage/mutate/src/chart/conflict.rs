//! Whether a mutant has two transitions that only priority chooses between, and the chart had not.

use super::anatomy::{Anatomy, SiteId};
use super::edit::{Edit, Patch};
use super::term::{Kind, Term};
use std::collections::BTreeSet;
use threadchart_machine::{Guard, Sort, StateId, Transition, VariableId};

/// Past these, two transitions are taken to conflict.
const MOST_WAYS: usize = 64;
const MOST_CASES: usize = 20_000;

/// One way to fire: all these events, under all these conditions.
#[derive(Clone, Default)]
struct Way<'a> {
    events: Vec<&'a Term>,
    conditions: Vec<&'a Term>,
}

impl Anatomy {
    pub fn has_new_conflict(&self, edit: &Edit) -> bool {
        match *edit {
            Edit::Label(site, index, _) if index > self.sites[site].label.parts[0].size() => false,
            Edit::Label(..) | Edit::Insert(..) | Edit::Merge { .. } | Edit::AlsoOn(..) => {
                self.adds_conflict(&Patch::new(self, edit))
            }
            _ => false,
        }
    }

    fn adds_conflict(&self, patch: &Patch) -> bool {
        let is_same = |site: Option<SiteId>, new: &Transition| {
            site.map(|it| self.transition(it)).is_some_and(|old| {
                (old.source, &old.inputs, &old.trigger, &old.guard)
                    == (new.source, &new.inputs, &new.trigger, &new.guard)
            })
        };
        patch.sources().into_iter().any(|source| {
            let mut changed = patch
                .leaving(source)
                .into_iter()
                .filter(|it| !is_same(it.0, it.1));
            changed.any(|(site, new)| {
                let mut rivals = self
                    .kin(source)
                    .into_iter()
                    .flat_map(|it| patch.leaving(it));
                rivals.any(|(other, rival)| {
                    let were =
                        |(one, other)| self.conflict(self.transition(one), self.transition(other));
                    other != site && self.conflict(new, rival) && !site.zip(other).is_some_and(were)
                })
            })
        })
    }

    /// The state, those around it and those within it.
    fn kin(&self, state: StateId) -> Vec<StateId> {
        let (mut all, mut next) = (vec![state], 0);
        while let Some(&inner) = all.get(next) {
            all.extend(&self.chart.states[inner].children);
            next += 1;
        }
        all.extend(self.chart.ancestors(state));
        all
    }

    /// Whether what just fires one can also fire the other, as both leave one state.
    fn conflict(&self, one: &Transition, other: &Transition) -> bool {
        let are_kin =
            self.is_within(one.source, other.source) || self.is_within(other.source, one.source);
        let shares_input =
            one.inputs == other.inputs || one.inputs.iter().any(|it| other.inputs.contains(it));
        if !are_kin || !self.is_les() && !shares_input {
            return false;
        }
        let labels = [one, other].map(|it| self.terms().of_transition(it));
        let [Some(some), Some(others)] = labels.each_ref().map(|it| ways(&it.parts[0])) else {
            return true;
        };
        let covers = |way: &Way, other: &Way| other.events.iter().all(|it| way.events.contains(it));
        some.iter().any(|way| {
            others.iter().any(|other| {
                (covers(way, other) || covers(other, way))
                    && self.may_hold(&[&way.conditions[..], &other.conditions].concat())
            })
        })
    }

    /// Tries each variable at and around the constants, and each state as active or not.
    fn may_hold(&self, conditions: &[&Term]) -> bool {
        let (mut variables, mut states) = (BTreeSet::new(), BTreeSet::new());
        let mut numbers = BTreeSet::from([0, 1]);
        for node in conditions.iter().flat_map(|it| it.nodes()) {
            match node.term.kind {
                Kind::Variable(id) | Kind::Flag(id) => variables.extend([id]),
                Kind::In(state) => states.extend([state]),
                Kind::Number(value) => numbers.extend([value - 1, value, value + 1]),
                _ => {}
            }
        }
        let values_of = |&id: &VariableId| {
            let fits = |value: &i64| match self.chart.variables[id].sort {
                Sort::Boolean => (0..=1).contains(value),
                Sort::Count => *value >= 0,
                _ => true,
            };
            Vec::from_iter(numbers.iter().copied().filter(fits))
        };
        let choices = Vec::from_iter(
            variables
                .iter()
                .map(values_of)
                .chain(states.iter().map(|_| vec![0, 1])),
        );
        let cases = choices
            .iter()
            .fold(1_usize, |count, it| count.saturating_mul(it.len()));
        let (variables, states) = (Vec::from_iter(variables), Vec::from_iter(states));
        let guard = Guard::All(conditions.iter().map(|it| it.to_guard()).collect());
        let holds = |mut case: usize| {
            let values = Vec::from_iter(choices.iter().map(|choice| {
                let value = choice[case % choice.len()];
                case /= choice.len();
                value
            }));
            let flags = states.iter().zip(&values[variables.len()..]);
            let active = Vec::from_iter(flags.filter(|it| *it.1 == 1).map(|it| *it.0));
            let coexist = |one: StateId, other: StateId| {
                self.is_within(one, other)
                    || self.is_within(other, one)
                    || self.chart.are_orthogonal(one, other)
            };
            let value = |id| values[variables.partition_point(|&it| it < id)];
            active
                .iter()
                .all(|&one| active.iter().all(|&other| coexist(one, other)))
                && guard.holds_with(&value, &active)
        };
        (0..cases.min(MOST_CASES)).any(holds) || cases > MOST_CASES
    }
}

/// `None` past [`MOST_WAYS`].
fn ways(trigger: &Term) -> Option<Vec<Way<'_>>> {
    let part = |at: usize| ways(&trigger.parts[at]);
    let all = match trigger.kind {
        Kind::Null => vec![Way::default()],
        Kind::EitherEvent => [part(0)?, part(1)?].concat(),
        Kind::Guarded => {
            let mut all = part(0)?;
            all.iter_mut()
                .for_each(|it| it.conditions.push(&trigger.parts[1]));
            all
        }
        Kind::BothEvents => {
            let (some, others) = (part(0)?, part(1)?);
            let pairs = some
                .iter()
                .flat_map(|way| others.iter().map(move |other| (way, other)));
            let joined = pairs.map(|(way, other)| Way {
                events: [&way.events[..], &other.events].concat(),
                conditions: [&way.conditions[..], &other.conditions].concat(),
            });
            joined.collect()
        }
        _ => vec![Way {
            events: vec![trigger],
            conditions: Vec::new(),
        }],
    };
    (all.len() <= MOST_WAYS).then_some(all)
}
