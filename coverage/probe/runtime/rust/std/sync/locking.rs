//! What `Mutex` and `RwLock` have in common.

use __threadchart::{Mode, Sections, Site};
use std::sync::{LockResult, PoisonError, TryLockError, TryLockResult};

/// Tries first, to learn whether the lock is free.
pub fn acquire<G>(
    (sections, site, mode): (&Sections, Site, Mode),
    attempt: TryLockResult<G>,
    wait: impl FnOnce() -> LockResult<G>,
) -> LockResult<G> {
    let result = match attempt {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poison)) => Err(poison),
        Err(TryLockError::WouldBlock) => {
            let result = wait();
            sections.opened_after_wait(site, mode);
            return result;
        }
    };
    sections.opened(site, mode);
    result
}

pub fn attempted<G>(
    (sections, site, mode): (&Sections, Site, Mode),
    attempt: TryLockResult<G>,
) -> TryLockResult<G> {
    match attempt {
        Err(TryLockError::WouldBlock) => sections.refused(site),
        _ => sections.opened(site, mode),
    }
    attempt
}

/// Converts the guard, poisoned or not.
pub fn map<G, H>(result: LockResult<G>, convert: impl FnOnce(G) -> H) -> LockResult<H> {
    match result {
        Ok(guard) => Ok(convert(guard)),
        Err(poison) => Err(PoisonError::new(convert(poison.into_inner()))),
    }
}

/// The methods and traits of a lock `{ sections, real }` that open no section.
macro_rules! lock_basics {
    ($lock:ident) => {
        impl<T> $lock<T> {
            #[track_caller]
            pub const fn new(value: T) -> Self {
                Self {
                    sections: Sections::new(Origin::caller()),
                    real: std::sync::$lock::new(value),
                }
            }
        }

        impl<T: ?Sized> $lock<T> {
            pub fn is_poisoned(&self) -> bool {
                self.real.is_poisoned()
            }

            pub fn clear_poison(&self) {
                self.real.clear_poison();
            }

            pub fn into_inner(self) -> LockResult<T>
            where
                T: Sized,
            {
                self.real.into_inner()
            }

            pub fn get_mut(&mut self) -> LockResult<&mut T> {
                self.real.get_mut()
            }
        }

        impl<T> From<T> for $lock<T> {
            #[track_caller]
            fn from(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: Default> Default for $lock<T> {
            #[track_caller]
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        impl<T: ?Sized + std::fmt::Debug> std::fmt::Debug for $lock<T> {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.real.fmt(out)
            }
        }
    };
}
pub(super) use lock_basics;
