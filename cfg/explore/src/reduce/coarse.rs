//! A smaller model that has every finite run of guarded commands, as far as some questions see.
//!
//! A process stands still only after a step that someone can notice, and may then take any such
//! step that its local ones lead to. Loops and branches of local steps vanish, and with them the
//! threads that the questions have no part in. Dead states and endless runs are not kept.

use super::ample::Sight;
use crate::ctl::{Guarded, Proposition, Question};
use crate::{Command, Commands, Condition, Move, ProcessId, Update};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_machine::VariableId;

/// Each location gets the commands of all that it leads to, which can be quadratic.
const MOST_COMMANDS: usize = 200_000;

type Location = (ProcessId, usize);

/// What becomes of the variables that only one process has, and only sets and tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrivateFlags {
    Kept,
    /// Each test of one can go either way, which adds runs.
    Forgotten,
}

impl Guarded {
    /// A verdict that [survives fewer runs](Question::survives_fewer_runs) carries over from the
    /// result. Its runs lack steps, so they are no evidence.
    pub fn coarsen(&mut self, questions: &[Question], flags: PrivateFlags) {
        let propositions = || questions.iter().flat_map(|it| &it.propositions);
        let conditions = propositions().filter_map(|it| match it {
            Proposition::State(condition) => Some(condition),
            _ => None,
        });
        let sight = Sight::new(&self.commands, conditions.chain([&self.halt]));
        if flags == PrivateFlags::Forgotten {
            forget_private_flags(&mut self.commands, &sight);
        }
        let observed = self.commands.observed_locations();
        let is_local = |command: &Command| {
            let is_event = |it: &Proposition| matches!(it, Proposition::Event(all) if all.contains(command.label.index()));
            command.is_local(&observed)
                && !sight.sees(&self.commands, command)
                && !propositions().any(is_event)
        };
        if let Some(commands) = without_local_steps(&self.commands, is_local) {
            self.commands.commands = commands;
        }
    }
}

fn forget_private_flags(commands: &mut Commands, sight: &Sight) {
    // The only process that has each, or `None` if it is to be kept.
    let mut owners: BTreeMap<VariableId, Option<ProcessId>> = BTreeMap::new();
    let mut note = |variable, process| {
        let owner = owners.entry(variable).or_insert(process);
        *owner = owner.filter(|_| *owner == process);
    };
    for command in &commands.commands {
        let process = command.movement.map(|it| it.process);
        command.guard.each_variable(&mut |it| note(it, process));
        for update in &command.updates {
            let is_plain = matches!(update, Update::Set(..));
            Update::each_variable(std::slice::from_ref(update), &mut |it| {
                note(it, process.filter(|_| is_plain))
            });
        }
    }
    let controls = commands.processes.iter().map(|it| it.control);
    controls
        .chain(sight.variables.iter().copied())
        .for_each(|it| note(it, None));
    let is_forgotten = |variable| owners.get(&variable).is_some_and(Option::is_some);
    for command in &mut commands.commands {
        let kept = command.guard.conjuncts().iter().filter(|conjunct| {
            let mut is_kept = true;
            conjunct.each_variable(&mut |it| is_kept &= !is_forgotten(it));
            is_kept
        });
        command.guard = Condition::all(kept.cloned().collect::<Vec<_>>());
        command
            .updates
            .retain(|it| !matches!(*it, Update::Set(variable, _) if is_forgotten(variable)));
    }
}

/// `None` if there would be too many.
fn without_local_steps(
    commands: &Commands,
    is_local: impl Fn(&Command) -> bool,
) -> Option<Vec<Command>> {
    let mut local: BTreeMap<Location, Vec<Location>> = BTreeMap::new();
    let mut noticed: BTreeMap<Location, Vec<(&Command, Move)>> = BTreeMap::new();
    for command in &commands.commands {
        let step = command.movement?;
        match is_local(command) {
            true => local
                .entry((step.process, step.from))
                .or_default()
                .push((step.process, step.to)),
            false => noticed
                .entry((step.process, step.from))
                .or_default()
                .push((command, step)),
        }
    }
    let firsts = commands.processes.iter_enumerated();
    let firsts = firsts.map(|(id, it)| (id, commands.variables[it.control].initial as usize));
    let targets = noticed.values().flatten().map(|it| (it.1.process, it.1.to));
    let mut all = Vec::new();
    for stop in BTreeSet::from_iter(firsts.chain(targets)) {
        let (mut seen, mut pending) = (BTreeSet::from([stop]), vec![stop]);
        while let Some(location) = pending.pop() {
            pending.extend(
                local
                    .get(&location)
                    .into_iter()
                    .flatten()
                    .filter(|&&it| seen.insert(it)),
            );
            all.extend(
                noticed
                    .get(&location)
                    .into_iter()
                    .flatten()
                    .map(|&(command, step)| Command {
                        movement: Some(Move {
                            from: stop.1,
                            ..step
                        }),
                        ..command.clone()
                    }),
            );
        }
        (all.len() <= MOST_COMMANDS).then_some(())?;
    }
    Some(all)
}
