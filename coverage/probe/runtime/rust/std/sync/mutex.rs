//! `Mutex`. Its guard is ours too, so that a `Condvar` can find the lock.

use super::locking::{self, lock_basics};
use __threadchart::{Mode, Origin, Sections, Site};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{LockResult, TryLockError, TryLockResult};

pub struct Mutex<T: ?Sized> {
    sections: Sections,
    real: std::sync::Mutex<T>,
}

#[must_use = "if unused the Mutex will immediately unlock"]
pub struct MutexGuard<'a, T: ?Sized + 'a> {
    real: std::sync::MutexGuard<'a, T>,
    mutex: &'a Mutex<T>,
}

lock_basics!(Mutex);

impl<T: ?Sized> Mutex<T> {
    #[track_caller]
    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Exclusive);
        let _step = self.sections.approach(section.1);
        match self.real.try_lock() {
            // The usual case has its own arm, since unoptimised code is slow to convert results.
            Ok(real) => {
                self.sections.opened(section.1, section.2);
                Ok(MutexGuard { real, mutex: self })
            }
            attempt => self.guarded(locking::acquire(section, attempt, || self.real.lock())),
        }
    }

    #[track_caller]
    pub fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Exclusive);
        let _step = self.sections.approach(section.1);
        let result = match locking::attempted(section, self.real.try_lock()) {
            Ok(guard) => Ok(guard),
            Err(TryLockError::Poisoned(poison)) => Err(poison),
            Err(TryLockError::WouldBlock) => return Err(TryLockError::WouldBlock),
        };
        Ok(self.guarded(result)?)
    }

    fn guarded<'a>(
        &'a self,
        result: LockResult<std::sync::MutexGuard<'a, T>>,
    ) -> LockResult<MutexGuard<'a, T>> {
        locking::map(result, |real| MutexGuard { real, mutex: self })
    }
}

/// Hands the guard to `wait`, which drops it, and then goes on with its section.
pub fn suspend<'a, T, R>(
    guard: MutexGuard<'a, T>,
    wait: impl FnOnce(MutexGuard<'a, T>) -> R,
) -> (LockResult<MutexGuard<'a, T>>, R) {
    let mutex = guard.mutex;
    let section = mutex.sections.last();
    let outcome = wait(guard);
    let result = mutex.real.lock();
    mutex.sections.resumed(section);
    (mutex.guarded(result), outcome)
}

// SAFETY: as for the real guard. The mutex is used only by whoever owns the guard.
unsafe impl<T: ?Sized + Sync> Sync for MutexGuard<'_, T> {}

impl<T: ?Sized> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.real
    }
}

impl<T: ?Sized> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.real
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for MutexGuard<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.real.fmt(out)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for MutexGuard<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.real.fmt(out)
    }
}
