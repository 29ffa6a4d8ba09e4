//! Finds the deadlocks of guarded commands, with or without reduction.
//!
//! Each reduction keeps every dead state: [`groups`] that share nothing are explored alone,
//! [`merging`] skips steps that no one can notice, and [`stubborn`] sets spare most of the orders
//! of steps that commute. With the restraints in [`ample`], the last two keep a formula too.
//! [`forgetting`] keeps formulas, and whether there is a deadlock, but not how many there are.

mod ample;
mod coarse;
mod course;
mod forgetting;
mod groups;
mod merging;
mod stubborn;
mod uses;

use crate::system::replay;
use crate::{
    Commands, Condition, Counts, Label, Limit, Limits, Packed, Progress, Trace, Until, survey,
};
pub(crate) use ample::Ample;
pub use coarse::PrivateFlags;
use forgetting::Forgetting;
use merging::Merged;
use std::collections::BTreeSet;
pub(crate) use stubborn::Stubborn;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Every reachable state and every firing is counted.
    Off,
    On,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlocks {
    pub counts: Counts,
    pub witness: Option<Witness>,
}

/// A path to a dead state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub labels: Vec<Label>,
    pub values: IndexVec<VariableId, i64>,
    /// False if the limits did not suffice to rule a shorter one out.
    pub is_shortest: bool,
}

pub fn deadlocks(
    commands: &Commands,
    reduction: Reduction,
    limits: Limits,
    progress: Progress,
) -> Deadlocks {
    if reduction == Reduction::Off {
        let mut packed = Packed::new(commands);
        let found = survey(&mut packed, limits, Until::Exhausted, progress);
        let witness = found.to_deadlock.map(|it| Witness::of(it, &packed));
        return Deadlocks {
            counts: found.counts,
            witness,
        };
    }
    let groups = groups::split(commands);
    let first = match &groups[..] {
        [only] => first_deadlock(only, limits, progress),
        _ => None,
    };
    match first {
        None => all_deadlocks(groups, limits, progress),
        Some(first) if first.witness.is_none() => first,
        Some(first) => match all_deadlocks(groups, limits, progress) {
            all if all.witness.is_some() => all,
            all => Deadlocks {
                counts: Counts {
                    deadlocks: first.counts.deadlocks,
                    ..all.counts
                },
                ..first
            },
        },
    }
}

/// `None` if nothing can be forgotten.
fn first_deadlock(commands: &Commands, limits: Limits, progress: Progress) -> Option<Deadlocks> {
    let merged = Merged::new(commands, |_| false);
    let forgetting = Forgetting::new(&merged.commands, BTreeSet::new())?;
    let mut system = Stubborn::new(&merged.commands).with(Some(&forgetting));
    let found = survey(&mut system, limits, Until::FirstDeadlock, progress);
    let witness = found.to_deadlock.map(|Trace { labels, .. }| {
        let mut packed = Packed::new(&merged.commands);
        let state = replay(&mut packed, &labels).expect("what was forgotten guards no step");
        merged.restore(Witness::of(Trace { labels, state }, &packed))
    });
    Some(Deadlocks {
        counts: found.counts,
        witness,
    })
}

fn all_deadlocks(parts: Vec<Commands>, limits: Limits, progress: Progress) -> Deadlocks {
    let mut counts = Counts::default();
    let (mut dead, mut proper) = (1_u128, 1_u128);
    let mut groups = Vec::new();
    for commands in parts {
        let before = counts.states;
        if before >= limits.states.max(1) as u64 {
            counts.limit = Some(Limit::States);
            return Deadlocks {
                counts,
                witness: None,
            };
        }
        let left = Limits {
            states: limits.states - before as usize,
            ..limits
        };
        let (own, group) = Group::explore(commands, left, &|states| progress(before + states));
        counts.states += own.states;
        counts.transitions += own.transitions;
        counts.depth += own.depth;
        counts.limit = counts.limit.or(own.limit);
        if own.deadlocks + own.proper_ends == 0 {
            // This group never stops, so the whole never does, whatever the others do.
            counts.limit = own.limit;
            return Deadlocks {
                counts,
                witness: None,
            };
        }
        dead = dead.saturating_mul((own.deadlocks + own.proper_ends).into());
        proper = proper.saturating_mul(own.proper_ends.into());
        groups.push(group);
    }
    let clamped = |count: u128| u64::try_from(count).unwrap_or(u64::MAX);
    let witness = witness(&groups, limits);
    counts.proper_ends = clamped(proper);
    counts.deadlocks = match witness {
        Some(_) if dead == u128::MAX => u64::MAX,
        _ => clamped(dead - proper),
    };
    Deadlocks { counts, witness }
}

