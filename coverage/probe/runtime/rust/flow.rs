//! What control-flow probes need besides `hit`. It is part of `inert.rs` too, so it has no `std`.

use core::ops::ControlFlow;
use core::ops::Deref;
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

/// An operand of `assert_eq!`, which the macro drops when it has passed or as it panics.
pub struct Compared<'a, T: ?Sized, F: FnMut(bool)> {
    operand: &'a T,
    report: F,
    was_panicking: bool,
}

/// `report` is told whether the assertion held.
pub fn compared<T: ?Sized, F: FnMut(bool)>(operand: &T, report: F) -> Compared<'_, T, F> {
    Compared {
        operand,
        report,
        was_panicking: crate::panicking(),
    }
}

impl<T: ?Sized, F: FnMut(bool)> Deref for Compared<'_, T, F> {
    type Target = T;

    fn deref(&self) -> &T {
        self.operand
    }
}

impl<T: ?Sized, F: FnMut(bool)> Drop for Compared<'_, T, F> {
    fn drop(&mut self) {
        (self.report)(crate::panicking() == self.was_panicking);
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
