//! `RwLock`, which gives the real guards.

use super::locking::{self, lock_basics};
use __threadchart::{Mode, Origin, Sections, Site};
use std::sync::{LockResult, RwLockReadGuard, RwLockWriteGuard, TryLockResult};

pub struct RwLock<T: ?Sized> {
    sections: Sections,
    real: std::sync::RwLock<T>,
}

lock_basics!(RwLock);

impl<T: ?Sized> RwLock<T> {
    #[track_caller]
    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Shared);
        let _step = self.sections.approach(section.1);
        locking::acquire(section, self.real.try_read(), || self.real.read())
    }

    #[track_caller]
    pub fn write(&self) -> LockResult<RwLockWriteGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Exclusive);
        let _step = self.sections.approach(section.1);
        locking::acquire(section, self.real.try_write(), || self.real.write())
    }

    #[track_caller]
    pub fn try_read(&self) -> TryLockResult<RwLockReadGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Shared);
        let _step = self.sections.approach(section.1);
        locking::attempted(section, self.real.try_read())
    }

    #[track_caller]
    pub fn try_write(&self) -> TryLockResult<RwLockWriteGuard<'_, T>> {
        let section = (&self.sections, Site::caller(), Mode::Exclusive);
        let _step = self.sections.approach(section.1);
        locking::attempted(section, self.real.try_write())
    }
}
