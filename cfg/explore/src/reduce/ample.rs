//! Restrains merging and stubborn sets, so that they keep the truth of a formula without `X`.
//!
//! The conditions are those of ample sets (Peled; Gerth, Kuiper, Peled and Penczek for branching
//! time). A set that leaves an enabled command out must
//!
//! - have no command that the formula can see;
//! - have none that closes a cycle of its process, or it could put the others off for ever;
//! - have only one command, if the formula sees when a choice is made;
//! - under fairness, be owed its turn, and change nothing that a process now waits for: a run is
//!   fair to a waiting process because of the moments at which it cannot move.

use super::forgetting::Forgetting;
use super::merging::Merged;
use super::stubborn::Stubborn;
use crate::ctl::{EventSpan, Guarded, Observation};
use crate::{Command, Commands, Condition, Label, Packed, ProcessId, Update};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_machine::VariableId;

pub(crate) struct Ample {
    merged: Merged,
    restraints: Restraints,
    forgetting: Option<Forgetting>,
}

#[derive(Clone)]
pub(super) struct Restraints {
    /// By position among the commands.
    pub barred: FixedBitSet,
    pub most_commands: usize,
    /// Under fairness, for each command: the locations of other processes whose guards read what it
    /// writes.
    waiters: Vec<Vec<(VariableId, i64)>>,
}

impl Ample {
    /// `None` where nothing can be gained, as for a net, whose cycles no process shows.
    pub fn new(model: &Guarded, observation: &Observation) -> Option<Self> {
        let commands = &model.commands;
        let is_event_lasting =
            model.event_span == EventSpan::UntilNextStep && !observation.signals.is_clear();
        if is_event_lasting
            || commands.processes.len() < 2
            || commands.commands.iter().any(|it| it.movement.is_none())
        {
            return None;
        }
        let conditions = observation.conditions.iter().copied().chain([&model.halt]);
        let sight = Sight::new(commands, conditions);
        let is_kept = |command: &Command| {
            let label = command.label.index();
            sight.sees(commands, command)
                || observation.signals.contains(label)
                || observation.sees_fairness && model.actors[label].is_none()
        };
        let kept = commands.commands.iter().filter(|it| is_kept(it));
        let kept: BTreeSet<_> = kept.map(|it| it.label).collect();
        let merged = Merged::new(commands, |label| kept.contains(&label));
        let commands = &merged.commands;
        let mut barred = FixedBitSet::with_capacity(commands.commands.len());
        for (position, command) in commands.commands.iter().enumerate() {
            let is_barred = command.cuts.is_some() || kept.contains(&command.label);
            barred.set(position, is_barred);
        }
        bar_cycles(commands, &mut barred);
        let restraints = Restraints {
            barred,
            most_commands: if observation.sees_branching {
                1
            } else {
                usize::MAX
            },
            waiters: match observation.sees_fairness {
                true => waiters(commands),
                false => vec![Vec::new(); commands.commands.len()],
            },
        };
        Some(Self {
            forgetting: Forgetting::new(commands, sight.variables),
            merged,
            restraints,
        })
    }

    pub fn system(&self) -> Stubborn<'_> {
        Stubborn::restrained(&self.merged.commands, self.restraints.clone())
            .with(self.forgetting.as_ref())
    }

    pub fn unfold(&self, label: Label, steps: &mut Vec<Label>) {
        self.merged.unfold(label, steps);
    }
}

impl Restraints {
    pub fn bars(&self, command: usize, packed: &Packed, state: &[u64]) -> bool {
        let mut waiters = self.waiters[command].iter();
        self.barred[command] || waiters.any(|&(control, at)| packed.read(state, control) == at)
    }
}

/// What some conditions depend on.
pub(super) struct Sight {
    pub variables: BTreeSet<VariableId>,
    /// The greatest parts that ask only where one process is. A move within one is not seen.
    places: Vec<(ProcessId, Condition)>,
}

impl Sight {
    pub fn new<'a>(commands: &Commands, conditions: impl Iterator<Item = &'a Condition>) -> Self {
        let (mut variables, mut places) = (BTreeSet::new(), Vec::new());
        let mut pending = Vec::from_iter(conditions);
        while let Some(condition) = pending.pop() {
            let mut own = BTreeSet::new();
            condition.each_variable(&mut |it| _ = own.insert(it));
            let process = (commands.processes).position(|it| own.iter().eq([&it.control]));
            match (process, condition) {
                (Some(process), _) => places.push((process, condition.clone())),
                (None, Condition::All(parts) | Condition::Any(parts)) => pending.extend(parts),
                (None, _) => variables.extend(own),
            }
        }
        Self { variables, places }
    }

    pub fn sees(&self, commands: &Commands, command: &Command) -> bool {
        let crosses = |(process, place): &(ProcessId, Condition)| {
            let holds = |at: usize| place.holds(&|_| at as i64);
            (command.movement)
                .is_some_and(|it| it.process == *process && holds(it.from) != holds(it.to))
        };
        !written(commands, command).is_disjoint(&self.variables) || self.places.iter().any(crosses)
    }
}

fn written(commands: &Commands, command: &Command) -> BTreeSet<VariableId> {
    let mut variables = BTreeSet::new();
    Update::each(&commands.effects(command), &mut |update| match *update {
        Update::Set(it, _) | Update::Add(it, _) | Update::Assign(it, _) => _ = variables.insert(it),
        Update::If { .. } => {}
    });
    variables
}

/// Bars the steps back of a depth-first search, so that each cycle of a process has a barred command.
fn bar_cycles(commands: &Commands, barred: &mut FixedBitSet) {
    let mut leaving: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for position in barred.zeroes() {
        if let Some(it) = commands.commands[position].movement {
            let steps = leaving.entry((it.process, it.from)).or_default();
            steps.push((position, (it.process, it.to)));
        }
    }
    let mut on_path = BTreeSet::new();
    while let Some((root, steps)) = leaving.pop_first() {
        let mut path = vec![(root, steps)];
        on_path.insert(root);
        while let Some((location, steps)) = path.last_mut() {
            match steps.pop() {
                Some((position, target)) if on_path.contains(&target) => barred.insert(position),
                Some((_, target)) => {
                    on_path.insert(target);
                    path.push((target, leaving.remove(&target).unwrap_or_default()));
                }
                None => {
                    on_path.remove(location);
                    path.pop();
                }
            }
        }
    }
}

fn waiters(commands: &Commands) -> Vec<Vec<(VariableId, i64)>> {
    let mut readers: BTreeMap<VariableId, BTreeSet<_>> = BTreeMap::new();
    for command in &commands.commands {
        let place = command.movement.map(|it| (it.process, it.from));
        let mut note = |variable| readers.entry(variable).or_default().extend(place);
        command.guard.each_variable(&mut note);
    }
    let of_command = |command: &Command| {
        let written = written(commands, command);
        let places = written.iter().filter_map(|it| readers.get(it)).flatten();
        let others = places.filter(|it| command.movement.is_none_or(|own| own.process != it.0));
        let others = others.map(|&(process, at)| (commands.processes[process].control, at as i64));
        others.collect()
    };
    commands.commands.iter().map(of_command).collect()
}
