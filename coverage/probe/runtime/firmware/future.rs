//! Operations that are awaited.
//!
//! Each takes effect within the poll that ends it. So a poll is one attempt, and nothing is left
//! over while other tasks run, or when the future is dropped.

use crate::operation::{begin, end, Outcome};
use core::future::Future;
use core::pin::Pin;
use core::task::{Context, Poll};

pub struct Awaited<F, const CAN_FAIL: bool> {
    site: u16,
    operation: F,
}

#[inline(always)]
pub fn awaited<F: Future>(site: u16, operation: F) -> Awaited<F, false> {
    Awaited { site, operation }
}

#[inline(always)]
pub fn awaited_try<F: Future>(site: u16, operation: F) -> Awaited<F, true> {
    Awaited { site, operation }
}

impl<F: Future, const CAN_FAIL: bool> Awaited<F, CAN_FAIL> {
    fn attempt(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        is_success: impl FnOnce(&F::Output) -> bool,
    ) -> Poll<F::Output> {
        let site = self.site;
        // SAFETY: Nothing moves the operation out of its pinned owner.
        let operation = unsafe { self.map_unchecked_mut(|it| &mut it.operation) };
        begin(site);
        let poll = operation.poll(context);
        let has_succeeded = match &poll {
            Poll::Ready(result) => is_success(result),
            Poll::Pending => false,
        };
        end(site, has_succeeded);
        poll
    }
}

impl<F: Future> Future for Awaited<F, false> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.attempt(context, |_| true)
    }
}

impl<F: Future<Output: Outcome>> Future for Awaited<F, true> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.attempt(context, Outcome::is_success)
    }
}
