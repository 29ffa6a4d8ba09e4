//! The sections of a library's lock.

use super::call;
use crate::steer::{self, Step};
use crate::{Mode, Origin, Sections, Site, Stamp};
use std::future::{poll_fn, Future};
use std::ops::Deref;
use std::pin::pin;
use std::task::Poll;

pub struct Lock(Sections);

/// A section that has let go of its lock, and has it again when this is dropped.
pub struct Pause<'a>(&'a Sections, Option<Stamp>);

/// A lock, for the one attempt that has passed its gate.
pub struct Approached<'a> {
    lock: &'a Lock,
    _step: Step,
}

/// What a library's `try_lock` gives.
pub trait Attempt {
    type Guard;

    fn has_succeeded(&self) -> bool;
    fn guard(self) -> Option<Self::Guard>;
}

impl Lock {
    #[track_caller]
    pub const fn at_caller() -> Self {
        Self(Sections::new(Origin::caller()))
    }

    /// By the name of a raw lock's method.
    pub fn mode(name: &str) -> Mode {
        match name {
            _ if name.contains("shared") => Mode::Shared,
            _ if name.contains("upgradable") => Mode::Upgradable,
            _ => Mode::Exclusive,
        }
    }

    #[track_caller]
    #[inline]
    pub fn approach(&self) -> Approached<'_> {
        let _step = match steer::is_on() {
            true => self.0.approach(Site::caller()),
            false => Step::NONE,
        };
        Approached { lock: self, _step }
    }

    /// `first` is an attempt that was just made, to learn whether the lock is free.
    #[track_caller]
    pub fn acquire<A: Attempt>(
        &self,
        mode: Mode,
        first: A,
        wait: impl FnOnce() -> A::Guard,
    ) -> A::Guard {
        let site = Site::caller();
        if let Some(guard) = first.guard() {
            self.0.opened(site, mode);
            return guard;
        }
        let guard = wait();
        self.0.opened_after_wait(site, mode);
        guard
    }

    #[track_caller]
    pub fn acquire_timed<A: Attempt>(&self, mode: Mode, first: A, wait: impl FnOnce() -> A) -> A {
        let site = Site::caller();
        if first.has_succeeded() {
            self.0.opened(site, mode);
            return first;
        }
        let second = wait();
        match second.has_succeeded() {
            true => self.0.opened_after_wait(site, mode),
            false => self.0.refused(site),
        }
        second
    }

    #[track_caller]
    pub fn attempted<A: Attempt>(&self, mode: Mode, attempt: A) -> A {
        let site = Site::caller();
        match attempt.has_succeeded() {
            true => self.0.opened(site, mode),
            false => self.0.refused(site),
        }
        attempt
    }

    /// A runtime can also suspend a task whose lock is free, to let others run.
    pub async fn acquire_async<F: Future>(
        &self,
        mode: Mode,
        acquisition: F,
        is_taken: impl Fn() -> bool,
    ) -> F::Output {
        let (mut acquisition, mut has_waited) = (pin!(acquisition), false);
        let mut has_passed = false;
        let polled = poll_fn(|context| {
            has_passed = has_passed || steer::may_lock(call::site(), &self.0);
            if !has_passed {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            let poll = acquisition.as_mut().poll(context);
            has_waited |= poll.is_pending() && is_taken();
            poll
        });
        let result = polled.await;
        match has_waited {
            true => self.0.opened_after_wait(call::site(), mode),
            false => self.0.opened(call::site(), mode),
        }
        result
    }

    pub fn pause(&self) -> Pause<'_> {
        Pause(&self.0, self.0.last())
    }

    /// The last section may be that of another reader, so no edge starts at this one.
    pub fn pause_reading(&self) -> Pause<'_> {
        Pause(&self.0, None)
    }
}

impl Deref for Approached<'_> {
    type Target = Lock;

    fn deref(&self) -> &Lock {
        self.lock
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.resumed(self.1);
    }
}

impl Attempt for bool {
    type Guard = ();

    fn has_succeeded(&self) -> bool {
        *self
    }

    fn guard(self) -> Option<()> {
        self.then_some(())
    }
}

impl<G> Attempt for Option<G> {
    type Guard = G;

    fn has_succeeded(&self) -> bool {
        self.is_some()
    }

    fn guard(self) -> Self {
        self
    }
}

impl<G, E> Attempt for Result<G, E> {
    type Guard = G;

    fn has_succeeded(&self) -> bool {
        self.is_ok()
    }

    fn guard(self) -> Option<G> {
        self.ok()
    }
}
