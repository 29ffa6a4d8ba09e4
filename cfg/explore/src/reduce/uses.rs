//! The ways in which commands use variables, and which ways interfere.

use crate::{Command, Commands, Condition, Update};
use std::collections::BTreeSet;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

/// The writers of a symbol with more values than this are not told apart by value.
const MOST_VALUES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Use {
    Raises(VariableId),
    Lowers(VariableId),
    /// What the command does can depend on the counter's not falling.
    NeedsHigh(VariableId),
    NeedsLow(VariableId),
    /// May write the symbol while it has this value, or whatever value it has.
    Writes(VariableId, Option<i64>),
    /// What the command does can depend on the symbol's keeping this value.
    NeedsEqual(VariableId, i64),
    NeedsUnequal(VariableId, i64),
}

/// What others must not do, for an enabled command to commute with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conflict {
    With(Use),
    /// Writing the symbol at its present value.
    Written(VariableId),
    /// Needing what the symbol loses when it takes this value.
    Becomes(VariableId, i64),
}

/// A *symbol* is only set to constants and compared with them, as a lock's holder is. While its
/// writers stand still it keeps its value, so a release interferes with nobody who waits. Every
/// other variable is a *counter*, whose sums commute.
pub(super) struct Uses<'a> {
    commands: &'a Commands,
    /// The values of each symbol.
    symbols: IndexVec<VariableId, Option<BTreeSet<i64>>>,
    is_tested: IndexVec<VariableId, bool>,
}

impl<'a> Uses<'a> {
    pub fn new(commands: &'a Commands) -> Self {
        let variables = commands.variables.iter();
        let mut symbols: IndexVec<VariableId, _> = variables
            .clone()
            .map(|it| Some(BTreeSet::from([it.initial])))
            .collect();
        let mut is_tested: IndexVec<VariableId, _> = variables.map(|_| false).collect();
        for command in &commands.commands {
            command.each_comparison(&mut |comparison| {
                comparison.each_variable(&mut |variable| {
                    is_tested[variable] = true;
                    if !matches!(comparison, Condition::Is(..) | Condition::IsNot(..)) {
                        symbols[variable] = None;
                    }
                });
            });
            Update::each(&commands.effects(command), &mut |update| match update {
                Update::Set(variable, value) => symbols[*variable]
                    .iter_mut()
                    .for_each(|it| it.extend([value])),
                Update::Add(variable, _) => symbols[*variable] = None,
                Update::Assign(variable, sum) => sum
                    .variables()
                    .chain([*variable])
                    .for_each(|it| symbols[it] = None),
                Update::If { .. } => {}
            });
        }
        Self {
            commands,
            symbols,
            is_tested,
        }
    }

    pub fn of(&self, command: &Command) -> (BTreeSet<Use>, BTreeSet<Conflict>) {
        let mut uses = BTreeSet::new();
        let mut conflicts = BTreeSet::new();
        command
            .guard
            .each_comparison(&mut |it| self.needs(it, &mut uses));
        let control = command
            .movement
            .map(|it| self.commands.processes[it.process].control);
        Update::each(
            &self.commands.effects(command),
            &mut |update| match *update {
                Update::Set(variable, _)
                    if Some(variable) == control && !self.is_tested[variable] => {}
                Update::Set(variable, value) if let Some(values) = &self.symbols[variable] => {
                    conflicts.extend([
                        Conflict::Written(variable),
                        Conflict::Becomes(variable, value),
                    ]);
                    if Some(variable) == control || values.len() > MOST_VALUES {
                        uses.insert(Use::Writes(variable, None));
                    } else {
                        let open = values
                            .iter()
                            .filter(|&&it| may_write(command, variable, it));
                        uses.extend(open.map(|&it| Use::Writes(variable, Some(it))));
                    }
                }
                Update::Set(variable, _) => uses.extend(overwrites(variable)),
                Update::Add(variable, 1..) => uses.extend([Use::Raises(variable)]),
                Update::Add(variable, _) => uses.extend([Use::Lowers(variable)]),
                Update::Assign(variable, ref sum) => {
                    uses.extend(overwrites(variable));
                    uses.extend(sum.variables().flat_map(reads));
                }
                Update::If { ref condition, .. } => {
                    for condition in [condition.clone(), !condition.clone()] {
                        condition.each_comparison(&mut |it| self.needs(it, &mut uses));
                    }
                }
            },
        );
        conflicts.extend(uses.iter().map(|it| it.conflict()));
        (uses, conflicts)
    }

