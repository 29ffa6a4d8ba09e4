//! The last critical section of a lock. It lies inside the lock, because addresses are used again.

use crate::fact::{self, pair};
use crate::seen::Key;
use crate::steer::{self, Step};
use crate::{test, Kind, Origin, Site, Stamp};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub struct Sections {
    /// A stamp, whose lowest bit is cleared for a read section.
    last: AtomicU64,
    /// Tells the data under this lock from that under an earlier one at its address.
    id: AtomicU32,
    lock: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Exclusive,
    Shared,
    /// It counts as exclusive, but readers can enter beside it.
    Upgradable,
}

impl Sections {
    pub const fn new(lock: Origin) -> Self {
        Self {
            last: AtomicU64::new(0),
            id: AtomicU32::new(0),
            lock,
        }
    }

    /// The gate before an attempt. Drop the result before the lock.
    #[inline(never)]
    pub fn approach(&self, site: Site) -> Step {
        steer::lock_step(site, self)
    }

    /// While the lock is taken: who alone can have it, or 0, and where it was last taken.
    pub(crate) fn holder(&self) -> (u32, Site) {
        let bits = self.last.load(Relaxed);
        let is_exclusive = bits & 1 == 1;
        let site = Site((bits >> 32) as u32);
        (if is_exclusive { bits as u32 } else { 0 }, site)
    }

    /// Call it with the lock held, which was free.
    pub fn opened(&self, site: Site, mode: Mode) {
        entered(site, false);
        self.follow(site, mode);
    }

    /// Call it with the lock held, after a wait for it.
    pub fn opened_after_wait(&self, site: Site, mode: Mode) {
        entered(site, true);
        self.follow(site, mode);
    }

    /// An attempt has found the lock taken.
    pub fn refused(&self, site: Site) {
        if self.last().is_some_and(|last| !last.is_own()) {
            entered(site, true);
        }
    }

    /// The section that is open, for its holder.
    pub fn last(&self) -> Option<Stamp> {
        Stamp::from_bits(self.last.load(Relaxed))
    }

    /// A section has the lock again after a wait on a condition. That opens none, so it ends no
    /// edge, but it is the section that the next one follows.
    pub fn resumed(&self, section: Option<Stamp>) {
        self.last.store(section.map_or(0, Stamp::to_bits), Relaxed);
    }

    fn follow(&self, site: Site, mode: Mode) {
        crate::memory::note_lock(&self.id);
        let is_shared = mode == Mode::Shared;
        let bits = Stamp::new(site).to_bits() ^ u64::from(is_shared);
        let before = match mode {
            Mode::Shared | Mode::Upgradable => self.last.swap(bits, Relaxed),
            // The lock keeps all others out, and a swap costs as much as the lock itself.
            Mode::Exclusive => {
                let before = self.last.load(Relaxed);
                self.last.store(bits, Relaxed);
                before
            }
        };
        let both_read = is_shared && before & 1 == 0;
        if let Some(before) = Stamp::from_bits(before).filter(|_| !both_read) {
            before.hand_over(Kind::Lock, site, self.lock);
        }
        steer::locked(site, self);
    }
}

fn entered(site: Site, was_taken: bool) {
    let test = test::current();
    let key = Key::of([fact::LOCK, pair(test, site.0), was_taken.into()]);
    fact::once(key, move |log| {
        let how = if was_taken { "waited" } else { "free" };
        log.write(format_args!("lock {test} {site} {how}"));
    });
}
