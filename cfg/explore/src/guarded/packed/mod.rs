//! Guarded commands as a [`System`]: found by their fields' values, and run by masks.

mod rule;
mod sieve;

use super::{Command, Commands, Condition, Update};
use crate::layout::Field;
use crate::system::{by_width, width};
use crate::{Layout, Overflow, Repacking, Successors, System};
use rule::Rule;
use sieve::{SIEVE_COMMANDS, Sieve};
use std::collections::BTreeMap;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

/// With more commands that belong to no process, the tables of their sieves would outgrow the caches.
const MOST_SIEVED: usize = 1024;

pub struct Packed<'a> {
    commands: &'a Commands,
    layout: Layout,
    /// One for each command.
    rules: Vec<Rule>,
    /// Each command is in an index or in a sieve.
    indexes: Vec<Index>,
    sieves: Vec<Sieve>,
}

/// The commands that may be enabled at each value of a field. The last list also serves all
/// greater values.
struct Index {
    field: Field,
    lists: Vec<Vec<u32>>,
}

impl<'a> Packed<'a> {
    pub fn new(commands: &'a Commands) -> Self {
        Self::with_layout(commands, layout(commands))
    }

    fn with_layout(commands: &'a Commands, layout: Layout) -> Self {
        let mut tested: IndexVec<VariableId, usize> =
            commands.variables.iter().map(|_| 0).collect();
        for command in &commands.commands {
            command.guard.each_variable(&mut |it| tested[it] += 1);
        }
        let mut indexes: BTreeMap<Option<VariableId>, Index> = BTreeMap::new();
        let lone = commands
            .commands
            .iter()
            .filter(|it| it.movement.is_none())
            .count();
        let (sieved, indexed): (Vec<_>, Vec<_>) = (0..)
            .zip(&commands.commands)
            .partition(|(_, it)| it.movement.is_none() && lone <= MOST_SIEVED);
        for (position, command) in indexed {
            let (key, value, values) = match command.movement {
                Some(movement) => {
                    let process = &commands.processes[movement.process];
                    (
                        Some(process.control),
                        movement.from,
                        process.locations.len(),
                    )
                }
                None => match needed(command, &layout).min_by_key(|&it| tested[it]) {
                    Some(variable) => (Some(variable), 1, 2),
                    None => (None, 0, 1),
                },
            };
            let index = indexes.entry(key).or_insert_with(|| Index {
                field: key.map(|it| layout.field(it)).unwrap_or_default(),
                lists: vec![Vec::new(); values],
            });
            index.lists[value].push(position);
        }
        let rules = commands
            .commands
            .iter()
            .map(|it| Rule::new(commands, it, &layout));
        Self {
            commands,
            rules: rules.collect(),
            sieves: sieved
                .chunks(SIEVE_COMMANDS)
                .map(|it| Sieve::new(it, &layout))
                .collect(),
            layout,
            indexes: indexes.into_values().collect(),
        }
    }

    pub fn commands(&self) -> &'a Commands {
        self.commands
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline]
    pub fn read(&self, state: &[u64], variable: VariableId) -> i64 {
        self.layout.read(state, variable)
    }

    pub fn holds(&self, state: &[u64], condition: &Condition) -> bool {
        condition.holds(&|it| self.read(state, it))
    }

    /// Whether the guard of the command at this position holds, wherever its process is.
    #[inline]
    pub fn admits(&self, command: usize, state: &[u64]) -> bool {
        self.rules[command].admits::<0>(&self.layout, state)
    }

    /// Adds the successor by an enabled command.
    pub fn fire(&self, command: usize, state: &[u64], out: &mut Successors) {
        self.rules[command].fire::<0>(&self.layout, state, out);
    }

    /// Shows `visit` the position of each enabled command.
    pub fn each_enabled(&self, state: &[u64], visit: impl FnMut(usize)) {
        self.enabled::<0>(state, visit);
    }

    pub fn has_enabled(&self, state: &[u64]) -> bool {
        let indexed = self.indexes.iter().flat_map(|it| it.candidates(state));
        let sieved = self.sieves.iter().flat_map(|it| &it.commands);
        indexed
            .chain(sieved)
            .any(|&it| self.admits(it as usize, state))
    }

    #[inline(always)]
    fn enabled<const W: usize>(&self, state: &[u64], mut visit: impl FnMut(usize)) {
        let admits = |command: usize| self.rules[command].admits::<W>(&self.layout, state);
        for index in &self.indexes {
            for &command in index.candidates(state) {
                if admits(command as usize) {
                    visit(command as usize);
                }
            }
        }
        for sieve in &self.sieves {
            let mut passing = sieve.passing::<W>(state);
            while passing != 0 {
                let bit = passing.trailing_zeros();
                passing &= passing - 1;
                let command = sieve.commands[bit as usize] as usize;
                if sieve.unsure >> bit & 1 == 0 || admits(command) {
                    visit(command);
                }
            }
        }
    }

    fn fire_all<const W: usize>(&self, state: &[u64], out: &mut Successors) {
        let state = &state[..width::<W>(state.len())];
        self.enabled::<W>(
            state,
            #[inline(always)]
            |command| self.rules[command].fire::<W>(&self.layout, state, out),
        );
    }
}

impl System for Packed<'_> {
    fn initial(&self) -> Vec<u64> {
        self.layout
            .pack(self.commands.variables.iter().map(|it| it.initial))
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        by_width!(state.len(), self.fire_all(state, out));
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.holds(state, &self.commands.end)
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        let repacking = self.layout.widen(overflows)?;
        *self = Self::with_layout(self.commands, self.layout.clone());
        Some(repacking)
    }
}

impl Index {
    #[inline(always)]
    fn candidates(&self, state: &[u64]) -> &[u32] {
        &self.lists[(self.field.raw(state) as usize).min(self.lists.len() - 1)]
    }
}

/// The variables that must be above their least value for the command to be enabled.
fn needed(command: &Command, layout: &Layout) -> impl Iterator<Item = VariableId> {
    command.guard.conjuncts().iter().filter_map(|it| match *it {
        Condition::AtLeast(variable, least) if least > layout.field(variable).least => {
            Some(variable)
        }
        _ => None,
    })
}

/// Room for the constants that a variable is set to, and for a counter's bound. A counter that
/// has none starts small.
fn layout(commands: &Commands) -> Layout {
    let variables = &commands.variables;
    let mut ranges: IndexVec<VariableId, _> = variables
        .iter()
        .map(|it| (it.initial, it.initial))
        .collect();
    let mut admit = |variable: VariableId, low: i64, high: i64| {
        let (least, most) = &mut ranges[variable];
        (*least, *most) = (low.min(*least), high.max(*most));
    };
    for command in &commands.commands {
        if let Some(movement) = command.movement {
            let process = &commands.processes[movement.process];
            admit(process.control, 0, process.locations.len() as i64 - 1);
        }
        Update::each(&command.updates, &mut |update| match *update {
            Update::Set(variable, value) => admit(variable, value, value),
            Update::Add(variable, _) | Update::Assign(variable, _) => {
                admit(variable, 0, variables[variable].most.unwrap_or(1));
            }
            Update::If { .. } => {}
        });
    }
    Layout::new(ranges.into_iter().map(|(least, most)| least..=most))
}
