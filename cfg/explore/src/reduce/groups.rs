//! Splits commands into groups that share no variable.

use crate::{Command, Commands, Condition, Update};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// Each group has its own copy of the declarations, so further ones share these. Stubborn sets
/// still keep them apart.
const MOST_GROUPS: usize = 16;

/// At least one. A state of the whole is a proper end if it is one in each group.
pub(super) fn split(whole: &Commands) -> Vec<Commands> {
    // What names no variable belongs with a spare one.
    let spare = whole.variables.len();
    let mut linked = UnionFind::new(spare + 1);
    let mut link = |variables: Vec<usize>| {
        let first = variables.first().copied().unwrap_or(spare);
        for other in variables {
            linked.union(first, other);
        }
        first
    };
    let of_commands: Vec<_> = whole
        .commands
        .iter()
        .map(|it| link(variables_of(whole, it)))
        .collect();
    let ends = whole.end.conjuncts();
    let of_ends: Vec<_> = ends.iter().map(|it| link(variables_in(it))).collect();

    let mut numbers = FxHashMap::default();
    let mut parts: Vec<(Vec<Command>, Vec<Condition>)> = vec![Default::default()];
    for (command, variable) in whole.commands.iter().zip(of_commands) {
        let next = numbers.len() % MOST_GROUPS;
        let number = *numbers.entry(linked.find_mut(variable)).or_insert(next);
        parts.resize_with(parts.len().max(number + 1), Default::default);
        parts[number].0.push(command.clone());
    }
    for (end, variable) in ends.iter().zip(of_ends) {
        let number = numbers
            .get(&linked.find_mut(variable))
            .copied()
            .unwrap_or(0);
        parts[number].1.push(end.clone());
    }
    let groups = parts.into_iter().map(|(commands, ends)| Commands {
        variables: whole.variables.clone(),
        processes: whole.processes.clone(),
        commands,
        end: Condition::all(ends),
    });
    groups.collect()
}

fn variables_of(whole: &Commands, command: &Command) -> Vec<usize> {
    let mut variables = variables_in(&command.guard);
    Update::each_variable(&command.updates, &mut |it| variables.push(it.index()));
    variables.extend(
        command
            .movement
            .map(|it| whole.processes[it.process].control.index()),
    );
    variables
}

fn variables_in(condition: &Condition) -> Vec<usize> {
    let mut variables = Vec::new();
    condition.each_variable(&mut |it| variables.push(it.index()));
    variables
}
