//! Which thread is running, for the edges whose ends the source cannot tell apart.
//!
//! Two threads may get one number, which loses an edge. One thread never has two.

use crate::buffer::Byte;
use crate::layout::THREADS;
use core::future::Future;
use core::pin::Pin;
use core::task::{Context, Poll};

/// Bytes of state.
const CURRENT: usize = THREADS;
const TASKS_STARTED: usize = THREADS + 1;

/// The numbers below are those of handlers and of `main`. Set-up code has 0.
const FIRST_TASK: u8 = 128;

/// Gives the core back to the thread that was preempted, when it is dropped.
pub struct Running(u8);

pub struct Task<'a, F> {
    number: u8,
    body: Pin<&'a mut F>,
}

pub fn current() -> u8 {
    Byte::at(CURRENT).get()
}

pub fn enter(number: u8) -> Running {
    let preempted = Running(current());
    Byte::at(CURRENT).set(number);
    preempted
}

/// Each start of a task is a thread of its own.
pub fn task<F: Future>(body: Pin<&mut F>) -> Task<'_, F> {
    let count = Byte::at(TASKS_STARTED).get().wrapping_add(1);
    Byte::at(TASKS_STARTED).set(count);
    let number = FIRST_TASK | count;
    Task { number, body }
}

impl Drop for Running {
    fn drop(&mut self) {
        Byte::at(CURRENT).set(self.0);
    }
}

impl<F: Future> Future for Task<'_, F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let _running = enter(self.number);
        self.body.as_mut().poll(context)
    }
}
