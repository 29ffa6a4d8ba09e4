//! Which call of tokio's `Notify` ended each wait.

use super::call;
use crate::{blind, Kind, Origin, Site, Stamp};
use std::fmt;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};

pub struct Notifications {
    /// The call that left a permit for the next wait.
    permit: Mark,
    broadcasts: AtomicUsize,
    last_broadcast: Mark,
    origin: Origin,
}

pub struct Waiter {
    site: Site,
    earlier_broadcasts: usize,
    signal: Mark,
}

struct Mark(AtomicU64);

fn stamp() -> u64 {
    Stamp::new(call::site()).to_bits()
}

/// For a signal whose maker is not known.
fn anonymous() -> u64 {
    Stamp::new(Site::UNKNOWN).to_bits()
}

impl Notifications {
    #[track_caller]
    pub const fn at_caller() -> Self {
        Self {
            permit: Mark::new(),
            broadcasts: AtomicUsize::new(0),
            last_broadcast: Mark::new(),
            origin: Origin::caller(),
        }
    }

    pub fn waiter(&self) -> Waiter {
        Waiter {
            site: call::site(),
            earlier_broadcasts: self.broadcasts.load(SeqCst),
            signal: Mark::new(),
        }
    }

    /// Comes before a permit is left. One that is there already stays that of its own call.
    pub fn offer_permit(&self) {
        let _ = self.permit.0.compare_exchange(0, stamp(), SeqCst, SeqCst);
    }

    /// There is a waiter, so this call leaves no permit after all.
    pub fn withdraw_permit(&self) {
        let _ = self.permit.0.compare_exchange(stamp(), 0, SeqCst, SeqCst);
    }

    pub fn give_permit(&self, waiter: &Waiter) {
        let permit = Some(self.permit.0.swap(0, SeqCst)).filter(|&it| it != 0);
        (waiter.signal.0).store(permit.unwrap_or_else(anonymous), SeqCst);
    }

    /// Comes before all waits are ended, even those that have not been polled.
    pub fn broadcast(&self) {
        self.broadcasts.fetch_add(1, SeqCst);
        self.last_broadcast.0.store(stamp(), SeqCst);
    }

    pub fn ended(&self, waiter: &Waiter) {
        let signal = waiter.signal.get().or_else(|| {
            let last = self.last_broadcast.get()?;
            let since = (self.broadcasts.load(SeqCst)).wrapping_sub(waiter.earlier_broadcasts);
            (since == 1).then_some(last)
        });
        match signal.filter(|it| it.site != Site::UNKNOWN) {
            Some(signal) => {
                waiter.signal.0.store(signal.to_bits(), SeqCst);
                signal.hand_over(Kind::Signal, waiter.site, self.origin);
            }
            None => blind(waiter.site, "a run could not tell which call ended a wait"),
        }
    }
}

impl Waiter {
    pub const fn unknown() -> Self {
        Self {
            site: Site::UNKNOWN,
            earlier_broadcasts: 0,
            signal: Mark::new(),
        }
    }

    /// Comes before the current call wakes it.
    pub fn signalled(&self) {
        self.signal.0.store(stamp(), SeqCst);
    }
}

impl Mark {
    const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    fn get(&self) -> Option<Stamp> {
        Stamp::from_bits(self.0.load(SeqCst))
    }
}

impl fmt::Debug for Notifications {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}

impl fmt::Debug for Waiter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}
