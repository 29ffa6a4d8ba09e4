//! Merges a step that is its process's only one, and that no one can notice, into the step before.

use super::Witness;
use crate::{Command, Commands, Label, Move, ProcessId};
use rustc_hash::{FxHashMap, FxHashSet};

type Location = (ProcessId, usize);

pub(super) struct Merged {
    pub commands: Commands,
    /// The step from each location that is passed through, and where that leads. No cycle is here.
    silent: FxHashMap<Location, (Label, usize)>,
    /// Where each step led before, if that has changed.
    targets: FxHashMap<Label, Location>,
}

impl Merged {
    /// The steps that are `kept` stay steps of their own.
    pub fn new(original: &Commands, kept: impl Fn(Label) -> bool) -> Self {
        let mut silent = silent_steps(original);
        silent.retain(|_, step| !kept(step.0));
        let mut ends: FxHashMap<Location, usize> = FxHashMap::default();
        let mut commands = original.clone();
        let mut targets = FxHashMap::default();
        for command in &mut commands.commands {
            let Some(Move { process, to, .. }) = &mut command.movement else {
                continue;
            };
            let (mut passed, mut end) = (FxHashSet::default(), *to);
            while let Some(&(_, next)) = silent.get(&(*process, end)) {
                if let Some(&known) = ends.get(&(*process, end)) {
                    end = known;
                } else if passed.insert(end) {
                    end = next;
                } else {
                    silent.remove(&(*process, end));
                }
            }
            ends.extend(passed.into_iter().map(|it| ((*process, it), end)));
            if end != *to {
                targets.insert(command.label, (*process, *to));
                *to = end;
            }
        }
        Self {
            commands,
            silent,
            targets,
        }
    }

    /// Puts the merged steps back.
    pub fn restore(&self, witness: Witness) -> Witness {
        let mut labels = Vec::new();
        for label in witness.labels {
            self.unfold(label, &mut labels);
        }
        Witness {
            labels,
            is_shortest: self.targets.is_empty(),
            ..witness
        }
    }

    /// Adds the step, and those that were merged into it.
    pub fn unfold(&self, label: Label, labels: &mut Vec<Label>) {
        labels.push(label);
        let mut at = self.targets.get(&label).copied();
        while let Some((process, location)) = at {
            let step = self.silent.get(&(process, location));
            labels.extend(step.map(|it| it.0));
            at = step.map(|it| (process, it.1));
        }
    }
}

fn silent_steps(commands: &Commands) -> FxHashMap<Location, (Label, usize)> {
    let observed = commands.observed_locations();
    let mut leaving: FxHashMap<Location, Vec<(&Command, usize)>> = FxHashMap::default();
    for command in &commands.commands {
        if let Some(Move { process, from, to }) = command.movement {
            leaving
                .entry((process, from))
                .or_default()
                .push((command, to));
        }
    }
    let silent = leaving.into_iter().filter_map(|((process, from), steps)| {
        let [(command, to)] = steps[..] else {
            return None;
        };
        command
            .is_local(&observed)
            .then_some(((process, from), (command.label, to)))
    });
    silent.collect()
}
