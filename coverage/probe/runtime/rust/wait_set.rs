//! A condition variable that knows which signal ended each wait.
//!
//! The system's cannot say whom it woke, so this one chooses: the oldest waiter. It never wakes
//! one without a signal.

use crate::{Site, Stamp};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

#[derive(Default)]
pub struct WaitSet {
    waiters: Mutex<VecDeque<Arc<Waiter>>>,
}

#[derive(Default)]
struct Waiter {
    signal: OnceLock<Stamp>,
    woken: Condvar,
}

impl WaitSet {
    pub const fn new() -> Self {
        Self {
            waiters: Mutex::new(VecDeque::new()),
        }
    }

    /// Joins the waiters, drops `guard`, and blocks. Gives the signal, or `None` after `limit`.
    pub fn wait<G>(&self, guard: G, limit: Option<Duration>) -> Option<Stamp> {
        let waiter = self.join();
        drop(guard);
        self.block(&waiter, limit)
    }

    /// Gives the number of waits that it ended, which is at most `most`.
    pub fn signal(&self, site: Site, most: usize) -> usize {
        let mut waiters = self.waiters();
        let count = waiters.len().min(most);
        for waiter in waiters.drain(..count) {
            waiter.signal.get_or_init(|| Stamp::new(site));
            waiter.woken.notify_one();
        }
        count
    }

    fn join(&self) -> Arc<Waiter> {
        let waiter = Arc::default();
        self.waiters().push_back(Arc::clone(&waiter));
        waiter
    }

    fn block(&self, waiter: &Arc<Waiter>, limit: Option<Duration>) -> Option<Stamp> {
        let (waiters, woken) = (self.waiters(), &waiter.woken);
        let goes_on = |_: &mut _| waiter.signal.get().is_none();
        let mut waiters = match limit {
            Some(limit) => unpoisoned(woken.wait_timeout_while(waiters, limit, goes_on)).0,
            None => unpoisoned(woken.wait_while(waiters, goes_on)),
        };
        if waiter.signal.get().is_none() {
            waiters.retain(|other| !Arc::ptr_eq(other, waiter));
        }
        waiter.signal.get().copied()
    }

    fn waiters(&self) -> MutexGuard<'_, VecDeque<Arc<Waiter>>> {
        unpoisoned(self.waiters.lock())
    }
}

fn unpoisoned<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
