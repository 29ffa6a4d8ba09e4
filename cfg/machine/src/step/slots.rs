//! A configuration as a fixed number of small integers, which the engine packs.
//!
//! The variables come first. Then the active states, and each history's record, have a slot for
//! each XOR state that they can choose a child of: 0, or the child's number.

use super::outline::Outline;
use super::{Configuration, Interpreter};
use crate::{StateId, StateKind, Statechart, Variable};
use std::ops::RangeInclusive;
use threadchart_ir::IndexVec;

pub(super) struct Slots {
    /// The variables that may have no value. A slot of each says whether it has one.
    optional: Vec<usize>,
    /// The XOR states, in document order.
    of_active: Vec<StateId>,
    /// The history's parent and, for a deep one, the XOR states within it.
    of_records: Vec<Vec<StateId>>,
    /// Among its siblings, from 1.
    numbers: IndexVec<StateId, i64>,
}

impl Slots {
    pub fn new(chart: &Statechart, outline: &Outline, histories: &[StateId]) -> Self {
        let choices = |states: &[StateId]| {
            Vec::from_iter(
                states
                    .iter()
                    .copied()
                    .filter(|&it| chart.states[it].kind == StateKind::Xor),
            )
        };
        let of_records = histories.iter().map(|&history| {
            let parent = chart.states[history].parent.unwrap_or(Statechart::ROOT);
            let mut states = vec![parent];
            if chart.states[history].kind == StateKind::DeepHistory {
                states.extend(choices(&outline.states[outline.descendants(parent)]));
            }
            states
        });
        let mut numbers = IndexVec::from_vec(vec![0; chart.states.len()]);
        for (number, &child) in chart.states.iter().flat_map(|it| (1..).zip(&it.children)) {
            numbers[child] = number;
        }
        let variables = chart.variables.iter().enumerate();
        Self {
            optional: variables
                .filter(|it| it.1.initial == Variable::UNSET)
                .map(|it| it.0)
                .collect(),
            of_active: choices(&outline.states),
            of_records: of_records.collect(),
            numbers,
        }
    }
}

impl Interpreter<'_> {
    /// What each slot holds at first. Only those of variables can come to hold more.
    pub fn slot_ranges(&self, first: &Configuration) -> Vec<RangeInclusive<i64>> {
        let variables = self.chart.variables.iter().zip(self.to_slots(first));
        let variables = variables.map(|(it, value)| value.min(0)..=value.max(it.most.unwrap_or(1)));
        let choices = self
            .slots
            .of_active
            .iter()
            .chain(self.slots.of_records.iter().flatten());
        let choices = choices.map(|&it| 0..=self.chart.states[it].children.len() as i64);
        variables
            .chain(self.slots.optional.iter().map(|_| 0..=1))
            .chain(choices)
            .collect()
    }

    pub fn to_slots(&self, configuration: &Configuration) -> Vec<i64> {
        let mut slots = configuration.values.raw.clone();
        for &variable in &self.slots.optional {
            let is_set = slots[variable] != Variable::UNSET;
            if !is_set {
                slots[variable] = 0;
            }
            slots.push(is_set.into());
        }
        self.write_choices(
            &self.slots.of_active,
            self.active(configuration),
            &mut slots,
        );
        for (owners, record) in self.slots.of_records.iter().zip(&configuration.records) {
            self.write_choices(owners, record.iter().copied(), &mut slots);
        }
        slots
    }

    pub fn configuration_of(&self, slots: &[i64]) -> Configuration {
        let mut configuration = self.blank();
        let (values, rest) = slots.split_at(self.chart.variables.len());
        let (are_set, rest) = rest.split_at(self.slots.optional.len());
        configuration.values.raw.copy_from_slice(values);
        for (&variable, _) in self
            .slots
            .optional
            .iter()
            .zip(are_set)
            .filter(|it| *it.1 == 0)
        {
            configuration.values.raw[variable] = Variable::UNSET;
        }
        let (choices, mut rest) = rest.split_at(self.slots.of_active.len());
        configuration
            .active
            .insert(self.outline.position(Statechart::ROOT));
        self.read_choices(
            Statechart::ROOT,
            &self.slots.of_active,
            choices,
            &mut |state| {
                configuration.active.insert(self.outline.position(state));
                true
            },
        );
        let records = self.histories.iter().zip(&mut configuration.records);
        for (owners, (&history, record)) in self.slots.of_records.iter().zip(records) {
            let choices;
            (choices, rest) = rest.split_at(owners.len());
            if choices[0] != 0 {
                self.read_choices(owners[0], owners, choices, &mut |state| {
                    record.push(state);
                    self.chart.states[history].kind == StateKind::DeepHistory
                });
            }
        }
        configuration
    }

    fn slot_of(&self, owners: &[StateId], state: StateId) -> Option<usize> {
        let position = |state: &StateId| self.outline.position(*state);
        owners
            .binary_search_by_key(&position(&state), position)
            .ok()
    }

    fn write_choices(
        &self,
        owners: &[StateId],
        states: impl Iterator<Item = StateId>,
        slots: &mut Vec<i64>,
    ) {
        let start = slots.len();
        slots.resize(start + owners.len(), 0);
        for state in states {
            if let Some(slot) = self.chart.states[state]
                .parent
                .and_then(|it| self.slot_of(owners, it))
            {
                slots[start + slot] = self.slots.numbers[state];
            }
        }
    }

    /// Shows `visit` the chosen states within `parent`, in document order. It says whether to go
    /// further in.
    fn read_choices(
        &self,
        parent: StateId,
        owners: &[StateId],
        choices: &[i64],
        visit: &mut impl FnMut(StateId) -> bool,
    ) {
        let state = &self.chart.states[parent];
        let number = || {
            self.slot_of(owners, parent)
                .map_or(0, |slot| choices[slot] as usize)
        };
        let chosen = match state.kind {
            StateKind::Xor => &state.children[number().saturating_sub(1)..number()],
            _ => &state.children,
        };
        for &child in chosen {
            if visit(child) {
                self.read_choices(child, owners, choices, visit);
            }
        }
    }
}
