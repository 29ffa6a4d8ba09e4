//! Guarded commands over integer variables: what nets and plain statecharts compile to.

mod condition;
mod net;
mod packed;
mod regions;
mod update;

pub use condition::{Condition, Sum};
pub use packed::Packed;
pub use regions::{Exceptions, Regions};
pub use update::Update;

use crate::Label;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{IndexVec, ids};
use threadchart_machine::VariableId;

ids!(pub ProcessId);

/// A step fires one command whose guard holds.
#[derive(Clone, Debug)]
pub struct Commands {
    pub variables: IndexVec<VariableId, Declaration>,
    /// In the order of their control variables.
    pub processes: IndexVec<ProcessId, Process>,
    pub commands: Vec<Command>,
    /// Holds in the dead states that are no deadlocks.
    pub end: Condition,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub initial: i64,
    /// It stays between 0 and this, where a bound is known.
    pub most: Option<i64>,
}

/// Is at one location at a time.
#[derive(Clone, Debug)]
pub struct Process {
    /// Holds the position of its location. Only its own moves change it, and conditions only ask
    /// whether it is a given one.
    pub control: VariableId,
    /// Their names.
    pub locations: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub label: Label,
    pub movement: Option<Move>,
    pub guard: Condition,
    /// In order: each sees what those before it assigned. The process moves after them.
    pub updates: Vec<Update>,
    /// It stands for a step that takes this counter past its limit, and leads nowhere.
    pub cuts: Option<VariableId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub process: ProcessId,
    pub from: usize,
    pub to: usize,
}

impl Commands {
    /// Makes the state space finite: a counter with no bound may rise `headroom` above its initial
    /// value, and above every constant but 1 that it is compared with. Further steps are cut.
    pub fn limit_counters(&mut self, headroom: i64) {
        let mut highest: IndexVec<VariableId, _> =
            self.variables.iter().map(|it| it.initial).collect();
        for command in &self.commands {
            command.each_comparison(&mut |comparison| {
                if let Some((it, value @ 2..)) = comparison.with_constant() {
                    highest[it] = highest[it].max(value);
                }
            });
        }
        let mut ceilings = BTreeMap::new();
        let mut cut_commands = Vec::new();
        for command in &mut self.commands {
            for (counter, rise) in command.rises() {
                if self.variables[counter].most.is_some() {
                    continue;
                }
                let ceiling = highest[counter].saturating_add(headroom);
                ceilings.insert(counter, ceiling);
                let fits = Condition::AtMost(counter, ceiling.saturating_sub(rise));
                cut_commands.push(Command {
                    movement: command.movement.map(|it| Move { to: it.from, ..it }),
                    guard: Condition::all([command.guard.clone(), !fits.clone()]),
                    updates: Vec::new(),
                    cuts: Some(counter),
                    ..*command
                });
                command.guard = Condition::all([command.guard.clone(), fits]);
            }
        }
        self.commands.append(&mut cut_commands);
        for (counter, ceiling) in ceilings {
            self.variables[counter].most = Some(ceiling);
        }
    }

    /// The locations that some command asks about.
    pub(crate) fn observed_locations(&self) -> BTreeSet<(ProcessId, usize)> {
        let mut observed = BTreeSet::new();
        for command in &self.commands {
            command.each_comparison(&mut |it| observed.extend(self.locations_in(it)));
        }
        observed
    }

    pub(crate) fn locations_in(&self, condition: &Condition) -> Vec<(ProcessId, usize)> {
        let mut locations = Vec::new();
        condition.each_comparison(&mut |comparison| {
            if let Condition::Is(variable, value) | Condition::IsNot(variable, value) = *comparison
                && let Ok(process) = self
                    .processes
                    .binary_search_by_key(&variable, |it| it.control)
            {
                locations.push((process, value as usize));
            }
        });
        locations
    }

    /// The command's updates, and then its move.
    pub(crate) fn effects(&self, command: &Command) -> Vec<Update> {
        let moves = command.movement.filter(|it| it.from != it.to);
        let moves = moves.map(|it| Update::Set(self.processes[it.process].control, it.to as i64));
        command.updates.iter().cloned().chain(moves).collect()
    }
}

impl Command {
    pub fn new(
        label: Label,
        movement: Option<Move>,
        guard: Condition,
        updates: Vec<Update>,
    ) -> Self {
        Self {
            label,
            movement,
            guard,
            updates,
            cuts: None,
        }
    }

    /// Whether it only moves its process, is never refused, and no one can notice it.
    pub(crate) fn is_local(&self, observed: &BTreeSet<(ProcessId, usize)>) -> bool {
        let is_unseen = |it: Move| {
            [it.from, it.to]
                .iter()
                .all(|&at| !observed.contains(&(it.process, at)))
        };
        self.guard == Condition::TRUE
            && self.updates.is_empty()
            && self.cuts.is_none()
            && self.movement.is_some_and(is_unseen)
    }

    /// Those of the guard, and of the conditions among the updates.
    pub(crate) fn each_comparison(&self, visit: &mut impl FnMut(&Condition)) {
        self.guard.each_comparison(visit);
        Update::each(&self.updates, &mut |update| {
            if let Update::If { condition, .. } = update {
                condition.each_comparison(visit);
            }
        });
    }

    /// The most that it can add to each variable.
    fn rises(&self) -> BTreeMap<VariableId, i64> {
        let mut rises = BTreeMap::new();
        Update::each(&self.updates, &mut |update| {
            if let Update::Add(variable, amount @ 1..) = *update {
                let rise: &mut i64 = rises.entry(variable).or_default();
                *rise = rise.saturating_add(amount);
            }
        });
        rises
    }
}
