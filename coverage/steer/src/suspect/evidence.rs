//! What counts as having seen a finding happen.

use super::{Sort, Suspect};
use crate::atlas::Role;
use crate::{Deadlock, Meeting, Performance, Stand};
use threadchart_ir::Location;
use threadchart_probe::messages::Manner;

impl Suspect<'_> {
    /// The goals that no thread came to.
    pub fn unreached(&self, performance: &Performance) -> Vec<Location> {
        let is_reached = |&goal: &Location| {
            let mut stands = performance.last_stands.iter();
            performance.reached.contains(&goal) || stands.any(|it| it.is_at(goal, self.atlas))
        };
        self.goals()
            .into_iter()
            .filter(|it| !is_reached(it))
            .collect()
    }

    /// Why threads that were last seen waiting at its places are not known to be stuck.
    pub fn near_miss(&self, performance: &Performance) -> Option<String> {
        let (waiting, moving): (Vec<_>, Vec<_>) =
            (performance.last_stands.iter().cloned()).partition(Stand::waits);
        let mover = moving
            .first()
            .filter(|_| !self.is_race() && self.cast(&waiting, &mut Vec::new()))?;
        let name =
            (mover.name.as_ref()).map_or("another thread".to_owned(), |it| format!("`{it}`"));
        Some(format!(
            "its threads were waiting at their places, but {name} could still end a wait"
        ))
    }

    /// Whether the real threads are stuck where the finding says.
    pub fn is_shown_by(&self, deadlock: &Deadlock) -> bool {
        let (stands, goals) = (&deadlock.stands, self.goals());
        match self.sort {
            Sort::Race | Sort::LostUpdate => false,
            Sort::KeptLock => stands.iter().any(|waiter| {
                // The holder must be done with its section, and not just blocked within it.
                let is_by_holder = stands.iter().any(|holder| {
                    waiter.waits_for(holder) && holder != waiter && self.is_within_section(holder)
                });
                waiter.opened.is_some_and(|it| goals.contains(&it)) && !is_by_holder
            }),
            _ => self.cast(stands, &mut Vec::new()),
        }
    }

    fn is_within_section(&self, stand: &Stand) -> bool {
        let pcfg = self.atlas.pcfg;
        let mut places = stand
            .place()
            .into_iter()
            .chain(stand.callers.iter().copied());
        let function = pcfg.function_at(self.parts[0].at);
        // In Rust the finding is that a task does wait within the section.
        !stand.callers.is_empty() && places.any(|it| pcfg.function_at(it) == function)
    }

    /// Finds a thread for each part, such that none waits for a thread that has no part.
    fn cast<'s>(&self, stands: &'s [Stand], chosen: &mut Vec<&'s Stand>) -> bool {
        let Some(part) = self.parts.get(chosen.len()) else {
            // A ring of threads that run the same code can be longer than the finding's.
            let has_part = |it: &Stand| self.parts.iter().any(|own| it.is_at(own.at, self.atlas));
            let is_among_them =
                |waiter: &&Stand| (stands.iter().filter(|it| waiter.waits_for(it))).all(has_part);
            return self.sort == Sort::Waits || chosen.iter().all(is_among_them);
        };
        for stand in stands.iter().filter(|it| it.is_at(part.at, self.atlas)) {
            if !chosen.iter().any(|it| std::ptr::eq(*it, stand)) {
                chosen.push(stand);
                if self.cast(stands, chosen) {
                    return true;
                }
                chosen.pop();
            }
        }
        false
    }

    /// Whether two threads stood at its two accesses of one object.
    pub fn is_shown_at(&self, Meeting(members): &Meeting) -> bool {
        let ([one, other], [first, second]) = (&members[..], &self.parts[..]) else {
            return false;
        };
        let pairs = [[one, other], [other, one]].into_iter();
        let mut pairs = pairs.filter(|it| [it[0].at, it[1].at] == [first.at, second.at]);
        let is_one_object = one.object.is_some() && one.object == other.object;
        is_one_object
            && pairs.any(|[updater, _]| match self.sort {
                Sort::Race => one.manner != Manner::OnSafeObject,
                Sort::LostUpdate => {
                    first.before.is_empty() && self.atlas.has(first.at, Role::Read)
                        || updater
                            .object
                            .is_some_and(|it| updater.carried.contains(&it))
                }
                _ => false,
            })
    }
}
