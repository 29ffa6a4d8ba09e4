//! Resets a variable once no process can come to a command that names it.
//!
//! States that differ only in such leftovers have the same futures. Without this, each finished
//! phase of a program would multiply the states of all that follow.

use crate::{Command, Commands, Packed, ProcessId, Update};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

#[derive(Clone)]
pub(super) struct Forgetting {
    /// For each command, the variables that its process then leaves behind for good.
    left_behind: Vec<Vec<VariableId>>,
    users: IndexVec<VariableId, Vec<User>>,
}

#[derive(Clone)]
struct User {
    control: VariableId,
    /// The locations from which a use lies ahead.
    ahead: FixedBitSet,
}

impl Forgetting {
    /// Those that are `watched` from outside are kept. `None` if all are.
    pub fn new(commands: &Commands, mut watched: BTreeSet<VariableId>) -> Option<Self> {
        commands.end.each_variable(&mut |it| _ = watched.insert(it));
        watched.extend(commands.processes.iter().map(|it| it.control));
        let mut sites: BTreeMap<(VariableId, ProcessId), Vec<usize>> = BTreeMap::new();
        for command in &commands.commands {
            each_variable(command, &mut |variable| match command.movement {
                Some(it) => (sites.entry((variable, it.process)).or_default()).push(it.from),
                None => _ = watched.insert(variable),
            });
        }
        sites.retain(|key, _| !watched.contains(&key.0));
        let courses = commands.courses();
        let mut forgetting = Self {
            left_behind: vec![Vec::new(); commands.commands.len()],
            users: commands.variables.iter().map(|_| Vec::new()).collect(),
        };
        for ((variable, process), locations) in sites {
            let ahead = courses[process].leading_to(locations);
            for command in courses[process].exits_of(&ahead) {
                forgetting.left_behind[command].push(variable);
            }
            let control = commands.processes[process].control;
            forgetting.users[variable].push(User { control, ahead });
        }
        let forgets = forgetting.left_behind.iter().any(|it| !it.is_empty());
        forgets.then_some(forgetting)
    }

    /// `state` is what the command at this position has led to.
    pub fn apply(&self, command: usize, packed: &Packed, state: &mut [u64]) {
        for &variable in &self.left_behind[command] {
            let is_ahead = |it: &User| it.ahead[packed.read(state, it.control) as usize];
            if !self.users[variable].iter().any(is_ahead) {
                let initial = packed.commands().variables[variable].initial;
                let written = packed.layout().write(state, variable, initial);
                written.expect("each field has room for its first value");
            }
        }
    }
}

fn each_variable(command: &Command, visit: &mut impl FnMut(VariableId)) {
    command.guard.each_variable(visit);
    Update::each_variable(&command.updates, visit);
}