struct Group {
    commands: Commands,
    /// Both are paths with the merged steps put back.
    to_deadlock: Option<Witness>,
    to_proper_end: Option<Witness>,
}

impl Group {
    fn explore(commands: Commands, limits: Limits, progress: Progress) -> (Counts, Self) {
        let merged = Merged::new(&commands, |_| false);
        let mut system = Stubborn::new(&merged.commands);
        let found = survey(&mut system, limits, Until::Exhausted, progress);
        let [to_deadlock, to_proper_end] = [found.to_deadlock, found.to_proper_end]
            .map(|trace| Some(merged.restore(Witness::of(trace?, system.packed()))));
        (
            found.counts,
            Self {
                commands,
                to_deadlock,
                to_proper_end,
            },
        )
    }

    fn nearest_deadlock(&self, limits: Limits) -> Option<Witness> {
        Some(shortened(
            self.to_deadlock.as_ref()?,
            &self.commands,
            limits,
        ))
    }

    fn nearest_dead_state(&self, limits: Limits) -> Option<Witness> {
        let known = self.to_deadlock.iter().chain(&self.to_proper_end);
        let commands = Commands {
            end: Condition::FALSE,
            ..self.commands.clone()
        };
        Some(shortened(
            known.min_by_key(|it| it.labels.len())?,
            &commands,
            limits,
        ))
    }
}

/// A path of the fewest merged steps need not have the fewest steps. Stubborn sets alone keep a
/// reordering of every path to a dead state.
fn shortened(known: &Witness, commands: &Commands, limits: Limits) -> Witness {
    if known.is_shortest {
        return known.clone();
    }
    let mut system = Stubborn::new(commands);
    let found = survey(&mut system, limits, Until::FirstDeadlock, &|_| ());
    found
        .to_deadlock
        .map_or_else(|| known.clone(), |it| Witness::of(it, system.packed()))
}

/// Every group stops, and one of them in a deadlock.
fn witness(groups: &[Group], limits: Limits) -> Option<Witness> {
    if let [only] = groups {
        return only.nearest_deadlock(limits);
    }
    groups.iter().find(|it| it.to_deadlock.is_some())?;
    let mut parts: Vec<_> = groups
        .iter()
        .map(|it| it.nearest_dead_state(limits))
        .collect::<Option<_>>()?;
    let stuck = groups
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.nearest_deadlock(limits)?)));
    let stuck: Vec<_> = stuck.collect();
    let is_shortest = parts
        .iter()
        .chain(stuck.iter().map(|it| &it.1))
        .all(|it| it.is_shortest);
    let detour =
        |(at, it): &(usize, Witness)| it.labels.len().saturating_sub(parts[*at].labels.len());
    let (at, deadlock) = stuck.into_iter().min_by_key(detour)?;
    parts[at] = deadlock;
    let variables = groups[0].commands.variables.iter_enumerated();
    let values = variables.map(|(id, declared)| {
        let mut values = parts.iter().map(|it| it.values[id]);
        values
            .find(|&it| it != declared.initial)
            .unwrap_or(declared.initial)
    });
    Some(Witness {
        values: values.collect(),
        labels: parts
            .iter()
            .flat_map(|it| it.labels.iter().copied())
            .collect(),
        is_shortest,
    })
}

impl Witness {
    fn of(trace: Trace, packed: &Packed) -> Self {
        Self {
            labels: trace.labels,
            values: packed.layout().unpack(&trace.state),
            is_shortest: true,
        }
    }
}
