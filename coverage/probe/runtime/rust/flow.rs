//! What control-flow probes need besides `hit`. It is part of `inert.rs` too, so it has no `std`.

use core::ops::ControlFlow;
use core::task::Poll;

/// A function's slots, and what to do with them if it returns.
pub struct Returning<const SLOTS: usize>(pub [u32; SLOTS], pub fn(&mut ([u32; SLOTS],)));

impl<const SLOTS: usize> Drop for Returning<SLOTS> {
    fn drop(&mut self) {
        if !crate::panicking() {
            (self.1)(&mut (self.0,));
        }
    }
}

/// The types that `?` takes.
pub trait Tried {
    fn goes_on(&self) -> bool;
}

/// Whether `value?` would go on, and not return.
#[inline(always)]
pub fn goes_on<T: Tried>(value: &T) -> bool {
    value.goes_on()
}

impl<T> Tried for Option<T> {
    fn goes_on(&self) -> bool {
        self.is_some()
    }
}

impl<T, E> Tried for Result<T, E> {
    fn goes_on(&self) -> bool {
        self.is_ok()
    }
}

impl<B, C> Tried for ControlFlow<B, C> {
    fn goes_on(&self) -> bool {
        self.is_continue()
    }
}

impl<T, E> Tried for Poll<Result<T, E>> {
    fn goes_on(&self) -> bool {
        !matches!(self, Poll::Ready(Err(_)))
    }
}

impl<T, E> Tried for Poll<Option<Result<T, E>>> {
    fn goes_on(&self) -> bool {
        !matches!(self, Poll::Ready(Some(Err(_))))
    }
}
