//! `Barrier`. Each arrival gives its count to the wait of every other party of its round.

use __threadchart::{edge, steer, Kind, Origin, Site, WaitSet};
use std::fmt;
use std::sync::{Mutex, PoisonError};

pub struct Barrier {
    parties: usize,
    arrivals: Mutex<Vec<Site>>,
    waiters: WaitSet,
    origin: Origin,
}

pub struct BarrierWaitResult(bool);

impl Barrier {
    #[must_use]
    #[track_caller]
    pub const fn new(parties: usize) -> Self {
        Self {
            parties,
            arrivals: Mutex::new(Vec::new()),
            waiters: WaitSet::new(),
            origin: Origin::caller(),
        }
    }

    #[track_caller]
    pub fn wait(&self) -> BarrierWaitResult {
        let site = Site::caller();
        let _step = steer::step(site);
        let mut arrivals = self.arrivals.lock().unwrap_or_else(PoisonError::into_inner);
        arrivals.push(site);
        if arrivals.len() < self.parties {
            self.waiters.wait(arrivals, None);
            return BarrierWaitResult(false);
        }
        arrivals.sort_unstable();
        let by_site = || arrivals.chunk_by(Site::eq);
        for from in by_site() {
            for to in by_site().filter(|to| to[0] != from[0] || to.len() > 1) {
                edge(Kind::Signal, from[0], to[0], self.origin);
            }
        }
        arrivals.clear();
        self.waiters.signal(site, usize::MAX);
        BarrierWaitResult(true)
    }
}

impl BarrierWaitResult {
    #[must_use]
    pub fn is_leader(&self) -> bool {
        self.0
    }
}

impl fmt::Debug for Barrier {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        std::sync::Barrier::new(self.parties).fmt(out)
    }
}

impl fmt::Debug for BarrierWaitResult {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = out.debug_struct("BarrierWaitResult");
        fields.field("is_leader", &self.0).finish()
    }
}