    /// Someone must do one of these before a condition that is false can hold.
    pub fn enablers(&self, condition: &Condition) -> BTreeSet<Conflict> {
        let mut uses = BTreeSet::new();
        (!condition.clone()).each_comparison(&mut |it| self.needs(it, &mut uses));
        uses.into_iter().map(Use::conflict).collect()
    }

    /// What keeps a comparison true.
    fn needs(&self, comparison: &Condition, uses: &mut BTreeSet<Use>) {
        match *comparison {
            Condition::Is(it, value) if self.symbols[it].is_some() => {
                uses.extend([Use::NeedsEqual(it, value)])
            }
            Condition::IsNot(it, value) if self.symbols[it].is_some() => {
                uses.extend([Use::NeedsUnequal(it, value)])
            }
            Condition::AtLeast(it, _) => uses.extend([Use::NeedsHigh(it)]),
            Condition::AtMost(it, _) => uses.extend([Use::NeedsLow(it)]),
            _ => comparison.each_variable(&mut |it| uses.extend(reads(it))),
        }
    }
}

impl Use {
    fn conflict(self) -> Conflict {
        match self {
            Self::Raises(it) => Conflict::With(Self::NeedsLow(it)),
            Self::Lowers(it) => Conflict::With(Self::NeedsHigh(it)),
            Self::NeedsHigh(it) => Conflict::With(Self::Lowers(it)),
            Self::NeedsLow(it) => Conflict::With(Self::Raises(it)),
            Self::Writes(it, _) | Self::NeedsEqual(it, _) | Self::NeedsUnequal(it, _) => {
                Conflict::Written(it)
            }
        }
    }
}

impl Conflict {
    pub fn uses(self, value: impl Fn(VariableId) -> i64) -> impl Iterator<Item = Use> {
        let uses = match self {
            Self::With(only) => [Some(only), None],
            Self::Written(it) => [Some(value(it)), None].map(|value| Some(Use::Writes(it, value))),
            Self::Becomes(it, new) if new == value(it) => [None, None],
            Self::Becomes(it, new) => {
                [Use::NeedsEqual(it, value(it)), Use::NeedsUnequal(it, new)].map(Some)
            }
        };
        uses.into_iter().flatten()
    }
}

fn reads(counter: VariableId) -> [Use; 2] {
    [Use::NeedsHigh(counter), Use::NeedsLow(counter)]
}

fn overwrites(counter: VariableId) -> impl Iterator<Item = Use> {
    reads(counter)
        .into_iter()
        .chain([Use::Raises(counter), Use::Lowers(counter)])
}

/// Whether the command can write the symbol when it starts with that value.
fn may_write(command: &Command, symbol: VariableId, value: i64) -> bool {
    may_hold(&command.guard, symbol, value) && may_reach_write(&command.updates, symbol, value)
}

/// Up to its first write, the symbol still has the value.
fn may_reach_write(updates: &[Update], symbol: VariableId, value: i64) -> bool {
    updates.iter().any(|update| match update {
        Update::Set(variable, _) => *variable == symbol,
        Update::If {
            condition,
            then,
            otherwise,
        } => {
            may_reach_write(then, symbol, value) && may_hold(condition, symbol, value)
                || may_reach_write(otherwise, symbol, value)
                    && may_hold(&!condition.clone(), symbol, value)
        }
        Update::Add(..) | Update::Assign(..) => false,
    })
}

fn may_hold(condition: &Condition, symbol: VariableId, value: i64) -> bool {
    match condition {
        Condition::Is(variable, _) | Condition::IsNot(variable, _) if *variable == symbol => {
            condition.holds(&|_| value)
        }
        Condition::All(parts) => parts.iter().all(|it| may_hold(it, symbol, value)),
        Condition::Any(parts) => parts.iter().any(|it| may_hold(it, symbol, value)),
        _ => true,
    }
}
