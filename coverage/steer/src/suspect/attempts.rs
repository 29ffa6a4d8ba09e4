//! The holds that can bring a finding about.

use super::{Part, Sort, Suspect};
use crate::atlas::Role;
use crate::{Hold, Objects, Until, Whose};
use std::time::Duration;
use threadchart_ir::Location;

/// How many ways of steering there are for each.
pub const ATTEMPTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(2);

impl Suspect<'_> {
    /// Those of one of the [`ATTEMPTS`], counted from 0.
    pub fn holds(&self, attempt: usize) -> Vec<Hold> {
        let (first, others) = (&self.parts[0], &self.parts[1..]);
        let hold = |at, until| Hold::new(at, until, PATIENCE);
        let behind = |leader: &Part, part: &Part| hold(part.at, Until::Blocked(leader.at));
        let mut holds = match (self.sort, attempt) {
            (Sort::LockCycle, 0) => self.meeting(Objects::Crossed),
            (Sort::LockCycle, 1) => [self.meeting(Objects::Crossed), self.early_meeting()].concat(),
            (Sort::LockCycle, _) => [self.meeting(Objects::Any), self.early_meeting()].concat(),
            (Sort::Race | Sort::LostUpdate, 0) => self.meeting(Objects::Same),
            // One of the two is held, since holding the other may be what keeps them apart.
            (Sort::Race | Sort::LostUpdate, _) => {
                let mut holds = self.meeting(Objects::Same);
                let hasty = (holds.len() > 1).then_some(attempt % 2);
                for (index, hold) in holds.iter_mut().enumerate() {
                    hold.limit = if Some(index) == hasty {
                        Duration::ZERO
                    } else {
                        2 * PATIENCE
                    };
                }
                holds
            }
            (Sort::Relock, _) => self.writer_between_reads(attempt),
            (Sort::BlockedHolder, 0) | (Sort::Waits, 1) => {
                others.iter().map(|it| behind(first, it)).collect()
            }
            // The holder must not get by while the other is still on its way, or already done.
            (Sort::BlockedHolder, 1) => {
                let sections = first.before.iter().zip(others.iter().cycle());
                let waiting = sections.map(|(&at, other)| hold(at, Until::Reached(other.at)));
                others
                    .iter()
                    .map(|it| behind(first, it))
                    .chain(waiting)
                    .collect()
            }
            // The waiter must test its condition before another thread makes it true.
            (Sort::Waits, 0) => {
                let locks = first.before.iter().flat_map(|&it| self.atlas.objects(it));
                let mut sections = self.atlas.users(locks, Role::Lock);
                sections.retain(|it| self.parts.iter().all(|part| !part.before.contains(it)));
                let waiting = |at| hold(at, Until::Blocked(first.at));
                sections.into_iter().map(waiting).collect()
            }
            (Sort::Waits, 2) => others.iter().take(1).map(|it| behind(it, first)).collect(),
            (Sort::KeptLock, 0 | 1) => self.orders_of_takers(attempt == 0),
            _ => Vec::new(),
        };
        holds.dedup();
        holds
    }

    fn meeting(&self, objects: Objects) -> Vec<Hold> {
        let hold = |(index, part): (usize, &Part)| {
            let others = self.parts.iter().enumerate().filter(|it| it.0 != index);
            let until = Until::Met(others.map(|it| it.1.at).collect(), objects);
            Hold {
                after: part.before.clone(),
                ..Hold::new(part.at, until, PATIENCE)
            }
        };
        self.parts.iter().enumerate().map(hold).collect()
    }

    /// Before the first locks, since a thread may need another's first lock on its way there.
    fn early_meeting(&self) -> Vec<Hold> {
        let firsts: Vec<_> = self
            .parts
            .iter()
            .filter_map(|it| it.before.first().copied())
            .collect();
        let hold = |index| {
            let mut others = firsts.clone();
            Hold::new(
                others.remove(index),
                Until::Met(others, Objects::Any),
                PATIENCE,
            )
        };
        (0..firsts.len()).map(hold).collect()
    }

    /// A second read blocks only behind a writer, which the finding does not name.
    fn writer_between_reads(&self, attempt: usize) -> Vec<Hold> {
        let (atlas, reader) = (self.atlas, &self.parts[0]);
        let writers = atlas.users(atlas.objects(reader.at), Role::LockAlone);
        let is_exclusive = |&it: &Location| atlas.has(it, Role::LockAlone);
        let needs_writer = !is_exclusive(&reader.at) && !reader.before.iter().all(is_exclusive);
        let (Some(&first), true) = (writers.first(), needs_writer) else {
            return Vec::new();
        };
        let again = |until, limit| Hold {
            after: reader.before.clone(),
            ..Hold::new(reader.at, until, limit)
        };
        let waiting = |at| Hold::new(at, Until::Reached(reader.at), PATIENCE);
        let meeting = |other| Until::Met(vec![other], Objects::Same);
        match attempt {
            0 => vec![again(Until::Blocked(first), PATIENCE), waiting(first)],
            1 => {
                let writers = writers.into_iter().map(waiting);
                writers.chain([again(Until::Time, PATIENCE / 4)]).collect()
            }
            _ => vec![
                again(meeting(first), PATIENCE),
                Hold::new(first, meeting(reader.at), PATIENCE),
            ],
        }
    }

    /// Has the thread of the finding take the lock before all others, or after one of them.
    fn orders_of_takers(&self, goes_first: bool) -> Vec<Hold> {
        let (Some(&section), keeper) = (self.goals().first(), self.parts[0].thread) else {
            return Vec::new();
        };
        if !goes_first {
            let hold = Hold::new(section, Until::Passed(section, Whose::Any), PATIENCE);
            return vec![Hold {
                thread: keeper,
                ..hold
            }];
        }
        let takers = self.atlas.users(self.atlas.objects(section), Role::Lock);
        let takers = takers
            .into_iter()
            .filter(|&it| it != section || keeper != Whose::Any);
        let hold = |at| Hold::new(at, Until::Passed(section, keeper), PATIENCE);
        takers.map(hold).collect()
    }
}
