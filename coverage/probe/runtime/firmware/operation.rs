//! What stands around an operation on a lock, a channel or a signal, and around a spawn.

use crate::layout::SITES;
use crate::{handover, mask};

/// The results of operations that can fail. Some releases of Embassy have a `spawn` that cannot.
pub trait Outcome {
    fn is_success(&self) -> bool;
}

/// The section ends when this is dropped.
pub struct Section(u16);

/// Stands around what is evaluated last before the operation. An [`after`] must follow.
#[inline(always)]
pub fn before<T>(site: u16, value: T) -> T {
    begin(site);
    value
}

#[inline(always)]
pub fn after<T>(site: u16, result: T) -> T {
    end(site, true);
    result
}

#[inline(always)]
pub fn after_try<T: Outcome>(site: u16, result: T) -> T {
    end(site, result.is_success());
    result
}

/// Runs first in a task.
pub fn started(site: u16) {
    begin(site);
    end(site, true);
}

/// Runs first in a closure that is called with a lock held.
#[inline(never)]
pub fn section(site: u16) -> Section {
    handover::open_section(&SITES[usize::from(site)]);
    Section(site)
}

#[inline(never)]
pub fn begin(site: u16) {
    let site = &SITES[usize::from(site)];
    if site.masks {
        mask::acquire();
    }
    handover::begin(site);
}

#[inline(never)]
pub fn end(site: u16, has_succeeded: bool) {
    let site = &SITES[usize::from(site)];
    handover::end(site, has_succeeded);
    if site.masks {
        mask::release();
    }
}

impl Drop for Section {
    fn drop(&mut self) {
        handover::close_section(&SITES[usize::from(self.0)]);
    }
}

impl<T, E> Outcome for Result<T, E> {
    fn is_success(&self) -> bool {
        self.is_ok()
    }
}

impl<T> Outcome for Option<T> {
    fn is_success(&self) -> bool {
        self.is_some()
    }
}

impl Outcome for () {
    fn is_success(&self) -> bool {
        true
    }
}
