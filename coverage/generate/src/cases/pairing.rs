//! Watches a run, and says which synchronisation edges it exercises.

use super::goal::Meeting;
use super::position::Position;
use super::stage::{Move, Stage};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::Location;
use threadchart_machine::{Deed, RegionId, Resource, keeps_order};
use threadchart_pcfg::{EdgeKind, ObjectKind};

/// The first end of an edge that may yet get its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Giver {
    region: RegionId,
    /// `None` for the environment.
    site: Option<Location>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pairing {
    /// Oldest first: the last section of a lock, the messages of a channel, the permits that a
    /// semaphore was given, the count-downs of a latch, the arrivals at a barrier, what set a flag.
    pending: BTreeMap<Resource, Vec<Giver>>,
    /// How many of its first permits each semaphore has lost.
    spent: BTreeMap<Resource, u32>,
    waiting: BTreeMap<RegionId, Resource>,
    /// What has spawned or woken a region that has not yet gone on.
    causes: BTreeMap<RegionId, Vec<Giver>>,
    /// Those that have ended, and were not joined since.
    ended: BTreeSet<RegionId>,
}

impl Pairing {
    /// `before` is the position in which the step is taken.
    pub fn watch(
        &mut self,
        stage: &Stage,
        before: &Position,
        step: Move,
        mut met: impl FnMut(Meeting),
    ) {
        let (trace, region) = (stage.trace(step), stage.mover(step));
        let me = Giver {
            region,
            site: trace.site,
        };
        let mut meet = |kind, giver: Giver, to: Option<Location>| {
            let is_between_threads = stage.are_two(giver.region, region)
                || matches!(kind, EdgeKind::Spawn | EdgeKind::Join);
            if let (Some(from), Some(to), true) = (giver.site, to, is_between_threads) {
                met(Meeting { kind, from, to });
            }
        };
        match &trace.deed {
            Deed::Locks { lock, reenters } if !before.holds(stage, reenters) => {
                let last = self.pending.insert(*lock, vec![me]);
                last.into_iter()
                    .flatten()
                    .for_each(|it| meet(EdgeKind::Lock, it, me.site));
            }
            Deed::Retakes(locks) => {
                // A waiter that gets the lock back comes between two sections, and opens none.
                for lock in locks {
                    self.pending.remove(lock);
                }
            }
            Deed::Sends {
                channel: object, ..
            }
            | Deed::GivesPermit(object)
            | Deed::SetsFlag(object) => self.add(*object, me),
            Deed::CountsDown { latch, contributes } if before.holds(stage, contributes) => {
                self.add(*latch, me)
            }
            Deed::Withdraws(channel) => drop(self.pending.remove(channel)),
            Deed::Receives(channel) => {
                let message = self.receive(stage, *channel);
                message
                    .into_iter()
                    .for_each(|it| meet(EdgeKind::Channel, it, me.site));
            }
            Deed::Enlists(condition) => drop(self.waiting.insert(region, *condition)),
            Deed::Notifies(condition, woken) => self.wake(*condition, *woken, &[me]),
            Deed::Arrives { barrier, is_last } => {
                self.add(*barrier, me);
                self.waiting.insert(region, *barrier);
                if before.holds(stage, is_last) {
                    let arrivals = self.pending.remove(barrier).unwrap_or_default();
                    self.wake(*barrier, None, &arrivals);
                }
            }
            Deed::Passes(objects) => {
                let signals = self.pass(stage, region, objects);
                signals
                    .into_iter()
                    .for_each(|it| meet(EdgeKind::Signal, it, me.site));
            }
            Deed::GivesUp => drop(self.waiting.remove(&region)),
            Deed::Spawns(child) => {
                self.ended.remove(child);
                self.causes.entry(*child).or_insert_with(|| vec![me]);
            }
            Deed::Starts => {
                let spawns = self.causes.remove(&region).into_iter().flatten();
                spawns.for_each(|it| meet(EdgeKind::Spawn, it, stage.entry_of(region)));
            }
            Deed::Joins { regions, all } => {
                let ended = regions.iter().filter(|it| self.ended.contains(it));
                let ended: Vec<_> = ended.take(if *all { usize::MAX } else { 1 }).collect();
                for &region in ended {
                    let site = stage.exit_of(region);
                    meet(EdgeKind::Join, Giver { region, site }, me.site);
                    // A join of one among several takes each in turn.
                    if !all && regions.len() > 1 {
                        self.ended.remove(&region);
                    }
                }
            }
            _ => {}
        }
        if stage.ends_thread(step) {
            self.ended.insert(region);
            self.causes.remove(&region);
        }
    }

    fn add(&mut self, object: Resource, giver: Giver) {
        self.pending.entry(object).or_default().push(giver);
    }

    fn take_oldest(&mut self, object: Resource) -> Option<Giver> {
        let pending = self.pending.get_mut(&object)?;
        (!pending.is_empty()).then(|| pending.remove(0))
    }

    /// `None` too if the channel's order leaves a doubt about whose message it is.
    fn receive(&mut self, stage: &Stage, channel: Resource) -> Option<Giver> {
        let messages = self.pending.get_mut(&channel)?;
        if !keeps_order(&stage.pcfg.objects[channel.object])
            && messages.iter().any(|it| *it != messages[0])
        {
            messages.iter_mut().for_each(|it| it.site = None);
        }
        self.take_oldest(channel)
    }

    fn wake(&mut self, object: Resource, only: Option<RegionId>, signals: &[Giver]) {
        self.waiting.retain(|&waiter, awaited| {
            let is_woken = *awaited == object && only.is_none_or(|it| it == waiter);
            if is_woken {
                self.causes.insert(waiter, signals.to_vec());
            }
            !is_woken
        });
    }

    /// The signals that let a wait end.
    fn pass(&mut self, stage: &Stage, region: RegionId, objects: &[Resource]) -> Vec<Giver> {
        let Some(&first) = objects.first() else {
            return Vec::new();
        };
        let object = &stage.pcfg.objects[first.object];
        match object.kind {
            ObjectKind::Latch => self.pending.get(&first).cloned().unwrap_or_default(),
            ObjectKind::Flag => {
                Vec::from_iter(self.pending.get(&first).and_then(|it| it.first().copied()))
            }
            ObjectKind::Semaphore => {
                let spent = self.spent.entry(first).or_default();
                if *spent < object.size.unwrap_or(0) {
                    *spent += 1;
                    return Vec::new();
                }
                Vec::from_iter(self.take_oldest(first))
            }
            _ => self.causes.remove(&region).unwrap_or_default(),
        }
    }
}
