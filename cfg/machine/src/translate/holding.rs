//! Where a thread may hold each lock.

use super::step::{Objects, Operation, Outcome, Step};
use super::track::{Arc, SpotId, Track};
use fixedbitset::FixedBitSet;
use std::collections::BTreeMap;
use threadchart_pcfg::{LockMode, ObjectId};

/// It only spares the chart needless variables and actions: guards decide who does hold a lock.
#[derive(Debug)]
pub(super) struct Holding {
    spots: FixedBitSet,
    /// The thread may take the lock while it holds it.
    pub nests: bool,
    pub modes: Vec<LockMode>,
}

impl Holding {
    pub fn at(&self, spot: SpotId) -> bool {
        self.spots[spot.index()]
    }
}

pub(super) fn holdings(track: &Track) -> BTreeMap<ObjectId, Holding> {
    let mut acquisitions: BTreeMap<ObjectId, Vec<_>> = BTreeMap::new();
    for arc in &track.arcs {
        if let Step::Operation(Operation::Acquire(mode, Outcome::Done), locks) = &arc.act.step {
            for &lock in locks {
                let own = acquisitions.entry(lock).or_default();
                own.push((arc, *mode, locks));
            }
        }
    }
    let acquisitions = acquisitions.into_iter();
    let holdings = acquisitions.map(|(lock, all)| (lock, holding(track, lock, &all)));
    holdings.collect()
}

fn holding(track: &Track, lock: ObjectId, acquisitions: &[(&Arc, LockMode, &Objects)]) -> Holding {
    let mut modes: Vec<_> = acquisitions.iter().map(|it| it.1).collect();
    modes.sort_unstable();
    modes.dedup();
    let goes_on = |arc: &Arc| arc.from != track.end();
    let mut spots = FixedBitSet::with_capacity(track.spots.len());
    for &mode in &modes {
        let own = || acquisitions.iter().filter(|it| it.1 == mode);
        let frees = |arc: &Arc| match &arc.act.step {
            Step::Operation(Operation::Release(released), locks) if *released == mode => {
                locks.as_slice() == [lock] || own().all(|it| it.2 == locks)
            }
            _ => false,
        };
        let seeds: Vec<_> = own().map(|it| it.0.to).collect();
        spots |= track.after(&seeds, |arc| goes_on(arc) && !frees(arc));
    }
    let nests = acquisitions.iter().any(|it| spots[it.0.from.index()]);
    if nests {
        let seeds: Vec<_> = acquisitions.iter().map(|it| it.0.to).collect();
        spots = track.after(&seeds, goes_on);
    }
    Holding {
        spots,
        nests,
        modes,
    }
}
