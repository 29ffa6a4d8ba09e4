//! Explores guarded commands with a map of unpacked states, sharing no logic with the engine.

use std::collections::{BTreeMap, VecDeque};
use threadchart_explore::{Command, Commands, Label, Update};

type State = Vec<i64>;

#[derive(Default)]
pub struct Naive {
    pub depths: BTreeMap<State, usize>,
    pub firings: u64,
    pub deadlocks: Vec<State>,
    pub is_cut: bool,
}

impl Naive {
    /// `None` if there are more than `most` states.
    pub fn explore(commands: &Commands, most: usize) -> Option<Self> {
        let mut naive = Self::default();
        let mut pending = VecDeque::from([initial(commands)]);
        naive.depths.insert(initial(commands), 0);
        while let Some(state) = pending.pop_front() {
            let steps = commands
                .commands
                .iter()
                .filter_map(|it| Some((it, fire(commands, it, &state)?)));
            let steps: Vec<_> = steps.collect();
            if steps.is_empty() && !commands.end.holds(&|it| state[it.index()]) {
                naive.deadlocks.push(state.clone());
            }
            let depth = naive.depths[&state] + 1;
            for (command, next) in steps {
                naive.is_cut |= command.cuts.is_some();
                naive.firings += u64::from(command.cuts.is_none());
                naive.depths.entry(next.clone()).or_insert_with(|| {
                    pending.push_back(next);
                    depth
                });
            }
            if naive.depths.len() > most {
                return None;
            }
        }
        Some(naive)
    }
}

pub fn replay(commands: &Commands, labels: &[Label]) -> State {
    labels.iter().fold(initial(commands), |state, label| {
        fire(commands, &commands.commands[label.index()], &state).expect("a step is not enabled")
    })
}

pub fn initial(commands: &Commands) -> State {
    commands.variables.iter().map(|it| it.initial).collect()
}

pub fn fire(commands: &Commands, command: &Command, state: &State) -> Option<State> {
    let movement = command
        .movement
        .map(|it| (commands.processes[it.process].control.index(), it));
    let is_there = movement.is_none_or(|(control, it)| state[control] == it.from as i64);
    (is_there && command.guard.holds(&|it| state[it.index()])).then(|| {
        let mut next = state.clone();
        run(&command.updates, &mut next);
        if let Some((control, it)) = movement {
            next[control] = it.to as i64;
        }
        next
    })
}

fn run(updates: &[Update], state: &mut State) {
    for update in updates {
        match update {
            Update::Set(variable, value) => state[variable.index()] = *value,
            Update::Add(variable, amount) => state[variable.index()] += amount,
            Update::Assign(variable, sum) => {
                state[variable.index()] = sum.value(&|it| state[it.index()])
            }
            Update::If {
                condition, then, ..
            } if condition.holds(&|it| state[it.index()]) => run(then, state),
            Update::If { otherwise, .. } => run(otherwise, state),
        }
    }
}
