//! `Condvar`.

use super::{locking, mutex, MutexGuard};
use __threadchart::{steer, Kind, Origin, Site, WaitSet};
use std::fmt;
use std::sync::LockResult;
use std::time::{Duration, Instant};

pub struct Condvar {
    waiters: WaitSet,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitTimeoutResult(bool);

type Timed<'a, T> = LockResult<(MutexGuard<'a, T>, WaitTimeoutResult)>;

impl WaitTimeoutResult {
    #[must_use]
    pub fn timed_out(&self) -> bool {
        self.0
    }
}

impl Condvar {
    #[must_use]
    #[track_caller]
    pub const fn new() -> Self {
        Self {
            waiters: WaitSet::new(),
            origin: Origin::caller(),
        }
    }

    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        locking::map(self.wait_at(Site::caller(), guard, None), |it| it.0)
    }

    #[track_caller]
    pub fn wait_while<'a, T, F>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: F,
    ) -> LockResult<MutexGuard<'a, T>>
    where
        F: FnMut(&mut T) -> bool,
    {
        let site = Site::caller();
        while condition(&mut *guard) {
            guard = locking::map(self.wait_at(site, guard, None), |it| it.0)?;
        }
        Ok(guard)
    }

    #[deprecated(note = "replaced by `std::sync::Condvar::wait_timeout`")]
    #[track_caller]
    pub fn wait_timeout_ms<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        milliseconds: u32,
    ) -> LockResult<(MutexGuard<'a, T>, bool)> {
        let result = self.wait_timeout(guard, Duration::from_millis(milliseconds.into()));
        locking::map(result, |(guard, end)| (guard, !end.timed_out()))
    }

    #[track_caller]
    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, limit: Duration) -> Timed<'a, T> {
        self.wait_at(Site::caller(), guard, Some(limit))
    }

    #[track_caller]
    pub fn wait_timeout_while<'a, T, F>(
        &self,
        mut guard: MutexGuard<'a, T>,
        limit: Duration,
        mut condition: F,
    ) -> Timed<'a, T>
    where
        F: FnMut(&mut T) -> bool,
    {
        let (site, start) = (Site::caller(), Instant::now());
        while condition(&mut *guard) {
            let Some(rest) = limit.checked_sub(start.elapsed()) else {
                return Ok((guard, WaitTimeoutResult(true)));
            };
            guard = self.wait_at(site, guard, Some(rest))?.0;
        }
        Ok((guard, WaitTimeoutResult(false)))
    }

    #[track_caller]
    pub fn notify_one(&self) {
        self.notify(Site::caller(), 1);
    }

    #[track_caller]
    pub fn notify_all(&self) {
        self.notify(Site::caller(), usize::MAX);
    }

    fn notify(&self, site: Site, most: usize) {
        let _step = steer::step(site);
        self.waiters.signal(site, most);
    }

    fn wait_at<'a, T>(
        &self,
        site: Site,
        guard: MutexGuard<'a, T>,
        limit: Option<Duration>,
    ) -> Timed<'a, T> {
        let _step = steer::step(site);
        let (result, signal) = mutex::suspend(guard, |guard| self.waiters.wait(guard, limit));
        if let Some(signal) = signal {
            signal.hand_over(Kind::Signal, site, self.origin);
        }
        locking::map(result, |guard| (guard, WaitTimeoutResult(signal.is_none())))
    }
}

impl Default for Condvar {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Condvar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        std::sync::Condvar::new().fmt(out)
    }
}
